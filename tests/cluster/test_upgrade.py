"""The recorder migrates a large store of the first release, however long that takes."""

import gzip
import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from signal import SIGCONT, SIGSTOP

from cluster import Cluster
from polling import wait_for
from processes import run
from store import Store

FIXTURE = Path(__file__).parents[1] / "fixtures/0.1.0/jobs.db.gz"
# Together longer than the recorder's watchdog allows one call.
PAUSES = [25] * 5 if os.environ.get("JOBEFF_LONG") == "1" else []


def write_old_store(store: Store) -> int:
    """Returns the number of runs."""
    store.clear()
    store.database.write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    with closing(sqlite3.connect(store.database)) as database, database:
        columns = ",".join(f'"{row[1]}"' for row in database.execute("PRAGMA table_info(jobs)")
                           if row[1] != "run")
        for _ in range(16):
            database.execute(f"INSERT INTO jobs ({columns}) SELECT {columns} FROM jobs")
        runs = database.execute("SELECT count(*) FROM jobs").fetchone()[0]
    shutil.chown(store.database, "slurm")
    return runs


def test_a_migration_is_announced_and_not_cut_short() -> None:
    with Cluster() as cluster:
        cluster.slurmctld.stop()
        wait_for("the recorder to end", lambda: not cluster.recorder_pids())
        runs = write_old_store(cluster.store)
        heartbeat = cluster.store.directory / "recorder.status"
        with closing(sqlite3.connect(cluster.store.database)) as holder:
            # The recorder waits for this lock, so it cannot finish before it is paused.
            holder.execute("BEGIN IMMEDIATE")
            cluster.slurmctld.start()
            wait_for("the recorder", cluster.recorder_pids)
        (recorder,) = cluster.recorder_pids()
        wait_for("the migration", lambda: "new format" in cluster.slurmctld.log())
        try:
            os.kill(recorder, SIGSTOP)
            status = run("jobeff", "status", check=False).stdout
            refusal = run("jobeff", "prune", "--before", "2001-01-01", check=False).stderr
            for seconds in PAUSES:
                time.sleep(seconds)
                before = heartbeat.read_text()
                os.kill(recorder, SIGCONT)
                wait_for("progress", lambda: heartbeat.read_text() != before)
                os.kill(recorder, SIGSTOP)
        finally:
            os.kill(recorder, SIGCONT)
        assert f"pid {recorder}" in status and "new format" in status
        assert "new format" in refusal

        wait_for("the migration's end", lambda: "new format" not in
                 run("jobeff", "status", check=False).stdout)
        assert cluster.recorder_pids() == [recorder]
        by_user = run("jobeff", "report", "--by", "user", "-o", "jobs", "-nP").stdout
        assert sum(int(line.split("|")[-1]) for line in by_user.splitlines()) == runs
