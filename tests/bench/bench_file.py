"""How fast files are imported, and that memory does not grow with their size."""

import time
from collections.abc import Iterator
from pathlib import Path

import sacct_text
from command import Cost, seconds_of
from importing import IMPORTED, import_afresh
from scale import scaled
from synthetic import JOBS_PER_SECOND, ended_jobs
from table import Peer, Row

FEW, MANY = scaled(150_000), scaled(600_000)
REPEATS = 3
FILE = Path("/var/tmp/to-import")


def import_sacct_text(count: int) -> Cost:
    jobs = ended_jobs(count, last_end=int(time.time()), per_second=JOBS_PER_SECOND, arrays=True)
    with FILE.open("w") as file:
        file.writelines(sacct_text.lines(jobs))
    return min(import_afresh(count, FILE) for _ in range(REPEATS))


def measure() -> Iterator[Row]:
    few = import_sacct_text(FEW)
    yield Row(f"import sacct -P, {FEW:,} jobs: rate", FEW / few.seconds, "jobs/s", at_least=100_000)
    seconds_of("jobeff", "list", "--json", "--store", IMPORTED.directory, output=FILE)
    log = import_afresh(FEW, FILE)
    yield Row(f"import log, {FEW:,} jobs: rate", FEW / log.seconds, "jobs/s")
    yield Row(f"import log, {FEW:,} jobs: peak RSS", log.peak_rss_mib, "MiB")
    many = import_sacct_text(MANY)
    yield Row(f"import sacct -P, {MANY:,} jobs: rate", MANY / many.seconds, "jobs/s",
              at_least=100_000)
    yield Row(f"import sacct -P, {MANY:,} jobs: peak RSS", many.peak_rss_mib, "MiB",
              Peer(f"{FEW:,} jobs", few.peak_rss_mib), at_most=1.5)
    FILE.unlink()
