"""slurmctld crashes, is reconfigured, or fails over."""

from signal import SIGUSR2

import pytest

from agreement import accounted_runs, logged_runs, runs_of
from backup import BACKUP_STORE, backup_controller
from polling import wait_for
from processes import run, wait_for_exit
from trial import Trial


def test_killed_and_restarted(trial: Trial) -> None:
    trial.stream.advance()
    recorder = trial.recorder()
    trial.cluster.slurmctld.kill()
    wait_for_exit("the recorder", recorder)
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


@pytest.mark.long
def test_failover_and_back(trial: Trial) -> None:
    with backup_controller(trial):
        trial.stream.advance()
        assert not BACKUP_STORE.log.exists()
        run("scontrol", "takeover")
        wait_for("the primary to end", lambda: not trial.cluster.slurmctld.pid)
        wait_for("the backup to record", BACKUP_STORE.logged)
        jobs = trial.stream.advance()
        wait_for("the backup to record its jobs",
                 lambda: jobs <= {job for job, _ in logged_runs(BACKUP_STORE)})
        assert not jobs & trial.recorded_jobs()

        trial.cluster.slurmctld.start()
        trial.wait_until_recorded(jobs | trial.stream.advance())
        assert len(trial.cluster.recorder_pids()) == 1
        assert len(set(logged_runs(BACKUP_STORE))) == len(logged_runs(BACKUP_STORE))
        assert set(logged_runs(BACKUP_STORE)) <= set(runs_of(BACKUP_STORE.rows()))
        assert set(runs_of(BACKUP_STORE.rows())) <= set(accounted_runs())
    trial.conclude(usage_may_be_lost=True)
