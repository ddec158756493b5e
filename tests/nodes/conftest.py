"""Fixtures of the tests of measuring on the nodes: tests/lab/sandbox pytest tests/nodes

A sandbox holds one cluster at a time, so each module starts its own: Cluster(spank="...").
"""

from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import install, log_file, slurm_version
from configuration import NODES, write_lines
from processes import run

HERE = Path(__file__).resolve().parent
COMPILE = ("gcc", "-O2", "-Wall", "-Wextra", "-Werror")


@pytest.fixture(scope="session", autouse=True)
def installation() -> None:
    install()


@pytest.fixture(scope="session")
def load() -> None:
    """Put load.c on the jobs' path."""
    run(*COMPILE, "-pthread", "-o", "/usr/local/bin/load", HERE / "load.c")


@pytest.fixture(scope="session")
def nvml_library() -> Path:
    library = Path("/usr/local/lib/nvml_stand_in.so")
    run(*COMPILE, "-shared", "-fPIC", "-o", library, HERE / "nvml_stand_in.c")
    return library


@pytest.fixture(scope="session")
def memory_probe() -> Path:
    program = Path("/usr/local/bin/memory_probe")
    sources = ["plugin/spank/cgroup.c", "plugin/spank/files.c", "plugin/spank/memory.c",
               "plugin/spank/memory_stat.c", "plugin/spank/tally.c", "common/nodes/summary.c",
               "common/nodes/timeline.c"]
    run(*COMPILE, "-D_GNU_SOURCE", "-I/src", "-o", program, HERE / "memory_probe.c",
        *(f"/src/{source}" for source in sources), "-lm")
    return program


@pytest.fixture(scope="module")
def short_runs_count() -> Iterator[None]:
    """For `jobeff advise`."""
    settings = write_lines("jobeff.conf", ["AdviceShortestRunSeconds=1"])
    yield
    settings.unlink()


@pytest.fixture(autouse=True)
def print_logs() -> Iterator[None]:
    """pytest shows these for a test that fails; the logs themselves go with the sandbox."""
    yield
    for name in ("slurmctld", *(f"slurmd-{node}" for node in NODES)):
        if (log := log_file(name)).exists():
            print(f"-- {name}", *log.read_text(errors="replace").splitlines()[-15:], sep="\n")


def pytest_terminal_summary(terminalreporter) -> None:
    """Print the truth beside each measured figure, whether or not its test passed."""
    rows = [row for outcome in ("passed", "failed")
            for report in terminalreporter.getreports(outcome)
            for name, row in report.user_properties if name == "accuracy"]
    if not rows:
        return
    cgroup = 2 if Path("/sys/fs/cgroup/cgroup.controllers").exists() else 1
    terminalreporter.section(f"Slurm {slurm_version()}, cgroup v{cgroup}")
    for row in [("JOB", "FIGURE", "TRUTH", "MEASURED", "ALLOWED"), *rows]:
        terminalreporter.line("{:<28}{:<30}{:>13}{:>10}{:>9}".format(*row))
