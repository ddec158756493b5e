# Shared by the scripts that run on the host.
# shellcheck shell=bash disable=SC2034

lab=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
checkout=$(readlink -f "$lab/../..")
cache=/var/cache/jobeff-lab
default_suite=bookworm
export PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

in_sandbox() {
	[[ $checkout == /src && $HOSTNAME == lab ]]
}

# Starts the calling script again as root, keeping the JOBEFF_* variables.
become_root() {
	((EUID == 0)) && return
	command -v sudo >/dev/null || die "needs root, and sudo is not installed"
	local name settings=()
	for name in "${!JOBEFF_@}"; do
		settings+=("$name=${!name}")
	done
	say "needs root for namespaces and cgroups; using sudo"
	exec sudo env "${settings[@]}" "$(readlink -f "$0")" "$@"
}

install_on_host() {
	command -v apt-get >/dev/null || die "please install: $*"
	say "installing on this machine: $*"
	apt-get -qq update >&2
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >&2 </dev/null
}
