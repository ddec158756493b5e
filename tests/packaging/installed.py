"""What must hold however jobeff was installed."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from cluster import Cluster, slurm_version
from processes import run
from store import Store

SOURCE = Path("/src")
STORE = Store().directory
(VERSION,) = re.findall(r"AC_INIT\(\[jobeff\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())
# These builds test the packaging, not the compiler.
QUICKLY = f"export CFLAGS=-O0 MAKEFLAGS=-j{os.cpu_count()}"

CONTENTS = {
    "jobeff": {"bin/jobeff", "completions/jobeff", "jobeff/jobeff.conf.example", "man1/jobeff.1",
               "man5/jobeff.conf.5", "man5/jobeff-record.5"},
    "jobeff-controller": {"slurm/jobcomp_jobeff.so", "sbin/jobeff-recorder", "logrotate.d/jobeff",
                          "system/jobeff-recorder.service", "slurmctld.service.d/jobeff-oom.conf",
                          "man8/jobcomp_jobeff.8", "man8/jobeff-recorder.8"},
    "jobeff-node": {"slurm/spank_jobeff.so", "sbin/jobeff-courier", "jobeff/jobeff.plugstack.conf",
                    "man8/spank_jobeff.8", "man8/jobeff-courier.8"},
}


def shell(directory: Path, script: str) -> str:
    """Run commands as alice, who builds things."""
    return run("sh", "-ec", f"{QUICKLY}; cd {directory}; {script}", user="alice",
               timeout=900).stdout


def short_names(paths: Iterable[str]) -> set[str]:
    """A package's installed files as in CONTENTS, without its documents and debugging links."""
    return {"/".join(path.split("/")[-2:]).removesuffix(".gz").replace("slurm-wlm/", "slurm/")
            for path in paths
            if os.path.isfile(path) and not re.search(r"/(doc|licenses|\.build-id)/", path)}


def traces() -> list[str]:
    """Whatever is named after jobeff on the system, apart from the store."""
    return run("find", "/etc", "/usr", "-iname", "*jobeff*").stdout.split()


def check_plugins_are_lazy() -> None:
    plugins = [path for path in traces() if path.endswith(".so")]
    assert len(plugins) == 2
    for plugin in plugins:
        assert "NOW" not in run("readelf", "--dynamic", plugin).stdout


def store_access() -> tuple[str, str, int]:
    return STORE.owner(), STORE.group(), stat.S_IMODE(STORE.stat().st_mode)


def record_a_job(slurm_conf_lines: Sequence[str] = ()) -> None:
    assert store_access() == ("slurm", "slurm", 0o2750)
    check_plugins_are_lazy()
    assert f"jobeff {VERSION} (built for Slurm {slurm_version()})" in run(
        "jobeff", "--version").stdout
    with Cluster(spank="", extra_lines=slurm_conf_lines) as cluster:
        job = cluster.submit("burn 1 50")
        (record,) = cluster.wait_for_records(job)
        assert (record["state"], record["usage_source"]) == ("COMPLETED", "nodes")
        assert record["cpu_seconds"] >= 0.9
        (recorder,) = cluster.recorder_pids()
        assert Path(f"/proc/{recorder}").owner() == cluster.store.database.owner() == "slurm"
        assert "alice" in run("jobeff", "show", job, user="slurm").stdout


def let_admins_in() -> tuple[str, str, int]:
    """Change the store as a site might, which no later installation may undo."""
    shutil.chown(STORE, group="users")
    STORE.chmod(0o2755)
    return store_access()


def check_only_the_store_is_left() -> None:
    assert traces() == []
    assert len(Store().logged()) == len(Store().rows()) == 1
