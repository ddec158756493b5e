"""Jobs whose steps end at awkward moments, at the default interval."""

from collections.abc import Iterator

import pytest

from cluster import Cluster, slurm_version
from polling import wait_for
from processes import run
from store import Record
from truth import MIB

# RunInJob, from Slurm 24.05, keeps SPANK's prolog from running.
PROLOG_FLAGS = "RunInJob" if slurm_version() >= "24.05" else "Contain"


@pytest.fixture(scope="module")
def records() -> Iterator[dict[str, Record]]:
    with Cluster(spank="", extra_lines=[f"PrologFlags={PROLOG_FLAGS}", "KillWait=20"]) as cluster:
        jobs = {
            "checkpoint": cluster.submit(
                "trap 'sleep 1; burn 0 200; exit' TERM; echo ready; sleep 600 & wait", "--mem=1G"),
            "short steps": cluster.submit("for i in 1 2 3 4; do srun burn 0 100 3; done",
                                          "--mem=1G"),
            "gpus": cluster.submit("srun --gres=gpu:a100:1 sleep 2", "--gres=gpu:3")}
        wait_for("the job to set its trap", lambda: cluster.output(jobs["checkpoint"]))
        run("scancel", jobs["checkpoint"])
        yield {name: cluster.wait_for_records(job)[0] for name, job in jobs.items()}


def test_memory_used_after_sigterm_counts(records: dict[str, Record]) -> None:
    record = records["checkpoint"]
    assert record["usage_source"] == "nodes"
    assert record["memory_peak_bytes"] / MIB == pytest.approx(200, abs=20)


def test_the_ends_of_steps_do_not_pull_the_mean_down(records: dict[str, Record]) -> None:
    """A sample may still fall between two steps, which costs up to half."""
    assert 40 < records["short steps"]["memory_mean_bytes"] / MIB < 120


def test_every_gpu_of_every_type_is_listed(records: dict[str, Record]) -> None:
    (node,) = records["gpus"]["per_node"]
    assert [(gpu["index"], gpu["unknown_because"]) for gpu in node["gpus"]] == [
        (0, "no_nvml"), (1, "no_nvml"), (2, "no_nvml")]
