"""A recorder that runs by itself, so that a benchmark chooses when it starts, and from when."""

import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from polling import wait_for
from store import Store
from usage import cpu_seconds, peak_rss_mib


def ask(store: Store, query: str) -> int:
    with closing(sqlite3.connect(f"file:{store.directory}/jobs.db?mode=ro", uri=True)) as db:
        row = db.execute(query).fetchone()
    return int(row[0] or 0) if row else 0


def last_sweep(store: Store) -> int:
    try:
        return ask(store, "SELECT value FROM marks WHERE name = 'swept_at'")
    except sqlite3.OperationalError:  # the recorder has not made the store yet
        return 0


@contextmanager
def running_recorder() -> Iterator[int]:
    with subprocess.Popen(["jobeff-recorder"], user="slurm", group="slurm",
                          stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.pid
        finally:
            process.kill()


def create_store(store: Store, recording_since: int) -> None:
    """An empty store, as if its recorder had been down since the given time."""
    store.clear()
    with running_recorder():
        wait_for("the recorder to make its store", lambda: last_sweep(store))
    with closing(sqlite3.connect(store.directory / "jobs.db")) as db, db:
        (store.directory / "recorder.status").unlink()
        db.execute("DELETE FROM marks WHERE name IN ('swept_at', 'settled_until')")
        db.execute("UPDATE marks SET value = ? WHERE name = 'recording_since'", [recording_since])


@dataclass(frozen=True)
class Drain:
    seconds: float
    cpu_seconds: float
    peak_rss_mib: float


def drain(store: Store, job_ids: range) -> Drain:
    """Times a recorder from its start until these jobs are in the database and the log."""
    finished = (f"SELECT (SELECT max(run) FROM jobs) >= {len(job_ids)}"
                " AND NOT EXISTS (SELECT 1 FROM log_queue)")
    started = time.monotonic()
    with running_recorder() as pid:
        wait_for("the backlog to drain", lambda: ask(store, finished), timeout=600, interval=0.02)
        result = Drain(time.monotonic() - started, cpu_seconds(pid), peak_rss_mib(pid))
    for place, records in (("database", store.rows), ("log", store.logged)):
        measured = [record["job_id"] for record in records() if record["cpu_seconds"]]
        if sorted(measured) != list(job_ids):
            raise AssertionError(f"the {place} does not hold each job once, with its usage")
    return result
