"""The right figures from sacct's text, in cases that are easy to get wrong."""

import pytest

from reader import jobeff, objects

GIB = 1 << 30
PLAIN = "JobID|State|AllocCPUS|NNodes|NTasks|Elapsed|TotalCPU|ReqMem|MaxRSS"
TRES = "JobID|Elapsed|TotalCPU|AllocTRES|TRESUsageInTot"
TIMED = "JobID|Start|End|AllocTRES|TRESUsageInTot"
TIMED_JOB = "5|1700000000|1700000100|cpu=2,mem=10G|"

CASES = {
    "held, not asked": (
        ["JobID|ReqCPUS|AllocCPUS|Elapsed|TotalCPU", "5|1|4|00:10:00|10:00.000"],
        dict(requested_cpus=1, cpus=4, cpu_efficiency=0.25)),
    "epoch times and bare bytes": (
        ["JobID|End|MaxRSS", "5|1700000100|", "5.batch|1700000100|5000", "5.extern|1700000100|0"],
        dict(end_time=1700000100, memory_peak_bytes=5000)),
    "days": ([PLAIN, "5|COMPLETED|4|1||1-00:00:00|3-00:00:00||"], dict(cpu_efficiency=0.75)),
    "untimed steps count as consecutive": (
        [PLAIN, "5|COMPLETED|2|1||01:00:00||10G|", "5.batch|COMPLETED|2|1|1|01:00:00|||1G",
         "5.0|COMPLETED|2|1|1|00:10:00|||3G", "5.1|COMPLETED|2|1|1|00:10:00|||4G"],
        dict(memory_efficiency=0.5)),
    "MaxRSS is of one task": (
        [PLAIN, "5|COMPLETED|4|1||01:00:00||8G|", "5.0|COMPLETED|4|1|4|01:00:00|||1G"],
        dict(memory_efficiency=0.5, notes=["memory_estimated"])),
    "ReqMem is of the whole job": (
        [PLAIN, "5_0|COMPLETED|10|1||01:00:00||6G|", "5_0.batch|COMPLETED|10|1|1|01:00:00|||1.50G"],
        dict(id="5_0", memory_bytes=6 * GIB, memory_efficiency=0.25)),
    "one node of four": (
        [PLAIN, "5|COMPLETED|8|4||01:00:00|02:00:00|3Gn|",
         "5.batch|COMPLETED|2|1|1|01:00:00|02:00:00|3Gn|1G"],
        dict(memory_bytes=12 * GIB, cpu_efficiency=0.25, notes=["nodes_unmeasured"])),
    "memory per CPU": (
        [PLAIN, "5|COMPLETED|3|1||01:00:00||2Gc|"],
        dict(memory_bytes=6 * GIB, memory_request_kind="cpu")),
    "leaked per-CPU flag": (
        [PLAIN, f"5|COMPLETED|3|1||01:00:00||{2**31 + 1024}Mn|"], dict(memory_bytes=3 * GIB)),
    "no memory request": (
        [PLAIN, "5|COMPLETED|1|1||01:00:00||0c|", "5.batch|COMPLETED|1|1|1|01:00:00||0c|8K"],
        dict(memory_peak_bytes=8192, memory_efficiency=None)),
    "counts with units": (
        [PLAIN, "5|COMPLETED|2K|0.00K||01:00:00|||"], dict(cpus=2048, nodes=None)),
    "no CPUs": (
        [PLAIN, "5|CANCELLED by 77|0|1||00:00:00|00:00:00|2G|"],
        dict(state="CANCELLED", cpu_efficiency=None, requested_memory_bytes=2 * GIB,
             notes=["never_started"])),
    "no start": (
        ["JobID|State|Start|End", "5_[1-9%2]|CANCELLED|None|1700000000"],
        dict(id="5_*", notes=["never_started"])),
    "impossible CPU time": (
        ["JobID|ReqCPUS|Elapsed|Timelimit|UserCPU", "5|2|00:30:00|01:00:00|05:00:00"],
        dict(cpu_efficiency=5, time_efficiency=0.5, notes=["cpu_over_allocation"])),
    "the partition's limit": (
        ["JobID|Elapsed|Timelimit|TimelimitRaw", "5|00:30:00|Partition_Limit|Partition_Limit"],
        dict(time_limit_seconds=None, time_efficiency=None)),
    "no limit": (["JobID|Elapsed|Timelimit", "5|00:30:00|UNLIMITED"], dict(time_efficiency=None)),
    "no TotalCPU": (["JobID|NCPUS|Elapsed", "5|2|00:30:00"], dict(cpu_efficiency=None, state=None)),
    "zero TotalCPU": (
        [TRES, "5|00:10:00|00:00:00|cpu=2|", "5.batch|00:10:00|00:00:00|cpu=2|cpu=00:05:00"],
        dict(cpu_efficiency=0.25)),
    "part of a heterogeneous job": (
        ["JobID|JobIDRaw|NCPUS|Elapsed|TotalCPU", "5+1|6|2|00:10:00|",
         "5+1.0|6.0|2|00:10:00|10:00.000"],
        dict(id="5+1", job_id=6, het_job_id=5, cpu_efficiency=0.5)),
    "overlapping steps": (
        [TIMED, TIMED_JOB, "5.0|1700000000|1700000060||mem=2G",
         "5.1|1700000059|1700000100||mem=3G"],
        dict(memory_efficiency=0.5, notes=["memory_estimated"])),
    "consecutive steps": (
        [TIMED, TIMED_JOB, "5.0|1700000000|1700000060||mem=2G",
         "5.1|1700000060|1700000100||mem=3G"],
        dict(memory_efficiency=0.3, notes=[])),
    "an instant step": (
        [TIMED, TIMED_JOB, "5.batch|1700000000|1700000100||mem=1G",
         "5.0|1700000050|1700000050||mem=3G"],
        dict(memory_peak_bytes=4 * GIB)),
    "typed GPUs alone": (
        [TRES, "5|00:10:00||cpu=2,gres/gpu:v100=2|"],
        dict(gpus=2, gpu_type="v100", gpu_utilization_peak=None, notes=["gpu_unmeasured"])),
    "a step without GPUs": (
        [TRES, "5|00:10:00||cpu=2,gres/gpu:v100=2,gres/gpu=2|",
         "5.batch|00:10:00|||gres/gpumem=NONE,gres/gpuutil=NONE,mem=1M",
         "5.0|00:10:00|||gres/gpumem=7G,gres/gpuutil=120,mem=1G"],
        dict(gpus=2, gpu_memory_peak_bytes=7 * GIB, gpu_utilization_peak=0.6)),
    "a MIG slice": (
        [TRES, "5|00:10:00||cpu=2,gres/gpu:h100_1g.10gb=1|",
         "5.batch|00:10:00|||gres/gpumem=2G,gres/gpuutil=0,mem=1G"],
        dict(gpu_memory_peak_bytes=2 * GIB, gpu_utilization_peak=None)),
}


@pytest.mark.parametrize("case", CASES)
def test_figures(case):
    lines, expected = CASES[case]
    [run] = objects(jobeff("list", "--json", "--store", "-", stdin="\n".join(lines).encode()))
    assert {name: run[name] for name in expected} == expected
