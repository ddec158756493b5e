"""Seeded records of every shape, with names that SQL, its parameters or a collation could upset."""

import random

from made_up_runs import DAY, GIB, HOUR, run

START = 1735689600  # 2025-01-01
NAMES = ["fit", "Fit", "FIT", "_fit", "a b", "ab", "it's", 'say "hi"', "back\\slash", "what?", "?1",
         "$1", "100%", "é", "Zoë", "日本語", "😀", " TEXT", "instr(", "x;--", "tab\tline\n", "", None]
LABELS = {"user": ["ann", "Ann", "Bob", "o'neil", "émile", "_svc", None],
          "account": ["bio", "Geo", "a\\b", "$2", None], "partition": ["cpu", "Big", "gpu?", None],
          "qos": ["low", "High", None],
          "state": ["COMPLETED"] * 4 + ["FAILED", "TIMEOUT", "OUT_OF_MEMORY", "CANCELLED"]}


def node(rng, name, end):
    return {"node": name, "cpu_seconds": rng.randrange(HOUR), "cpu_peak_cores": 1.5,
            "memory_peak_bytes": GIB, "gpus": [],
            "timeline": {"start_time": end - HOUR, "step_seconds": HOUR // 2,
                         "cpu_cores": [0, 1.5], "memory_mib": [0, 1024]}}


def one_run(rng, job_id, **fields):
    end = START + rng.randrange(90 * DAY)
    hours, cpus = rng.choice([0.01, 1, 1, 2.5, 30]), rng.choice([1, 4, 4, 64])
    extra = {key: rng.choice(values) for key, values in LABELS.items()}
    extra.update(name=rng.choice(NAMES), uid=rng.choice([1000, 4000000000, None]),
                 submit_time=end - 2 * DAY, wait_seconds=rng.choice([0, 600, 7000, None]),
                 time_limit_seconds=rng.choice([31 * HOUR, 200 * HOUR, None]), ranks=1,
                 requested_cpus=cpus, exclusive=rng.choice([True, False, None]),
                 threads_per_core=rng.choice([1, None]))
    if rng.random() < 0.2:
        kind = rng.choice(["a100", "V100", None])
        extra.update(gpus=rng.randint(1, 4), gpu_type=kind,
                     gpu_utilization_peak=rng.choice([0.05, 0.9]) if kind == "a100" else 0)
    if rng.random() < 0.1:
        extra.update(usage_source="nodes", nodes=2,
                     per_node=[node(rng, name, end) for name in ("n'1", "ñ?2")])
    elif rng.random() < 0.15:
        extra.update(notes=["incomplete"])
    used = rng.choice([None, 0, hours / 2, rng.random() * hours * cpus])
    # With every derived figure there, a second import has nothing to add.
    extra.update(idle_core_seconds=None if used is None else (hours * cpus - used) * HOUR)
    return run(job_id, None if rng.random() < 0.04 else end, hours, cpus, used,
               rng.choice([None, 8, 4096]), rng.choice([None, 1, 7]), **{**extra, **fields})


def runs_of_job(rng, job, cluster):
    """Every tenth id leaves room for the raw ids of tasks and parts."""
    shape = job // 10 % 10
    if shape == 1:
        return [one_run(rng, job + task, cluster=cluster, id=f"{job}_{task * 3}", array_job_id=job,
                        array_task_id=task * 3, user="ann", name="sweep") for task in range(5)]
    if shape == 2:
        return [one_run(rng, job + part, cluster=cluster, id=f"{job}+{part}", het_job_id=job)
                for part in range(2)]
    if shape == 3:
        return [one_run(rng, job, cluster=cluster, state=state)
                for state in ("REQUEUED", "COMPLETED")]
    if shape == 4:
        return [one_run(rng, job, cluster=cluster, submit_time=None)]
    return [one_run(rng, job, cluster=cluster)]


def varied_runs(seed, jobs, clusters=("east", "West"), first=10):
    """The clusters use the same ids."""
    rng = random.Random(seed)
    runs = [record for cluster in clusters for job in range(first, first + 10 * jobs, 10)
            for record in runs_of_job(rng, job, cluster)]
    rng.shuffle(runs)
    return runs


def amendments(runs):
    """The incomplete runs once their usage has arrived, in another group of the rollups."""
    return [{**record, "notes": [], "cpu_seconds": 12.5, "memory_peak_bytes": GIB, "qos": "late"}
            for record in runs if record["notes"]]
