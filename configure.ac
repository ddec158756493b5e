AC_PREREQ([2.69])
AC_INIT([jobeff], [0.2.0])
AC_CONFIG_SRCDIR([common/record.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED

m4_ifndef([PKG_PROG_PKG_CONFIG],
  [m4_fatal([pkg-config is missing: install pkgconf (Debian, Ubuntu) or pkgconf-pkg-config (RPM)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [JOBEFF_MISSING([pkg-config], [pkgconf], [pkgconf-pkg-config])])

JOBEFF_SLURM
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68], [],
  [JOBEFF_MISSING([GLib 2.68], [libglib2.0-dev], [glib2-devel])])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.34], [],
  [JOBEFF_MISSING([SQLite 3.34], [libsqlite3-dev], [sqlite-devel])])
PKG_CHECK_MODULES([JSONC], [json-c >= 0.14], [],
  [JOBEFF_MISSING([json-c 0.14], [libjson-c-dev], [json-c-devel])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [JOBEFF_MISSING([zlib], [zlib1g-dev], [zlib-devel])])
AC_ARG_WITH([munge],
  [AS_HELP_STRING([--with-munge], [build the SPANK plugin, which needs MUNGE [if it is found]])])
JOBEFF_OPTIONAL([munge], [MUNGE], [munge], [libmunge-dev], [munge-devel], [the SPANK plugin])
AC_ARG_WITH([postgres],
  [AS_HELP_STRING([--with-postgres], [feed and read PostgreSQL, through libpq [if it is found]])])
JOBEFF_OPTIONAL([postgres], [LIBPQ], [libpq], [libpq-dev], [libpq-devel], [PostgreSQL support])
AS_IF([test -n "$jobeff_missing"], [AC_MSG_ERROR([these are missing:$jobeff_missing])])

PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes],
  [AC_MSG_WARN([make check needs libcunit1-dev (Debian, Ubuntu) or CUnit-devel (RPM)])])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_cunit" = yes])

AC_ARG_WITH([store-dir],
  [AS_HELP_STRING([--with-store-dir=DIR], [the store when JobCompLoc is not set [/var/lib/jobeff]])],
  [], [with_store_dir=/var/lib/jobeff])
AC_SUBST([storedir], [$with_store_dir])

AC_ARG_WITH([slurm-user],
  [AS_HELP_STRING([--with-slurm-user=NAME], [owner of the store [slurm.conf's SlurmUser, else slurm]])],
  [], [with_slurm_user=$(sed -n 's/^ *SlurmUser *= *\([[^ #]]*\).*/\1/Ip' \
         "${SLURM_CONF:-$with_slurm_conf_dir/slurm.conf}" 2>/dev/null | tail -n 1)])
AC_SUBST([slurm_user], [${with_slurm_user:-slurm}])
AC_SUBST([slurm_group], [$(id -gn "$slurm_user" 2>/dev/null || echo "$slurm_user")])

AC_ARG_WITH([systemd-dir],
  [AS_HELP_STRING([--with-systemd-dir=DIR], [where systemd's units go [PREFIX/lib/systemd/system]])],
  [], [with_systemd_dir='${prefix}/lib/systemd/system'])
AC_SUBST([systemddir], [$with_systemd_dir])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Not the plugin: it has to load into a slurmctld that is not sanitised.
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [build the programs with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes], [AC_SUBST([SANITIZERS],
  ["-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
