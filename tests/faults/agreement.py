"""The check that the database, the log and `sacct -D` hold the same runs."""

import gzip
from contextlib import suppress

from polling import wait_for
from processes import run
from store import Record, Store, parse_lines

Run = tuple[int, int]


def runs_of(records: list[Record]) -> list[Run]:
    return sorted((record["job_id"], record["submit_time"]) for record in records)


def sacct(*options: str) -> list[list[str]]:
    listing = run("env", "SLURM_TIME_FORMAT=%s", "sacct", "--duplicates", "--allusers",
                  "--allocations", "--starttime=now-1days", "--endtime=now+1minutes", "--noheader",
                  "--parsable2", "--format=JobIDRaw,Submit,End,State", *options).stdout
    return [line.split("|") for line in listing.splitlines()]


def accounted_runs() -> list[Run]:
    """The job id and submit time of each run that has ended, according to slurmdbd."""
    # Only by state does sacct list a job whose start message a controller lost.
    rows = sacct() + sacct("--state=CD,CA,F,TO,NF,RQ,OOM,PR,BF,DL,RS")
    return sorted({(int(job), int(submit)) for job, submit, end, _ in rows if end.isdigit()})


def describe_difference(store: Store) -> str:
    jobs = {job for job, _ in set(accounted_runs()) ^ set(runs_of(store.rows()))}
    stored = [(row["id"], row["job_id"], row["submit_time"], row["end_time"], row["state"])
              for row in store.rows() if row["job_id"] in jobs]
    return f"stored: {stored}; accounted: {[row for row in sacct() if int(row[0]) in jobs]}"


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
    assert runs_of(store.rows()) == accounted, describe_difference(store)
    assert logged_runs(store) == accounted
    assert store.log.read_bytes()[-1:] in (b"", b"\n")
