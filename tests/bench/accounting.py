"""slurmdbd's MariaDB tables, filled directly: Slurm takes too long to run this many jobs."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from cluster import DATABASE_SOCKET, Cluster
from configuration import WORK
from processes import run
from synthetic import FIRST_UID, Job, Step
from usage import cpu_seconds

Columns = Mapping[str, int | str]

NOT_SET = 0xFFFFFFFE
STATE_CODES = {"COMPLETED": 3, "CANCELLED": 4, "FAILED": 5, "TIMEOUT": 6, "OUT_OF_MEMORY": 11}
JOBS_PER_LOAD = 20000


def sql(statements: str) -> str:
    return run("mariadb", "--no-defaults", DATABASE_SOCKET, "--batch", "--skip-column-names",
               "--local-infile", "slurm_acct_db", "--execute", statements, timeout=600).stdout


def queries_so_far() -> int:
    return int(sql("SHOW GLOBAL STATUS LIKE 'Questions'").split()[1])


def cpu_seconds_so_far(cluster: Cluster) -> float:
    return sum(cpu_seconds(pid) for pid in (cluster.slurmdbd.pid, cluster.mariadb.pid) if pid)


def allocation(job: Job) -> str:
    return f"1={job.cpus},2={job.memory_mib},4=1,5={job.cpus}"


def job_columns(job: Job) -> Columns:
    """With no association, so that slurmdbd names the owner by uid."""
    array_id, task = job.array or (0, NOT_SET)
    return {
        "id_array_job": array_id, "id_array_task": task,
        "job_db_inx": job.id, "id_job": job.id, "job_name": job.name, "account": job.account,
        "id_assoc": 0, "id_user": FIRST_UID + job.user, "id_group": 100, "id_qos": 1,
        "id_resv": 0, "id_wckey": 0, "het_job_id": 0, "het_job_offset": NOT_SET,
        "partition": job.partition, "priority": 1000, "state_reason_prev": 0, "flags": 24,
        "state": STATE_CODES[job.state], "exit_code": 256 if job.state == "FAILED" else 0,
        "cpus_req": job.cpus, "mem_req": job.memory_mib, "timelimit": job.limit_minutes,
        "nodelist": job.node, "nodes_alloc": 1, "node_inx": 0, "mod_time": job.end,
        "time_submit": job.submit, "time_eligible": job.submit, "time_start": job.start,
        "time_end": job.end, "tres_alloc": allocation(job), "tres_req": allocation(job),
        "work_dir": f"/home/user{job.user}/{job.account}",
        "submit_line": f"sbatch --partition={job.partition} {job.name}.sh",
    }


def step_columns(job: Job, step: Step) -> Columns:
    seconds, microseconds = divmod(int(step.cpu_seconds * 1e6), 1000000)
    memory = step.memory_bytes
    columns: dict[str, int | str] = {
        "job_db_inx": job.id, "id_step": step.number, "step_name": step.name,
        "state": STATE_CODES["COMPLETED"], "nodelist": job.node, "nodes_alloc": 1, "node_inx": 0,
        "task_cnt": 1, "time_start": step.start, "time_end": step.end, "user_sec": seconds,
        "user_usec": microseconds, "tres_alloc": allocation(job),
    }
    used = f"1={int(step.cpu_seconds * 1000)},2={memory},3=0,6={memory // 3},7={memory * 2},8=2"
    for way, usage, owners in (("in", used, "1=0,2=0,3=0,6=0,7=0,8=0"),
                               ("out", f"3=0,6={memory // 7}", "3=0,6=0")):
        for figure in ("ave", "max", "min", "tot"):
            columns[f"tres_usage_{way}_{figure}"] = usage
        for owner in ("max_taskid", "max_nodeid", "min_taskid", "min_nodeid"):
            columns[f"tres_usage_{way}_{owner}"] = owners
    return columns


def load(table: str, rows: Sequence[Columns]) -> None:
    if not rows:
        return
    path = WORK / "rows.tsv"
    path.write_text("".join("\t".join(map(str, row.values())) + "\n" for row in rows))
    names = ", ".join(f"`{name}`" for name in rows[0])
    sql(f"LOAD DATA LOCAL INFILE '{path}' INTO TABLE {table} ({names})")
    path.unlink()


def insert_jobs(jobs: Iterable[Job]) -> None:
    # The lab's MariaDB is sized for a few jobs. Slurm's guide asks for far larger buffers.
    sql(f"SET GLOBAL innodb_buffer_pool_size = {1 << 30}")
    remaining = iter(jobs)
    while batch := list(itertools.islice(remaining, JOBS_PER_LOAD)):
        load("lab_job_table", [job_columns(job) for job in batch])
        load("lab_step_table", [step_columns(job, step) for job in batch for step in job.steps])
    sql("ANALYZE TABLE lab_job_table, lab_step_table")
