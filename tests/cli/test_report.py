"""`jobeff report`: every figure, against values worked out by hand."""

import csv
import gzip
import io

import pytest

from made_up_runs import DAY, GIB, HOUR, import_runs, log_of, run
from reader import jobeff, objects

MARCH = 1772323200  # 2026-03-01T00:00:00 UTC, a Sunday
NOON = MARCH + 12 * HOUR


def printed(runs, *options):
    return jobeff("report", "--store", "-", *options, stdin=log_of(runs))


def report(runs, *options):
    return objects(printed(runs, "--json", *options))


def expect(row, **figures):
    assert {name: row[name] for name in figures} == pytest.approx(figures, abs=1e-4)


def expect_total(runs, *options, **figures):
    (total,) = report(runs, *options)
    expect(total, **figures)


def pairs(rows, key, figure):
    return [(row[key], row[figure]) for row in rows]


def never_started(job_id, **fields):
    return run(job_id, NOON, 0, 0, state="CANCELLED", start_time=None, notes=["never_started"],
               usage_source=None, **fields)


def test_efficiencies_are_weighted_by_resource_time():
    expect_total(
        [run(1, NOON, 1, 1, 1, gib=10, peak_gib=10, time_limit_seconds=HOUR),
         run(2, NOON, 3, 3, 0.9, gib=30, peak_gib=6, time_limit_seconds=13 * HOUR, nodes=3)],
        jobs=2, cpu_hours=10, used_cpu_hours=1.9, idle_cpu_hours=8.1, cpu_efficiency=0.19,
        core_hours=10, idle_core_hours=8.1, node_hours=10, used_node_hours=1.9,
        idle_node_hours=8.1, gib_hours=100, used_gib_hours=28, idle_gib_hours=72,
        memory_efficiency=0.28, time_efficiency=0.25)


def test_unmeasured_runs_are_held_but_neither_used_nor_idle():
    expect_total(
        [run(1, NOON, 1, 2, 1, gib=2, peak_gib=1), run(2, NOON, 1, 6, gib=18)],
        core_hours=8, core_measured=0.25, core_efficiency=0.5, idle_core_hours=1,
        gib_hours=20, gib_measured=0.1, memory_efficiency=0.5, idle_gib_hours=1)


def test_unknown_is_null():
    expect_total(
        [run(1, NOON, nodes=None, gpus=None)], "--percentiles", "--worst",
        core_hours=1, core_measured=0, **dict.fromkeys("""
            cpu_efficiency used_core_hours idle_core_hours uncertain_core_hours node_hours gpu_hours
            gpu_utilization gib_hours memory_efficiency time_efficiency requested_core_hours
            mean_wait_seconds energy_kwh median_core_efficiency worst_jobs""".split()))


@pytest.mark.parametrize("note", ["cpu_may_be_low", "nodes_unmeasured", "incomplete"])
def test_uncertain_waste_is_apart_and_ranks_nobody(note):
    ann, bob = report([run(1, NOON, 1, 100, 10, user="bob", notes=[note]),
                       run(2, NOON, 1, 2, 1, user="ann")], "--by", "user", "--worst")
    expect(ann, user="ann", idle_core_hours=1, uncertain_core_hours=0, worst_jobs="2")
    expect(bob, user="bob", idle_core_hours=0, uncertain_core_hours=90, worst_jobs=None)


def test_losses_are_summed_by_cause():
    states = "OUT_OF_MEMORY TIMEOUT FAILED NODE_FAIL REQUEUED PREEMPTED CANCELLED COMPLETED"
    expect_total(
        [run(i + 1, NOON, 1, 2 ** i, state=state) for i, state in enumerate(states.split())],
        oom_core_hours=1, timeout_core_hours=2, failed_core_hours=12, requeued_core_hours=48)


def test_waits_and_energy_count_only_the_runs_that_have_them():
    expect_total(
        [run(1, NOON, wait_seconds=0, energy_joules=5400000), run(2, NOON, wait_seconds=100),
         run(3, NOON), run(4, NOON, 0.01), never_started(5, wait_seconds=9000)],
        jobs=5, never_started_jobs=1, short_jobs=1, mean_wait_seconds=50, energy_kwh=1.5,
        energy_measured=0.25)


def test_a_run_counts_for_at_most_what_it_held():
    expect_total(
        [run(1, NOON, 2, 1, 50, gib=1, peak_gib=9, time_limit_seconds=HOUR),
         run(2, NOON, 2, 1, 0, gib=2, peak_gib=1)],
        cpu_efficiency=0.5, idle_core_hours=2, memory_efficiency=2 / 3, time_efficiency=1)


@pytest.mark.parametrize("cpu_hours, of_cpus, of_cores", [(2, 0.25, 0.5), (4, 0.5, 1), (8, 1, 1)])
def test_hyperthreads(cpu_hours, of_cpus, of_cores):
    expect_total(
        [run(1, NOON, 1, 8, cpu_hours, threads_per_core=2)], cpu_hours=8, core_hours=4,
        cpu_efficiency=of_cpus, core_efficiency=of_cores, idle_core_hours=4 - 4 * of_cores,
        used_node_hours=of_cores)


def test_forty_tasks_on_exclusive_nodes_hold_72_cores():
    text = b"""JobID|State|Elapsed|TotalCPU|ReqTRES|AllocTRES
1|COMPLETED|01:00:00|1-12:00:00|cpu=40,node=1|cpu=72,node=2
"""
    (total,) = objects(jobeff("report", "--store", "-", "--json", stdin=text))
    expect(total, requested_core_hours=40, core_hours=72, requested_node_hours=1, node_hours=2,
           core_efficiency=0.5, idle_core_hours=36)


def test_peaks_count_runs_that_overlap_but_not_those_that_touch():
    ann, bob, total = report(
        [run(1, NOON, 2, 4, user="ann", gpus=1), run(2, NOON + HOUR, 2, 8, user="ann", nodes=2),
         run(3, NOON + 2 * HOUR, 1, 10, user="ann", gpus=2),
         run(4, NOON + 2 * HOUR, 1, 10, user="bob", threads_per_core=2, gpus=1)],
        "--by", "user", "--peaks", "--total")
    expect(ann, peak_cores=12, peak_nodes=3, peak_gpus=2)
    expect(bob, peak_cores=5, peak_nodes=1, peak_gpus=1)
    expect(total, peak_cores=15, peak_nodes=3, peak_gpus=3)


def test_peaks_count_runs_that_outlast_the_window():
    runs = [run(1, NOON, 1, 4, user="ann"), run(2, NOON + 9 * HOUR, 20, 32, user="bob"),
            run(3, NOON - 2 * HOUR, 1, 99, user="ann"), run(4, NOON + 2 * HOUR, 1, 99, user="ann")]
    rows = report(runs, "--by", "user", "--peaks", "--total", "-S", NOON - 2 * HOUR,
                  "-E", NOON + HOUR)
    assert {row["user"]: row["peak_cores"] for row in rows} == {"ann": 4, "bob": 32, None: 36}


def test_percentiles_are_by_nearest_rank():
    runs = [run(i, NOON, i, 2, i * i / 10, gib=40, peak_gib=2 * i, wait_seconds=210 - 10 * i,
                time_limit_seconds=40 * HOUR, gpus=2, gpu_memory_peak_bytes=4 * i * GIB,
                user="ann" if i <= 3 else "bob") for i in range(1, 21)]
    ann, _, total = report([*runs, never_started(21, user="ann", wait_seconds=1)],
                           "--by", "user", "--sort", "user", "--percentiles", "--total")
    expect(ann, median_wait_seconds=190, p95_wait_seconds=200)
    expect(total, median_wait_seconds=100, p95_wait_seconds=190,
           median_elapsed_seconds=10 * HOUR, p95_elapsed_seconds=19 * HOUR,
           median_core_efficiency=0.5, p95_core_efficiency=0.95, median_memory_efficiency=0.5,
           p95_time_efficiency=0.475, median_memory_per_core_bytes=10 * GIB,
           p95_memory_per_gpu_bytes=38 * GIB)


@pytest.mark.parametrize("order, worst", [("-idle_core_hours", "2,3,4"),
                                          ("-idle_gib_hours", "1,4,3")])
def test_worst_jobs_follow_the_resource_sorted_by(order, worst):
    sizes = [(2, 90), (9, 2), (7, 3), (5, 4)]
    expect_total([run(i + 1, NOON, 1, cpus, 1, gib=gib, peak_gib=1)
                  for i, (cpus, gib) in enumerate(sizes)],
                 "--worst", "--sort", order, worst_jobs=worst)


def test_a_month_is_compared_with_the_whole_month_before():
    february = MARCH - 28 * DAY
    ann, new, gone = report(
        [run(1, february - 1, 1, 99, 0, user="ann"), run(2, february, 1, 10, 2, user="ann"),
         run(3, MARCH, 1, 10, 7, user="ann"), run(4, MARCH - 1, 1, 2, 1, user="gone"),
         run(5, NOON, 1, 2, 1, user="new"), run(6, MARCH + 31 * DAY, user="ann")],
        "--by", "user", "--compare", "-S", "2026-03-01", "-E", "2026-04-01")
    expect(ann, jobs=1, previous_jobs=1, idle_core_hours=3, previous_idle_core_hours=8,
           previous_core_efficiency=0.2, core_efficiency_change=0.5)
    expect(new, user="new", previous_jobs=0, core_efficiency_change=None)
    expect(gone, user="gone", jobs=0, previous_jobs=1, core_efficiency=None)


def test_comparing_needs_a_start():
    assert "-S" in jobeff("report", "--store", "-", "--compare", stdin=b"", status=2).stderr


def test_the_total_has_null_keys_and_covers_rows_beyond_the_limit():
    runs = [run(1, NOON, 1, 4, 0, user="ann"), run(2, NOON, 1, 2, 0)]
    options = "--by", "user", "--total", "-o", "core_hours"
    assert pairs(report(runs, *options), "user", "core_hours") == [
        ("ann", 4), ("(none)", 2), (None, 6)]
    rows = csv.DictReader(io.StringIO(printed(runs, *options, "--csv", "--limit", 1).stdout))
    assert [(row["user"], float(row["core_hours"])) for row in rows] == [("ann", 4), ("", 6)]
    assert printed(runs, "--by", "user").stdout.splitlines()[-1].split()[:2] == ["TOTAL", "2"]


@pytest.mark.parametrize("key, expected", [
    ("day", [("2026-02-28", 1), ("2026-03-01", 1), ("2026-03-02", 1)]),
    ("week", [("2026-W09", 2), ("2026-W10", 1)]),
    ("month", [("2026-02", 1), ("2026-03", 2)])])
def test_a_run_belongs_to_the_period_in_which_it_ended(key, expected):
    runs = [run(1, MARCH - 1), run(2, MARCH), run(3, MARCH + DAY)]
    assert pairs(report(runs, "--by", key), key, "jobs") == expected


def test_a_gpu_type_that_has_never_shown_use_is_unmeasured():
    known, silent, total = report(
        [run(1, NOON, gpus=2, gpu_type="a100", gpu_utilization_peak=0.5),
         run(2, NOON, gpus=2, gpu_type="a100", gpu_utilization_peak=0),
         run(3, NOON, gpus=4, gpu_type="arc", gpu_utilization_peak=0)],
        "--by", "gpu_type", "--sort", "-idle_gpu_hours", "--worst", "--total")
    expect(known, gpu_hours=4, used_gpu_hours=1, idle_gpu_hours=3, gpu_utilization=0.25)
    expect(silent, gpu_hours=4, idle_gpu_hours=None, gpu_utilization=None, gpu_measured=0)
    expect(total, gpu_hours=8, idle_gpu_hours=3, gpu_measured=0.5, worst_jobs="2,1")


def test_a_job_submitted_to_several_partitions_counts_once():
    runs = [run(1, NOON, partition="a"), run(2, NOON, partition="b"),
            never_started(3, partition="a,b")]
    rows = report(runs, "--by", "partition", "--sort", "partition", "--total")
    assert pairs(rows, "partition", "jobs") == [("a", 1), ("a,b", 1), ("b", 1), (None, 3)]
    assert [report(runs, "-r", name)[0]["jobs"] for name in "ab"] == [1, 1]


def test_a_log_with_gzipped_rotations_gives_the_figures_of_the_database(tmp_path):
    runs = [run(i, NOON + i * HOUR, i, 4, i, gib=8, peak_gib=i, user=f"user{i % 2}")
            for i in range(1, 7)]
    (tmp_path / "jobs.jsonl.2.gz").write_bytes(gzip.compress(log_of(runs[:2])))
    (tmp_path / "jobs.jsonl.1").write_bytes(log_of(runs[2:4]))
    # A run that is in two files counts once.
    (tmp_path / "jobs.jsonl").write_bytes(log_of(runs[3:]))
    (tmp_path / "store").mkdir()
    from_database, from_log = (
        objects(jobeff("report", "--store", store, "--by", "user", "--total", "--json", "--worst",
                       "--peaks", "--percentiles"))
        for store in (import_runs(tmp_path / "store", runs), tmp_path / "jobs.jsonl*"))
    assert from_log == from_database
    expect(from_log[-1], jobs=6, core_hours=84, used_core_hours=21)
