"""`jobeff advise`: its findings, its fairness, and the safety of the lines that it prints."""

import itertools
import json
import random
import re
from pathlib import Path

import pytest

from reader import jobeff, objects

ROOT = Path(__file__).resolve().parents[2]
MIB, GIB, HOUR = 2 ** 20, 2 ** 30, 3600
MARGIN = 1.25
JOB_IDS = itertools.count(1000)


def run(busy=7, held=8, peak=6, hours=1, limit=2, cpus=8, **changes):
    """A record; by default one with nothing to advise. `busy` is in cores, memory in GiB."""
    number, seconds = next(JOB_IDS), round(hours * HOUR)
    return {
        "schema": 1, "cluster": "lab", "id": str(number), "job_id": number, "user": "ann",
        "name": "fit", "state": "COMPLETED", "submit_time": 1772000000 + number,
        "start_time": 1772000000 + number, "end_time": 1772000000 + number + seconds,
        "elapsed_seconds": seconds, "time_limit_seconds": round(limit * HOUR), "nodes": 1,
        "cpus": cpus, "requested_cpus": cpus, "threads_per_core": 1, "ranks": 1, "gpus": 0,
        "exclusive": False, "cpu_seconds": busy * seconds, "memory_bytes": round(held * GIB),
        "memory_request_kind": "node", "memory_peak_bytes": round(peak * GIB),
        "usage_source": "accounting", "notes": [], **changes}


def gpu_run(utilization, gpu_gib=1, **changes):
    return run(gpus=2, gpu_type="a100", gpu_utilization_peak=utilization,
               gpu_memory_peak_bytes=gpu_gib * GIB, **changes)


def wasteful(**changes):
    return run(**{"busy": 1, "held": 64, "peak": 4, "limit": 24, **changes})


def ask(command, runs, *arguments, **how):
    log = "".join(json.dumps(record) + "\n" for record in runs)
    return jobeff(command, "--store", "-", *arguments, stdin=log.encode(), **how)


def findings(runs, *arguments, **how):
    return objects(ask("advise", runs, "--json", *arguments, **how))


def advice(*runs, **how):
    """The kinds of finding, and the options that answer them."""
    rows = findings(runs, **how)
    return {row["finding"] for row in rows}, rows[0]["sbatch"] if rows else None


def configured(directory, text):
    (directory / "slurm.conf").write_text("")
    (directory / "jobeff.conf").write_text(text)
    return {"SLURM_CONF": str(directory / "slurm.conf")}


@pytest.mark.parametrize("runs, kind, hours, options, evidence", [
    ([run(busy=1)], "serial_code", 7, "--ntasks=1 --cpus-per-task=1 --time=02:30:00", "1.0 of 8"),
    ([run(busy=2, limit=3)], "idle_cpus", 6, "--ntasks=1 --cpus-per-task=3", "2.0 of 8 cores"),
    ([gpu_run(0.05), gpu_run(0.9, 80, name="other")], "idle_gpus", 1.9, None, "5% of the GPUs"),
    ([run(held=64, peak=4)], "excess_memory", 59, "--mem=5G", "4.00 GiB of 64.00 GiB"),
    ([run(peak=7.9)], "memory_near_limit", 8, "--mem=10G", "7.90 GiB of 8.00 GiB"),
    ([run(state="OUT_OF_MEMORY")], "out_of_memory", 8, "--mem=16G", "with 8.00 GiB"),
    ([run(limit=24)], "padded_time_limit", 182, "--time=01:15:00", "took 01:00:00"),
    ([run(state="TIMEOUT", hours=2)], "time_limit_exceeded", 16, "--time=04:00:00", "02:00:00"),
    ([run(hours=0.01) for _ in range(100)], "tiny_jobs", 8, None, "100 of 100 runs"),
])
def test_each_finding(runs, kind, hours, options, evidence):
    [row] = findings(runs)
    assert (row["finding"], row["hours"], row["sbatch"]) == (kind, pytest.approx(hours), options)
    assert evidence in row["evidence"]


BLAMELESS = {
    "an efficient run": [run()],
    "a thread on each core": [run(cpus=16, threads_per_core=2)],
    "the other thread of its core": [run(busy=1, cpus=2, requested_cpus=1, threads_per_core=2)],
    "threads that a file hides": [run(cpus=16, requested_cpus=8, threads_per_core=None)],
    "memory that came with the CPUs": [run(held=32, peak=1, memory_request_kind="cpu")],
    "an exclusive node": [run(busy=1, cpus=64, requested_cpus=1, held=512, exclusive=True)],
    "a slow GPU whose memory is full": [gpu_run(0.05, 78), gpu_run(0.9, 80, name="other")],
    "a GPU type that has never shown use": [gpu_run(0, 0)],
    "the CPUs of a GPU job": [gpu_run(0.9, busy=1)],
    "page cache at the limit": [run(peak=8, notes=["memory_may_include_cache"])],
    "a few tiny jobs": [run(hours=0.01) for _ in range(99)],
    "memory that was since raised": [run(state="OUT_OF_MEMORY"), run(held=64)],
    "a limit that was since raised": [run(state="TIMEOUT", hours=2), run(limit=48)],
    "a short run": [wasteful(hours=0.05)],
    "a failed run": [wasteful(state="FAILED")],
    "a cancelled run": [wasteful(state="CANCELLED")],
    "an unknown fullest node": [run(nodes=2, ranks=8, held=128)],
    "one unknown peak": [run(held=64), run(held=64, memory_peak_bytes=None, state="FAILED")],
    **{note: [wasteful(notes=[note])] for note in (
        "incomplete", "resized", "cpu_may_be_low", "nodes_unmeasured", "cpu_over_allocation")},
}


@pytest.mark.parametrize("case", BLAMELESS)
def test_no_finding_for(case):
    result = ask("advise", BLAMELESS[case])
    assert result.stdout == "" and "nothing to advise" in result.stderr


UNCUTTABLE = {
    "ranks with a CPU each": [run(busy=2, ranks=8)],
    "concurrent steps": [run(busy=2, notes=["memory_estimated"])],
    "mpirun's launchers": [run(busy=2, nodes=2, ranks=2)],
    "uneven ranks": [run(busy=2, nodes=2, ranks=3)],
    "unknown ranks": [run(busy=2, ranks=None)],
    "different ranks": [run(busy=2, cpus=16, ranks=2), run(busy=2)],
    "different nodes": [run(busy=2, cpus=16, nodes=2, ranks=4), run(busy=2, ranks=4)],
    "a run with unknown CPU time": [run(busy=2), run(cpu_seconds=None)],
    "a run with GPUs": [run(busy=2), gpu_run(0.9, busy=2)],
    "unknown memory": [run(busy=2, memory_bytes=None)],
    "whole nodes": [run(busy=2, exclusive=True)],
}


@pytest.mark.parametrize("case", UNCUTTABLE)
def test_idle_cpus_are_reported_but_not_cut_for(case):
    assert advice(*UNCUTTABLE[case]) == ({"idle_cpus"}, None)


@pytest.mark.parametrize("changes, options", [
    ({"memory_request_kind": "cpu"}, "--ntasks=1 --cpus-per-task=3 --mem=8G"),
    ({"cpus": 16, "threads_per_core": 2}, "--ntasks=1 --cpus-per-task=6"),
    ({"cpus": 16, "threads_per_core": 2, "requested_cpus": 8}, "--ntasks=1 --cpus-per-task=3"),
    ({"ranks": 2}, "--ntasks=2 --cpus-per-task=2"),
    ({"cpus": 32, "ranks": 4, "nodes": 2, "memory_request_kind": "cpu"},
     "--nodes=2 --ntasks-per-node=2 --ntasks=4 --cpus-per-task=1 --mem=4G"),
])
def test_a_cut_in_cpus_keeps_the_memory_cores_and_ranks_needed(changes, options):
    assert advice(run(busy=2, limit=3, **changes)) == ({"idle_cpus"}, options)


def test_memory_is_kept_if_any_run_asked_per_cpu():
    runs = run(busy=2, limit=3), run(busy=2, limit=3, memory_request_kind="cpu")
    assert advice(*runs)[1].endswith("--mem=8G")


def test_the_largest_run_sets_the_size():
    runs = [run(held=64, peak=peak, hours=hours, limit=24) for peak, hours in ((2, 4), (16, 1))]
    assert advice(*runs)[1] == "--mem=20G --time=05:00:00"


def test_memory_is_cut_to_the_fullest_node():
    spread = run(nodes=2, ranks=8, held=128, peak=10, memory_node_peak_bytes=8 * GIB)
    assert advice(spread) == ({"excess_memory"}, "--mem=10G")


def test_a_run_that_was_stopped_blocks_cuts_to_what_it_had_yet_to_use():
    assert advice(wasteful(), wasteful(state="TIMEOUT", hours=24))[1] == "--time=2-00:00:00"
    assert advice(wasteful(), wasteful(state="OUT_OF_MEMORY"))[1] == (
        "--ntasks=1 --cpus-per-task=1 --mem=128G")


@pytest.mark.parametrize("changes", [{"state": "OUT_OF_MEMORY"}, {"peak": 7.9}])
def test_memory_is_not_raised_on_a_whole_node(changes):
    [row] = findings([run(exclusive=True, **changes)])
    assert row["sbatch"] is None and "larger nodes" in row["evidence"]


@pytest.mark.parametrize("record, raised", [
    (run(state="OUT_OF_MEMORY"), True), (run(peak=7.9), True), (run(busy=1), True),
    (run(state="TIMEOUT", hours=2), True), (wasteful(), False)])
def test_a_raised_limit_may_be_refused(record, raised):
    assert ("the partition may refuse" in ask("advise", [record]).stdout) == raised


def test_ranking_weighs_the_resources(tmp_path):
    runs = [run(limit=24, name="time"), run(held=64, peak=4, name="memory"),
            run(busy=1, name="cpu"), gpu_run(0.05, name="gpu"), gpu_run(0.9, 80)]
    assert [(row["name"], round(row["score"], 2)) for row in findings(runs)] == [
        ("gpu", 30.4), ("memory", 14.75), ("cpu", 7), ("time", 3.64)]
    text = ask("advise", runs, "--limit", 3, env=configured(tmp_path, "GpuHourWeight=0\n")).stdout
    assert re.findall(r'"(\w+)"', text) == ["memory", "cpu", "time"]


JOB_ADVICE = """\
Excess memory (59.0 GiB-hours): it peaked at 4.00 GiB of 64.00 GiB a node.
Serial code on many cores (7.0 core-hours): it kept 1.0 of 8 cores busy on average.
Padded time limit (172 reserved core-hours): it took 01:00:00 of a limit of 1-00:00:00.
Ask for this instead:
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --mem=5G
#SBATCH --time=02:30:00
--mem replaces any --mem-per-cpu or --mem-per-gpu.
If the script starts its own processes, as with mpirun, lower their number too.
This is from one run; jobeff advise -u USER weighs all the runs of a name.
At the same run times, that would have saved 7.0 core-hours, 59.0 GiB-hours, \
172 reserved core-hours.
"""


def test_a_job_is_judged_alone_by_advise_and_at_the_end_of_show():
    runs = [wasteful(id="7", job_id=7), run()]
    text = ask("advise", runs, 7).stdout
    assert text.replace("\n  ", "\n") == 'ann, "fit": job 7 on lab\n' + JOB_ADVICE
    assert ask("show", runs, 7).stdout.endswith("\n\n" + JOB_ADVICE)
    assert "no such job" in ask("advise", runs, 8, status=3).stderr


def test_an_array_gets_one_request():
    tasks = [run(held=64, peak=4 * task, id=f"7_{task}", array_job_id=7, array_task_id=task)
             for task in (1, 2)]
    [row] = findings([*tasks, run(held=64, peak=60)], 7)
    assert (row["jobs"], row["sbatch"], row["saved_gib_hours"]) == (2, "--mem=10G", 108)
    assert "#SBATCH --mem=10G\n" in ask("show", tasks, 7).stdout


def test_a_recurring_name_belongs_to_one_user():
    runs = [run(busy=1), run(user="bob"), run(name="other"), run(busy=1)]
    [row] = findings(runs)
    assert (row["user"], row["name"], row["jobs"], row["id"], row["saved_core_hours"]) == (
        "ann", "fit", 2, runs[-1]["id"], 14)
    assert findings(runs, "--user", "bob") == []


def test_names_stay_text():
    name = "%s%n\x1b[2J\n#SBATCH --exclusive"
    text = ask("advise", [run(limit=24, name=name)]).stdout
    assert "%s%n" in text and "\x1b" not in text
    assert re.findall(r"^#SBATCH.*", text, re.MULTILINE) == ["#SBATCH --time=01:15:00"]
    assert findings([run(limit=24, name=name)])[0]["name"] == name


@pytest.mark.parametrize("setting, runs, kind", [
    ("AdviceShortestRunSeconds=60", [run(hours=0.05)], "padded_time_limit"),
    ("IdleCpuBelow=0.7", [run(busy=5)], "idle_cpus"),
    ("IdleGpuBelow=0.5", [gpu_run(0.3), gpu_run(0.9, 80)], "idle_gpus"),
    ("GpuMemoryFullAbove=0.99", [gpu_run(0.05, 78), gpu_run(0.9, 80)], "idle_gpus"),
    ("ExcessMemoryBelow=0.7", [run(held=64, peak=40)], "excess_memory"),
    ("ExcessMemoryLeastGiB=0.5", [run(held=2, peak=0.5)], "excess_memory"),
    ("FreeMemoryGiBPerCpu=1", [run(held=32, memory_request_kind="cpu")], "excess_memory"),
    ("MemoryNearLimitAbove=0.7", [run()], "memory_near_limit"),
    ("PaddedTimeBelow=0.6", [run()], "padded_time_limit"),
    ("TinyJobCount=1", [run(hours=0.01)], "tiny_jobs"),
    ("TinyJobSeconds=200", [run(hours=0.05) for _ in range(100)], "tiny_jobs"),
])
def test_thresholds(tmp_path, setting, runs, kind):
    assert advice(*runs)[0] == set()
    assert advice(*runs, env=configured(tmp_path, setting + "\n"))[0] == {kind}


def test_the_margin_is_a_setting(tmp_path):
    env = configured(tmp_path, "AdviceMargin=2\n")
    assert advice(run(held=64, limit=24), env=env)[1] == "--mem=12G --time=02:00:00"


def test_the_example_lists_every_setting_with_its_default():
    header = (ROOT / "common/settings.h").read_text()
    example = (ROOT / "etc/jobeff.conf.example").read_text()
    assert sorted(re.findall(r"^#(\w+)=(.*)", example, re.MULTILINE)) == sorted(
        [("Store", "/var/lib/jobeff"), ("Postgres", ""),
         *re.findall(r'X\(\w+, "(\w+)", ([^,]+),', header)])


def random_history(rng, name):
    def vary(usual, choices):
        return usual if rng.random() < 0.8 else rng.choice(choices)

    sizes, limits, widths = (2, 8, 64, 200), (1, 4, 24, 72), (2, 8, 32)
    usual = [rng.choice(choices) for choices in (sizes, limits, widths)]
    shares = [rng.choice((0.05, 0.3, 1)) for _ in usual]
    history = []
    for _ in range(rng.randint(1, 5)):
        held, limit, cpus = map(vary, usual, (sizes, limits, widths))
        memory, time, cpu = (rng.uniform(0.02, share) for share in shares)
        state = vary("COMPLETED", ("FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"))
        history.append(run(
            busy=cpus * cpu, held=held, peak=held * memory, limit=limit, cpus=cpus, name=name,
            hours=limit if state == "TIMEOUT" else vary(limit * time, (0.02,)), state=state,
            notes=vary([], (["incomplete"], ["cpu_may_be_low"])),
            memory_request_kind=rng.choice(("node", "cpu"))))
    return history


def parse_options(options):
    """CPUs, bytes and seconds; None for what is left as it is."""
    cpus = re.search(r"--cpus-per-task=(\d+)", options)
    memory = re.search(r"--mem=(\d+)([MG])", options)
    time = re.search(r"--time=(?:(\d+)-)?(\d+):(\d+):00", options)
    return (cpus and int(cpus[1]),
            memory and int(memory[1]) * {"M": MIB, "G": GIB}[memory[2]],
            time and (int(time[1] or 0) * 24 + int(time[2])) * HOUR + int(time[3]) * 60)


def assert_safe(history, options):
    cpus, memory, seconds = parse_options(options)
    trusted = any(past["state"] == "COMPLETED" and not past["notes"]
                  and past["elapsed_seconds"] >= 300 for past in history)
    assert trusted or not cpus
    for past in history:
        held, limit = past["memory_bytes"], past["time_limit_seconds"]
        if memory:
            assert memory >= MARGIN * past["memory_peak_bytes"] - MIB
            assert memory >= held or (trusted and past["state"] != "OUT_OF_MEMORY")
        if seconds:
            assert seconds >= MARGIN * past["elapsed_seconds"]
            assert seconds >= limit or (trusted and past["state"] != "TIMEOUT")
        if cpus:
            assert past["state"] != "TIMEOUT"
            assert memory or past["memory_request_kind"] == "node"
            slowest = past["elapsed_seconds"] + past["cpu_seconds"] / cpus
            assert (seconds or limit) >= MARGIN * slowest - 1


def test_advice_is_safe_for_random_histories():
    rng = random.Random(1)
    histories = {str(name): random_history(rng, str(name)) for name in range(2000)}
    rows = findings(itertools.chain(*histories.values()))
    advised = {row["name"]: row["sbatch"] for row in rows if row["sbatch"]}
    for option in ("--cpus-per-task", "--mem", "--time"):
        assert sum(option in options for options in advised.values()) > 200
    for name, options in advised.items():
        assert_safe(histories[name], options)


@pytest.mark.parametrize("state", ["CANCELLED", "FAILED"])
def test_nothing_is_cut_when_the_longest_run_did_not_finish(state):
    assert advice(wasteful(), wasteful(hours=2, state=state))[1] is None


def test_a_deadline_is_running_out_of_time():
    assert "time_limit_exceeded" in advice(wasteful(), wasteful(state="DEADLINE"))[0]


def test_a_trivial_success_does_not_mend_running_out():
    assert advice(run(state="OUT_OF_MEMORY"), run(held=9, hours=0.001))[0] == {"out_of_memory"}
    assert advice(run(state="TIMEOUT"), run(limit=3, hours=0.001))[0] == {"time_limit_exceeded"}


def test_a_user_who_has_acted_is_not_told_again():
    assert advice(wasteful(), run(busy=1, cpus=1, held=5, peak=4, limit=1.25)) == (set(), None)


def test_a_gpu_is_not_full_because_no_run_has_used_more():
    assert advice(gpu_run(0.9), gpu_run(0))[0] == {"idle_gpus"}
