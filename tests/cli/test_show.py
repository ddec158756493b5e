"""`jobeff show` for jobs, requeued and heterogeneous ones, and arrays."""

import re

from reader import jobeff

HEADER = "JobID|State|ExitCode|Submit|Elapsed|Timelimit|TotalCPU|ReqTRES|AllocTRES|TRESUsageInTot\n"


def job(id, cpu="01:00:00", memory="2G", state="COMPLETED", held="cpu=4,mem=8G,node=1", usage="",
        submit="2026-03-01T00:00:00", exit="0:0"):
    return (f"{id}|{state}|{exit}|{submit}|01:00:00|04:00:00|{cpu}|cpu=1,mem=8G,node=1|{held}|\n"
            f"{id}.batch|{state}|{exit}|{submit}|01:00:00||{cpu}||{held}|mem={memory}{usage}\n")


def show(rows, *ids, **options):
    return jobeff("show", "--store", "-", *ids, stdin=(HEADER + rows).encode(), **options).stdout


def test_a_job_has_seffs_lines_and_then_more():
    assert show(job(7), "slurm-7.out").startswith("""\
Job ID: 7
State: COMPLETED (exit code 0)
Nodes: 1
Cores: 4
CPU Utilized: 01:00:00
CPU Efficiency: 25.00% of 04:00:00 core-walltime
Job Wall-clock time: 01:00:00
Memory Utilized: 2.00 GiB
Memory Efficiency: 25.00% of 8.00 GiB
Time Limit Used: 25.00% of 04:00:00
Asked: 1 node, 1 CPU, 8.00 GiB
Held: 1 node, 4 CPUs, 8.00 GiB
""")


def test_a_signal_is_not_exit_code_0():
    assert "State: FAILED (signal 11, " in show(job(7, state="FAILED", exit="0:11"), 7)


def test_gpu_figures_or_why_not():
    usage = ",gres/gpuutil=150,gres/gpumem=3G"
    text = show(job(7, held="cpu=4,gres/gpu:h100=2", usage=usage), 7)
    assert "GPUs: 2 x h100\nGPU Peak Utilization: 75.00%" in text
    assert "GPU Peak Memory: 3.00 GiB" in text
    text = show(job(7, held="cpu=4,gres/gpu:1g.10gb=1", usage=usage), 7)
    assert "unknown (MIG slices report no utilisation)" in text


def test_each_run_of_a_requeued_job():
    text = show(job(7, state="REQUEUED") + job(7, cpu="02:00:00", submit="2026-03-01T01:00:05"), 7)
    assert re.findall(r"Run \d of 2|CPU Efficiency: \S+", text) == [
        "Run 1 of 2", "CPU Efficiency: 25.00%", "Run 2 of 2", "CPU Efficiency: 50.00%"]


def test_a_heterogeneous_job_has_a_weighted_total():
    text = show(job("7+0") + job("7+1", cpu="12:00:00", held="cpu=12,mem=8G"), 7)
    assert "Job ID: 7+0" in text and "Job ID: 7+1" in text
    assert "CPU Efficiency: 81.25% of 16:00:00" in text.split("Total of")[1]


ARRAY = (job("7_1", cpu="00:24:00", memory="1G") + job("7_2", cpu="02:00:00")
         + job("7_10", cpu="03:36:00", memory="6G") + job("7_3", cpu="00:00:01", state="FAILED")
         + "7_4|CANCELLED by 1|0:0|2026-03-01T00:00:00|00:00:00|04:00:00|00:00:00|cpu=1||\n")


def test_an_array_is_summed_up_over_its_completed_tasks():
    text = show(ARRAY, 7)
    assert "Tasks: 5 ended\n  CANCELLED: 1\n  COMPLETED: 3\n  FAILED: 1\n" in text
    assert "1 failed or cut short, 1 never started" in text
    assert "Held per task: 1 node, 4 CPUs, 8.00 GiB" in text
    assert re.search(r"CPU efficiency +3 +50.0% +50.0% +90.0% +90.0%", text)
    assert re.search(r"Memory efficiency +3 +37.5% +25.0% +75.0% +75.0%", text)
    assert re.findall(r"^7_\d+", text.split("Worst tasks")[1], re.M) == ["7_1", "7_2", "7_10"]


def test_histograms_fit_the_terminal():
    bars = [line for line in show(ARRAY, 7, env={"COLUMNS": "40"}).splitlines() if "#" in line]
    assert max(map(len, bars)) in (39, 40)


def test_one_task_of_an_array():
    assert show(ARRAY, "7_10").startswith("Job ID: 7_10\n")


def test_a_missing_job_exits_3_and_the_rest_are_shown():
    assert "Job ID: 7\n" in show(job(7), 8, 7, status=3)


def test_a_reused_id_is_two_jobs():
    rows = b"JobID|User|State|Submit\n7|ann|FAILED|1600000000\n7|bob|COMPLETED|1700000000\n"
    text = jobeff("show", "--store", "-", 7, stdin=rows).stdout
    assert text.count("Job ID: 7") == 2 and "Run 1" not in text
