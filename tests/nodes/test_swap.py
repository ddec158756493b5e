"""Jobs that swap, on a machine that has swap: tests/lab/guest pytest tests/nodes/test_swap.py"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pytest

from cluster import Cluster
from processes import run
from store import Record
from truth import MIB

NEEDED_MIB, SLACK_MIB = 300, 16


class Job(NamedTuple):
    work: str
    limit: str
    swap_mib: tuple[int, int]


JOBS = {
    "stays in memory": Job("hold 300", "4G", (0, 0)),
    "swapped out bit by bit": Job("hold 100 swap hold 200 swap hold 300", "4G", (200, 200)),
    "swapped out and read back": Job("hold 300 swap sleep 3 read", "4G", (300, 300)),
    "outgrows its limit": Job("hold 300", "128M", (300 - 128, 300)),
}


@pytest.fixture(scope="module")
def records(load: None, short_runs_count: None) -> Iterator[dict[str, Record]]:
    assert Path("/proc/swaps").read_text().splitlines()[1:], "this machine has no swap"
    with Cluster(spank="interval=1", swap_percent=300) as cluster:
        ids = {name: cluster.submit(f"load {job.work} sleep 5", f"--job-name={name}",
                                    f"--mem={job.limit}")
               for name, job in JOBS.items()}
        yield {name: cluster.wait_for_records(job, timeout=180)[0] for name, job in ids.items()}


def advised_mib(record: Record) -> int | None:
    lines = run("jobeff", "advise", "--json", record["id"]).stdout.splitlines()
    asked = re.search(r"--mem=(\d+)([MG])", lines and json.loads(lines[0])["sbatch"] or "")
    return int(asked[1]) * (1024 if asked[2] == "G" else 1) if asked else None


@pytest.mark.parametrize("name", JOBS)
def test_each_page_counts_once_wherever_it_is(records: dict[str, Record], name: str) -> None:
    record = records[name]
    assert (record["state"], record["usage_source"]) == ("COMPLETED", "nodes")
    assert record["memory_peak_bytes"] / MIB == pytest.approx(NEEDED_MIB, abs=6 + SLACK_MIB)


@pytest.mark.parametrize("name", JOBS)
def test_swap_peak(records: dict[str, Record], name: str) -> None:
    least, most = JOBS[name].swap_mib
    slack = SLACK_MIB if most else 0
    assert least - slack <= records[name]["swap_peak_bytes"] / MIB <= most + slack


@pytest.mark.parametrize("name", ["stays in memory", "outgrows its limit"])
def test_advice_asks_for_all_that_is_needed(records: dict[str, Record], name: str) -> None:
    assert NEEDED_MIB <= advised_mib(records[name]) <= 2 * NEEDED_MIB


def test_no_cut_leaves_out_what_was_swapped(records: dict[str, Record]) -> None:
    assert (advised_mib(records["swapped out bit by bit"]) or 4096) >= NEEDED_MIB
