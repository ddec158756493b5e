"""slurmdbd or its database is away, or usage never reaches it."""

from time import monotonic

import pytest

from agreement import accounted_runs
from polling import wait_for
from processes import run
from trial import DEADLINE_SECONDS, Trial, frozen

# The recorder counts its deadline in steps of four seconds.
DEADLINE_SLACK_SECONDS = 12


@pytest.mark.parametrize("name", ["slurmdbd", pytest.param("mariadb", marks=pytest.mark.long)])
def test_stopped(trial: Trial, name: str) -> None:
    daemon = getattr(trial.cluster, name)
    trial.stream.advance()
    daemon.stop()
    try:
        assert not trial.stream.advance(8) & trial.recorded_jobs()
        if name == "slurmdbd":
            trial.wait_for_message("cannot query slurmdbd")
    finally:
        daemon.start()
    # slurmdbd loses what it had accepted and not yet committed.
    trial.conclude(usage_may_be_lost=name == "mariadb")


def test_slurmdbd_frozen(trial: Trial) -> None:
    trial.stream.advance()
    with frozen(trial.cluster.slurmdbd.pid):
        trial.stream.advance(8)
    trial.conclude()


@pytest.mark.long
def test_usage_that_comes_after_the_deadline(trial: Trial) -> None:
    cluster = trial.cluster
    # slurmctld keeps every job, and this test is long: they would pass for a leak.
    trial.stream.pause_seconds = 1.5
    job = cluster.submit("burn 1 1 >/dev/null; echo $PPID; sleep 600")
    slurmstepd = int(wait_for("the job to have used CPU", lambda: cluster.output(job)))
    wait_for("slurmdbd to know the step", lambda: "batch" in run("sacct", "-j", job).stdout)
    with frozen(slurmstepd):
        run("scancel", job)
        cancelled = monotonic()
        wait_for("slurmdbd to hear of the end", lambda: int(job) in dict(accounted_runs()))

        cluster.slurmdbd.stop()
        stopped = monotonic()
        while monotonic() - cancelled < DEADLINE_SECONDS:
            trial.stream.advance()
        outage = monotonic() - stopped
        cluster.slurmdbd.start()

        (line,) = cluster.wait_for_records(job, timeout=DEADLINE_SECONDS + 45)
        assert monotonic() - cancelled - outage > DEADLINE_SECONDS - DEADLINE_SLACK_SECONDS
        assert "incomplete" in line["notes"]
        assert int(job) in trial.incomplete_jobs()

    wait_for("the amendment", lambda: int(job) not in trial.incomplete_jobs())
    (row,) = (row for row in trial.store.rows() if row["id"] == job)
    assert row["cpu_seconds"] >= 0.9
    trial.conclude()
    assert cluster.wait_for_records(job) == [line]
