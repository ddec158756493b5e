"""Jobs that Slurm's accounting gets wrong come out within 2% of the truth, plus 16 MiB or 0.1 s.

The truth for CPU time is what the job's processes read from their own clocks. For memory it is
what the workloads touch; the shells and srun around them must fit in the allowance.
Jobs run in batches, at the default interval unless the figure depends on it.
"""

import dataclasses
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pytest

from cluster import Cluster
from configuration import WORK, write_plugstack
from polling import SLOWDOWN, wait_for
from processes import run
from truth import MIB, Run

SHARE, SLACK_MIB, SLACK_SECONDS = 0.02, 16, 0.1
FILES = WORK / "output"
WRITTEN, WRITTEN_MIB = FILES / "written", 600
# Under emulation, starting a job takes seconds, which would weigh on a short job's mean.
PHASE = 3 if SLOWDOWN == 1 else 9


class Job(NamedTuple):
    script: str
    options: str = "--mem=200M"
    # Cancelled once it has reported its CPU time.
    cancelled: bool = False


def on_each_node(first: str, second: str) -> str:
    return (f"srun sh -c 'if [ $SLURM_NODEID = 0 ]; then exec load {first} tally;"
            f" else exec load {second} tally; fi'")


def meeting(own: str, other: str) -> str:
    """Each step keeps its memory until the other has all of its own."""
    return (f"srun --exact --ntasks=1 --mem=700M load hold 500 write {FILES}/{own} 0"
            f" await {FILES}/{other} tally")


ORPHAN = Job(f"(load spin 3 tally write {FILES}/orphan$SLURM_JOB_ID 0 &);"
             f" load await {FILES}/orphan$SLURM_JOB_ID")
NESTED = Job("""times; sh -c 'times; sh -c "times; load spin 4 tally sleep 3600; :"; :'""",
             cancelled=True)
# Samples are dense at first, and then at multiples of 10 s.
UNSAMPLED = "sleep 9 between 10"

CPU_JOBS = {
    "cancelled": Job("exec load spin 4 tally sleep 3600", cancelled=True),
    "orphan": ORPHAN,
    "nested, cancelled": NESTED,
    "one thread of a core": Job("load spin 2"),
    "serial on two nodes": Job("load hold 300 spin 2 sleep 1", "--nodes=2 --mem=4G"),
    "steps on the second node": Job(
        "for mib in 50 150 100; do srun -N1 -n1 --nodelist=n2 load hold $mib spin 0.5 tally; done",
        "--nodes=2 --mem=300M"),
    "spike": Job(f"load hold 20 {UNSAMPLED} hold 200 sleep 0.3 hold 20 sleep 1", "--mem=1G"),
    "spike of two children": Job(
        f"load {UNSAMPLED}; for pair in 'a b' 'b a'; do set -- $pair;"
        f" load hold 100 write {FILES}/spike$1 0 await {FILES}/spike$2 sleep 0.3 & done; wait;"
        " sleep 1", "--mem=1G"),
}
MEMORY_JOBS = {
    "two concurrent steps": Job(f"{meeting('a', 'b')} & {meeting('b', 'a')} & wait",
                                "--nodes=1 --ntasks=2 --cpus-per-task=2 --mem=1500M"),
    "huge pages": Job("load huge 200 sleep 1", "--mem=500M"),
    "unbalanced nodes": Job(on_each_node("hold 100 sleep 1", "hold 700 sleep 1"),
                            "--nodes=2 --mem=1G"),
    "/dev/shm": Job("load hold 50 write /dev/shm/jobeff 300 sleep 1; rm /dev/shm/jobeff",
                    "--mem=1G"),
    "spike, then a file": Job(
        f"load {UNSAMPLED} write /dev/shm/spike 200; rm /dev/shm/spike;"
        f" load write {FILES}/result 250", "--mem=4G"),
    # Many times the limit, so that it fills even if the machine reclaims cache meanwhile.
    "cache fills the limit": Job(f"load hold 30 write {FILES}/overflow 600 sleep 1", "--mem=96M"),
}
CACHING_JOBS = {"writes a file": Job(f"load write {WRITTEN} {WRITTEN_MIB}", "--mem=2G")}
SAMPLED_JOBS = {
    "busy for a fifth": Job("exec load sleep 2 busy 3 sleep 10 tally"),
    "nodes busy in turn": Job(
        on_each_node(f"sleep 5 busy 3 sleep {PHASE}", f"sleep 10 busy 3 sleep {PHASE}"),
        "--nodes=2 --mem=200M"),
    "phases": Job(f"exec load hold 40 sleep {PHASE} hold 200 sleep {2 * PHASE} hold 80"
                  f" sleep {2 * PHASE} tally", "--mem=500M"),
    "many tasks": Job(f"for i in $(seq 10); do sleep {2 * PHASE} & done;"
                      f" load threads 9 sleep {2 * PHASE}; wait; sleep 2"),
}
LINUX_JOBS = {"orphan, linux": ORPHAN, "nested, cancelled, linux": NESTED}


def run_together(cluster: Cluster, jobs: dict[str, Job]) -> dict[str, Run]:
    # The script ends by reporting for the shell and all that it waited for.
    ids = {name: cluster.submit(f"{job.script}\nexec load tally", f"--job-name={name}",
                                *job.options.split())
           for name, job in jobs.items()}
    for name, job in jobs.items():
        if job.cancelled:
            wait_for(f"{name} to report", lambda: "cpu " in cluster.output(ids[name]), 180)
            run("scancel", ids[name])
    return {name: Run(cluster.wait_for_records(job, timeout=180)[0], cluster.output(job))
            for name, job in ids.items()}


def run_undisturbed(cluster: Cluster, jobs: dict[str, Job]) -> dict[str, Run]:
    """Cache that the machine takes back between two samples looks like a spike, as the manual says.

    So the jobs run again if it took some of their file, whatever their figures were.
    """
    for _ in range(12):
        done = run_together(cluster, jobs)
        cached = float(run("load", "cached", WRITTEN).stdout.split()[-1])
        WRITTEN.unlink()
        if cached > WRITTEN_MIB - SLACK_MIB / 2:
            break
    return done


@pytest.fixture(scope="module")
def cluster(load: None, short_runs_count: None) -> Iterator[Cluster]:
    with Cluster(spank="") as running:
        yield running


@pytest.fixture(scope="module")
def runs(cluster: Cluster) -> dict[str, Run]:
    done = run_together(cluster, CPU_JOBS) | run_together(cluster, MEMORY_JOBS)
    done |= run_undisturbed(cluster, CACHING_JOBS)
    write_plugstack("interval=1")
    done |= run_together(cluster, SAMPLED_JOBS)
    cluster.reconfigure(dataclasses.replace(cluster.configuration, gatherer="linux"))
    return done | run_together(cluster, LINUX_JOBS)


@dataclasses.dataclass
class Check:
    """Compares figures with the truth, and keeps both for the table that conftest.py prints."""

    keep: Callable[[str, object], None]

    def within(self, job: Run, figure: str, measured: float, truth: tuple[float, float],
               slack: float, digits: int) -> None:
        least, most = truth
        shown = "-".join(dict.fromkeys(f"{end:.{digits}f}" for end in truth))
        self.keep("accuracy", (job.record["name"], figure, shown, f"{measured:.{digits}f}",
                               f"{SHARE * most + slack:.{digits}f}"))
        assert job.record["usage_source"] == "nodes", job.record
        assert (1 - SHARE) * least - slack <= measured <= (1 + SHARE) * most + slack, job.record

    def seconds(self, job: Run, figure: str, measured: float, truth: float) -> None:
        self.within(job, f"{figure}, s", measured, (truth, truth), SLACK_SECONDS, 2)

    def memory(self, job: Run, figure: str, measured_bytes: int, mib: float) -> None:
        self.within(job, f"{figure}, MiB", measured_bytes / MIB, (mib, mib), SLACK_MIB, 1)


@pytest.fixture
def check(record_property: Callable[[str, object], None]) -> Check:
    return Check(record_property)


def advice(job: Run) -> tuple[set[str], str]:
    """The kinds of finding, and the options that answer them."""
    rows = [json.loads(line)
            for line in run("jobeff", "advise", "--json", job.record["id"]).stdout.splitlines()]
    return {row["finding"] for row in rows}, " ".join(row["sbatch"] or "" for row in rows)


ALL_JOBS = CPU_JOBS | MEMORY_JOBS | CACHING_JOBS | SAMPLED_JOBS | LINUX_JOBS


@pytest.mark.parametrize("name", ALL_JOBS)
def test_cpu_time(runs: dict[str, Run], check: Check, name: str) -> None:
    job = runs[name]
    assert job.record["state"] == ("CANCELLED" if ALL_JOBS[name].cancelled else "COMPLETED")
    check.seconds(job, "CPU", job.record["cpu_seconds"], job.true_cpu())


@pytest.mark.parametrize("name, mib", [
    ("two concurrent steps", 1000), ("writes a file", 1), ("huge pages", 200),
    ("unbalanced nodes", 800), ("/dev/shm", 350), ("spike", 200), ("spike of two children", 200),
    ("serial on two nodes", 300), ("steps on the second node", 150), ("phases", 200)])
def test_memory_peak(runs: dict[str, Run], check: Check, name: str, mib: int) -> None:
    job = runs[name]
    check.memory(job, "peak memory", job.record["memory_peak_bytes"], mib)
    assert "memory_peak_uncertain" not in job.record["notes"]


def join_memory_cgroup(newcomer: int, member: str) -> None:
    lines = Path(f"/proc/{member}/cgroup").read_text().splitlines()
    paths = dict(line.split(":", 2)[1:] for line in lines)
    group = f"memory{paths['memory']}" if "memory" in paths else paths[""]
    Path(f"/sys/fs/cgroup/{group}/cgroup.procs").write_text(str(newcomer))


@pytest.mark.parametrize("beside_slurmstepd", [False, True])
def test_cache_is_no_spike_whenever_a_sample_falls(cluster: Cluster, memory_probe: Path,
                                                   beside_slurmstepd: bool) -> None:
    """A sample that races with a writer can leave the kernel's memory.stat behind for seconds."""
    peaks = []
    for _ in range(4):
        # The job outlasts the probe: on v2, Slurm kills what is left in a step's cgroup.
        job = cluster.submit(f"(load await {FILES}/go$SLURM_JOB_ID;"
                             f" exec dd if=/dev/zero of={WRITTEN} bs=1M count=400) & echo $! $PPID;"
                             f" wait; load await {FILES}/probed$SLURM_JOB_ID", "--mem=2G")
        pid, slurmstepd = wait_for("the job to start", lambda: cluster.output(job).split())
        with subprocess.Popen([memory_probe, pid], stdout=subprocess.PIPE, text=True) as probe:
            assert probe.stdout.readline() == "ready\n"
            if beside_slurmstepd:
                join_memory_cgroup(probe.pid, slurmstepd)
            (FILES / f"go{job}").touch()
            assert probe.wait(timeout=180) == 0
            peaks.append(float(probe.stdout.read()))
        (FILES / f"probed{job}").touch()
        assert WRITTEN.stat().st_size == 400 * MIB
        WRITTEN.unlink()
    assert all(1 <= peak <= 1 + SLACK_MIB for peak in peaks), peaks


def test_the_fullest_node(runs: dict[str, Run], check: Check) -> None:
    job = runs["unbalanced nodes"]
    check.memory(job, "fullest node", job.record["memory_node_peak_bytes"], 700)
    check.memory(job, "peak memory on n1", job.node("n1")["memory_peak_bytes"], 100)
    check.memory(job, "peak memory on n2", job.node("n2")["memory_peak_bytes"], 700)


def test_mean_memory(runs: dict[str, Run], check: Check) -> None:
    job = runs["phases"]
    check.memory(job, "mean memory", job.record["memory_mean_bytes"], job.true_mean_mib())


def test_a_limit_full_of_cache_hides_the_peak(runs: dict[str, Run]) -> None:
    job = runs["cache fills the limit"]
    assert "memory_peak_uncertain" in job.record["notes"]
    assert job.record["memory_peak_bytes"] >= 30 * MIB
    assert "--mem" not in advice(job)[1]


@pytest.mark.parametrize("name, mib", [("serial on two nodes", 300), ("spike, then a file", 200)])
def test_memory_is_cut_to_what_fits(runs: dict[str, Run], name: str, mib: int) -> None:
    """The mean over the nodes would kill the first, and the peak that was seen the second."""
    options = advice(runs[name])[1]
    cut = re.search(r"--mem=(\d+)([MG])", options)
    assert cut, options
    assert mib < int(cut[1]) * (1024 if cut[2] == "G" else 1) <= 1024


def test_one_thread_is_counted_against_its_whole_core(runs: dict[str, Run], check: Check) -> None:
    job = runs["one thread of a core"]
    record = job.record
    assert (record["cpus"], record["threads_per_core"]) == (2, 2)
    # Slurm's elapsed time is in whole seconds, and the score stops at 1.
    check.seconds(job, "core efficiency x elapsed",
                  record["core_efficiency"] * record["elapsed_seconds"],
                  min(job.true_cpu(), record["elapsed_seconds"]))


def test_mean_cpu(runs: dict[str, Run], check: Check) -> None:
    job = runs["busy for a fifth"]
    record = job.record
    assert record["elapsed_seconds"] >= 15
    check.seconds(job, "mean cores x elapsed",
                  record["cpu_efficiency"] * record["cpus"] * record["elapsed_seconds"],
                  job.true_cpu())


@pytest.mark.parametrize("name", ["busy for a fifth", "nodes busy in turn"])
def test_peak_cpu(runs: dict[str, Run], check: Check, name: str) -> None:
    """Adding up the peaks of nodes that take turns would give twice the truth."""
    job = runs[name]
    record = job.record
    window = record["cpu_peak_window_seconds"]
    assert 0.5 <= window <= 3
    check.within(job, f"peak cores over {window:.1f} s", record["cpu_peak_cores"],
                 tuple(seconds / window for seconds in job.true_busiest(window)),
                 SLACK_SECONDS / window, 2)
    assert record["cpu_peak_efficiency"] == pytest.approx(
        record["cpu_peak_cores"] / record["cpus"], abs=0.001)


@pytest.mark.parametrize("name", ["serial on two nodes", "steps on the second node",
                                  "unbalanced nodes", "nodes busy in turn"])
@pytest.mark.parametrize("node", ["n1", "n2"])
def test_cpu_time_of_each_node(runs: dict[str, Run], check: Check, name: str, node: str) -> None:
    job = runs[name]
    check.seconds(job, f"CPU on {node}", job.node(node)["cpu_seconds"], job.true_cpu_on(node))


def test_an_idle_node_is_seen(runs: dict[str, Run], check: Check) -> None:
    job = runs["serial on two nodes"]
    check.memory(job, "peak memory on n2", job.node("n2")["memory_peak_bytes"], 0)
    assert "nodes_unmeasured" not in job.record["notes"]
    assert "idle_nodes" in advice(job)[0]
    shown = run("jobeff", "show", job.record["id"]).stdout
    assert re.findall(r"^ *(n[12]) ", shown, re.MULTILINE)[:2] == ["n1", "n2"], shown


def test_peak_tasks(runs: dict[str, Run], check: Check) -> None:
    """The shell, ten processes, and one more with ten threads."""
    job = runs["many tasks"]
    check.within(job, "peak tasks", job.record["tasks_peak"], (21, 21), 0, 0)


def test_the_timeline_shows_when_each_node_was_busy(runs: dict[str, Run]) -> None:
    job = runs["nodes busy in turn"]
    for node in ("n1", "n2"):
        timeline, trace = job.node(node)["timeline"], job.series("trace", node)
        step, cores = timeline["step_seconds"], timeline["cpu_cores"]
        assert len(cores) == len(timeline["memory_mib"]) <= 32
        assert timeline["start_time"] % step == 0
        starts = [timeline["start_time"] + index * step for index in range(len(cores))]
        # A late sample moves CPU time into the next bucket.
        seconds = sum(rate * step for start, rate in zip(starts, cores)
                      if rate and trace[0][0] - 2 * step < start < trace[-1][0] + step)
        assert seconds == pytest.approx(trace[-1][1] - trace[0][1], rel=SHARE, abs=SLACK_SECONDS)
