"""Two files that describe one run."""

import pytest

from reader import jobeff, objects

EXACT = b"""JobID|Submit|Elapsed|TotalCPU|AllocTRES|TRESUsageInTot
7|1700000000|01:00:00|04:00:00|cpu=8,mem=64G|
7.0|1700000000|01:00:00|04:00:00|cpu=8,mem=64G|mem=40G
"""
ROUGH = b"""JobID|Submit|User|Account|Partition|JobName|Elapsed|TotalCPU|ReqCPUS|MaxRSS
7|1700000000|ann|bio|main|fit|01:00:00|04:00:00|4|
7.0|1700000000||bio||fit|01:00:00|04:00:00|4|5G
"""


def merged(store, *files):
    for rows in files:
        jobeff("import", "--store", store, stdin=rows)
    return objects(jobeff("list", "--store", store, "--json"))


@pytest.mark.parametrize("files", [(EXACT, ROUGH), (ROUGH, EXACT)])
def test_the_more_exact_figures_win_and_gaps_are_filled(tmp_path, files):
    (record,) = merged(tmp_path, *files)
    assert (record["cpus"], record["memory_peak_bytes"], record["user"]) == (8, 40 << 30, "ann")
    assert record["cpu_efficiency"] == 0.5


def test_a_whole_run_replaces_a_clipped_one(tmp_path):
    (record,) = merged(tmp_path, EXACT.replace(b"|01:00:00", b"|00:10:00"), EXACT)
    assert record["cpu_efficiency"] == 0.5


def test_without_times_runs_differ_by_state(tmp_path):
    rows = b"JobID|State|Elapsed\n7|NODE_FAIL|01:00:00\n7|COMPLETED|01:00:00\n"
    assert len(merged(tmp_path, rows, rows)) == 2


def test_without_starts_runs_differ_by_end(tmp_path):
    ends = [1700000060, 1700000120, 1700000180]
    ended = "JobID|State|Elapsed|End\n" + "".join(f"7|COMPLETED|00:01:00|{end}\n" for end in ends)
    # It was suspended for five seconds, of which this file says nothing.
    started = b"JobID|State|Elapsed|Start\n7|COMPLETED|00:01:00|1700000115\n"
    assert [run["end_time"] for run in merged(tmp_path, ended.encode(), ended.encode())] == ends
    assert [run["start_time"] for run in merged(tmp_path, started)].count(1700000115) == 1
    assert len(merged(tmp_path)) == 3
