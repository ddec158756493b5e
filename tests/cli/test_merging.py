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
