"""How fast, and in how much memory, the recorder catches up after an outage."""

import time
from collections.abc import Iterator

from accounting import cpu_seconds_so_far, insert_jobs
from cluster import Cluster
from recorder import create_store, drain
from synthetic import ended_jobs
from table import Peer, Row

JOBS = 100_000
SLURM_CEILING = 500  # jobs a second


def measure() -> Iterator[Row]:
    with Cluster(jobcomp="none") as cluster:
        now = int(time.time())
        create_store(cluster.store, recording_since=now - JOBS // SLURM_CEILING)
        insert_jobs(ended_jobs(JOBS, last_end=now, per_second=SLURM_CEILING))
        before = cpu_seconds_so_far(cluster)
        result = drain(cluster.store, range(1, JOBS + 1))
        accounting = cpu_seconds_so_far(cluster) - before
    yield Row(f"backlog of {JOBS:,} jobs: rate", JOBS / result.seconds, "jobs/s", at_least=2000)
    yield Row(f"backlog of {JOBS:,} jobs: peak RSS", result.peak_rss_mib, "MiB", at_most=64)
    yield Row(f"backlog of {JOBS:,} jobs: CPU", result.cpu_seconds, "s",
              Peer("slurmdbd+MariaDB", accounting))
