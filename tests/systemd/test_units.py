"""The shipped units, under a real systemd: tests/lab/guest pytest tests/systemd"""

import os
import signal

from cluster import Cluster
from configuration import write_lines
from polling import wait_for
from processes import run

UNIT = "jobeff-recorder.service"


def unit_property(unit: str, name: str) -> str:
    return run("systemctl", "show", "--value", f"--property={name}", unit).stdout.strip()


def test_the_drop_in_keeps_slurmctld_alive_after_an_oom_kill() -> None:
    assert unit_property("slurmctld.service", "OOMPolicy") == "continue"


def test_the_recorder_runs_by_itself_and_is_restarted() -> None:
    run("hostname", "lab")
    run("sh", "-c", "ip link set lo up && ip address add 127.0.0.2/8 dev lo")
    write_lines("jobeff.conf", ["SweepSeconds=2"])
    # The guest's cgroups are systemd's, so Slurm does without them.
    settings = ["JobCompLoc=/var/tmp/jobcomp.txt", "ProctrackType=proctrack/linuxproc",
                "TaskPlugin=task/none"]
    with Cluster(jobcomp="filetxt", gatherer="linux", extra_lines=settings) as cluster:
        # The guest boots no further than it must, so what the unit comes after is not there.
        run("systemctl", "start", "--job-mode=ignore-dependencies", UNIT)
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
            run("systemctl", "stop", UNIT)
