"""The large store's rows in DuckDB's own format, and a report's usual columns in SQL."""

import subprocess
from pathlib import Path

from big_store import CHECKOUT

DUCKDB = CHECKOUT / "build/duckdb/bin/duckdb"

LOADED_COLUMNS = {
    "user": "VARCHAR", "account": "VARCHAR", "partition": "VARCHAR", "end_time": "BIGINT",
    "elapsed_seconds": "INTEGER", "cpus": "INTEGER", "threads_per_core": "INTEGER",
    "gpus": "INTEGER", "memory_bytes": "BIGINT", "cpu_seconds": "DOUBLE",
    "memory_efficiency": "DOUBLE", "gpu_utilization_peak": "DOUBLE",
    "gpu_utilization_mean": "DOUBLE", "notes": "INTEGER"}

# The bits of incomplete and nodes_unmeasured, and those with cpu_may_be_low.
DOUBTFUL, CPU_DOUBTFUL = 34, 50

HOURS_OF_RUNS = """*, elapsed_seconds / 3600 AS hours,
    hours * cpus / coalesce(threads_per_core, 1) AS cores_held,
    hours * memory_bytes / 1073741824 AS memory_held,
    hours * gpus AS gpus_held,
    greatest(cores_held - cpu_seconds / 3600, 0) AS cores_unused,
    coalesce(gpu_utilization_mean, gpu_utilization_peak) AS gpu_use"""
CORES_MEASURED = "sum(if(cpu_seconds IS NULL, 0, cores_held))"
MEMORY_UNUSED = "memory_held * (1 - least(memory_efficiency, 1))"

FIGURES = {
    "jobs": "count(*)",
    "core_hours": "sum(cores_held)",
    "core_efficiency": f"1 - sum(cores_unused) / {CORES_MEASURED}",
    "idle_core_hours": f"sum(if(notes & {CPU_DOUBTFUL} = 0, cores_unused, 0))",
    "uncertain_core_hours": f"sum(if(notes & {CPU_DOUBTFUL} = 0, 0, cores_unused))",
    "core_measured": f"{CORES_MEASURED} / sum(cores_held)",
    "memory_efficiency":
        f"1 - sum({MEMORY_UNUSED}) / sum(if(memory_efficiency IS NULL, 0, memory_held))",
    "idle_gib_hours": f"sum(if(notes & {DOUBTFUL} = 0, {MEMORY_UNUSED}, 0))",
    "gpu_hours": "sum(gpus_held)",
    "idle_gpu_hours": f"sum(if(notes & {DOUBTFUL} = 0, gpus_held * (1 - least(gpu_use, 1)), 0))"}


def copy_of(store: Path) -> Path:
    """Kept in the store's directory, so that it goes when the store is made anew."""
    database, unfinished = store / "jobs.duckdb", store / "unfinished.duckdb"
    if not database.exists():
        unfinished.unlink(missing_ok=True)
        names = ", ".join(f'"{name}"' for name in LOADED_COLUMNS)
        rows = Path("/var/tmp/jobs.csv")
        with rows.open("wb") as file:
            subprocess.run(["sqlite3", "-readonly", "-csv", store / "jobs.db",
                            f"SELECT {names} FROM jobs"], stdout=file, check=True)
        subprocess.run([DUCKDB, unfinished, "-c", "CREATE TABLE jobs AS FROM read_csv("
                        f"'{rows}', header = false, columns = {LOADED_COLUMNS})"], check=True)
        rows.unlink()
        unfinished.rename(database)
    return database


def report_command(database: Path, label: str, conditions: list[str]) -> list[str]:
    figures = ", ".join(f"{sql} AS {name}" for name, sql in FIGURES.items())
    return [str(DUCKDB), "-readonly", "-csv", "-nullvalue", "", str(database), "-c",
            f"SELECT {label} AS label, {figures} FROM (SELECT {HOURS_OF_RUNS} FROM jobs"
            f" WHERE {' AND '.join(conditions)}) GROUP BY 1 ORDER BY idle_core_hours DESC"]
