dnl JOBEFF_MISSING(WHAT, DEBIAN-PACKAGE, RPM-PACKAGE)
dnl Notes something missing, so that configure can name it all at once.
AC_DEFUN([JOBEFF_MISSING], [jobeff_missing="$jobeff_missing
  $1: install $2 (Debian, Ubuntu) or $3 (RPM)"])

dnl JOBEFF_OPTIONAL(OPTION, NAME, PKG-CONFIG-MODULE, DEBIAN-PACKAGE, RPM-PACKAGE, FEATURE)
dnl Defines HAVE_NAME if the library is found, unless --without-OPTION. --with-OPTION insists on it.
AC_DEFUN([JOBEFF_OPTIONAL], [
jobeff_found=no
AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3],
  [jobeff_found=yes
   AC_DEFINE([HAVE_$2], [1], [For $6.])],
  [AS_IF([test "$with_$1" = yes], [JOBEFF_MISSING([$3], [$4], [$5])],
     [AC_MSG_WARN([building without $6, which needs $4 (Debian, Ubuntu) or $5 (RPM)])])])])
AM_CONDITIONAL([HAVE_$2], [test "$jobeff_found" = yes])
])

dnl JOBEFF_SLURM
dnl Finds Slurm's public headers, its library, its plugin directory and slurm.conf's directory.
AC_DEFUN([JOBEFF_SLURM], [
AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed])])
AC_ARG_WITH([slurm-plugin-dir],
  [AS_HELP_STRING([--with-slurm-plugin-dir=DIR], [where to install the plugin [Slurm's own]])])
AC_ARG_WITH([slurm-conf-dir],
  [AS_HELP_STRING([--with-slurm-conf-dir=DIR], [where slurm.conf is without $SLURM_CONF])])

AS_CASE([$with_slurm], [""|yes], [
  AC_PATH_PROG([SINFO], [sinfo])
  with_slurm=/usr
  AS_IF([test -n "$SINFO"], [
    jobeff_prefix=$(dirname "$(dirname "$(readlink -f "$SINFO")")")
    AS_IF([test -f "$jobeff_prefix/include/slurm/slurm.h"], [with_slurm=$jobeff_prefix])])])

jobeff_multiarch=$($CC -print-multiarch 2>/dev/null)
slurm_libdir=
for dir in "lib/$jobeff_multiarch" lib64 lib; do
  AS_IF([test -e "$with_slurm/$dir/libslurm.so"], [slurm_libdir=${with_slurm%/}/${dir%/}; break])
done
AC_MSG_CHECKING([for Slurm in $with_slurm])
AS_IF([test -n "$slurm_libdir" && test -f "$with_slurm/include/slurm/slurm_version.h"],
  [AC_MSG_RESULT([$slurm_libdir])],
  [AC_MSG_RESULT([no])
   JOBEFF_MISSING([Slurm's headers (or give --with-slurm)], [libslurm-dev], [slurm-devel])])

SLURM_LIBS=-lslurm
AS_IF([test "$with_slurm" != /usr], [
  SLURM_CFLAGS="-isystem $with_slurm/include"
  SLURM_LIBS="-L$slurm_libdir -Wl,-rpath,$slurm_libdir $SLURM_LIBS"])
AC_SUBST([slurm_prefix], [$with_slurm])
AC_SUBST([SLURM_CFLAGS])
AC_SUBST([SLURM_LIBS])

AC_MSG_CHECKING([for Slurm's plugin directory])
AS_IF([test -z "$with_slurm_plugin_dir"], [
  for dir in "$slurm_libdir/slurm-wlm" "$slurm_libdir/slurm"; do
    AS_IF([test -d "$dir"], [with_slurm_plugin_dir=$dir; break])
  done])
AC_MSG_RESULT([${with_slurm_plugin_dir:-no}])
AS_IF([test -z "$with_slurm_plugin_dir"], [
  JOBEFF_MISSING([Slurm's plugin directory (or give --with-slurm-plugin-dir)],
    [slurm-wlm-basic-plugins], [slurm])])
AC_SUBST([slurmplugindir], [$with_slurm_plugin_dir])

AS_IF([test -z "$with_slurm_conf_dir"], [
  with_slurm_conf_dir=/etc/slurm
  AS_IF([test -f "$with_slurm/etc/slurm.conf"], [with_slurm_conf_dir=$with_slurm/etc])])
AC_SUBST([slurmconfdir], [$with_slurm_conf_dir])
])
