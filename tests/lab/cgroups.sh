# The sandbox's control groups, always below the caller's own. Slurm sees them as
# the root of the hierarchy, so it cannot touch any other.
# shellcheck shell=bash

v1_controllers='cpu|cpuacct|cpuset|devices|freezer|memory'
v2_controllers='+cpu +cpuset +memory +pids'
cgroups=()

host_has_cgroup_v2() {
	[[ -e /sys/fs/cgroup/cgroup.controllers ]]
}

# Prints "CONTROLLERS PATH" for each hierarchy that Slurm uses; some hold several controllers.
v1_hierarchies() {
	awk -F: -v wanted="(^|,)($v1_controllers)(,|\$)" '$2 ~ wanted { print $2, $3 }' /proc/self/cgroup
}

# systemd owns the v2 tree, so start the script again in a scope that it hands over.
enter_delegated_scope() {
	if host_has_cgroup_v2 && [[ -d /run/systemd/system && ${LAB_SCOPE_OWNER:-} != "$$" ]]; then
		LAB_SCOPE_OWNER=$$ exec systemd-run --quiet --collect --scope --property=Delegate=yes \
			-- "$(readlink -f "$0")" "$@"
	fi
}

create_v1_cgroups() {
	local controllers path target mounted_root own
	while read -r controllers path; do
		read -r target mounted_root < <(findmnt -nf -t cgroup -O "$controllers" -o TARGET,FSROOT) ||
			die "the $controllers cgroup hierarchy is not mounted"
		own=$target/${path#"$mounted_root"}
		mkdir "$own/$1" || die "cannot create a cgroup under $own"
		cgroups+=("$own/$1")
		if [[ -e $own/cpuset.cpus ]]; then
			cat "$own/cpuset.cpus" >"$own/$1/cpuset.cpus"
			cat "$own/cpuset.mems" >"$own/$1/cpuset.mems"
		fi
	done < <(v1_hierarchies)
}

create_v2_cgroup() {
	local own
	own=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
	# A cgroup that hands out controllers may hold no process.
	if [[ ${LAB_SCOPE_OWNER:-} == "$$" ]]; then
		mkdir "$own/supervisor"
		echo $$ >"$own/supervisor/cgroup.procs"
	fi
	echo "$v2_controllers" 2>/dev/null >"$own/cgroup.subtree_control" ||
		die "cannot enable $v2_controllers in $own. Run under systemd, or from" \
			"the root cgroup of a machine that has these controllers."
	mkdir "$own/$1"
	cgroups+=("$own/$1")
}

create_cgroups() {
	if host_has_cgroup_v2; then create_v2_cgroup "$1"; else create_v1_cgroups "$1"; fi
}

# Runs inside the cgroup namespace; $1 is the sandbox's /sys/fs/cgroup.
mount_cgroups() {
	local controllers name
	if host_has_cgroup_v2; then
		# Repeat the host's options: they belong to the hierarchy, not to the mount.
		mount -t cgroup2 -o "$(findmnt -nf -t cgroup2 -o FS-OPTIONS)" cgroup2 "$1"
		mkdir "$1/init.scope" "$1/system.slice"
		echo $$ >"$1/init.scope/cgroup.procs"
		echo "$v2_controllers" >"$1/cgroup.subtree_control"
		echo "$v2_controllers" >"$1/system.slice/cgroup.subtree_control"
		return
	fi
	mount -t tmpfs -o mode=755 cgroups "$1"
	while read -r controllers _; do
		mkdir "$1/$controllers"
		mount -t cgroup -o "$controllers" cgroup "$1/$controllers"
		for name in ${controllers//,/ }; do
			[[ -e $1/$name ]] || ln -s "$controllers" "$1/$name"
		done
	done < <(v1_hierarchies)
}

# A cgroup is busy until the kernel has ended the last of its processes.
remove_cgroups() {
	local group deadline=$((SECONDS + 30))
	for group in "${cgroups[@]}"; do
		while [[ -d $group ]] && ! find "$group" -depth -type d -exec rmdir {} + 2>/dev/null; do
			((SECONDS < deadline)) || { say "could not remove $group" && break; }
			sleep 0.05
		done
	done
}
