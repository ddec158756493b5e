"""The command line, and how the reader finds its store."""

import sqlite3

import pytest

from reader import jobeff


@pytest.mark.parametrize("arguments, cause", [
    ([], "Usage"),
    (["frobnicate"], "unknown command 'frobnicate'"),
    (["list", "--nonsense"], "unknown option --nonsense"),
    (["list", "--store"], "--store needs a value"),
    (["show"], "job id"),
])
def test_wrong_usage_names_the_cause(arguments, cause):
    result = jobeff(*arguments, status=2)
    assert cause in result.stderr
    assert result.stdout == ""


def test_version_names_the_slurm_it_was_built_for():
    assert "built for Slurm 2" in jobeff("--version").stdout


@pytest.mark.parametrize("slurm_conf, jobeff_conf, variable, expected", [
    ("JobCompType=jobcomp/jobeff\nJobCompLoc=/a", "", "", "/a"),
    ('jobcomptype=jobeff\r\n  JobCompLoc = "/a b" # why\r\n', "", "", "/a b"),
    ("JobCompType=jobcomp/jobeff\nInclude more.conf", "", "", "/included"),
    ("JobCompType=jobcomp/jobeff\nJobCompLoc=/a", "\ufeffStore=/b\r\n", "", "/b"),
    ("JobCompType=jobcomp/jobeff\nJobCompLoc=/a", "Store=/b", "/c", "/c"),
])
def test_store_is_found_in_order(tmp_path, slurm_conf, jobeff_conf, variable, expected):
    (tmp_path / "slurm.conf").write_text(slurm_conf)
    (tmp_path / "more.conf").write_text("JobCompLoc=/included\n")
    (tmp_path / "jobeff.conf").write_text(jobeff_conf)
    env = {"SLURM_CONF": str(tmp_path / "slurm.conf"), "JOBEFF_STORE": variable}
    assert f"no store in {expected}" in jobeff("list", status=1, env=env).stderr


@pytest.mark.parametrize("line, cause", [
    ("Stor=/b", "jobeff.conf:2: unknown key 'Stor'"),
    ("SweepSeconds=soon", "SweepSeconds must be a number"),
    ("Store", "expected Key=Value"),
])
def test_bad_settings_name_the_line(tmp_path, line, cause):
    (tmp_path / "jobeff.conf").write_text(f"# comment\n{line}\n")
    assert cause in jobeff("list", status=1, env={"SLURM_CONF": f"{tmp_path}/slurm.conf"}).stderr


def test_a_file_that_is_no_database_is_called_damaged(tmp_path):
    (tmp_path / "jobs.db").write_text("not a database" * 100)
    assert "is damaged" in jobeff("list", "--store", tmp_path, status=1).stderr


def test_another_programs_database_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "jobs.db").execute("CREATE TABLE jobs (id)").connection.close()
    assert "not a jobeff database" in jobeff("list", "--store", tmp_path, status=1).stderr
