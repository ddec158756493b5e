"""Synthetic jobs as `sacct -P` prints them, for more jobs than sacct could print in time."""

import time
from collections.abc import Iterable, Iterator

from synthetic import FIRST_UID, Job

# What a record is made from.
COLUMNS = ("JobID,JobIDRaw,Cluster,JobName,User,UID,Group,Account,Partition,QOS,State,ExitCode,"
           "Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NCPUS,NTasks,NodeList,ReqMem,"
           "ReqTRES,AllocTRES,TotalCPU,MaxRSS,AveRSS,TRESUsageInTot")


def moment(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds))


def duration(seconds: int) -> str:
    days = f"{seconds // 86400}-" if seconds >= 86400 else ""
    return f"{days}{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def cpu_time(seconds: float) -> str:
    if seconds >= 3600:
        return duration(int(seconds))
    return f"{int(seconds) // 60:02}:{int(seconds % 60 * 1000) / 1000:06.3f}"


def rows(job: Job) -> Iterator[str]:
    printed_id = f"{job.array[0]}_{job.array[1]}" if job.array else job.id
    held = f"cpu={job.cpus},mem={job.memory_mib}M,node=1"
    submit, start, end = moment(job.submit), moment(job.start), moment(job.end)
    yield (f"{printed_id}|{job.id}|lab|{job.name}|user{job.user}|{FIRST_UID + job.user}|users|"
           f"{job.account}|{job.partition}|normal|{job.state}|{int(job.state == 'FAILED')}:0|"
           f"{submit}|{submit}|{start}|{end}|{duration(job.end - job.start)}|"
           f"{duration(job.limit_minutes * 60)}|1|{job.cpus}||{job.node}|{job.memory_mib}M|"
           f"billing={job.cpus},{held}|billing={job.cpus},{held}|"
           f"{cpu_time(sum(step.cpu_seconds for step in job.steps))}|||\n")
    for step in job.steps:
        suffix = step.name if step.number < 0 else step.number
        begins, kib = moment(step.start), step.memory_bytes // 1024 + 1
        yield (f"{printed_id}.{suffix}|{job.id}.{suffix}|lab|{step.name}||||{job.account}|||"
               f"COMPLETED|0:0|{begins}|{begins}|{begins}|{moment(step.end)}|"
               f"{duration(step.end - step.start)}||1|{job.cpus}|1|{job.node}|||{held}|"
               f"{cpu_time(step.cpu_seconds)}|{kib}K|{kib}K|cpu={duration(int(step.cpu_seconds))},"
               f"energy=0,fs/disk={kib * 341},mem={kib}K,pages=2,vmem={kib * 2}K\n")


def lines(jobs: Iterable[Job]) -> Iterator[str]:
    yield COLUMNS.replace(",", "|") + "\n"
    for job in jobs:
        yield from rows(job)
