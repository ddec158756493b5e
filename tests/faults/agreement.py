"""The check that the database, the log and `sacct -D` hold the same runs."""

import gzip
from contextlib import suppress

from polling import wait_for
from processes import run
from store import Record, Store, parse_lines

Run = tuple[int, int]


def runs_of(records: list[Record]) -> list[Run]:
    return sorted((record["job_id"], record["submit_time"]) for record in records)


def accounted_runs() -> list[Run]:
    """The job id and submit time of each run that has ended, according to slurmdbd."""
    listing = run("env", "SLURM_TIME_FORMAT=%s", "sacct", "--duplicates", "--allusers",
                  "--allocations", "--starttime=now-1days", "--noheader", "--parsable2",
                  # By state, sacct also lists jobs whose start message a controller lost.
                  "--state=CD,CA,F,TO,NF,RQ,OOM", "--endtime=now+1minutes",
                  "--format=JobIDRaw,Submit,End").stdout
    rows = (line.split("|") for line in listing.splitlines())
    return sorted((int(job), int(submit)) for job, submit, end in rows if end.isdigit())


def rotated_records(store: Store) -> list[Record]:
    records = []
    for path in store.directory.glob("jobs.jsonl?*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert content[-1:] in (b"", b"\n"), f"{path} ends in a torn line"
        records += parse_lines(content.decode())
    return records


def logged_runs(store: Store) -> list[Run]:
    return runs_of(rotated_records(store) + store.logged())


def assert_agreement(store: Store, timeout: float) -> None:
    # The assertions say more than the timeout would.
    with suppress(TimeoutError):
        wait_for("the log to catch up", lambda: set(accounted_runs()) <= set(logged_runs(store)),
                 timeout, interval=0.2)
    accounted = accounted_runs()
    assert accounted
    assert runs_of(store.rows()) == accounted
    assert logged_runs(store) == accounted
    assert store.log.read_bytes()[-1:] in (b"", b"\n")
