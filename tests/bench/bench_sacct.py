"""`import --slurmdbd`, `list` and `report` beside sacct, on the same jobs."""

import csv
import time
from collections.abc import Iterator
from pathlib import Path

from accounting import insert_jobs
from cluster import Cluster
from command import cost_of, seconds_of
from importing import IMPORTED, import_afresh
from processes import run
from sacct_text import COLUMNS, moment
from scale import scaled
from synthetic import JOBS_PER_SECOND, ended_jobs
from table import Peer, Row

JOBS = scaled(100_000)
# sacct --json builds its whole answer in memory.
JSON_JOBS = scaled(2000)
REPEATS = 3
REPORT_COLUMNS = "JobID,Account,State,Elapsed,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot"
OUTPUT = Path("/var/tmp/printed")


def require_lines(count: int) -> None:
    if OUTPUT.read_bytes().count(b"\n") != count:
        raise AssertionError(f"the output does not have {count} lines")


def import_json(since: str) -> Iterator[Row]:
    seconds_of("sacct", "-aD", "--json", "-S", since, "-E", "now", output=OUTPUT)
    jobs = OUTPUT.read_bytes().count(b'"steps":')
    cost = import_afresh(jobs, OUTPUT)
    yield Row(f"import sacct --json, {jobs:,} jobs: rate", jobs / cost.seconds, "jobs/s")
    yield Row(f"import sacct --json, {jobs:,} jobs: peak RSS", cost.peak_rss_mib, "MiB")


def report_by_account(since: str) -> Row:
    """sacct only prints what the figures are made from; adding them up is not counted."""
    sacct = seconds_of("sacct", "-aDP", "--noheader", "-S", since, "-o", REPORT_COLUMNS,
                       output=OUTPUT)
    require_lines(4 * JOBS)
    # Not by user: the made-up uids have no names here, so that would be a single row.
    report = ("jobeff", "report", "--store", str(IMPORTED.directory), "-S", since,
              "--by", "account")
    rows = csv.DictReader(run(*report, "--csv").stdout.splitlines())
    if sum(int(row["jobs"]) for row in rows) != JOBS:
        raise AssertionError(f"the report does not count {JOBS} jobs")
    seconds = min(seconds_of(*report) for _ in range(REPEATS))
    return Row(f"report --by account, {JOBS:,} jobs: rate", JOBS / seconds, "jobs/s",
               Peer("sacct", JOBS / sacct), at_least=1000)


def measure() -> Iterator[Row]:
    last_end = int(time.time()) - 60
    since = moment(last_end - int(JOBS / JOBS_PER_SECOND) - 1)
    with Cluster(jobcomp="none"):
        insert_jobs(ended_jobs(JOBS, last_end=last_end, per_second=JOBS_PER_SECOND, arrays=True))
        sacct = cost_of("sacct", "-aDP", "--noheader", "-S", since, "-o", COLUMNS, output=OUTPUT)
        require_lines(4 * JOBS)
        ours = import_afresh(JOBS, "--slurmdbd", "-S", since)
        what = f"import --slurmdbd, {JOBS:,} jobs"
        yield Row(f"{what}: time", ours.seconds, "s", Peer("sacct", sacct.seconds), at_most=1)
        yield Row(f"{what}: peak RSS", ours.peak_rss_mib, "MiB",
                  Peer("sacct", sacct.peak_rss_mib), at_most=1 / 20)
        for option, header_lines in (("--json", 0), ("--csv", 1)):
            seconds = min(seconds_of("jobeff", "list", option, "--store", IMPORTED.directory,
                                     "-S", since, output=OUTPUT) for _ in range(REPEATS))
            require_lines(JOBS + header_lines)
            yield Row(f"list {option}, {JOBS:,} jobs: rate", JOBS / seconds, "jobs/s",
                      Peer("sacct", JOBS / sacct.seconds), at_least=20)
        yield report_by_account(since)
        yield from import_json(moment(last_end - int(JSON_JOBS / JOBS_PER_SECOND)))
