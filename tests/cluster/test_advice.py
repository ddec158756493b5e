"""A job that is rerun with the advised lines succeeds, and scores higher."""

from collections.abc import Iterator

import pytest

from checks import record_of
from cluster import USER, Cluster
from configuration import WORK, write_lines
from processes import run
from store import Record


@pytest.fixture(scope="module", autouse=True)
def short_runs_count() -> Iterator[None]:
    settings = write_lines("jobeff.conf", ["AdviceShortestRunSeconds=2"])
    yield
    settings.unlink()


def run_script(cluster: Cluster, directives: list[str], command: str) -> Record:
    script = WORK / "job.sh"
    script.write_text("\n".join(["#!/bin/sh", *directives, command, ""]))
    job = run("sbatch", "--parsable", f"--output={WORK}/output/%j", script, user=USER)
    return record_of(cluster, job.stdout.strip())


def run_and_rerun(cluster: Cluster, options: list[str], command: str) -> tuple[Record, Record]:
    """The advised lines follow the old ones, except the one that the advice says to remove."""
    directives = [f"#SBATCH {option}" for option in options]
    first = run_script(cluster, directives, command)
    advice = run("jobeff", "advise", first["id"]).stdout
    advised = [line for line in advice.splitlines() if line.startswith("#SBATCH")]
    assert advised, first
    kept = [line for line in directives if "--mem-per-cpu" not in line]
    return first, run_script(cluster, kept + advised, command)


def test_a_wasteful_job_scores_higher(cluster: Cluster) -> None:
    first, second = run_and_rerun(
        cluster, ["--cpus-per-task=12", "--mem=6G", "--time=10:00:00"], "burn 1.5 200 2")
    assert (first["state"], second["state"]) == ("COMPLETED", "COMPLETED")
    for score in ("cpu_efficiency", "memory_efficiency", "time_efficiency"):
        assert second[score] > 2 * first[score], score


def test_memory_per_cpu_survives_a_cut_in_cpus(cluster: Cluster) -> None:
    first, second = run_and_rerun(
        cluster, ["--cpus-per-task=8", "--mem-per-cpu=50M"], "burn 0.5 200 2")
    assert second["state"] == "COMPLETED"
    assert second["cpus"] < first["cpus"] and second["memory_bytes"] == first["memory_bytes"]


def test_a_job_that_ran_out_of_memory_succeeds(cluster: Cluster) -> None:
    first, second = run_and_rerun(cluster, ["--mem=100M"], "burn 0.1 150")
    assert (first["state"], second["state"]) == ("OUT_OF_MEMORY", "COMPLETED")
