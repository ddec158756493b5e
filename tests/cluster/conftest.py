"""Fixtures of the cluster tests: tests/lab/sandbox pytest tests/cluster"""

from collections.abc import Iterator

import pytest

from cluster import Cluster, install, log_file

pytest.register_assert_rewrite("checks")


@pytest.fixture(scope="session", autouse=True)
def installation() -> None:
    install()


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
