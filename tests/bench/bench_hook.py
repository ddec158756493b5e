"""Time in slurmctld's hook, beside jobcomp/filetxt's for the same jobs."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from cluster import Cluster
from configuration import WORK
from freezable import frozen, own_file_system
from polling import wait_for
from processes import run
from store import Store
from table import Peer, Row

JOBS = 1000
BENCH = Path(__file__).resolve().parent
FILETXT_LOG = WORK / "log" / "filetxt"
TIMES = FILETXT_LOG.with_suffix(".times")


def install_timing_plugin() -> None:
    plugins = next(Path("/usr/lib").glob("*/slurm*/jobcomp_filetxt.so")).parent
    run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-I{BENCH.parents[1]}",
        "-o", plugins / "jobcomp_timed.so", BENCH / "jobcomp_timed.c")


def time_jobs(cluster: Cluster) -> list[list[float]]:
    """Runs jobs, and returns jobeff's and filetxt's microseconds for each."""
    TIMES.write_text("")
    for _ in range(JOBS):
        cluster.submit("true")
    wait_for("the jobs to end", lambda: TIMES.read_text().count("\n") >= JOBS, timeout=600)
    calls = [line.split() for line in TIMES.read_text().splitlines()]
    return [[int(nanoseconds) / 1000 for nanoseconds in plugin] for plugin in zip(*calls)]


def compare(what: str, times: list[list[float]]) -> Iterator[Row]:
    ours, filetxt = (statistics.quantiles(plugin, n=100) for plugin in times)
    for name, percent, bound in (("median", 50, 0.5), ("p99", 99, 1)):
        yield Row(f"{what}: {name}", ours[percent - 1], "us",
                  Peer("filetxt", filetxt[percent - 1]), at_most=bound)


def measure() -> Iterator[Row]:
    install_timing_plugin()
    store = Store()

    def wait_for_records(count: int) -> None:
        wait_for(f"{count} records", lambda: len(store.logged()) == count, interval=0.5)

    with (own_file_system(store.directory),
          Cluster(jobcomp="timed", extra_lines=[f"JobCompLoc={FILETXT_LOG}"]) as cluster):
        yield from compare("hook", time_jobs(cluster))
        wait_for_records(JOBS)
        with frozen(store.directory):
            times = time_jobs(cluster)
            if len(store.logged()) != JOBS:
                raise AssertionError("the store's disk did not hang")
        yield from compare("hook, store's disk hung", times)
        wait_for_records(2 * JOBS)
        if FILETXT_LOG.read_text().count("\n") != 2 * JOBS:
            raise AssertionError("jobcomp/filetxt did not log every job")
