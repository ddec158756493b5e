"""`report` on the large store: beside DuckDB, and its memory, size and HTML page."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from big_store import JOBS, big_store
from command import cost_of, seconds_of
from duckdb_peer import FIGURES, copy_of, report_command
from processes import run
from table import Peer, Row

# It has summer time, and its midnights are at no bucket's edge.
ZONE = "America/St_Johns"
REPEATS = 5
OUTPUT = Path("/var/tmp/printed")
WINDOWS = {"year": ("2025-01-01T00:00:00", "2026-01-01T00:00:00"),
           "months": ("2025-02-11T09:17:00", "2025-06-23T16:41:00"),
           "month": ("2025-08-07T13:05:00", "2025-09-07T10:52:00"),
           "week": ("2025-10-29T08:23:00", "2025-11-05T17:38:00")}
OPTIONS = {"user": "-u", "account": "-A"}


def epoch(local_time: str) -> int:
    return int(datetime.fromisoformat(local_time).replace(tzinfo=ZoneInfo(ZONE)).timestamp())


def month_label() -> str:
    """With the edges worked out beforehand, which spares DuckDB all time zone arithmetic."""
    cases = (f"WHEN end_time >= {epoch(f'2025-{month:02}-01')} THEN '2025-{month:02}'"
             for month in range(12, 0, -1))
    return f"CASE {' '.join(cases)} END"


@dataclass(frozen=True)
class Report:
    window: str
    by: str = ""
    only: tuple[str, str] | None = None
    flag: str = ""

    @property
    def arguments(self) -> list[str]:
        return [*(["--by", self.by] if self.by else []),
                *([OPTIONS[self.only[0]], self.only[1]] if self.only else []), *self.flag.split()]

    def __str__(self) -> str:
        return f"{self.window} {' '.join(self.arguments)}"

    def for_jobeff(self, store: Path) -> list[str]:
        start, end = WINDOWS[self.window]
        return ["env", f"TZ={ZONE}", "jobeff", "report", "--store", str(store), "-S", start,
                "-E", end, *self.arguments]

    def for_duckdb(self, database: Path) -> list[str]:
        start, end = map(epoch, WINDOWS[self.window])
        conditions = [f"end_time >= {start}", f"end_time < {end}"]
        if self.only:
            conditions.append("\"{}\" = '{}'".format(*self.only))
        label = month_label() if self.by == "month" else f'"{self.by}"'
        return ["env", f"TZ={ZONE}", *report_command(database, label, conditions)]


# user0, of project0, is the busiest user; user40 and project40 are more usual.
RACED = [Report(window, by, only) for window in WINDOWS for by, only in (
    ("user", None), ("account", None), ("partition", None), ("month", None),
    ("month", ("user", "user0")), ("partition", ("user", "user40")),
    ("user", ("account", "project0")), ("month", ("account", "project40")))]
HUNGRY = [Report("month", "name"), Report("month", "user", flag="--worst"),
          Report("month", "user", flag="--percentiles"), Report("month", "user", flag="--peaks"),
          Report("year", "user,week")]
# At full size it has more rows than a report may hold.
TOO_LONG = Report("year", "user,day")
PAGES = [Report("year", only=only, flag="--html")
         for only in (None, ("account", "project0"), ("account", "project40"))]


def figures_of(command: list[str], label: str) -> dict[tuple[str, str], float]:
    return {(row[label], name): float(row[name] or "nan")
            for row in csv.DictReader(run(*command).stdout.splitlines()) for name in FIGURES}


def require_same_figures(report: Report, jobeff: list[str], duckdb: list[str]) -> None:
    ours = figures_of([*jobeff, "--csv", "-o", ",".join(FIGURES)], report.by)
    theirs = figures_of(duckdb, "label")
    if not ours or ours.keys() != theirs.keys():
        raise AssertionError(f"{report}: jobeff and DuckDB have different rows")
    for (label, name), value in ours.items():
        # jobeff rounds each run's amounts, and what it prints.
        other, slack = theirs[label, name], 0 if name == "jobs" else 1e-5
        if not math.isclose(value, other, rel_tol=slack, abs_tol=100 * slack):
            raise AssertionError(f"{report}: {name} of {label} is {value}, and {other} in DuckDB")


def race(report: Report, store: Path, database: Path) -> Row:
    jobeff, duckdb = report.for_jobeff(store), report.for_duckdb(database)
    require_same_figures(report, jobeff, duckdb)
    turns = [(seconds_of(*jobeff), seconds_of(*duckdb)) for _ in range(REPEATS)]
    ours, theirs = (1000 * min(seconds) for seconds in zip(*turns))
    return Row(str(report), ours, "ms", Peer("DuckDB", theirs), at_most=1 / 3)


def measure() -> Iterator[Row]:
    store = big_store()
    yield Row(f"store of {JOBS:,} jobs: size", (store / "jobs.db").stat().st_size / JOBS, "B/job",
              at_most=400)
    database = copy_of(store)
    for report in RACED:
        yield race(report, store, database)
    for report in PAGES:
        seconds = min(seconds_of(*report.for_jobeff(store)) for _ in range(3))
        yield Row(str(report), seconds, "s", at_most=2)
    for report in HUNGRY:
        cost = cost_of(*report.for_jobeff(store))
        yield Row(f"{report}: time", cost.seconds, "s")
        yield Row(f"{report}: peak RSS", cost.peak_rss_mib, "MiB", at_most=256)
    cost = cost_of(*TOO_LONG.for_jobeff(store), output=OUTPUT, refusal="use fewer keys")
    outcome = "printed" if OUTPUT.stat().st_size else "refused"
    yield Row(f"{TOO_LONG}, {outcome}: peak RSS", cost.peak_rss_mib, "MiB", at_most=256)
