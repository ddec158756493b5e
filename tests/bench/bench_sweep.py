"""What the sweep costs slurmdbd and MariaDB when every job is already recorded."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from accounting import cpu_seconds_so_far, insert_jobs, queries_so_far
from cluster import Cluster
from configuration import write_lines
from polling import wait_for
from processes import run
from recorder import create_store, drain, last_sweep, running_recorder
from store import Store
from synthetic import JOBS_PER_SECOND, ended_jobs
from table import Peer, Row

USUAL_INTERVAL = 30
OVERLAP = 300
# A pass lists the overlap and two intervals. No job ends here, so they all go in the overlap.
JOBS_PER_PASS = int(JOBS_PER_SECOND * (OVERLAP + 2 * USUAL_INTERVAL))
OLDER_JOBS = 100_000
PASSES = 8


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    queries: float

    def each_since(self, before: "Cost", count: int) -> "Cost":
        return Cost((self.cpu_seconds - before.cpu_seconds) / count,
                    (self.queries - before.queries) / count)


def cost_so_far(cluster: Cluster) -> Cost:
    return Cost(cpu_seconds_so_far(cluster), queries_so_far())


def wait_for_passes(store: Store, count: int) -> None:
    for _ in range(count):
        previous = last_sweep(store)
        wait_for("a sweep", lambda: last_sweep(store) != previous, interval=0.02)


def cost_of_pass(cluster: Cluster) -> Cost:
    with running_recorder():
        wait_for_passes(cluster.store, 4)  # the first ones come in a hurry
        before = cost_so_far(cluster)
        wait_for_passes(cluster.store, PASSES)
        return cost_so_far(cluster).each_since(before, PASSES)


def cost_of_sacct(cluster: Cluster, since: int) -> Cost:
    before = cost_so_far(cluster)
    for _ in range(PASSES):
        run("sacct", "--allusers", "--allocations", "--duplicates", "--state=CD,CA,F,TO,OOM",
            f"--starttime={time.strftime('%FT%T', time.localtime(since))}", "--endtime=now")
    return cost_so_far(cluster).each_since(before, PASSES)


def compare(load: str, cluster: Cluster, since: int) -> Iterator[Row]:
    ours, sacct = cost_of_pass(cluster), cost_of_sacct(cluster, since)
    yield Row(f"sweep, {load}: CPU a pass", ours.cpu_seconds * 1000, "ms",
              Peer("sacct -X", sacct.cpu_seconds * 1000))
    yield Row(f"sweep, {load}: SQL a pass", ours.queries, "queries",
              Peer("sacct -X", sacct.queries))
    yield Row(f"sweep, {load}: share of a core", 100 * ours.cpu_seconds / USUAL_INTERVAL, "%",
              at_most=1)


def measure() -> Iterator[Row]:
    settings = write_lines("jobeff.conf", ["SweepSeconds=1"])
    try:
        with Cluster(jobcomp="none") as cluster:
            since = int(time.time()) - OVERLAP
            insert_jobs(ended_jobs(OLDER_JOBS, last_end=since - 1, per_second=JOBS_PER_SECOND,
                                   steps=0, first_id=JOBS_PER_PASS + 1))
            create_store(cluster.store, recording_since=since)
            yield from compare("idle", cluster, since)

            now = int(time.time())
            insert_jobs(ended_jobs(JOBS_PER_PASS, last_end=now,
                                   per_second=JOBS_PER_PASS / OVERLAP))
            drain(cluster.store, range(1, JOBS_PER_PASS + 1))
            yield from compare("1M jobs a day", cluster, since)
    finally:
        settings.unlink()
