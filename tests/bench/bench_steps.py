"""Four times the steps must take about four times as long to record, not sixteen."""

import time
from collections.abc import Iterator

from accounting import insert_jobs, sql
from cluster import Cluster
from recorder import Drain, create_store, drain
from synthetic import ended_jobs
from table import Peer, Row

FEW, MANY = 10_000, 40_000
REPEATS = 3


def record_one_job(cluster: Cluster, steps: int) -> Drain:
    sql("DELETE FROM lab_step_table; DELETE FROM lab_job_table")
    now = int(time.time())
    create_store(cluster.store, recording_since=now)
    insert_jobs(ended_jobs(1, last_end=now, per_second=1, steps=steps))
    return drain(cluster.store, range(1, 2))


def measure() -> Iterator[Row]:
    with Cluster(jobcomp="none") as cluster:
        few, many = (min((record_one_job(cluster, steps) for _ in range(REPEATS)),
                         key=lambda result: result.seconds) for steps in (FEW, MANY))
    yield Row(f"job of {MANY:,} steps: time", many.seconds, "s",
              Peer(f"{FEW:,} steps", few.seconds), at_most=1.5 * MANY / FEW)
    yield Row(f"job of {MANY:,} steps: peak RSS", many.peak_rss_mib, "MiB",
              Peer(f"{FEW:,} steps", few.peak_rss_mib))
