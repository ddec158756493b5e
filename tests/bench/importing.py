"""A timed `jobeff import` into an empty store, checked afterwards."""

import shutil
from pathlib import Path

from command import Cost, cost_of
from recorder import ask
from store import Store

IMPORTED = Store(Path("/var/tmp/imported"))


def import_afresh(jobs: int, *arguments: str | Path) -> Cost:
    shutil.rmtree(IMPORTED.directory, ignore_errors=True)
    cost = cost_of("jobeff", "import", "--store", IMPORTED.directory, *arguments)
    measured = ask(IMPORTED, "SELECT count(*) FROM jobs WHERE cpu_seconds AND memory_peak_bytes")
    if measured != jobs:
        raise AssertionError(f"{measured} of {jobs} jobs were imported with their usage")
    return cost
