"""Each kind of job gets one record, and its figures are those of the known workload.

Workloads hold their memory for two seconds, since Slurm samples it once a second.
A core has two threads, so a task that asks for one CPU holds two.
"""

import os
import pwd
import signal
import statistics
import time
from collections import Counter

import pytest

from checks import (MIB, assert_cpu, assert_fields, assert_memory, assert_never_started,
                    record_of, records_of, rounded)
from cluster import USER, Cluster, slurm_version
from configuration import KILL_WAIT_SECONDS, NODE_CPUS, NODE_MEMORY_MIB
from polling import wait_for
from processes import run
from store import Record


@pytest.fixture(scope="module", autouse=True)
def overrunning_job(cluster: Cluster) -> str:
    """Slurm's shortest limit is a minute, so this job sleeps on n2 while the others run."""
    return cluster.submit("burn 2 50 600", "--time=1", "--nodelist=n2")


def submit_and_let_burn(cluster: Cluster, script: str, *options: str) -> str:
    job = cluster.submit(script, *options)
    wait_for(f"job {job} to use its CPU time", lambda: "burnt" in cluster.output(job))
    return job


def name_of(record: Record) -> str:
    """Slurm's accounting stores a double quote as a backquote."""
    return str(record["name"]).replace("`", '"')


def test_batch_job(cluster: Cluster) -> None:
    before = int(time.time())
    job = cluster.submit("burn 1.5 100 2", "--job-name=plain", "--cpus-per-task=4", "--mem=400M",
                         "--time=10", "--nodelist=n1", user="bob")
    record = record_of(cluster, job)
    assert_fields(
        record, cluster="lab", id=job, job_id=int(job), array_job_id=None, array_task_id=None,
        het_job_id=None, name="plain", user="bob", uid=pwd.getpwnam("bob").pw_uid, group="users",
        account="physics", partition="main", qos="normal", state="COMPLETED", exit_code=0,
        time_limit_seconds=600, requested_cpus=4, requested_nodes=1,
        requested_memory_bytes=400 * MIB, memory_request_kind="node", cpus=4, threads_per_core=2,
        nodes=1, node_list="n1", memory_bytes=400 * MIB, ranks=1, gpu_type=None,
        gpu_utilization_peak=None, energy_joules=None, usage_source="accounting")
    assert_cpu(record, 1.5)
    assert_memory(record, 100)
    assert set(record["notes"]) - {"memory_may_include_cache"} == {"short"}
    assert not record["signal"] and not record["gpus"] and not record["exclusive"]
    assert before <= record["submit_time"] <= record["start_time"]
    assert record["start_time"] + 3 <= record["end_time"] <= time.time()
    assert record["elapsed_seconds"] == record["end_time"] - record["start_time"]
    assert 0 <= record["wait_seconds"] <= record["start_time"] - record["submit_time"]


def test_srun_without_a_script(cluster: Cluster) -> None:
    job = run("srun", "--mem=200M", "sh", "-c", "echo $SLURM_JOB_ID; burn 1 80 2",
              user=USER).stdout.split()[0]
    record = record_of(cluster, job)
    assert_fields(record, state="COMPLETED", name="sh", user=USER, partition="main", ranks=1)
    assert_cpu(record, 1)
    assert_memory(record, 80)


def test_salloc_with_a_step(cluster: Cluster) -> None:
    job = run("salloc", "--mem=200M", "sh", "-c", "echo $SLURM_JOB_ID; srun burn 1 80 2",
              user=USER).stdout.split()[0]
    record = record_of(cluster, job)
    assert_fields(record, state="COMPLETED", user=USER, partition="main")
    assert_cpu(record, 1)
    assert_memory(record, 80)


def test_salloc_without_steps_has_unknown_usage(cluster: Cluster) -> None:
    job = run("salloc", "--job-name=shell", "sh", "-c", "echo $SLURM_JOB_ID; sleep 1",
              user=USER).stdout.split()[0]
    assert_fields(record_of(cluster, job), state="COMPLETED", name="shell", partition="main",
                  cpus=2, cpu_seconds=None, cpu_efficiency=None, memory_peak_bytes=None)


def test_consecutive_steps_peak_at_the_largest(cluster: Cluster) -> None:
    job = cluster.submit("srun burn 0.5 200 2; srun burn 1 100 2", "--mem=500M")
    record = record_of(cluster, job)
    assert_cpu(record, 1.5)
    assert_memory(record, 200)


def test_concurrent_steps_add_up(cluster: Cluster) -> None:
    step = "srun --exact --ntasks=1 --mem=300M burn"
    job = cluster.submit(f"{step} 0.5 200 3 & {step} 0.5 100 3 & wait",
                         "--nodes=1", "--ntasks=2", "--cpus-per-task=2", "--mem=600M")
    record = record_of(cluster, job)
    assert_cpu(record, 1)
    assert_memory(record, 300)
    assert "memory_estimated" in record["notes"]


def test_two_unbalanced_nodes(cluster: Cluster) -> None:
    job = cluster.submit(
        "srun sh -c 'if [ $SLURM_NODEID = 0 ]; then burn 0.5 50 2; else burn 1 300 2; fi'",
        "--nodes=2", "--mem=500M")
    record = record_of(cluster, job)
    assert_fields(record, nodes=2, node_list="n[1-2]", cpus=4, ranks=2, memory_bytes=1000 * MIB,
                  requested_nodes=2)
    assert_cpu(record, 1.5)
    # With task/cgroup, Slurm 22.05 reads the second node's task from the wrong memory cgroup,
    # so its accounting holds the first node's memory alone.
    assert_memory(record, 50 if slurm_version().startswith("22.05.") else 350)
    assert "nodes_unmeasured" not in record["notes"]


def test_node_without_steps_is_noted(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("burn 0.2 1 1", "--nodes=2"))
    assert "nodes_unmeasured" in record["notes"]


def test_array(cluster: Cluster) -> None:
    job = cluster.submit("burn 0.5 $((50 + 60 * SLURM_ARRAY_TASK_ID)) 2", "--array=0-2",
                         "--mem=300M")
    records = records_of(cluster, job, 3)
    for task, record in enumerate(records):
        assert_fields(record, id=f"{job}_{task}", array_job_id=int(job), array_task_id=task)
        assert_cpu(record, 0.5)
        assert_memory(record, 50 + 60 * task)
    assert len({record["job_id"] for record in records}) == 3


def test_heterogeneous_job(cluster: Cluster) -> None:
    job = run("salloc", "--cpus-per-task=2", "--mem=200M", ":", "--cpus-per-task=4", "--mem=400M",
              "sh", "-c", "echo $SLURM_JOB_ID; srun --het-group=0 burn 0.5 50 2 &"
              " srun --het-group=1 burn 1.2 150 2; wait", user=USER).stdout.split()[0]
    first, second = sorted(records_of(cluster, job, 2), key=lambda record: int(record["job_id"]))
    assert_fields(first, id=f"{job}+0", het_job_id=int(job), cpus=2, memory_bytes=200 * MIB)
    assert_fields(second, id=f"{job}+1", het_job_id=int(job), cpus=4, memory_bytes=400 * MIB)
    assert_cpu(first, 0.5)
    assert_memory(first, 50)
    assert_cpu(second, 1.2)
    assert_memory(second, 150)


def test_failed_job(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("burn 0.5 1; exit 3"))
    assert_fields(record, state="FAILED", exit_code=3)
    assert not record["signal"]
    assert_cpu(record, 0.5)


def test_job_killed_by_a_signal(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("burn 0.5 1; kill -USR1 $$"))
    assert_fields(record, state="FAILED", signal=signal.SIGUSR1)
    assert not record["exit_code"]
    assert_cpu(record, 0.5)


def test_out_of_memory(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("burn 0.5 80 2; burn 0 400", "--mem=100M"))
    assert_fields(record, state="OUT_OF_MEMORY", memory_bytes=100 * MIB)
    # Slurm marks this state with 125, which is no signal.
    assert record["signal"] in (None, 0, signal.SIGKILL)
    assert 80 <= record["memory_peak_bytes"] / MIB <= 101
    assert_cpu(record, 0.5)


def test_cancelled_job_counts_what_it_does_after_sigterm(cluster: Cluster) -> None:
    # The hook fires at scancel, before the second burn has begun.
    job = submit_and_let_burn(
        cluster, "trap 'trap \"\" TERM; burn 1 150 600' TERM; burn 1 1; sleep 600 & wait",
        "--mem=300M")
    run("scancel", job, user=USER)
    cancelled = time.monotonic()
    record = record_of(cluster, job)
    assert time.monotonic() - cancelled >= KILL_WAIT_SECONDS - 1
    assert_fields(record, state="CANCELLED", usage_source="accounting")
    assert_cpu(record, 2, lost=0.5)
    assert_memory(record, 150)
    assert not {"incomplete", "cpu_may_be_low"} & set(record["notes"])


def test_cancelled_while_pending(cluster: Cluster) -> None:
    job = cluster.submit("true", "--begin=now+1hour", "--job-name=later", "--time=5")
    run("scancel", job, user=USER)
    record = record_of(cluster, job)
    assert_fields(record, id=job, name="later", user=USER, requested_cpus=1)
    assert_never_started(record)


def test_array_cancelled_while_pending(cluster: Cluster) -> None:
    job = cluster.submit("true", "--begin=now+1hour", "--array=1-50")
    run("scancel", job, user=USER)
    record = record_of(cluster, job)
    assert_fields(record, id=f"{job}_*", array_job_id=int(job), array_task_id=None)
    assert_never_started(record)


def test_requeued_job_has_a_record_for_each_run(cluster: Cluster) -> None:
    job = submit_and_let_burn(
        cluster, 'if [ "$SLURM_RESTART_COUNT" ]; then burn 0.3 150 2;'
        " else burn 1 50 2 >/dev/null; burn 0 0 600; fi", "--requeue", "--mem=300M")
    cluster.requeue_at_once(job)
    first, second = records_of(cluster, job, 2)
    assert_fields(first, id=job, state="REQUEUED")
    assert_cpu(first, 1)
    assert_memory(first, 50)
    assert_fields(second, id=job, state="COMPLETED")
    assert_cpu(second, 0.3)
    assert_memory(second, 150)
    assert first["end_time"] <= second["start_time"]


def test_resized_job_counts_no_time_twice(cluster: Cluster) -> None:
    job = cluster.submit("sleep 2; scontrol update JobId=$SLURM_JOB_ID NumNodes=1; sleep 2",
                         "--nodes=2")
    before, after = records_of(cluster, job, 2)
    assert_fields(before, state="RESIZING", nodes=2, cpus=4)
    assert_fields(after, state="COMPLETED", nodes=1, cpus=2)
    for part in (before, after):
        assert_fields(part, cpu_seconds=None, cpu_efficiency=None, memory_peak_bytes=None)
        assert "resized" in part["notes"]
        assert part["elapsed_seconds"] >= 2
    assert (before["elapsed_seconds"] + after["elapsed_seconds"]
            == after["end_time"] - before["start_time"])


def test_suspended_time_is_not_elapsed(cluster: Cluster) -> None:
    job = submit_and_let_burn(cluster, "burn 1 1 6")
    run("scontrol", "suspend", job)
    suspended = time.monotonic()
    wait_for("the suspension to last", lambda: time.monotonic() - suspended >= 3)
    run("scontrol", "resume", job)
    pause = time.monotonic() - suspended
    record = record_of(cluster, job)
    assert_fields(record, state="COMPLETED")
    assert (record["end_time"] - record["start_time"] - record["elapsed_seconds"]
            == pytest.approx(pause, abs=1.2))
    assert_cpu(record, 1)


def test_mem_zero_holds_the_whole_node(cluster: Cluster) -> None:
    record = record_of(cluster, cluster.submit("burn 0 100 2", "--mem=0", "--nodelist=n1"))
    assert_fields(record, memory_bytes=NODE_MEMORY_MIB * MIB)
    assert_memory(record, 100)


def test_mem_per_cpu(cluster: Cluster) -> None:
    job = cluster.submit("burn 0 100 2", "--mem-per-cpu=100M", "--cpus-per-task=4")
    record = record_of(cluster, job)
    assert_fields(record, memory_request_kind="cpu", requested_memory_bytes=400 * MIB,
                  memory_bytes=400 * MIB)
    assert_memory(record, 100)


def test_exclusive_job_is_judged_by_what_it_held(cluster: Cluster) -> None:
    job = cluster.submit("burn 1 1", "--exclusive", "--ntasks=1", "--nodelist=n1")
    record = record_of(cluster, job)
    assert_fields(record, requested_cpus=1, cpus=NODE_CPUS)
    assert record["exclusive"] is True
    assert_cpu(record, 1)
    assert record["idle_core_seconds"] == rounded(
        record["elapsed_seconds"] * NODE_CPUS / 2 - record["cpu_seconds"])


def test_one_thread_per_core_is_judged_by_cores(cluster: Cluster) -> None:
    job = cluster.submit("burn 1 1 1", "--threads-per-core=1", "--ntasks=1")
    record = record_of(cluster, job)
    assert_fields(record, requested_cpus=1, cpus=2, threads_per_core=2)
    assert_cpu(record, 1)
    assert record["core_efficiency"] == rounded(record["cpu_seconds"] / record["elapsed_seconds"])


@pytest.mark.parametrize("gres, gpus, gpu_type", [
    ("gpu:a100:2", 2, "a100"),
    ("gpu:a100:1,gpu:v100:1", 2, "a100+v100"),
])
def test_typed_gpus_are_counted_once(cluster: Cluster, gres: str, gpus: int,
                                     gpu_type: str) -> None:
    record = record_of(cluster, cluster.submit("sleep 1", f"--gres={gres}"))
    assert_fields(record, gpus=gpus, gpu_type=gpu_type, gpu_utilization_peak=None)
    assert "gpu_unmeasured" in record["notes"]


def test_name_with_quotes_pipe_and_newline(cluster: Cluster) -> None:
    name = 'say "hi" | it\'s\ncafé'
    record = record_of(cluster, cluster.submit("true", f"--job-name={name}"))
    assert name_of(record) == name


def test_name_with_invalid_utf8(cluster: Cluster) -> None:
    name = os.fsdecode(b'"a|b"\n\xff\xfeend')
    record = record_of(cluster, cluster.submit("true", f"--job-name={name}"))
    assert name_of(record).startswith('"a|b"\n')
    assert name_of(record).endswith("end")


def test_record_is_readable_within_a_second(cluster: Cluster) -> None:
    # Slurm 22.05 takes up to five seconds from a job's start to tell slurmdbd its name.
    jobs = [cluster.submit(f"sleep {6 + 0.7 * turn}; date +%s.%N") for turn in range(5)]
    delays = []
    for job in jobs:
        cluster.wait_for_records(job)
        delays.append(time.time() - float(cluster.output(job)))
    assert statistics.median(delays) < 1, delays


def test_timeout(cluster: Cluster, overrunning_job: str) -> None:
    record = record_of(cluster, overrunning_job, timeout=150)
    assert_fields(record, state="TIMEOUT", time_limit_seconds=60)
    assert record["time_efficiency"] >= 1
    assert_cpu(record, 2)
    assert_memory(record, 50)
    assert not {"short", "incomplete"} & set(record["notes"])


def test_no_run_was_repeated_or_missed(cluster: Cluster, overrunning_job: str) -> None:
    run("scancel", "--quiet", overrunning_job)
    cluster.wait_until_idle()
    cluster.wait_for_records(overrunning_job)
    accounted = run("sacct", "--allusers", "--allocations", "--duplicates", "--noheader",
                    "--starttime=now-1day", "--format=JobIDRaw").stdout.split()
    logged = cluster.store.logged()
    assert not Counter(accounted) - Counter(str(record["job_id"]) for record in logged)
    assert len({(record["id"], record["submit_time"]) for record in logged}) == len(logged)
    assert len(cluster.store.rows()) == len(logged)
