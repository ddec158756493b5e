"""The installed plugin: what it brings into slurmctld, and how it keeps a recorder running."""

import os
import pwd
import re
import signal
from pathlib import Path

import pytest

from checks import assert_cpu, record_of
from cluster import Cluster
from polling import wait_for
from processes import run

SLURM_LOOKS_UP = {
    "plugin_name", "plugin_type", "plugin_version", "init", "fini",
    "jobcomp_p_set_location", "jobcomp_p_get_jobs", "jobcomp_p_log_record",
    "jobcomp_p_record_job_start", "jobcomp_p_record_job_end",
}


@pytest.fixture
def plugin() -> Path:
    (slurm_own_plugin,) = Path("/usr/lib").glob("*/slurm-wlm/jobcomp_filetxt.so")
    return slurm_own_plugin.with_name("jobcomp_jobeff.so")


def the_recorder(cluster: Cluster) -> int:
    (pid,) = wait_for("a recorder", cluster.recorder_pids)
    return pid


def test_links_libc_only(plugin: Path) -> None:
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "--private-headers", plugin).stdout)
    assert needed == ["libc.so.6"]


def test_exports_only_what_slurm_looks_up(plugin: Path) -> None:
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", plugin).stdout
    assert "plugin_type" in exported.split()
    assert set(exported.split()) <= SLURM_LOOKS_UP


def test_recorder_is_an_unprivileged_child_of_slurmctld(cluster: Cluster) -> None:
    owner_and_parent = run("ps", "-o", "uid=,ppid=", str(the_recorder(cluster))).stdout.split()
    assert owner_and_parent == [str(pwd.getpwnam("slurm").pw_uid), str(cluster.slurmctld.pid)]


def test_store_is_closed_to_ordinary_users(cluster: Cluster) -> None:
    record_of(cluster, cluster.submit("true"))
    for name in ("jobs.db", "jobs.jsonl"):
        result = run("cat", cluster.store.directory / name, user="bob", check=False)
        assert "Permission denied" in result.stderr


def test_sacct_points_to_jobeff_and_starts_no_recorder(cluster: Cluster) -> None:
    record_of(cluster, cluster.submit("true"))
    # Even a recorder that ends at once would show in the trace of started programs.
    result = run("env", "LD_DEBUG=libs", "sacct", "--completion", "--allusers", "--noheader")
    assert result.stdout == ""
    assert "jobeff list" in result.stderr
    assert re.findall(r"transferring control: (\S+)", result.stderr) == ["sacct"]
    assert len(set(re.findall(r"^ *(\d+):", result.stderr, re.MULTILINE))) == 1
    assert len(cluster.recorder_pids()) == 1


def test_killed_recorder_is_restarted(cluster: Cluster) -> None:
    killed = the_recorder(cluster)
    said = len(cluster.plugin_messages())
    os.kill(killed, signal.SIGKILL)
    wait_for("another recorder", lambda: set(cluster.recorder_pids()) - {killed})
    assert_cpu(record_of(cluster, cluster.submit("burn 0.5 1")), 0.5)
    assert len(cluster.recorder_pids()) == 1
    assert len(cluster.plugin_messages()) > said
