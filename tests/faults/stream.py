"""A steady stream of short jobs."""

import itertools
import threading

from cluster import Cluster
from polling import wait_for
from processes import run

JOBS = (["true"], ["exit 1"], ["srun true"], ["true", "--array=1-2"])
# Bounds the work that piles up on a slow machine.
MOST_QUEUED = 12


def job_ids(*options: str) -> set[int]:
    """Asks slurmctld, which answers while slurmdbd is away."""
    listing = run("squeue", "--noheader", "--format=%A", *options, check=False)
    return {int(job) for job in listing.stdout.split()}


def ended_jobs() -> set[int]:
    return job_ids("--states=COMPLETED,FAILED")


class Stream:
    def __init__(self, cluster: Cluster) -> None:
        self.pause_seconds = 0.25
        self.with_steps = True
        self._cluster = cluster
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._submit_until_stopped)
        self._thread.start()

    def _submit_until_stopped(self) -> None:
        jobs = itertools.cycle(JOBS)
        while not self._stopping.wait(self.pause_seconds):
            try:
                job = next(jobs)
                if len(job_ids()) < MOST_QUEUED and (self.with_steps or "srun" not in job[0]):
                    self._cluster.submit(*job)
            except RuntimeError as refusal:
                # Expected while slurmctld is down; advance() fails if it lasts.
                print(refusal)

    def advance(self, count: int = 3) -> set[int]:
        """Wait until more jobs have run to their end, which shows that slurmctld schedules."""
        before = wait_for("slurmctld to list an ended job", ended_jobs)

        def probe() -> set[int] | None:
            new = ended_jobs() - before
            return new if len(new) >= count else None

        return wait_for(f"{count} more jobs to end", probe, interval=0.2)

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
