"""`jobeff prune` on a directory. tests/postgres has it beside a recorder and a feed."""

import random
import sqlite3
from contextlib import closing

import pytest

from made_up_runs import DAY, import_runs, run
from reader import jobeff, objects

CUT, BEFORE = 1740832496, "2025-03-01T12:34:56"  # inside a bucket of every width


def prune(store, before=BEFORE, **options):
    return jobeff("prune", "--store", store, "--before", before, **options)


def ids(store):
    return [record["job_id"] for record in objects(jobeff("list", "--json", "--store", store))]


def dump(store):
    """Names are also kept as bytes, which repr shows as text."""
    with closing(sqlite3.connect(store / "jobs.db")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return repr([database.execute(f"SELECT * FROM {name}").fetchall() for name, in tables])


def test_only_runs_that_ended_earlier_go(tmp_path):
    import_runs(tmp_path, [run(1, CUT - 1), run(2, CUT), run(3, CUT + 1), run(4, None)])
    assert "deleted 1 run that" in prune(tmp_path).stderr
    assert ids(tmp_path) == [2, 3, 4]
    assert "deleted 0 runs" in prune(tmp_path).stderr


def test_the_time_is_local(tmp_path):
    import_runs(tmp_path, [run(1, CUT - 3601), run(2, CUT - 3600)])
    prune(tmp_path, env={"TZ": "Europe/Berlin"})
    assert ids(tmp_path) == [2]


def test_reports_equal_those_of_a_store_that_never_had_the_runs(tmp_path):
    rng = random.Random(1)
    runs = [run(job, CUT + rng.randrange(-200 * DAY, 30 * DAY) // rng.choice([1, 1000]),
                rng.randint(1, 9), rng.randint(1, 16), rng.random(), 8, rng.randint(1, 8),
                user=f"user{rng.randrange(30)}", account=rng.choice(["bio", "geo", None]),
                state=rng.choice(["COMPLETED", "TIMEOUT"])) for job in range(1, 11001)]
    kept = [record for record in runs if record["end_time"] >= CUT]
    assert len(runs) - len(kept) > 8000, "more than one transaction"
    pruned, fresh = import_runs(tmp_path / "pruned", runs), import_runs(tmp_path / "fresh", kept)
    prune(pruned)
    for options in ("user", "account,day", "user,account,month", "state,week",
                    "state -S 2025-02-27 -E 2025-03-01T15:00", "user -S 2025-03-01 --compare"):
        after, never = (objects(jobeff("report", "--json", "--by", *options.split(), "--store",
                                       store)) for store in (pruned, fresh))
        assert after == never != []


def test_a_pruned_users_name_is_in_no_table(tmp_path):
    import_runs(tmp_path, [run(1, CUT - 1, user="leaver", account="closed"),
                           run(2, CUT, user="stayer")])
    assert "leaver" in dump(tmp_path)
    prune(tmp_path)
    left = dump(tmp_path)
    assert "stayer" in left and "leaver" not in left and "closed" not in left


def test_an_import_brings_runs_back_into_an_emptied_store(tmp_path):
    runs = [run(job, CUT - job * DAY, user=f"user{job}") for job in range(1, 4)]
    report = "report", "--by", "user,day", "--json", "--store", import_runs(tmp_path, runs)
    before = objects(jobeff(*report))
    prune(tmp_path)
    assert ids(tmp_path) == objects(jobeff(*report)) == []
    import_runs(tmp_path, runs[::-1])
    assert objects(jobeff(*report)) == before


@pytest.mark.parametrize("options, message", [
    ([], "needs --before"), (["--before", "now+1day"], "in the future"),
    (["--before", "whenever"], "whenever"), (["--before", BEFORE, "-u", "ann"], "-u"),
    (["--before", BEFORE, "-M", "other"], "-M"), (["--before", BEFORE, "7"], "7")])
def test_bad_usage_deletes_nothing(tmp_path, options, message):
    import_runs(tmp_path, [run(1, CUT - 1)])
    assert message in jobeff("prune", "--store", tmp_path, *options, status=2).stderr
    assert ids(tmp_path) == [1]


def test_it_needs_a_store_and_makes_none(tmp_path):
    assert "no store" in prune(tmp_path / "absent", status=1).stderr
    assert "no store" in prune(tmp_path, status=1).stderr
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "jobs.jsonl").touch()
    assert "is a file" in prune(tmp_path / "jobs.jsonl", status=2).stderr
