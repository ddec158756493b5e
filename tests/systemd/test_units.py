"""The shipped units, under a real systemd: tests/lab/guest pytest tests/systemd"""

import os
import signal
from pathlib import Path

import pytest

from cluster import Cluster
from configuration import write_lines
from polling import wait_for
from processes import run

UNIT = "jobeff-recorder.service"
CONTROLLER = "slurmctld.service"
# The guest's cgroups are systemd's, so Slurm does without them.
NO_CGROUPS = ["ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none"]


@pytest.fixture(scope="module", autouse=True)
def machine() -> None:
    run("hostname", "lab")
    run("sh", "-c", "ip link set lo up && ip address add 127.0.0.2/8 dev lo")
    write_lines("jobeff.conf", ["SweepSeconds=2"])


def systemctl(verb: str, unit: str) -> None:
    # The guest boots no further than it must, so what a unit comes after is not there.
    run("systemctl", verb, "--job-mode=ignore-dependencies", unit)


def unit_property(unit: str, name: str) -> str:
    return run("systemctl", "show", "--value", f"--property={name}", unit).stdout.strip()


def test_the_drop_in_keeps_slurmctld_alive_after_an_oom_kill() -> None:
    assert unit_property(CONTROLLER, "OOMPolicy") == "continue"


def test_the_recorder_runs_by_itself_and_is_restarted() -> None:
    settings = ["JobCompLoc=/var/tmp/jobcomp.txt", *NO_CGROUPS]
    with Cluster(jobcomp="filetxt", gatherer="linux", extra_lines=settings) as cluster:
        systemctl("start", UNIT)
        try:
            wait_for("the recorder to make its store", cluster.store.database.exists)
            (record,) = cluster.wait_for_records(cluster.submit("burn 0.5 1"))
            assert record["cpu_seconds"] >= 0.4
            assert "Status: healthy" in run("jobeff", "status").stdout

            killed = int(unit_property(UNIT, "MainPID"))
            os.kill(killed, signal.SIGKILL)
            cluster.wait_for_records(cluster.submit("true"))
            assert int(unit_property(UNIT, "MainPID")) not in (0, killed)
            assert len(cluster.store.logged()) == 2
        finally:
            systemctl("stop", UNIT)


def record_across(cluster: Cluster, verb: str) -> list[str]:
    """Record a job that runs while slurmctld is told `verb`, and one that starts after it."""
    (old_recorder,) = cluster.recorder_pids()
    gate = Path(f"/var/tmp/after-{verb}")
    running = cluster.submit(f"until test -e {gate}; do sleep 0.5; done")
    cluster.wait_for_state(running, "RUNNING")

    systemctl(verb, CONTROLLER)
    wait_for("another recorder", lambda: set(cluster.recorder_pids()) - {old_recorder})
    cluster.slurmctld.wait_until_ready()
    gate.touch()
    jobs = [running, cluster.submit("true")]
    for job in jobs:
        cluster.wait_for_records(job)
    return jobs


def test_slurmctld_is_restarted_and_reloaded_and_records_each_job_once() -> None:
    with Cluster(gatherer="linux", extra_lines=NO_CGROUPS) as cluster:
        cluster.slurmctld.stop()
        systemctl("start", CONTROLLER)
        try:
            cluster.slurmctld.wait_until_ready()
            jobs = [cluster.submit("true")]
            cluster.wait_for_records(jobs[0])
            for verb in ("restart", "reload"):
                jobs += record_across(cluster, verb)
                (recorder,) = cluster.recorder_pids()
                assert CONTROLLER in Path(f"/proc/{recorder}/cgroup").read_text()
                assert int(unit_property(CONTROLLER, "MainPID")) == cluster.slurmctld.pid
                for records in (cluster.store.logged(), cluster.store.listed()):
                    assert sorted(record["id"] for record in records) == sorted(jobs)
        finally:
            systemctl("stop", CONTROLLER)
        assert unit_property(CONTROLLER, "Result") == "success"
        assert cluster.recorder_pids() == []
