"""The time that spank_jobeff.so adds to each step, and once to each job."""

import os
import re
import signal
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from cluster import Cluster
from command import seconds_of
from configuration import SUMMARY_PORT, WORK, write_lines
from polling import wait_for
from processes import run
from table import Peer, Row

STEPS, JOBS = 100, 15
BENCH = Path(__file__).resolve().parent
TIMES = WORK / "log" / "brackets"
SIDES = {"before": -1, "after": 1}


def build_brackets() -> None:
    for side in SIDES:
        run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f'-DSIDE="{side}"',
            "-o", f"/usr/local/lib/{side}.so", BENCH / "spank_bracket.c")


def plug(measuring: bool, brackets: bool = False) -> None:
    """Holds from the next step on."""
    lines = [f"required spank_jobeff.so port={SUMMARY_PORT}"] if measuring else []
    if brackets:
        lines = ["required /usr/local/lib/before.so", *lines, "required /usr/local/lib/after.so"]
    write_lines("plugstack.conf", lines)


def medians(count: int, trial: Callable[[bool], float]) -> tuple[float, float]:
    """In milliseconds, with the plugin and without, taking turns at going first."""
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for turn in range(count):
        for measuring in (turn % 2 == 0, turn % 2 == 1):
            seconds[measuring].append(trial(measuring))
    return 1e3 * statistics.median(seconds[True]), 1e3 * statistics.median(seconds[False])


def stepds() -> int:
    return int(run("pgrep", "--count", "slurmstepd", check=False).stdout)


def between_brackets(*command: str, lasting_stepds: int = 0) -> Counter[tuple[str, str]]:
    """Nanoseconds by kind of step and callback. slurmstepd outlives srun, and is waited for."""
    TIMES.write_text("")
    run(*command)
    wait_for("slurmstepd to end", lambda: stepds() == lasting_stepds, interval=0.01)
    spent: Counter[tuple[str, str]] = Counter()
    sides = 0
    for side, step, event, clock in map(str.split, TIMES.read_text().splitlines()):
        spent[step, event] += SIDES[side] * int(clock.replace(".", ""))
        sides += SIDES[side]
    if sides or not spent:
        raise AssertionError(f"the brackets do not pair up:\n{TIMES.read_text()}")
    return spent


@contextmanager
def measured_job(cluster: Cluster) -> Iterator[str]:
    plug(True)
    job = cluster.submit("echo started; exec sleep 3600", "--nodes=1", "--ntasks=16", user="root")
    wait_for("the job to start", lambda: cluster.output(job))
    yield job
    run("scancel", job)
    if cluster.wait_for_records(job, timeout=120)[0]["usage_source"] != "nodes":
        raise AssertionError("the plugin did not measure the job")


def time_steps(cluster: Cluster, what: str, tasks: int) -> Iterator[Row]:
    with measured_job(cluster) as job:
        step = ("srun", f"--jobid={job}", f"--ntasks={tasks}", "true")
        lasting = stepds()

        def whole(measuring: bool) -> float:
            plug(measuring)
            seconds = seconds_of(*step)
            wait_for("slurmstepd to end", lambda: stepds() == lasting, interval=0.01)
            return seconds

        def callbacks(measuring: bool) -> float:
            plug(measuring, brackets=True)
            return between_brackets(*step, lasting_stepds=lasting).total() / 1e9

        ours, plain = medians(STEPS, whole)
        inside, empty = medians(STEPS // 2, callbacks)
    yield Row(f"step, {what}: srun", ours, "ms", Peer("no plugin", plain))
    yield Row(f"step, {what}: added to srun", ours - plain, "ms")
    yield Row(f"step, {what}: in the plugin", inside - empty, "ms", at_most=5)


def time_prolog(cluster: Cluster) -> Row:
    """slurmd decides at its start whether to run SPANK prologs, so each case has its own node."""
    nodes = {True: "n1", False: "n2"}
    for measuring, node in nodes.items():
        plug(measuring)
        cluster.slurmd[node].restart()

    def prolog(measuring: bool) -> float:
        plug(measuring)
        slurmd = cluster.slurmd[nodes[measuring]]
        seen = len(slurmd.log())
        run("srun", f"--nodelist={nodes[measuring]}", "true")
        wait_for("slurmstepd to end", lambda: not stepds(), interval=0.01)
        start, finish = map(datetime.fromisoformat, re.findall(
            r"^\[(.*?)\].* (?:Start|Finish) processing RPC: REQUEST_LAUNCH_PROLOG",
            slurmd.log()[seen:], re.MULTILINE))
        return (finish - start).total_seconds()

    ours, plain = medians(JOBS, prolog)
    return Row("job: prolog and start of the extern step", ours, "ms", Peer("no plugin", plain))


def time_exit(what: str) -> Row:
    def extern_exit(measuring: bool) -> float:
        plug(measuring, brackets=True)
        return between_brackets("srun", "--nodelist=n1", "true")["extern", "exit"] / 1e9

    ours, empty = medians(JOBS, extern_exit)
    return Row(f"job: extern step's exit, recorder {what}", ours - empty, "ms")


def measure() -> Iterator[Row]:
    build_brackets()
    with Cluster(spank="", extra_lines=["JobAcctGatherFrequency=30"]) as cluster:
        usual = cluster.configuration
        TIMES.touch()
        yield from time_steps(cluster, "1 task", 1)
        yield from time_steps(cluster, "16 tasks", 16)
        yield time_exit("up")
        recorder, = cluster.recorder_pids()
        os.kill(recorder, signal.SIGSTOP)
        try:
            yield time_exit("hung")
        finally:
            os.kill(recorder, signal.SIGCONT)
        cluster.reconfigure(replace(usual, gatherer="linux"))
        yield from time_steps(cluster, "1 task, gather/linux", 1)
        cluster.reconfigure(replace(usual, jobcomp="none"))
        yield time_exit("down")
        cluster.reconfigure(replace(usual, extra_lines=[*usual.extra_lines, "SlurmdDebug=debug2"]))
        yield time_prolog(cluster)
