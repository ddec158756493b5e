"""slurmctld crashes, is reconfigured, or fails over."""

from dataclasses import replace
from signal import SIGUSR2

import pytest

from agreement import accounted_runs, logged_runs, runs_of
from backup import BACKUP_STORE, backup_controller
from cluster import slurm_version
from polling import wait_for
from processes import run, wait_for_exit
from trial import Trial


def test_killed_and_restarted(trial: Trial) -> None:
    # A step that slurmctld has forgotten cannot be killed, and drains its node.
    trial.stream.with_steps = False
    # Slurm 26.05 cannot recover from a crash before it has once saved all its state.
    trial.restart_controller()
    trial.stream.advance()
    recorder = trial.recorder()
    trial.cluster.slurmctld.kill()
    wait_for_exit("the recorder", recorder)
    # It would reuse the ids it had not saved, and drain the nodes where those jobs linger.
    usual = trial.cluster.configuration
    replace(usual, extra_lines=[*usual.extra_lines, "FirstJobId=100000"]).write()
    trial.cluster.slurmctld.start()
    # Jobs whose ends it has forgotten would run until cancelled.
    run("scancel", "--quiet", "--state=RUNNING", "--partition=main")
    trial.conclude(usage_may_be_lost=True)


def test_reconfigured_and_told_to_reopen_its_log(trial: Trial) -> None:
    for _ in range(2):
        trial.stream.advance()
        run("scontrol", "reconfigure")
        trial.stream.advance()
        trial.cluster.slurmctld.signal(SIGUSR2)
    trial.conclude()


def wake_backup_accounting(trial: Trial) -> None:
    """Slurm 26.05's backup sends slurmdbd nothing until it is reconfigured, with any plugin."""
    if slurm_version().startswith("26.05"):
        trial.stream.advance()
        recorder = trial.recorder()
        run("scontrol", "reconfigure")
        wait_for_exit("the backup's first recorder", recorder)


@pytest.mark.long
def test_failover_and_back(trial: Trial) -> None:
    primary = trial.cluster.slurmctld
    with backup_controller(trial) as backup:
        trial.stream.advance()
        assert not BACKUP_STORE.database.exists()
        primary.stop()
        wait_for("the backup to start a recorder", BACKUP_STORE.database.exists)
        wake_backup_accounting(trial)
        jobs = trial.stream.advance()
        wait_for("the backup to record its jobs",
                 lambda: jobs <= {job for job, _ in logged_runs(BACKUP_STORE)})
        assert not jobs & trial.recorded_jobs()

        # The backup unloads the plugin and lives on.
        recorder = trial.recorder()
        primary.start()
        wait_for_exit("the backup's recorder", recorder)
        trial.wait_until_recorded(jobs)
        assert backup.pid

    trial.conclude(usage_may_be_lost=True)
    logged = logged_runs(BACKUP_STORE)
    assert len(set(logged)) == len(logged)
    assert set(logged) <= set(runs_of(BACKUP_STORE.rows())) <= set(accounted_runs())
