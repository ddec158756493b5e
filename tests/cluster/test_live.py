"""`jobeff show` asks slurmdbd for a user who cannot read the store."""

import re

import pytest

from cluster import USER, Cluster
from polling import wait_for
from processes import run

Jobs = dict[str, str]


@pytest.fixture(scope="module")
def jobs(cluster: Cluster) -> Jobs:
    cluster.store.directory.chmod(0o750)
    ids = {
        "running": cluster.submit("sleep 600"),
        "pending": cluster.submit("true", "--begin=now+1hour"),
        "pending array": cluster.submit("true", "--begin=now+1hour", "--array=1-5"),
        "requeued": cluster.submit('burn 0.1 20; [ "$SLURM_RESTART_COUNT" ] || sleep 600',
                                   "--requeue"),
        "plain": cluster.submit("burn 0.3 50 2", "--mem=200M"),
        "array": cluster.submit("burn 0.1 20 1", "--array=0-2"),
    }
    ids["heterogeneous"] = run(
        "salloc", "--mem=200M", ":", "--cpus-per-task=4", "--mem=400M", "sh", "-c",
        "echo $SLURM_JOB_ID; srun --het-group=0,1 burn 0.1 30 1", user=USER).stdout.split()[0]
    requeued = ids["requeued"]
    wait_for("the first run to burn", lambda: "burnt" in cluster.output(requeued))
    cluster.requeue_at_once(requeued)
    for kind, count in (("plain", 1), ("array", 3), ("heterogeneous", 2), ("requeued", 2)):
        cluster.wait_for_records(ids[kind], count)
    return ids


def show_as_user(job: str) -> str:
    result = run("jobeff", "show", job, user=USER)
    assert f"job {job} is from slurmdbd" in result.stderr
    return result.stdout


def assert_shown_as_from_the_store(job: str, *wanted: str) -> None:
    stored = run("jobeff", "show", job)
    assert not stored.stderr
    shown = show_as_user(job)
    assert shown == stored.stdout
    for text in wanted:
        assert text in shown


def test_job(jobs: Jobs) -> None:
    assert_shown_as_from_the_store(jobs["plain"], "State: COMPLETED", "CPU Efficiency")


def test_array(jobs: Jobs) -> None:
    assert_shown_as_from_the_store(jobs["array"], "COMPLETED", "MEDIAN")


@pytest.mark.parametrize("task", range(3))
def test_array_task(jobs: Jobs, task: int) -> None:
    job = f"{jobs['array']}_{task}"
    assert_shown_as_from_the_store(job, job, "CPU Efficiency")


def test_array_task_by_its_raw_id(cluster: Cluster, jobs: Jobs) -> None:
    task = next(record for record in cluster.wait_for_records(jobs["array"], 3)
                if record["array_task_id"] == 1)
    assert_shown_as_from_the_store(str(task["job_id"]), task["id"], "CPU Efficiency")


def test_heterogeneous_job(jobs: Jobs) -> None:
    job = jobs["heterogeneous"]
    assert_shown_as_from_the_store(job, f"{job}+0", f"{job}+1", "Total of heterogeneous job")


def test_heterogeneous_part_by_either_id(jobs: Jobs) -> None:
    job = jobs["heterogeneous"]
    assert_shown_as_from_the_store(f"{job}+1", f"{job}+1")
    assert_shown_as_from_the_store(str(int(job) + 1), f"{job}+1")


def test_requeued_job(jobs: Jobs) -> None:
    assert_shown_as_from_the_store(jobs["requeued"], "Run 1 of 2", "REQUEUED", "Run 2 of 2")


@pytest.mark.parametrize("kind, suffix, state", [
    ("running", "", "RUNNING"),
    ("pending", "", "PENDING"),
    ("pending array", "", "PENDING"),
    ("pending array", "_3", "PENDING"),
])
def test_unfinished_job(jobs: Jobs, kind: str, suffix: str, state: str) -> None:
    job = jobs[kind] + suffix
    wait_for(f"slurmdbd to know that job {job} is {state}",
             lambda: state in run("sacct", "-j", jobs[kind], "-o", "State").stdout)
    shown = show_as_user(job)
    assert state in shown.upper()
    assert not re.search(r"\d%", shown)


@pytest.mark.parametrize("unknown", ["99999", "99999_1", "{array}_7", "{pending array}_7"])
def test_unknown_id(jobs: Jobs, unknown: str) -> None:
    job = unknown.format_map(jobs)
    result = run("jobeff", "show", job, user=USER, check=False)
    assert (result.returncode, result.stdout) == (3, "")
    assert f"job {job} was not found" in result.stderr
