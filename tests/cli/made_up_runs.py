"""Records in the log's format, for tests that need exact figures."""

import json

from reader import jobeff

HOUR, DAY, GIB = 3600, 86400, 1 << 30


def ratio(used, held):
    return used / held if used is not None and held else None


def run(job_id, end, hours=1, cpus=1, cpu_hours=None, gib=None, peak_gib=None, **fields):
    """A completed run. What is left out is unknown, and `fields` override the rest."""
    seconds = round(hours * HOUR)
    start = None if end is None else end - seconds
    return {
        "schema": 1, "cluster": "main", "id": str(job_id), "job_id": job_id, "state": "COMPLETED",
        "submit_time": 1700000000, "start_time": start, "end_time": end,
        "elapsed_seconds": seconds, "cpus": cpus, "nodes": 1, "gpus": 0,
        "cpu_seconds": None if cpu_hours is None else cpu_hours * HOUR,
        "cpu_efficiency": ratio(cpu_hours, hours * cpus),
        "core_efficiency": ratio(cpu_hours, hours * cpus / (fields.get("threads_per_core") or 1)),
        "memory_bytes": gib and gib * GIB, "memory_peak_bytes": peak_gib and peak_gib * GIB,
        "memory_efficiency": ratio(peak_gib, gib),
        "time_efficiency": ratio(seconds, fields.get("time_limit_seconds")),
        "usage_source": "accounting", "notes": [], **fields}


def log_of(runs):
    return "".join(json.dumps(record) + "\n" for record in runs).encode()


def import_runs(store, runs):
    jobeff("import", "--store", store, stdin=log_of(runs))
    return store
