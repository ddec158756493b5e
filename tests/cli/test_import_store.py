"""jobeff import: what reaches the store, and what it says."""

import gzip
import json
import os
import pty
import select
import subprocess
import time

import pytest

from reader import jobeff, objects

RUN = dict(JobID="7", Cluster="alpha", State="COMPLETED", Submit="2026-03-01T09:00:00",
           Start="2026-03-01T10:00:00", Elapsed="01:00:00", NCPUS="2", TotalCPU="01:00:00")
BERLIN = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}


def sacct(without=(), **changes):
    row = {name: value for name, value in {**RUN, **changes}.items() if name not in without}
    return ("|".join(row) + "\n" + "|".join(row.values()) + "\n").encode()


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


def put(store, content, *options, **how):
    return jobeff("import", "--store", store, *options, stdin=content, **how).stderr


def stored(store, *fields):
    runs = objects(jobeff("list", "--json", "--store", store))
    return [tuple(run[field] for field in fields) for run in runs]


@pytest.mark.parametrize("without", [(), ("Submit",), ("Submit", "Start"), ("Cluster",)])
def test_importing_again_adds_nothing(store, without):
    assert "1 run added" in put(store, sacct(without))
    assert "0 runs added, 0 amended, 1 already stored" in put(store, sacct(without))
    assert "0 runs added" in put(store, sacct())
    assert stored(store, "cluster", "submit_time") == [("alpha", 1772355600)]


@pytest.mark.parametrize("order", [list, reversed])
def test_each_run_of_a_recurring_job_is_matched_by_its_start(store, order):
    starts = range(1700000000, 1700000000 + 300 * 60, 60)
    bare = "JobID|State|Elapsed|Start|NCPUS\n" + "".join(
        f"7|COMPLETED|00:00:05|{start}|2\n" for start in starts)
    with_submit = "JobID|State|Elapsed|Start|Submit\n" + "".join(
        f"7|COMPLETED|00:00:05|{start}|{start - 50}\n" for start in starts)
    for content in order([bare, with_submit]):
        put(store, content.encode())
    assert stored(store, "submit_time", "start_time", "cpus") == [
        (start - 50, start, 2) for start in starts]


@pytest.mark.parametrize("order", [list, reversed])
def test_the_richer_file_wins_and_the_poorer_fills_gaps(store, order):
    step = b"7.batch|alpha|COMPLETED|||01:00:00|2|01:00:00|mem=1G\n"
    with_steps = sacct(TRESUsageInTot="") + step
    for content in order([with_steps, sacct(TotalCPU="59:00.000", User="ann")]):
        put(store, content)
    assert stored(store, "cpu_seconds", "user") == [(3600, "ann")]


def test_the_cluster_of_a_file_that_names_none(store):
    put(store, sacct())
    put(store, sacct(["Cluster"], JobID="8"))
    put(store, sacct(["Cluster"], JobID="9"), "--cluster", "beta")
    put(store, sacct(["Cluster"], JobID="10"))
    assert dict(stored(store, "id", "cluster")) == {
        "7": "alpha", "8": "alpha", "9": "beta", "10": ""}


def test_options_describe_the_site(store):
    put(store, sacct(State="TIMEOUT"))
    put(store, sacct(State="TIMEOUT", JobID="8"), "--threads-per-core", 2, "--gatherer", "cgroup")
    assert stored(store, "core_efficiency", "notes") == [(0.5, ["cpu_may_be_low"]), (1, [])]


def test_unfinished_jobs_are_skipped_and_counted(store):
    content = b"JobID|State\n7|RUNNING\n7.batch|RUNNING\n8_[1-50%5]|PENDING\n9|FAILED\n"
    assert "2 unfinished skipped" in put(store, content)
    assert stored(store, "id") == [("9",)]


def test_a_bad_row_is_named_and_the_rest_imported(store, tmp_path):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    first.write_text("JobID|State\n7|FAILED\n8|BROKEN\n9|FAILED\n")
    second.write_text("JobID|State\n10|FAILED\n")
    said = put(store, None, first, second, status=1)
    assert f"{first}:3: 'BROKEN' is not a value of State" in said
    assert "3 runs added" in said and "1 row could not be read" in said
    assert stored(store, "id") == [("7",), ("9",), ("10",)]


def test_a_missing_file_is_named(store):
    assert "cannot read /nonexistent/a.txt" in put(store, None, "/nonexistent/a.txt", status=1)


def test_a_file_read_in_another_zone_is_stopped(store):
    put(store, sacct())
    assert "set TZ" in put(store, sacct(), env=BERLIN, status=1)
    assert stored(store, "submit_time") == [(1772355600,)]


def test_a_file_with_only_ends_read_in_another_zone_is_stopped(store):
    only_end = sacct(["Submit", "Start"], End="2026-03-01T11:00:00")
    put(store, only_end)
    assert "set TZ" in put(store, only_end, env=BERLIN, status=1)
    assert len(stored(store, "id")) == 1


@pytest.mark.parametrize("offset", ["+02:00", "+01:00"])
def test_the_hour_that_repeats_doubles_nothing(store, offset):
    twice = "2026-10-25T02:30:00"
    put(store, sacct(["Start"], Submit=twice + offset))
    assert "0 runs added" in put(store, sacct(["Start"], Submit=twice), env=BERLIN)
    assert len(stored(store, "id")) == 1


def test_the_log_format_makes_a_round_trip(store):
    log = jobeff("list", "--json", "--store", "-", stdin=sacct(JobName='é"\\\t', State="TIMEOUT"))
    assert "1 run added" in put(store, gzip.compress(log.stdout.encode()))
    assert jobeff("list", "--json", "--store", store).stdout == log.stdout


@pytest.mark.parametrize("line, reason", [
    ('{"schema":1,"id":"8"', "not one whole JSON object"),
    ('{"schema":1,"id":"8","cpus":"2"}', "not a value of cpus"),
    ('{"schema":1,"id":"8","notes":[null]}', "not a value of notes"),
    ('{"schema":99,"id":"8"}', "newer jobeff")])
def test_a_bad_log_line_costs_only_itself(store, line, reason):
    said = put(store, (line + '\n{"schema":1,"id":"7"}\n').encode(), status=1)
    assert "standard input:1: " in said and reason in said
    assert stored(store, "id") == [("7",)]


def test_a_pattern_reads_a_log_with_its_rotations(tmp_path):
    (tmp_path / "jobs.jsonl").write_text('{"schema":1,"id":"8"}\n')
    (tmp_path / "jobs.jsonl-1.gz").write_bytes(gzip.compress(b'{"schema":1,"id":"7"}\n'))
    assert stored(tmp_path / "jobs.jsonl*", "id") == [("7",), ("8",)]


def json_job(number=int, state="COMPLETED"):
    usage = [{"type": "cpu", "count": 30000}, {"type": "mem", "count": 1 << 30}]
    return {
        "job_id": 7, "cluster": "alpha", "state": {"current": state},
        "time": {"submission": 1700000000, "start": 1700000000, "end": 1700000120, "elapsed": 120,
                 "limit": number(4)},
        "tres": {"allocated": [{"type": "cpu", "count": 2}, {"type": "mem", "count": 4096}]},
        "steps": [{"step": {"id": "7.batch"}, "tres": {"requested": {"total": usage}},
                   "time": {"total": {"seconds": 58, "microseconds": 2000000}}}]}


def wrapped(number):
    return {"set": True, "infinite": False, "number": number}


@pytest.mark.parametrize("job", [json_job(), json_job(wrapped), json_job(wrapped, ["COMPLETED"])])
def test_sacct_json_of_each_layout(store, job):
    put(store, json.dumps({"meta": {}, "jobs": [job]}, indent=2).encode())
    assert stored(store, "cpu_efficiency", "memory_efficiency", "time_efficiency") == [
        (0.25, 0.25, 0.5)]


def test_sacct_json_with_bad_and_unfinished_jobs(store):
    document = json.dumps({"jobs": [{}, json_job(state="RUNNING"), json_job()]}).encode()
    said = put(store, document, status=1)
    assert "it has no job_id" in said and "1 run added" in said and "1 unfinished" in said
    assert "cut short" in put(store, document[:-30], status=1)


@pytest.mark.parametrize("channel", [pty.openpty, os.pipe])
def test_progress_shows_on_a_terminal_only(store, channel):
    ours, theirs = channel()
    line = b'{"schema":1,"id":"7"}' + b" " * 1000 + b"\n"
    said = b""
    with subprocess.Popen(["jobeff", "import", "--store", store], stdin=subprocess.PIPE,
                          stderr=theirs) as process:
        for _ in range(3):  # each more than a pipe holds, and later than the next update
            process.stdin.write(line * 500)
            time.sleep(0.3)
    while select.select([ours], [], [], 0.2)[0]:
        said += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"1 run added" in said
    assert (b"runs read" in said) == (channel is pty.openpty)
