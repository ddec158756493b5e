"""Every subcommand and output format, on SQLite beside PostgreSQL, at three sizes."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import sacct_text
from command import seconds_of
from postgres import PASSWORDS, WRITER, Postgres, url
from processes import run
from scale import scaled
from synthetic import ended_jobs
from table import Peer, Row

SIZES = (1000, scaled(100_000), scaled(1_000_000))
YEAR = 365 * 86400
FIRST_ID = 77  # which seeds the jobs, as in no other benchmark
FILE, DIRECTORY = Path("/var/tmp/to-import"), Path("/var/tmp/surveyed")
READING = ["show 500", "list", "list -P", "list --csv", "list --json", "list -u user7",
           "list -P --sort cpu_efficiency",
           "report --by user", "report --by account,month --csv", "report --by user --worst --json",
           "report --html", "report --prometheus", "advise", "advise -u user7 --json",
           "status --prometheus"]
QUICK_SECONDS = 0.5


def best_seconds(command: str, store: str) -> float:
    words = ("jobeff", *command.split(), "--store", store)
    first = seconds_of(*words)
    repeats = 2 if command in READING and first < QUICK_SECONDS else 0
    return min([first, *(seconds_of(*words) for _ in range(repeats))])


def survey(server: Postgres, count: int) -> Iterator[Row]:
    jobs = ended_jobs(count, last_end=int(time.time()), per_second=count / YEAR, arrays=True,
                      first_id=FIRST_ID)
    with FILE.open("w") as file:
        file.writelines(sacct_text.lines(jobs))
    shutil.rmtree(DIRECTORY, ignore_errors=True)
    server.set_up()
    stores = (str(DIRECTORY), url(WRITER))
    for command in (f"import {FILE}", *READING, "prune --before now-330days"):
        local, remote = (1000 * best_seconds(command, store) for store in stores)
        yield Row(f"{count:,}: {command.removesuffix(f' {FILE}')}", local, "ms",
                  Peer("PostgreSQL", remote))
        if command.startswith("import"):
            server.sql("VACUUM ANALYZE")  # as autovacuum would within minutes
            if len({run("jobeff", "report", "--json", "--store", store).stdout
                    for store in stores}) != 1:
                raise AssertionError("the two stores disagree")
    FILE.unlink()


def measure() -> Iterator[Row]:
    os.environ["PGPASSWORD"] = PASSWORDS[WRITER]
    with Postgres() as server:
        for count in SIZES:
            yield from survey(server, count)
