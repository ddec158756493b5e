"""Fixtures of the tests of measuring on the nodes: tests/lab/sandbox pytest tests/nodes

A sandbox holds one cluster at a time, so each module starts its own: Cluster(spank="...").
"""

import os
import shutil
from collections.abc import Iterator

import pytest

from cluster import LAB, log_file, require_sandbox
from configuration import NODES
from processes import run


@pytest.fixture(scope="session", autouse=True)
def installation() -> None:
    """Install the variant that was asked for, or the default one if none is installed."""
    require_sandbox()
    if os.environ.get("JOBEFF_LAB_VARIANT") or not shutil.which("jobeff"):
        run(LAB / "build", timeout=900)


@pytest.fixture(autouse=True)
def print_logs() -> Iterator[None]:
    """pytest shows these for a test that fails; the logs themselves go with the sandbox."""
    yield
    for name in ("slurmctld", *(f"slurmd-{node}" for node in NODES)):
        if (log := log_file(name)).exists():
            print(f"-- {name}", *log.read_text(errors="replace").splitlines()[-15:], sep="\n")
