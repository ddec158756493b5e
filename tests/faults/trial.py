"""What every fault test does around its fault."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGSTOP
from time import monotonic

from agreement import accounted_runs, assert_agreement
from cluster import Cluster
from configuration import KILL_WAIT_SECONDS
from polling import SLOWDOWN, wait_for
from processes import is_alive, run, wait_for_exit
from stream import Stream, ended_jobs, job_ids

LONG = os.environ.get("JOBEFF_LONG") == "1"
UNKILLABLE_SECONDS = 10
DEADLINE_SECONDS = KILL_WAIT_SECONDS + UNKILLABLE_SECONDS + 30
RESTART_LIMIT_SECONDS = 15
GROWTH_LIMIT_KIB = 32 * 1024


def process_status(pid: int | None, field: str) -> str:
    return re.findall(rf"{field}:\s+(\S+)", Path(f"/proc/{pid}/status").read_text())[0]


def kill(pid: int) -> None:
    os.kill(pid, SIGKILL)
    wait_for_exit(f"process {pid}", pid)


@contextmanager
def frozen(pid: int) -> Iterator[None]:
    os.kill(pid, SIGSTOP)
    try:
        wait_for(f"process {pid} to stop", lambda: process_status(pid, "State") == "T")
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, SIGCONT)


class Trial(ExitStack):
    """Jobs are ending and being recorded from its start; a test ends with conclude()."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self.cluster = cluster
        self.store = cluster.store
        self._earlier_messages = len(cluster.plugin_messages())
        self._earlier_incomplete = self.incomplete_jobs() if self.store.log.exists() else set()
        self._memory_at_start = self._controller_memory()
        self.stream = Stream(cluster)
        self.callback(self.stream.stop)

    def _controller_memory(self) -> int:
        return int(process_status(self.cluster.slurmctld.pid, "RssAnon"))

    def incomplete_jobs(self) -> set[int]:
        return {record["job_id"] for record in self.store.listed()
                if "incomplete" in record["notes"]}

    def recorded_jobs(self) -> set[int]:
        return {row["job_id"] for row in self.store.rows()}

    def wait_until_recorded(self, jobs: set[int]) -> None:
        wait_for(f"jobs {jobs} to be in the database", lambda: jobs <= self.recorded_jobs())

    def messages(self) -> list[str]:
        return self.cluster.plugin_messages()[self._earlier_messages:]

    def wait_for_message(self, pattern: str) -> None:
        wait_for(f"slurmctld to log {pattern!r}",
                 lambda: re.search(pattern, "\n".join(self.messages())), timeout=30)

    def recorder(self) -> int:
        """The pid of the only recorder."""
        def probe() -> int | None:
            pids = self.cluster.recorder_pids()
            return pids[0] if len(pids) == 1 else None

        return wait_for("one recorder", probe, interval=0.02)

    def restart_controller(self) -> None:
        recorder, started = self.recorder(), monotonic()
        self.cluster.slurmctld.restart()
        assert monotonic() - started < RESTART_LIMIT_SECONDS * SLOWDOWN
        assert not is_alive(recorder)

    @contextmanager
    def controller_stopped(self) -> Iterator[None]:
        self.cluster.slurmctld.stop()
        try:
            yield
        finally:
            self.cluster.slurmctld.start()

    @contextmanager
    def other_jobcomp(self) -> Iterator[None]:
        """Run with jobcomp/filetxt in jobeff's place."""
        usual = self.cluster.configuration
        lines = [*usual.extra_lines, "JobCompLoc=/var/tmp/jobcomp.txt"]
        with self.controller_stopped():
            replace(usual, jobcomp="filetxt", extra_lines=lines).write()
        try:
            assert not self.cluster.recorder_pids()
            yield
        finally:
            with self.controller_stopped():
                usual.write()

    def _cancel_stragglers(self) -> bool:
        """An srun that met a restarting slurmctld can wait minutes before it tries again."""
        with suppress(TimeoutError):
            wait_for("every job to end", lambda: not job_ids(), timeout=20)
        stragglers = bool(job_ids())
        run("scancel", "--quiet", "--partition=main")
        self.cluster.wait_until_idle()
        run("scontrol", "update", "NodeName=ALL", "State=RESUME", check=False)
        return stragglers

    def assert_all_recorded(self, usage_may_be_lost: bool = False) -> None:
        self.stream.stop()
        usage_may_be_lost |= self._cancel_stragglers()
        ended = ended_jobs()
        wait_for("slurmdbd to hear of every job",
                 lambda: ended <= {job for job, _ in accounted_runs()}, interval=0.2)
        assert_agreement(self.store, timeout=30 + usage_may_be_lost * DEADLINE_SECONDS)
        if not usage_may_be_lost:
            assert self.incomplete_jobs() <= self._earlier_incomplete

    def conclude(self, usage_may_be_lost: bool = False) -> None:
        self.stream.advance()
        self.assert_all_recorded(usage_may_be_lost)
        assert self._controller_memory() - self._memory_at_start < GROWTH_LIMIT_KIB
        # Last, since a new recorder would hide what the old one failed to do.
        self.restart_controller()
