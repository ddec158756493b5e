"""Fixtures of the fault tests: tests/lab/sandbox --with logrotate pytest tests/faults"""

from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("agreement", "trial")

from cluster import LAB, Cluster, require_sandbox  # noqa: E402
from configuration import write_lines  # noqa: E402
from processes import run  # noqa: E402
from trial import LONG, UNKILLABLE_SECONDS, Trial  # noqa: E402


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not LONG:
        long = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=long)
        items[:] = [item for item in items if item not in long]


@pytest.fixture(scope="session")
def cluster() -> Iterator[Cluster]:
    """One for all the tests, so each also checks the records of those before it."""
    require_sandbox()
    run(LAB / "build", timeout=900)
    write_lines("jobeff.conf", ["SweepSeconds=2"])
    with Cluster(extra_lines=[f"UnkillableStepTimeout={UNKILLABLE_SECONDS}", "MinJobAge=3600",
                              "DebugFlags=NO_CONF_HASH",
                              # Slurm 22.05 would hold a job that a restart lost for two minutes.
                              "JobRequeue=0"]) as running:
        yield running


@pytest.fixture
def trial(cluster: Cluster) -> Iterator[Trial]:
    with Trial(cluster) as begun:
        yield begun
        # pytest shows this for a test that fails.
        print(*begun.messages()[-20:], *cluster.slurmctld.log().splitlines()[-20:], sep="\n")
