"""Fixtures of the cluster tests: tests/lab/sandbox pytest tests/cluster"""

import os
import shutil
from collections.abc import Iterator

import pytest

from cluster import LAB, Cluster, log_file, require_sandbox
from processes import run

pytest.register_assert_rewrite("checks")


@pytest.fixture(scope="session", autouse=True)
def installation() -> None:
    """Install the variant that was asked for, or the default one if none is installed."""
    require_sandbox()
    if os.environ.get("JOBEFF_LAB_VARIANT") or not shutil.which("jobeff"):
        run(LAB / "build", timeout=900)


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    with Cluster() as running:
        yield running


@pytest.fixture(autouse=True)
def print_controller_log() -> Iterator[None]:
    """pytest shows this for a test that fails; the log itself goes with the sandbox."""
    yield
    log = log_file("slurmctld")
    if log.exists():
        print(*log.read_text(errors="replace").splitlines()[-25:], sep="\n")
