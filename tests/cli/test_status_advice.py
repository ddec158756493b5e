"""status leads an admin out of the usual mistakes in setting up."""

import pytest

from reader import jobeff, objects


@pytest.fixture
def site(tmp_path):
    def configure(*lines, settings=None):
        (tmp_path / "slurm.conf").write_text("\n".join(lines))
        if settings:
            (tmp_path / "jobeff.conf").write_text(settings)
        return {"SLURM_CONF": str(tmp_path / "slurm.conf")}
    return configure


def fixes(env):
    [status] = objects(jobeff("status", "--json", status=1, env=env))
    return " ".join(problem["fix"] for problem in status["problems"])


def test_a_plugin_that_is_named_and_not_loaded_needs_a_restart(site, tmp_path):
    said = fixes(site("JobCompType=jobcomp/jobeff", f"JobCompLoc={tmp_path}"))
    assert "restart slurmctld" in said and "set JobCompType" not in said and "as root" not in said


def test_a_store_that_slurm_user_cannot_write(site, tmp_path):
    env = site("SlurmUser=nobody", "JobCompType=jobcomp/jobeff", f"JobCompLoc={tmp_path}")
    assert "to SlurmUser" in fixes(env)


def test_a_location_left_over_from_another_plugin(site, tmp_path):
    (tmp_path / "jobcomp.txt").touch()
    env = site("JobCompType=jobcomp/jobeff", f"JobCompLoc={tmp_path}/jobcomp.txt")
    assert "JobCompLoc" in fixes(env)
    assert "JobCompLoc" in jobeff("list", status=1, env=env).stderr


def test_a_typo_in_the_settings_is_bad_news_and_not_silence(site, tmp_path):
    env = site("JobCompType=jobcomp/jobeff", f"JobCompLoc={tmp_path}", settings="Sweep=1")
    assert "jobeff_healthy 0" in jobeff("status", "--prometheus", env=env).stdout
    assert "correct jobeff.conf" in fixes(env)
