"""`show` in a large store, beside seff with a small accounting database."""

import random
import statistics
import time
from collections.abc import Iterator

from accounting import insert_jobs
from big_store import JOBS, big_store
from cluster import Cluster
from command import seconds_of
from processes import run
from synthetic import JOBS_PER_SECOND, ended_jobs
from table import Peer, Row

ACCOUNTED_JOBS = 1000
CALLS = 100


def measure() -> Iterator[Row]:
    store = big_store()
    show = ("jobeff", "show", "--store", str(store))
    chance = random.Random(1)
    with Cluster(jobcomp="none"):
        insert_jobs(ended_jobs(ACCOUNTED_JOBS, last_end=int(time.time()),
                               per_second=JOBS_PER_SECOND))
        for command in (show, ("seff",)):
            if "cpu efficiency" not in run(*command, "1").stdout.lower():
                raise AssertionError(f"{command} printed no efficiency")
        calls = [(seconds_of(*show, str(chance.randint(1, JOBS))),
                  seconds_of("seff", str(chance.randint(1, ACCOUNTED_JOBS)))) for _ in range(CALLS)]
    ours, seff = (1000 * statistics.median(seconds) for seconds in zip(*calls))
    yield Row(f"show, {JOBS:,} jobs stored: median", ours, "ms", Peer("seff", seff), at_most=1 / 20)
