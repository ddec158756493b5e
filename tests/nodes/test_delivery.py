"""Summaries reach the right record, or the record and `jobeff status` say that they did not."""

import json
import os
import resource
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGSTOP

import pytest

import post
from cluster import Cluster, belongs_to, is_listening
from configuration import AUTH, ETC, NODES, SPOOL, SUMMARY_PORT, WORK, write_lines
from polling import SLOWDOWN, wait_for
from processes import run, wait_for_exit
from store import Record

LONG = os.environ.get("JOBEFF_LONG") == "1"
MIB = 1024 * 1024
MOST_CONNECTIONS = 512
MOST_SPOOLED = 10000
# Status does not count a run of 0 seconds against its nodes.
SHORT_JOB = "burn 0 40 1"


@pytest.fixture(scope="module")
def cluster() -> Iterator[Cluster]:
    shutil.rmtree(post.HELD, ignore_errors=True)
    # A requeued job waits until its credential has expired.
    with Cluster(spank="", extra_lines=[f"AuthInfo=cred_expire={5 * SLOWDOWN:.0f}"]) as started:
        yield started


def current(cluster: Cluster, job: str) -> list[Record]:
    return sorted((record for record in cluster.store.listed() if belongs_to(record, job)),
                  key=lambda record: (record["submit_time"], record["id"]))


def logged(cluster: Cluster, job: str) -> list[Record]:
    return [record for record in cluster.store.logged() if belongs_to(record, job)]


def is_measured(record: Record) -> bool:
    return record["usage_source"] == "nodes" and "nodes_missing" not in record["notes"]


def fell_back(record: Record) -> bool:
    return record["usage_source"] != "nodes" and "nodes_missing" in record["notes"]


def measured(cluster: Cluster, job: str, count: int = 1) -> list[Record]:
    """Waits for an amendment too, since a slow machine can make a record fall back at first."""
    cluster.wait_for_records(job, count)
    wait_for(f"the nodes' figures of job {job}",
             lambda: all(map(is_measured, current(cluster, job))))
    records = current(cluster, job)
    assert len(records) == len(logged(cluster, job)) == count
    return records


def assert_memory(record: Record, mib: int) -> None:
    assert 0.98 * mib <= record["memory_peak_bytes"] / MIB <= mib + 30


def run_job(cluster: Cluster, *options: str) -> str:
    job = cluster.submit(SHORT_JOB, *options)
    cluster.wait_for_state(job, "COMPLETED")
    assert cluster.output(job) == "burnt\n"
    return job


def wait_until_burnt(cluster: Cluster, job: str) -> None:
    wait_for(f"job {job} to use its memory", lambda: "burnt" in cluster.output(job))


def problems() -> str:
    report = json.loads(run("jobeff", "status", "--json", check=False).stdout)
    return "\n".join(f"{problem['cause']}: {problem['fix']}" for problem in report["problems"])


def wait_for_problem(text: str) -> str:
    try:
        return wait_for(f"status to say '{text}'", lambda: text in (said := problems()) and said
                        or "", timeout=30)
    except TimeoutError as error:
        error.add_note(problems())
        raise


def wait_for_listener() -> None:
    wait_for("the recorder to listen", lambda: is_listening(SUMMARY_PORT))


def kill_recorder(cluster: Cluster) -> None:
    (pid,) = cluster.recorder_pids()
    os.kill(pid, SIGKILL)
    wait_for_exit("the recorder", pid)


@dataclass
class Late:
    """A job that was recorded without its summary, which the test holds."""

    job: str
    path: Path
    text: bytes


@pytest.fixture(scope="module")
def late_jobs(cluster: Cluster) -> list[Late]:
    """Made together, since each waits some seconds for its node."""
    with post.holding_summaries():
        jobs = [cluster.submit(SHORT_JOB) for _ in range(6)]
        cluster.wait_until_idle()
    assert all(fell_back(cluster.wait_for_records(job)[0]) for job in jobs)
    return [Late(job, path, path.read_bytes())
            for job in jobs for path in post.spooled(job, post.HELD)]


@pytest.fixture
def late(late_jobs: list[Late]) -> Late:
    return late_jobs.pop()


@pytest.fixture
def summary(late_jobs: list[Late], tmp_path: Path) -> Path:
    """A copy, in a spool of its own."""
    return Path(shutil.copy(late_jobs[0].path, tmp_path))


def test_each_task_and_component_gets_its_own_summary(cluster: Cluster) -> None:
    array = cluster.submit("burn 0 $((50 * SLURM_ARRAY_TASK_ID))", "--array=1-3", "--mem=300M")
    het = cluster.submit("srun --het-group=0 burn 0 50; srun --het-group=1 burn 0 150",
                         "--mem=300M", "-w", "n1", ":", "--mem=300M", "-w", "n2")
    for task in measured(cluster, array, 3):
        assert_memory(task, 50 * task["array_task_id"])
    first, second = measured(cluster, het, 2)
    assert_memory(first, 50)
    assert_memory(second, 150)
    assert [node["node"] for part in (first, second) for node in part["per_node"]] == ["n1", "n2"]


def test_jobs_that_are_killed_get_their_summaries(cluster: Cluster) -> None:
    cancelled = cluster.submit("burn 0 60 600", "--nodes=2")
    too_large = cluster.submit("burn 0 400", "--mem=100M")
    wait_until_burnt(cluster, cancelled)
    run("scancel", cancelled)
    (record,) = measured(cluster, cancelled)
    assert (record["state"], len(record["per_node"])) == ("CANCELLED", 2)
    assert_memory(record, 60)
    (record,) = measured(cluster, too_large)
    assert record["state"] == "OUT_OF_MEMORY"
    assert 80 <= record["memory_peak_bytes"] / MIB <= 110


@pytest.fixture(scope="module")
def requeued(cluster: Cluster) -> tuple[str, str]:
    """Two jobs with two runs each; the summary of the second job's first run is held."""
    def start() -> str:
        job = cluster.submit('if [ "$SLURM_RESTART_COUNT" ]; then burn 0 150; else sleep 2;'
                             " burn 0 50 600; fi", "--requeue", "--mem=300M", "-w", "n1")
        wait_for(f"job {job} to start", (WORK / "output" / job).exists)
        return job

    whole = start()
    with post.holding_summaries():
        held = start()
    for job in (whole, held):
        wait_until_burnt(cluster, job)
    # Not hurried with StartTime=now, after which Slurm 22.05 starts no extern step.
    run("scontrol", "requeue", f"{whole},{held}")
    return whole, held


def test_each_run_of_a_requeued_job_gets_its_own_summary(cluster: Cluster,
                                                         requeued: tuple[str, str]) -> None:
    first, second = measured(cluster, requeued[0], 2)
    assert_memory(first, 50)
    assert_memory(second, 150)


def test_a_run_without_a_summary_does_not_take_the_next_runs(cluster: Cluster,
                                                             requeued: tuple[str, str]) -> None:
    job = requeued[1]
    cluster.wait_for_records(job, 2)
    wait_for("a run to be measured", lambda: any(map(is_measured, current(cluster, job))))
    first, second = current(cluster, job)
    assert fell_back(first) and is_measured(second), (first, second)
    assert_memory(second, 150)

    own = post.spooled(job, post.HELD)[0].read_bytes()
    # As from a run that began within the second in which the first ended.
    assert post.send(post.seal(post.altered(own, first["end_time"] + 0.5, 999 * MIB)))
    assert post.send(post.seal(own))
    assert_memory(measured(cluster, job, 2)[0], 50)
    assert current(cluster, job)[1] == second


def test_a_late_summary_amends_the_database_and_not_the_log(cluster: Cluster, late: Late) -> None:
    lines = logged(cluster, late.job)
    late.path.rename(SPOOL / late.path.name)
    assert_memory(measured(cluster, late.job)[0], 40)
    wait_for("the spool to empty", lambda: not post.spooled())
    assert logged(cluster, late.job) == lines


def test_a_summary_signed_by_a_user_is_refused(cluster: Cluster, late: Late) -> None:
    before = current(cluster, late.job)
    assert post.send(post.seal(late.text, signer="alice")) == b""
    assert "one key" not in wait_for_problem("neither root nor SlurmdUser")
    assert post.stored_summaries(cluster, late.job) == 0
    assert current(cluster, late.job) == before
    assert post.unseal(post.send(post.seal(late.text)), "root").stdout == post.receipt(late.text)
    measured(cluster, late.job)


def test_a_summary_counts_once(cluster: Cluster, late: Late) -> None:
    line = post.seal(late.text)
    assert post.send(line)
    before = measured(cluster, late.job)
    assert post.send(line) == b""
    wait_for_problem("Replayed")
    # As a node does whose receipt was lost.
    assert post.send(post.seal(late.text))
    wait_for("the copy to be dropped", lambda: not post.stored_summaries(cluster, late.job), 20)
    assert current(cluster, late.job) == before


def test_only_slurm_user_can_read_what_a_node_sends(summary: Path) -> None:
    text = summary.read_bytes()
    line, _ = post.deliver_to_impostor(summary, lambda _: b"")
    refused = post.unseal(line, "alice")
    assert b"Unauthorized" in refused.stderr and not refused.stdout
    assert post.unseal(line, "slurm").stdout == text


def test_only_root_can_use_the_spool(late_jobs: list[Late]) -> None:
    for path, mode in ((SPOOL, 0o700), (post.HELD, 0o700), (late_jobs[0].path, 0o600)):
        assert (path.stat().st_uid, path.stat().st_mode & 0o777) == (0, mode)


@pytest.mark.parametrize("spoil", [["chmod", "777"], ["chmod", "770"], ["chown", "alice"]])
def test_nothing_is_signed_from_a_spool_that_others_can_write(summary: Path,
                                                              spoil: list[str]) -> None:
    run(*spoil, summary.parent)
    with post.start_courier(summary, SUMMARY_PORT) as courier:
        assert "nobody else may write there" in courier.communicate()[1]
    assert summary.exists()


FALSE_ANSWERS: dict[str, Callable[[bytes], bytes]] = {
    "nothing": lambda _: b"",
    "junk": lambda _: b"\xff\0thanks\n",
    "no end": lambda _: b"MUNGE:" + b"A" * 100_000,
    "unsigned": lambda text: post.receipt(text) + b"\n",
    "a user's": lambda text: post.seal(post.receipt(text), "alice", "root"),
    "another summary's": lambda text: post.seal(post.receipt(text + b" "), "slurm", "root"),
}


@pytest.mark.parametrize("answer", FALSE_ANSWERS)
def test_a_false_receipt_leaves_the_summary_in_the_spool(summary: Path, answer: str) -> None:
    assert post.deliver_to_impostor(summary, FALSE_ANSWERS[answer])[1]
    assert summary.exists()


def test_a_true_receipt_takes_the_summary_from_the_spool(summary: Path) -> None:
    assert not post.deliver_to_impostor(
        summary, lambda text: post.seal(post.receipt(text), "slurm", "root"))[1]
    assert not summary.exists()


def test_bad_connections_are_dropped_while_a_job_is_recorded(cluster: Cluster) -> None:
    recorders = cluster.recorder_pids()
    for data in (b"GET / HTTP/1.0\r\n\r\n", bytes(range(256)), b"MUNGE:junk:\n",
                 b"MUNGE:" + b"A" * MIB, post.seal(b""), post.seal(b"jobeff-summary-1 n1 1\n")):
        assert post.send(data) == b""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    job = cluster.submit(f"burn 0 40; until [ -e {WORK}/flooded ]; do sleep 0.05; done", "-N2")
    wait_until_burnt(cluster, job)
    with ExitStack() as stack:
        stalled = [stack.enter_context(post.connect()) for _ in range(3 * MOST_CONNECTIONS)]
        for connection in stalled[-100:]:
            connection.sendall(b"MUNGE:")
        (WORK / "flooded").touch()
        # The first record, so the nodes were heard before it stopped waiting for them.
        assert is_measured(cluster.wait_for_records(job)[0])
        assert not any(map(post.answer_on, stalled))
    assert cluster.recorder_pids() == recorders


@contextmanager
def open_spool() -> Iterator[None]:
    SPOOL.chmod(0o777)
    try:
        yield
    finally:
        SPOOL.chmod(0o700)


@contextmanager
def full_spool() -> Iterator[None]:
    spool = WORK / "full"
    if not spool.exists():
        spool.mkdir(0o700)
        (spool / "0").touch()
        for i in range(1, MOST_SPOOLED):
            os.link(spool / "0", spool / str(i))
    with post.plugin_options(f"spool={spool}"):
        yield


# What slurmd's log says, and what status does.
NODE_FAULTS: dict[str, tuple[Callable[[], AbstractContextManager[None]], str, str]] = {
    "unknown argument": (lambda: post.plugin_options("intervall=5"), "cannot use 'intervall=5'",
                         "slurmd logs"),
    "bad port": (lambda: post.plugin_options("port=http"), "port= must be",
                 "plugstack.conf gives spank_jobeff.so no valid port"),
    "other port": (post.holding_summaries, "Connection refused",
                   f"nodes send to port {post.OTHER_PORT}"),
    "open spool": (open_spool, "nobody else may write there", "slurmd logs"),
    "full spool": (full_spool, "too many summaries", "slurmd logs"),
}


@pytest.fixture(scope="module")
def jobs_under_faults(cluster: Cluster) -> dict[str, tuple[str, str]]:
    """Each job, and what its node logged meanwhile."""
    jobs = {}
    for name, (fault, _, _) in NODE_FAULTS.items():
        known = len(cluster.slurmd["n1"].log())
        with fault():
            jobs[name] = run_job(cluster, "-w", "n1"), cluster.slurmd["n1"].log()[known:]
    return jobs


@pytest.mark.parametrize("name", NODE_FAULTS)
def test_a_fault_on_a_node_is_explained(cluster: Cluster, name: str,
                                        jobs_under_faults: dict[str, tuple[str, str]]) -> None:
    fault, in_log, in_status = NODE_FAULTS[name]
    job, log = jobs_under_faults[name]
    assert in_log in log
    assert fell_back(cluster.wait_for_records(job)[0])
    # An earlier test's refusal must not hide this cause.
    with fault():
        assert in_status in wait_for_problem("n1 sent nothing")


def test_the_resident_courier_stands_in_for_a_missing_one(cluster: Cluster) -> None:
    courier = post.COURIER
    hidden = courier.rename(courier.with_suffix(".hidden"))
    try:
        job = run_job(cluster, "-w", "n1")
    finally:
        hidden.rename(courier)
    assert f"JobId={job}: cannot run {courier}" in cluster.slurmd["n1"].log()
    measured(cluster, job)


def wait_for_one_courier_each() -> None:
    wait_for("one courier for each slurmd", lambda: len(post.resident_couriers()) == len(NODES))


def test_a_summary_outlasts_an_outage_and_restarts(cluster: Cluster) -> None:
    wait_for_one_courier_each()
    os.kill(cluster.recorder_pids()[0], SIGSTOP)
    job = cluster.submit("burn 0 40 >/dev/null; date +%s.%N")
    cluster.wait_for_state(job, "COMPLETED")
    # A courier that waited for its receipt would take 15 s.
    assert time.time() - float(cluster.output(job)) < 5 * SLOWDOWN
    cluster.slurmctld.stop()
    for slurmd in cluster.slurmd.values():
        slurmd.stop()
    wait_for("the couriers to end with slurmd", lambda: not post.resident_couriers())
    assert len(post.spooled(job)) == 1
    cluster.slurmctld.start()
    for slurmd in cluster.slurmd.values():
        slurmd.start()
    wait_for_one_courier_each()
    assert_memory(measured(cluster, job)[0], 40)
    wait_for("the spool to empty", lambda: not post.spooled())


def test_a_courier_remains_after_a_reconfigure(cluster: Cluster, late: Late) -> None:
    run("scontrol", "reconfigure")
    measured(cluster, run_job(cluster, "--nodes=2"))
    late.path.rename(SPOOL / late.path.name)
    measured(cluster, late.job)
    wait_for_one_courier_each()


def test_an_acknowledged_summary_outlasts_the_recorder(cluster: Cluster, late: Late) -> None:
    # Without slurmdbd, the record cannot be amended before the recorder dies.
    cluster.slurmdbd.stop()
    try:
        assert post.send(post.seal(late.text))
        kill_recorder(cluster)
        assert fell_back(current(cluster, late.job)[0])
    finally:
        cluster.slurmdbd.start()
    assert_memory(measured(cluster, late.job)[0], 40)


@contextmanager
def slurm_conf_with(cluster: Cluster, setting: str, value: str | None) -> Iterator[None]:
    def restart() -> None:
        for daemon in (cluster.slurmctld, *cluster.slurmd.values()):
            daemon.restart()

    lines = [line for line in (ETC / "slurm.conf").read_text().splitlines()
             if not line.startswith(setting)]
    write_lines("slurm.conf", lines + ([f"{setting}={value}"] if value else []))
    try:
        restart()
        yield
    finally:
        cluster.configuration.write()
        restart()


def test_a_taken_port_costs_only_the_nodes_figures_and_only_for_now(cluster: Cluster) -> None:
    cluster.slurmctld.stop()
    wait_for("the port to be free", lambda: not is_listening(SUMMARY_PORT))
    with socket.create_server(("", SUMMARY_PORT)):
        cluster.slurmctld.start()
        wait_for_problem(f"cannot listen for nodes on port {SUMMARY_PORT}: Address already in use")
        job = run_job(cluster)
        assert fell_back(cluster.wait_for_records(job)[0])
    measured(cluster, job)
    assert "cannot listen" not in problems()


@pytest.mark.long
class TestSlowFaults:
    __test__ = LONG

    def test_a_courier_gives_up_on_a_silent_listener(self, summary: Path) -> None:
        assert "no receipt in time" in post.deliver_to_impostor(summary, lambda _: None)[1]
        assert summary.exists()

    def test_bad_job_comp_params(self, cluster: Cluster) -> None:
        with slurm_conf_with(cluster, "JobCompParams", "port=http"):
            job = run_job(cluster)
            assert cluster.wait_for_records(job)[0]["usage_source"] != "nodes"
            wait_for_problem("JobCompParams can only be port=NUMBER")
            cluster.configuration.write()
            wait_for_problem(f"the recorder started without port {SUMMARY_PORT}")
        measured(cluster, job)

    def test_no_extern_step(self, cluster: Cluster) -> None:
        with slurm_conf_with(cluster, "PrologFlags", None):
            assert fell_back(cluster.wait_for_records(run_job(cluster))[0])
            assert "set PrologFlags=Contain" in wait_for_problem("nodes did not report")

    @pytest.mark.parametrize("signal", [SIGSTOP, SIGKILL])
    def test_munged_fails(self, cluster: Cluster, summary: Path, signal: int) -> None:
        assert AUTH == "slurm", "Slurm itself must not need munged: set JOBEFF_LAB_AUTH"
        wait_for_listener()
        line = post.seal(summary.read_bytes())
        cluster.munged.signal(signal)
        try:
            job = run_job(cluster)
            assert fell_back(cluster.wait_for_records(job)[0])
            assert len(post.spooled(job)) == 1
            assert post.send(line) == b""
            assert "munged" in wait_for_problem("MUNGE: ")
        finally:
            if signal == SIGSTOP:
                cluster.munged.signal(SIGCONT)
            else:
                cluster.munged.restart()
        measured(cluster, job)
