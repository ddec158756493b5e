"""What every release stored opens whole, before and after a migration."""

import fcntl
import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from made_up_runs import log_of, run
from reader import jobeff, objects

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = sorted(path.name for path in FIXTURES.iterdir() if path.is_dir())
FIGURES = "jobs,cpu_hours,used_cpu_hours,gib_hours,gpu_hours"


def unpack(release, store):
    packed = (FIXTURES / release / "jobs.db.gz").read_bytes()
    (store / "jobs.db").write_bytes(gzip.decompress(packed))
    return store


def format_of(store):
    with closing(sqlite3.connect(store / "jobs.db")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def answers(store):
    def report(keys, *options):
        return jobeff("report", "--store", store, "--by", keys, "--json", "-o", FIGURES,
                      *options).stdout

    # A condition on the id keeps a report off the rollups.
    for keys in ("user", "account", "partition", "user,day"):
        assert report(keys) == report(keys, "--where", "job_id>0 or job_id=null")
    return jobeff("list", "--json", "--store", store).stdout, report("account,user")


@pytest.mark.parametrize("release", RELEASES)
def test_a_store_gives_the_answers_that_it_gave(release, tmp_path):
    expected = tuple((FIXTURES / release / name).read_text()
                     for name in ("list.jsonl", "report.jsonl"))
    store = unpack(release, tmp_path)
    before = format_of(store)
    assert answers(store) == expected
    assert format_of(store) == before

    again = jobeff("import", "--store", store, FIXTURES / release / "jobs.jsonl")
    assert "0 runs added, 0 amended, 7 already stored" in again.stderr
    assert answers(store) == expected
    jobeff("import", "--store", store, stdin=log_of([run(5000, 1800000000, user="alice")]))
    assert len(answers(store)[0].splitlines()) == 9


def test_the_last_fixture_is_of_todays_format(tmp_path):
    jobeff("import", "--store", tmp_path / "new", stdin=log_of([run(1, 1800000000)]))
    assert format_of(tmp_path / "new") == format_of(unpack(RELEASES[-1], tmp_path))


def test_a_store_is_not_migrated_under_an_older_recorder(tmp_path):
    store = unpack(RELEASES[0], tmp_path)
    with open(store / "recorder.status", "w") as status:
        fcntl.lockf(status, fcntl.LOCK_EX)
        refusal = jobeff("import", "--store", store, stdin=log_of([run(1, 1800000000)]), status=1)
    assert "restart slurmctld" in refusal.stderr
    assert format_of(store) == 1
    assert len(objects(jobeff("list", "--json", "--store", store))) == 8
