"""A real recorder feeds the database. The tests share both, so each checks the earlier runs too."""

import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from signal import SIGKILL

import pytest

from cluster import Cluster
from configuration import ETC, WORK, write_lines, write_secret
from made_up_runs import import_runs
from polling import wait_for
from postgres import HOME, PASSWORDS, READER, WRITER, Postgres, url
from processes import run, wait_for_exit
from reader import jobeff, objects
from store import Store
from varied_runs import amendments, varied_runs

LOCAL = Store().directory
SWEEP, FEED = "SweepSeconds=1", f"Postgres={url(WRITER)}"
PASSWORD_LINE = f"*:*:jobeff:{WRITER}:{PASSWORDS[WRITER]}"
# A batch waits for this with its runs written, and not yet committed.
BEFORE_COMMIT = "LOCK TABLE jobeff.feeds IN SHARE MODE"
FIRST_IDS = itertools.count(100000, 100000)


def status(*options: str) -> dict:
    said = run("jobeff", "status", "--json", *options, check=False).stdout
    assert "PASSWORD" not in said
    return json.loads(said)


def wait_for_problem(text: str) -> None:
    wait_for(f"status to say '{text}'", lambda: any(
        problem["serious"] and text in problem["cause"] for problem in status()["problems"]))


def restart_recorder(cluster: Cluster) -> None:
    (pid,) = wait_for("a recorder", cluster.recorder_pids)
    os.kill(pid, SIGKILL)
    wait_for_exit("the recorder", pid)
    wait_for("another recorder", lambda: status()["recorder_pid"] not in (None, pid))


def record_job(cluster: Cluster) -> dict:
    return cluster.wait_for_records(cluster.submit("true"))[0]


def add_history(jobs: int = 20) -> list[dict]:
    first = next(FIRST_IDS)
    runs = varied_runs(first, jobs, ["lab"], first)
    import_runs(LOCAL, runs)
    return runs


def answer(store: Path | str, question: str, cluster: str = "lab") -> list[dict]:
    return objects(jobeff(*question.split(), "--json", "-M", cluster, "--store", store))


def wait_until_sent() -> None:
    wait_for("every record to be sent",
             lambda: (now := status())["unsent_records"] == 0 and now["healthy"])


def assert_mirrored(cluster: str = "lab") -> None:
    wait_until_sent()
    for question in "list", "report --by user,account,month", "report --by state,qos,day":
        here, there = (answer(store, question, cluster) for store in (LOCAL, url(READER)))
        assert len(there) == len(here) > 0
        for row, local_row in zip(there, here):
            assert row == local_row


def copy_database(source: Path, target: Path) -> None:
    """As sqlite3's .backup and .restore do, which is safe while it is in use."""
    with closing(sqlite3.connect(source, timeout=60)) as old, \
            closing(sqlite3.connect(target, timeout=60)) as new:
        old.backup(new)


@contextmanager
def recorder_of(name: str) -> Iterator[Path]:
    """One more recorder of the cluster with a store of its own, as on a backup controller."""
    home = WORK / name
    shutil.copytree(ETC, home)
    (home / "jobeff.conf").write_text(f"Store={home}/store\n{SWEEP}\n{FEED}\n")
    run("chown", "-R", "slurm:slurm", home)
    with subprocess.Popen(["jobeff-recorder"], user="slurm", group="slurm", extra_groups=[],
                          env={**os.environ, "SLURM_CONF": f"{home}/slurm.conf"}, cwd="/",
                          stdin=subprocess.DEVNULL) as recorder:
        try:
            wait_for("its first sweep",
                     lambda: status("--store", f"{home}/store")["last_sweep_time"])
            yield home / "store"
            assert recorder.poll() is None
        finally:
            recorder.kill()


@pytest.fixture(scope="module")
def lab(server: Postgres) -> Iterator[Cluster]:
    """It has records from before it was told to feed the database."""
    server.set_up()
    write_lines("jobeff.conf", [SWEEP])
    write_secret("jobeff.pgpass", [PASSWORD_LINE])
    with Cluster() as cluster:
        job = cluster.submit("true")
        add_history(7000)  # more than a batch
        cluster.wait_for_records(job)
        write_lines("jobeff.conf", [SWEEP, FEED])
        run("scontrol", "reconfigure")
        yield cluster
    for file in "jobeff.conf", "jobeff.pgpass":
        (ETC / file).unlink()


@pytest.fixture(autouse=True)
def print_messages(lab: Cluster) -> Iterator[None]:
    yield
    print(*lab.plugin_messages()[-15:], sep="\n")


def test_existing_records_are_sent_on_first_use(lab: Cluster) -> None:
    assert_mirrored()
    (feeder,) = status("--store", url(READER))["fed_by"]
    assert (feeder["cluster"], feeder["host"]) == ("lab", "lab")


def test_a_local_pruning_is_not_sent_and_a_dropped_database_is_refilled(
        lab: Cluster, server: Postgres) -> None:
    count = "SELECT count(*) FROM jobeff.jobs"
    before = int(server.sql(count))
    run("jobeff", "prune", "--before", "2025-03-30")
    record_job(lab)
    wait_until_sent()
    assert int(server.sql(count)) == before + 1 > 10000
    server.set_up()
    record_job(lab)
    assert_mirrored()


def test_new_jobs_arrive_and_verify(lab: Cluster) -> None:
    lab.wait_for_records(lab.submit("true", "--array=1-2", "--job-name=it's $1?"), 2)
    assert_mirrored()
    verified = status("--store", url(READER), "--verify", "-E", "now+1minute")["verified"]
    assert (verified["runs"], verified["missing"]) == (len(lab.store.logged()), [])


def test_an_amended_run_is_amended_there(lab: Cluster) -> None:
    amended = amendments(add_history(100))
    wait_until_sent()
    late = len(answer(url(READER), "list -q late"))
    import_runs(LOCAL, amended)
    assert_mirrored()
    assert len(answer(url(READER), "list -q late")) == late + len(amended) > late


def test_the_server_stops_in_mid_batch(lab: Cluster, server: Postgres) -> None:
    with server.holding(BEFORE_COMMIT):
        runs = add_history()
        server.wait_until_halted()
        server.crash()
    try:
        record_job(lab)
        wait_for_problem("cannot reach PostgreSQL")
        assert status()["unsent_records"] == len(runs) + 1
    finally:
        server.daemon.start()
    assert_mirrored()


def test_the_server_freezes_in_mid_batch(lab: Cluster, server: Postgres) -> None:
    with server.holding(BEFORE_COMMIT):
        runs = add_history()
        server.wait_until_halted()
        with server.frozen():
            record_job(lab)
            said = run("jobeff", "status").stdout
            assert f"PostgreSQL: {len(runs) + 1} records waiting" in said
    assert_mirrored()


def test_the_recorder_is_killed_in_mid_batch(lab: Cluster, server: Postgres) -> None:
    with server.holding(BEFORE_COMMIT):
        add_history()
        server.wait_until_halted()
        restart_recorder(lab)
    assert_mirrored()


def test_the_database_is_restored_under_a_live_connection(lab: Cluster, server: Postgres) -> None:
    server.tool("pg_dump", "--schema=jobeff", "--format=custom", f"--file={HOME}/dump",
                "jobeff")
    add_history()
    wait_until_sent()
    server.tool("pg_restore", "--clean", "--if-exists", "--single-transaction",
                "--dbname=jobeff", f"{HOME}/dump")
    add_history()
    assert_mirrored()


def test_the_local_store_is_restored(lab: Cluster, tmp_path: Path) -> None:
    copy_database(lab.store.database, tmp_path / "backup")
    forgotten = add_history()
    wait_until_sent()
    copy_database(tmp_path / "backup", lab.store.database)
    # These take the row numbers that the forgotten ones were sent under.
    later = add_history()
    wait_until_sent()
    there = {record["job_id"] for record in answer(url(READER), "list -o job_id")}
    assert there >= {record["job_id"] for record in forgotten + later}
    import_runs(LOCAL, forgotten)
    assert_mirrored()


def test_a_second_store_of_the_cluster_doubles_nothing(lab: Cluster, server: Postgres) -> None:
    with recorder_of("backup") as store:
        job = record_job(lab)["id"]
        wait_for("both to record the job",
                 lambda: job in [row["id"] for row in Store(store).logged()])
        runs = varied_runs(5, 100, ["lab"], next(FIRST_IDS))
        with server.holding(BEFORE_COMMIT):
            import_runs(store, runs)
            import_runs(LOCAL, runs)
            server.wait_until_halted(2)
        wait_for("the second to send its records",
                 lambda: status("--store", str(store))["unsent_records"] == 0)
    assert server.sql("SELECT count(*) FROM jobeff.feeds") == "2"
    assert_mirrored()


def test_passwords_in_the_wrong_place(lab: Cluster) -> None:
    (ETC / "jobeff.pgpass").chmod(0o640)
    restart_recorder(lab)
    wait_for_problem("mode 0600")
    write_secret("jobeff.pgpass", [f"{PASSWORD_LINE}-MISTYPED"])
    wait_for_problem("password authentication failed")
    write_secret("jobeff.pgpass", [PASSWORD_LINE])
    for password, problem in (PASSWORDS[WRITER], "no password"), ("PASSWORD#1", "cannot read"):
        write_lines("jobeff.conf", [SWEEP, f"Postgres={url(f'{WRITER}:{password}')}"])
        run("scontrol", "reconfigure")
        wait_for_problem(problem)
    assert "PASSWORD" not in lab.slurmctld.log()
    record_job(lab)
    write_lines("jobeff.conf", [SWEEP, FEED])
    run("scontrol", "reconfigure")
    assert_mirrored()


def test_pruning_keeps_what_is_unsent(lab: Cluster, server: Postgres) -> None:
    with server.holding(BEFORE_COMMIT):
        unsent = [record for record in add_history() if record["end_time"]]
        refused = run("jobeff", "prune", "--before", "2025-06-01", check=False)
        assert refused.returncode == 1 and "not been sent yet" in refused.stderr
        assert len(answer(LOCAL, "list -E 2025-06-01")) == len(unsent)
    wait_until_sent()
    run("jobeff", "prune", "--before", "2025-06-01")
    assert answer(LOCAL, "list -E 2025-06-01") == []
    jobs = ",".join(record["id"] for record in unsent)
    assert len(answer(url(READER), f"list -j {jobs} -E 2025-06-01")) == len(unsent)


def test_a_feed_does_not_undo_a_pruning(lab: Cluster, server: Postgres) -> None:
    jobeff("prune", "--before", "2025-06-01", "--store", url(WRITER))
    add_history()
    server.sql("DELETE FROM jobeff.feeds")  # so all is sent again
    record_job(lab)
    wait_until_sent()
    assert answer(url(READER), "list -E 2025-06-01") == []
    run("jobeff", "prune", "--before", "2025-06-01")
    assert_mirrored()


def test_recording_and_feeding_go_on_after_pruning_everything(lab: Cluster) -> None:
    ended = record_job(lab)["end_time"]
    wait_until_sent()
    wait_for("its end to be in the past", lambda: time.time() > ended + 1.1)
    for store in str(LOCAL), url(WRITER):
        run("jobeff", "prune", "--before", "now", "--store", store)
    pruned_at = time.time()
    wait_for("a later sweep", lambda: status()["last_sweep_time"] > pruned_at)
    job = record_job(lab)["id"]
    assert_mirrored()
    assert [row["id"] for row in answer(LOCAL, "list -S 2020-01-01")] == [job]
    verified = status("--store", url(READER), "--verify", "-E", "now+1minute")["verified"]
    assert (verified["runs"], verified["missing"]) == (1, [])


def test_two_clusters_share_the_database(lab: Cluster, server: Postgres) -> None:
    """Comes last, since a sandbox has room for one cluster at a time."""
    first = record_job(lab)
    assert_mirrored()
    lab.stop()
    assert "PASSWORD" not in lab.slurmctld.log()
    with Cluster(name="west", extra_lines=[f"FirstJobId={first['id']}"]) as west:
        second = record_job(west)
        assert_mirrored(cluster="west")
    assert answer(url(READER), f"list -j {first['id']}", "all") == [first, second]
    assert [feeder["cluster"] for feeder in status("--store", url(READER))["fed_by"]] == [
        "lab", "west"]
    server.sql("UPDATE jobeff.feeds SET heard_at = heard_at - 600 WHERE cluster = 'lab'")
    said = jobeff("status", "--store", url(READER), status=1).stdout
    assert "cluster lab has sent nothing since" in said and "cluster west" not in said
