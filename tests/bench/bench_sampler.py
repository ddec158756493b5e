"""The sampler thread's CPU time, beside that of Slurm's own gatherer for the same jobs."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from cluster import Cluster
from processes import run
from table import Peer, Row
from usage import thread_cpu_seconds

INTERVAL = 10  # the plugin's default
# Past the first extra samples, and the allowance for counting a large job's processes.
SETTLING_SECONDS = 90
SAMPLES = 15
SLEEP = "sleep 3600"
JOBS = {
    "1 process": f"exec {SLEEP}",
    "16 tasks": f"exec srun {SLEEP}",
    "128 processes": f"exec srun sh -c 'for i in $(seq 7); do {SLEEP} & done; exec {SLEEP}'",
}


@dataclass(frozen=True)
class Spent:
    sampler: float
    gatherer: float
    polling: float  # the gatherer without its timer, which wakes every second


def spent_on(job: str) -> Spent:
    stepds = run("pgrep", "--full", rf"^slurmstepd: \[{job}\.").stdout.split()
    return Spent(*(sum(thread_cpu_seconds(int(pid), name) for pid in stepds)
                   for name in ("jobeff-sampler", "acctg*", "acctg")))


def compare(name: str, settled: Spent, last: Spent) -> Iterator[Row]:
    sample, gatherer, polling = (1e6 * seconds / SAMPLES for seconds in (
        last.sampler - settled.sampler, last.gatherer - settled.gatherer,
        last.polling - settled.polling))
    if not sample or not polling:
        raise AssertionError(f"{name}: the sampler or the gatherer did not run")
    yield Row(f"sampler, {name}: share of a core", 100 * sample / (1e6 * INTERVAL), "%",
              at_most=0.01)
    yield Row(f"sampler, {name}: a sample", sample, "us", Peer("acctg*", gatherer), at_most=0.5)
    yield Row(f"sampler, {name}: a sample", sample, "us", Peer("acctg alone", polling))
    yield Row(f"sampler, {name}: first {SETTLING_SECONDS} s", 1e3 * settled.sampler, "ms",
              Peer("acctg*", 1e3 * settled.gatherer))


def measure() -> Iterator[Row]:
    with Cluster(spank="", extra_lines=[f"JobAcctGatherFrequency={INTERVAL}"]) as cluster:
        jobs = [cluster.submit(script, "--nodes=1", "--ntasks=16", "--overcommit", "--mem=1G")
                for script in JOBS.values()]
        for job in jobs:
            cluster.wait_for_state(job, "RUNNING")
        time.sleep(SETTLING_SECONDS)
        settled = [spent_on(job) for job in jobs]
        time.sleep(SAMPLES * INTERVAL)
        last = [spent_on(job) for job in jobs]
        run("scancel", *jobs)
        for name, job in zip(JOBS, jobs):
            record, = cluster.wait_for_records(job)
            if record["usage_source"] != "nodes" or record["tasks_peak"] < int(name.split()[0]):
                raise AssertionError(f"{name}: the job was not measured whole: {record}")
    for name, before, after in zip(JOBS, settled, last):
        yield from compare(name, before, after)
