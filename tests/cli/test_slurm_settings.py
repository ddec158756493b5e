"""What `jobeff status` makes of slurm.conf."""

import pytest

from reader import jobeff, objects

GOOD = """AccountingStorageType=accounting_storage/slurmdbd
JobAcctGatherType=jobacct_gather/cgroup
JobAcctGatherParams=no_file_cache
"""


def problems_beyond_the_missing_store(tmp_path, lines):
    (tmp_path / "slurm.conf").write_text(GOOD + lines)
    (status,) = objects(jobeff("status", "--json", "--store", tmp_path / "none", status=1,
                               env={"SLURM_CONF": str(tmp_path / "slurm.conf")}))
    assert status["healthy"] is False and status["incomplete_runs"] is None
    assert "no store" in status["problems"][0]["cause"]
    return status["problems"][1:]


def test_good_settings_raise_nothing(tmp_path):
    assert problems_beyond_the_missing_store(tmp_path, "JobAcctGatherFrequency=energy=0") == []


@pytest.mark.parametrize("line, serious, fix", [
    ("AccountingStorageType=accounting_storage/none", True, "AccountingStorageType"),
    ("JobAcctGatherType=jobacct_gather/none", True, "JobAcctGatherType"),
    ("AccountingStorageEnforce=limits,nosteps", True, "nosteps"),
    ("JobAcctGatherType=jobacct_gather/linux", False, "cgroup"),
    ("JobAcctGatherFrequency=energy=10,task=0", False, "JobAcctGatherFrequency"),
    ("JobAcctGatherFrequency=600", False, "JobAcctGatherFrequency"),
    ("GresTypes=gpu,shard", False, "gres/gpu"),
    ("SelectTypeParameters=CR_Core", False, "CR_Core_Memory"),
])
def test_a_spoiling_setting_comes_with_its_fix(tmp_path, line, serious, fix):
    (problem,) = problems_beyond_the_missing_store(tmp_path, line)
    assert problem["serious"] is serious
    assert fix in problem["fix"]


@pytest.mark.parametrize("time", ["2026-02-30", "2026-03", "soon"])
def test_a_bad_time_is_refused(time):
    assert f"'{time}' is not a time" in jobeff("status", "--verify", "-S", time, status=2).stderr
