"""`jobeff status` follows the real state of recording."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from checks import record_of
from cluster import Cluster
from polling import wait_for
from processes import run


def status(*options: str, user: str = "root") -> dict:
    result = run("jobeff", "status", "--json", *options, user=user, check=False)
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["healthy"] else 1)
    return report


def causes(report: dict) -> str:
    return "\n".join(problem["cause"] for problem in report["problems"] if problem["serious"])


def test_healthy(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("true"))
    report = status("--verify", "-E", "now+1minute")
    assert report["healthy"], report
    assert [report["recorder_pid"]] == cluster.recorder_pids()
    assert report["newest_end_time"] == record["end_time"]
    assert (report["verified"]["runs"], report["verified"]["missing"]) == (1, [])
    assert "Status: healthy" in run("jobeff", "status").stdout


def test_a_member_of_the_stores_group_can_read(cluster: Cluster) -> None:
    assert "Permission denied" in causes(status(user="bob"))
    run("chgrp", "-R", "users", cluster.store.directory)
    try:
        assert status(user="bob")["healthy"]
        assert run("jobeff", "list", "--json", user="bob").stdout
    finally:
        run("chgrp", "-R", "slurm", cluster.store.directory)


def test_an_outage_shows_and_is_remembered(cluster: Cluster) -> None:
    cluster.slurmdbd.stop()
    job = cluster.submit("true")
    wait_for("status to show the outage", lambda: "slurmdbd" in causes(status()))
    cluster.slurmdbd.start()
    cluster.wait_for_records(job, timeout=120)
    wait_for("status to recover", lambda: status()["healthy"])
    assert "slurmdbd" in status()["last_error"]


def test_a_stopped_recorder_and_a_missing_run_show(cluster: Cluster) -> None:
    cluster.slurmctld.stop()
    wait_for("the recorder to end", lambda: not cluster.recorder_pids())
    assert "no recorder is running" in causes(status())
    with closing(sqlite3.connect(cluster.store.directory / "jobs.db")) as database, database:
        database.execute("DELETE FROM jobs WHERE id = '1'")
    report = status("--verify", "-S", "now-1hour", "-E", "now")
    assert [run["id"] for run in report["verified"]["missing"]] == ["1"]


def test_a_replaced_database_carries_on_from_the_last_sweep(cluster: Cluster) -> None:
    cluster.store.database.write_bytes(b"damaged" * 1000)
    Path(f"{cluster.store.database}-wal").unlink()
    cluster.slurmctld.start()
    job = cluster.submit("true")
    cluster.wait_until_idle()
    ended = time.time()
    wait_for("status to show the damage", lambda: "damaged" in causes(status()))
    wait_for("the job's end to be in the past", lambda: time.time() > ended + 1)
    cluster.slurmctld.restart()
    for path in cluster.store.directory.glob("jobs.db*"):
        path.unlink()
    record_of(cluster, job)
