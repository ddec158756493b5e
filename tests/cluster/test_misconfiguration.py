"""A site that is set up wrongly is told so in slurmctld's log, and keeps running jobs."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from checks import assert_fields, records_of
from cluster import USER, Cluster
from polling import wait_for
from processes import run
from store import Store

RECORDER = Path("/usr/sbin/jobeff-recorder")


@pytest.fixture
def missing_recorder() -> Iterator[None]:
    hidden = RECORDER.rename(RECORDER.with_suffix(".hidden"))
    yield
    hidden.rename(RECORDER)


@pytest.fixture
def unwritable_store() -> Iterator[None]:
    directory = Store().directory
    mode = directory.stat().st_mode
    directory.chmod(0o550)
    yield
    directory.chmod(mode)


def messages_naming(cluster: Cluster, subject: str) -> list[str]:
    return wait_for(f"a message that names {subject}",
                    lambda: [line for line in cluster.plugin_messages() if subject in line])


def assert_jobs_run(cluster: Cluster) -> list[str]:
    controller = cluster.slurmctld.pid
    jobs = [run("srun", "sh", "-c", "echo $SLURM_JOB_ID; sleep 1", user=USER).stdout.strip()
            for _ in range(3)]
    assert all(job.isdigit() for job in jobs)
    assert cluster.slurmctld.pid == controller
    return jobs


@pytest.mark.usefixtures("missing_recorder")
def test_missing_recorder() -> None:
    with Cluster() as cluster:
        assert "No such file" in messages_naming(cluster, str(RECORDER))[0]
        assert_jobs_run(cluster)


@pytest.mark.usefixtures("unwritable_store")
def test_unwritable_store() -> None:
    with Cluster() as cluster:
        assert_jobs_run(cluster)
        errors = wait_for("an error in the log", lambda: [
            line for line in cluster.slurmctld.log().splitlines()
            if "error: jobcomp/jobeff:" in line])
        assert str(cluster.store.directory) in errors[0]


def test_without_slurmdbd() -> None:
    with Cluster(slurmdbd=False) as cluster:
        assert_jobs_run(cluster)
        assert len(messages_naming(cluster, "AccountingStorageType")) == 1


def test_without_a_gatherer() -> None:
    with Cluster(gatherer="none") as cluster:
        for job in assert_jobs_run(cluster):
            (record,) = records_of(cluster, job)
            assert_fields(record, state="COMPLETED", memory_peak_bytes=None,
                          memory_efficiency=None)
        assert len(messages_naming(cluster, "JobAcctGatherType")) == 1
