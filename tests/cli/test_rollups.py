"""Rollups equal a plain scan and a sum made here, for any window, keys, filters and zone."""

import random
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from made_up_runs import DAY, GIB, HOUR, import_runs, run
from reader import jobeff, objects

# Half-hour and 45-minute offsets, a half-hour DST change, a midnight skipped, and one repeated.
ZONES = ["UTC", "Asia/Kolkata", "Asia/Kathmandu", "Pacific/Chatham", "Australia/Lord_Howe",
         "America/St_Johns", "Europe/Berlin", "America/Santiago", "America/Havana"]
YEAR_START = int(datetime(2025, 1, 1, tzinfo=timezone.utc).timestamp())
# The days on which those zones change their clocks.
CHANGES = [int(datetime(2025, month, day, tzinfo=timezone.utc).timestamp()) for month, day in
           [(3, 9), (3, 30), (4, 6), (9, 7), (9, 28), (10, 5), (10, 26), (11, 2)]]
LABELS = {"user": ["ann", "bob", "cy"], "account": ["bio", "geo"], "partition": ["cpu", "big"],
          "qos": ["low", "high"], "state": ["COMPLETED", "FAILED", "TIMEOUT"],
          "gpu_type": ["a100", "silent"], "cluster": ["east", "west"]}
FILTERS = {"user": "-u", "account": "-A", "partition": "-r", "qos": "-q", "state": "-s",
           "cluster": "-M"}
# Keys and filters from one of these sets can be answered from rollups.
ROLLED_UP = [["cluster", "partition", "gpu_type", "qos", "state"],
             ["cluster", "partition", "gpu_type", "user", "account"]]
PERIODS = {"day": "%F", "week": "%G-W%V", "month": "%Y-%m"}
FORCE_SCAN = "--where", "elapsed>=0 or elapsed=null"


def random_time(rng):
    """Often within a second of a quarter hour, where buckets and local days have their edges."""
    time = rng.choice([YEAR_START + rng.randrange(365 * DAY),
                       rng.choice(CHANGES) + rng.randrange(-DAY, 2 * DAY)])
    step = rng.choice([1, 900, HOUR, 6 * HOUR])
    return time - time % step + rng.choice([-1, 0, 0, 1])


def random_run(rng, job_id, **fields):
    labels = {key: rng.choice(values) for key, values in LABELS.items()}
    hours, cpus = rng.randint(1, 9), rng.randint(1, 16)
    return run(job_id, None if rng.random() < 0.05 else random_time(rng), hours, cpus,
               rng.randint(0, hours * cpus), gib=rng.randint(1, 64), peak_gib=1,
               gpus=rng.randint(1, 4),
               gpu_utilization_peak=0.5 if labels["gpu_type"] == "a100" else 0,
               **{**labels, **fields})


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A store, and the runs that it holds once a third of them have been amended."""
    rng, store = random.Random(1), tmp_path_factory.mktemp("store")
    first = [random_run(rng, i, notes=[] if i % 3 else ["incomplete"]) for i in range(1, 1501)]
    amended = [random_run(rng, old["job_id"], cluster=old["cluster"])
               for old in first if old["notes"]]
    # An amendment keeps an end time that it does not know itself.
    amended = [{**new, "end_time": new["end_time"] or random_time(rng)} for new in amended]
    import_runs(import_runs(store, first), amended)
    return store, [old for old in first if not old["notes"]] + amended


def random_window(rng, runs):
    def edge():
        on_a_run = rng.choice(runs)["end_time"]
        return rng.choice([None, random_time(rng), on_a_run, on_a_run])
    start, end = edge(), edge()
    if start and end:
        start, end = sorted((start, end))
        end = rng.choice([end, start + rng.randrange(3 * DAY)]) + 1
    return start, end


def unambiguous(time, zone):
    """A local time that comes twice cannot be given to -S or -E, so move past it."""
    local = datetime.fromtimestamp(time, zone)
    if local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset():
        return local + timedelta(hours=2)
    return local


def label(record, key, zone):
    if key not in PERIODS:
        return record[key]
    end = record["end_time"]
    return datetime.fromtimestamp(end, zone).strftime(PERIODS[key]) if end else "(none)"


def summed(runs, keys, zone):
    sums = defaultdict(lambda: defaultdict(float))
    for record in runs:
        hours = record["elapsed_seconds"] / HOUR
        held = hours * record["cpus"]
        for name, amount in {
                "jobs": 1, "core_hours": held, "gpu_hours": hours * record["gpus"],
                "idle_core_hours": held - record["cpu_seconds"] / HOUR,
                "gib_hours": hours * record["memory_bytes"] / GIB,
                "timeout_core_hours": held * (record["state"] == "TIMEOUT")}.items():
            sums[tuple(label(record, key, zone) for key in keys)][name] += amount
    return sums


def random_question(rng, runs, zone):
    """The keys, the options of `report`, and the runs that those select."""
    fields = rng.choice(ROLLED_UP)
    keys = rng.sample(fields, rng.randint(0, 2)) + rng.sample(list(PERIODS), rng.randint(0, 2))
    keys = keys or ["day"]
    options = ["--by", ",".join(keys)]
    for field in rng.sample([field for field in fields if field in FILTERS], rng.randint(0, 2)):
        values = rng.sample(LABELS[field], rng.randint(1, 2))
        options += [FILTERS[field], ",".join(values)]
        runs = [record for record in runs if record[field] in values]
    for flag, time in zip(("-S", "-E"), random_window(rng, runs)):
        if time:
            local = unambiguous(time, zone)
            options += [flag, local.strftime("%FT%T")]
            runs = [record for record in runs if record["end_time"] and
                    (record["end_time"] >= local.timestamp()) == (flag == "-S")]
    return keys, options, runs


@pytest.mark.parametrize("zone_name", ZONES)
def test_rollups_equal_a_scan_and_an_independent_sum(history, zone_name):
    store, runs = history
    rng, zone = random.Random(zone_name), ZoneInfo(zone_name)
    for _ in range(12):
        keys, options, selected = random_question(rng, runs, zone)
        rolled_up, scanned = (
            objects(jobeff("report", "--store", store, "--json", *options, *more,
                           env={"TZ": zone_name})) for more in ((), FORCE_SCAN))
        assert rolled_up == scanned, options
        rows = {tuple(row[key] for key in keys): row for row in rolled_up}
        expected = summed(selected, keys, zone)
        assert rows.keys() == expected.keys(), options
        for group, sums in expected.items():
            assert {name: rows[group][name] for name in sums} == pytest.approx(sums), options
