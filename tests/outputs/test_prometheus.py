"""--prometheus, under promtool."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("command", [["report"], ["report", "--by", "user,account"], ["status"]])
def test_promtool_has_no_complaint(jobeff, command):
    metrics = jobeff(*command, "--prometheus")
    assert re.search(r"^jobeff_\w+.* [\d.e+]+$", metrics, re.M)
    result = subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True,
                            capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_series_are_bounded_and_still_add_up(jobeff):
    runs = re.findall(r"^jobeff_report_runs\{(.*)\} (\d+)$",
                      jobeff("report", "--prometheus", "--by", "user"), re.M)
    assert len(runs) == 51 and runs[-1][0] == 'user="(other)"'
    assert sum(int(count) for _, count in runs) == 240


def test_bad_health_is_a_value_and_not_a_failure(jobeff):
    assert "\njobeff_healthy 0\n" in jobeff("status", "--prometheus")
