"""GPU figures of real jobs, against nvml_stand_in.c.

Each node has two a100s, at indexes 0 and 1, and a v100 at index 2.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import Cluster
from configuration import NODES, write_plugstack
from polling import wait_for
from processes import run
from store import Record
from truth import MIB, Run

NVML = Path("/var/tmp/nvml")
TOTAL_MIB = 40960
FIGURES = ("gpu_utilization_mean", "gpu_utilization_peak", "gpu_memory_peak_bytes")
ERROR_NO_PERMISSION, ERROR_DRIVER_NOT_LOADED, ERROR_GPU_IS_LOST = 4, 9, 15


def set_gpu(node: str, index: int, **files: int | None) -> None:
    """None removes a file."""
    for name, value in files.items():
        path = NVML / node / str(index) / name
        if value is None:
            path.unlink()
        else:
            path.write_text(str(value))


def sets(node: str, index: int, name: str, value: int | str) -> str:
    """The same for a job's script; a sample never finds the file half written."""
    path = NVML / node / str(index) / name
    return f"echo {value} >{path}.new; mv {path}.new {path}"


def reset_gpus(library: Path) -> None:
    """Every GPU is someone's, and nearly full, until a test says otherwise."""
    write_plugstack(f"interval=1 nvml={library}")
    shutil.rmtree(NVML, ignore_errors=True)
    for node in NODES:
        for index in range(3):
            (NVML / node / str(index)).mkdir(parents=True)
            (NVML / node / str(index)).chmod(0o777)
            set_gpu(node, index, utilization=99, used_mib=39000, total_mib=TOTAL_MIB)


@pytest.fixture(scope="module")
def cluster(load: None, short_runs_count: None) -> Iterator[Cluster]:
    with Cluster(spank="", shards=True) as running:
        yield running


@pytest.fixture(autouse=True)
def fresh_gpus(cluster: Cluster, nvml_library: Path) -> None:
    reset_gpus(nvml_library)


def submit(cluster: Cluster, script: str, options: str) -> str:
    return cluster.submit(script, "--mem=300M", *options.split())


def finish(cluster: Cluster, job: str) -> Run:
    (record,) = cluster.wait_for_records(job)
    assert (record["state"], record["usage_source"]) == ("COMPLETED", "nodes"), record
    return Run(record, cluster.output(job))


def gpus(job: Run, node: str) -> dict[int, Record]:
    return {gpu["index"]: gpu for gpu in job.node(node)["gpus"]}


def assert_steady(figures: Record, percent: float, mib: int) -> None:
    """For one GPU or a whole job."""
    assert [figures[name] for name in FIGURES] == [
        pytest.approx(percent / 100, abs=0.005), pytest.approx(percent / 100, abs=0.005), mib * MIB]


def assert_unknown(job: Run, node: str, reasons: dict[int, str]) -> None:
    assert {index: gpu["unknown_because"] for index, gpu in gpus(job, node).items()} == reasons
    for figures in (job.record, *job.node(node)["gpus"]):
        assert [figures[name] for name in FIGURES] == [None, None, None]


def ask(command: str, *arguments: str) -> list[Record]:
    lines = run("jobeff", command, "--json", *arguments).stdout.splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def neighbours(cluster: Cluster, nvml_library: Path) -> dict[str, Run]:
    """Two jobs on n1 at once, each listed as its own GPU's process, and a third on n2."""
    reset_gpus(nvml_library)
    set_gpu("n1", 0, utilization=20, used_mib=1000, mig=0)
    set_gpu("n1", 1, utilization=0, used_mib=0)
    set_gpu("n1", 2, utilization=55, used_mib=700)
    set_gpu("n2", 2, utilization=70, used_mib=900)
    done = NVML / "n1/0/done"
    burst = "; ".join([
        sets("n1", 0, "pids", "$$"), "date +%s.%N", "sleep 2",
        sets("n1", 0, "utilization", 80), "date +%s.%N", sets("n1", 0, "used_mib", 9000), "sleep 3",
        sets("n1", 0, "utilization", 20), "date +%s.%N", sets("n1", 0, "used_mib", 1000), "sleep 4",
        sets("n1", 0, "pids", ""), "date +%s.%N", f"touch {done}"])
    steady = f"{sets('n1', 2, 'pids', '$$')}; load await {done}; {sets('n1', 2, 'pids', '')}"
    jobs = {"steady": submit(cluster, steady, "--nodelist=n1 --gres=gpu:v100:1"),
            "burst": submit(cluster, burst, "--nodelist=n1 --gres=gpu:a100:2 --job-name=burst"),
            "elsewhere": submit(cluster, "sleep 2", "--nodelist=n2 --gres=gpu:v100:1")}
    return {name: finish(cluster, job) for name, job in jobs.items()}


def test_mean_peak_and_memory(neighbours: dict[str, Run]) -> None:
    job = neighbours["burst"]
    began, rose, fell, ended = map(float, job.output.split())
    # Each edge is known to within a sample, and the job outlasts its script.
    longest = job.record["end_time"] + 1 - job.record["start_time"]
    least = 0.2 + 0.6 * (fell - rose - 1) / longest
    most = 0.2 + 0.6 * (fell - rose + 1) / (ended - began)
    used, idle = gpus(job, "n1").values()
    assert least <= used["gpu_utilization_mean"] <= most
    assert (used["gpu_utilization_peak"], used["gpu_memory_peak_bytes"]) == (0.8, 9000 * MIB)
    assert (used["gpu_memory_bytes"], used["unknown_because"]) == (TOTAL_MIB * MIB, None)
    assert_steady(idle, 0, 0)
    assert job.record["gpu_utilization_mean"] == pytest.approx(used["gpu_utilization_mean"] / 2,
                                                               abs=0.001)
    assert job.record["gpu_memory_bytes"] == 2 * TOTAL_MIB * MIB


def test_jobs_see_only_the_gpus_that_they_hold(neighbours: dict[str, Run]) -> None:
    assert list(gpus(neighbours["burst"], "n1")) == [0, 1]
    for name, node, percent, mib in (("steady", "n1", 55, 700), ("elsewhere", "n2", 70, 900)):
        job = neighbours[name]
        assert list(gpus(job, node)) == [2]
        assert_steady(gpus(job, node)[2], percent, mib)
        assert_steady(job.record, percent, mib)


def test_report_uses_the_mean(neighbours: dict[str, Run]) -> None:
    record = neighbours["burst"].record
    (row,) = (row for row in ask("report", "--by", "name") if row["name"] == "burst")
    assert row["gpu_utilization"] == pytest.approx(record["gpu_utilization_mean"], abs=0.005)
    assert row["gpu_utilization"] < record["gpu_utilization_peak"] - 0.1


def test_a_node_where_no_step_runs(cluster: Cluster) -> None:
    set_gpu("n1", 0, utilization=90, used_mib=30000)
    set_gpu("n1", 1, utilization=0, used_mib=1)
    set_gpu("n2", 0, utilization=0, used_mib=2)
    set_gpu("n2", 1, utilization=0, used_mib=3)
    job = finish(cluster, submit(cluster, "sleep 2", "--nodes=2 --gres=gpu:a100:2"))
    assert list(gpus(job, "n2")) == [0, 1]
    assert_steady(gpus(job, "n2")[0], 0, 2)
    assert_steady(gpus(job, "n2")[1], 0, 3)
    assert_steady(job.record, 90 / 4, 30006)

    shown = run("jobeff", "show", job.record["id"]).stdout
    assert "3 of 4 GPUs idle" in shown
    assert re.search(r"^ *n1 +0 +90", shown, re.MULTILINE), shown
    assert re.search("[▁-█]", shown), shown
    assert "unused_gpus" in {row["finding"] for row in ask("advise", job.record["id"])}


def test_devices_hidden_from_the_job_shift_the_indexes(cluster: Cluster) -> None:
    """As under ConstrainDevices: the only GPU that NVML shows is the one that is held."""
    for index in (1, 2):
        shutil.rmtree(NVML / "n1" / str(index))
    set_gpu("n1", 0, utilization=35, used_mib=500)
    job = finish(cluster, submit(cluster, "sleep 2", "--nodelist=n1 --gres=gpu:v100:1"))
    assert_steady(gpus(job, "n1")[2], 35, 500)


def test_devices_that_do_not_answer_keep_their_places(cluster: Cluster) -> None:
    for index in (1, 2):
        set_gpu("n1", index, handle_error=ERROR_GPU_IS_LOST)
    for index in (0, 1):
        set_gpu("n2", index, handle_error=ERROR_NO_PERMISSION)
    set_gpu("n2", 2, utilization=35, used_mib=500)
    job = finish(cluster, submit(cluster, "sleep 2", "--nodes=2 --gres=gpu:v100:1"))
    assert gpus(job, "n1")[2]["unknown_because"] == "unsupported"
    assert_steady(gpus(job, "n2")[2], 35, 500)


def test_no_sample_looks_back_to_the_job_before(cluster: Cluster) -> None:
    submitted = time.time()
    finish(cluster, submit(cluster, "sleep 2", "--nodelist=n1 --gres=gpu:v100:1"))
    assert (NVML / "n1/2/asked").stat().st_mtime >= submitted + 1


def test_mig_unsupported_and_shared_gpus_are_unknown(cluster: Cluster) -> None:
    set_gpu("n1", 0, pids=os.getpid())
    set_gpu("n1", 1, utilization=None, used_mib=None)
    set_gpu("n1", 2, mig=1)
    # One type to a job: of a mix, Slurm 26.05 names only the last type's GPUs to the prolog.
    numbers = [submit(cluster, "sleep 2", f"--nodelist=n1 --gres=gpu:{held}")
               for held in ("a100:2", "v100:1")]
    job, split = (finish(cluster, number) for number in numbers)
    assert_unknown(job, "n1", {0: "shared", 1: "unsupported"})
    assert_unknown(split, "n1", {2: "mig"})
    assert "GPUs idle" not in run("jobeff", "show", job.record["id"]).stdout
    findings = {row["finding"] for row in ask("advise", job.record["id"])}
    assert not [finding for finding in findings if "gpu" in finding]


def test_gpus_after_a_split_one_are_unknown(cluster: Cluster) -> None:
    """Slurm numbers each MIG slice, so its later indexes are not NVML's."""
    set_gpu("n1", 0, mig=1)
    job = finish(cluster, submit(cluster, "sleep 1", "--nodelist=n1 --gres=gpu:v100:1"))
    assert_unknown(job, "n1", {2: "mig"})


def test_a_job_with_shards_is_not_given_the_whole_gpu(cluster: Cluster) -> None:
    job = finish(cluster, submit(cluster, "sleep 1", "--nodelist=n1 --gres=shard:1"))
    assert [gpu["unknown_because"] for gpu in job.node("n1")["gpus"]] == ["shared"]
    assert_unknown(job, "n1", dict.fromkeys(gpus(job, "n1"), "shared"))


def test_a_job_without_gpus_leaves_the_library_alone(cluster: Cluster) -> None:
    (NVML / "n1/hang").write_text("nvmlInit_v2")
    job = finish(cluster, submit(cluster, "sleep 1", "--nodelist=n1"))
    assert_unknown(job, "n1", {})
    assert not (NVML / "n1/hung").exists()


@pytest.mark.parametrize("library", ["/nowhere/libnvidia-ml.so.1", "libm.so.6"])
def test_a_missing_or_wrong_library(cluster: Cluster, library: str) -> None:
    write_plugstack(f"interval=1 nvml={library}")
    job = finish(cluster, submit(cluster, "sleep 1", "--nodelist=n1 --gres=gpu:v100:1"))
    assert_unknown(job, "n1", {2: "no_nvml"})


def test_a_library_without_its_driver(cluster: Cluster) -> None:
    (NVML / "n1/init_error").write_text(str(ERROR_DRIVER_NOT_LOADED))
    job = finish(cluster, submit(cluster, "sleep 1", "--nodelist=n1 --gres=gpu:v100:1"))
    assert_unknown(job, "n1", {2: "no_nvml"})


def test_a_hanging_library_costs_only_the_gpu_figures(cluster: Cluster) -> None:
    jobs = {}
    for node, call in zip(NODES, ("nvmlInit_v2", "nvmlDeviceGetUtilizationRates")):
        (NVML / node / "hang").write_text(call)
        jobs[node] = submit(cluster, f"exec load await {NVML}/{node}/hung hold 100 spin 1 tally",
                            f"--nodelist={node} --gres=gpu:v100:1")
    for node, number in jobs.items():
        job = finish(cluster, number)
        assert job.record["cpu_seconds"] == pytest.approx(job.true_cpu(), abs=0.12)
        assert job.record["memory_peak_bytes"] / MIB == pytest.approx(100, abs=18)
        assert_unknown(job, node, {2: "unsampled"})
    # Slurm would kill a stuck step only after UnkillableStepTimeout, which is a minute.
    wait_for("the steps to end", lambda: not run("pgrep", "slurmstepd", check=False).stdout, 15)
    cluster.wait_until_idle()
