"""Who may do what, and what is said when a database cannot be used."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from made_up_runs import import_runs, log_of
from postgres import PASSWORDS, PSQL, READER, WRITER, url
from reader import jobeff, objects
from varied_runs import varied_runs

RUNS = varied_runs(2, 20)


def listed(store=url(READER)):
    return objects(jobeff("list", "--json", "--store", store))


def refusal(*arguments, status=1, **options):
    result = jobeff(*arguments, status=status, **options)
    said = result.stdout + result.stderr
    assert "PASSWORD" not in said
    return said


def test_the_reader_reads_every_table_and_changes_none(database):
    import_runs(url(WRITER), RUNS)
    tables = database.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'jobeff'").split()
    assert "jobs" in tables
    for table in tables:
        assert database.sql(*(
            f"SELECT has_table_privilege('{READER}', 'jobeff.{table}', '{rights}')"
            for rights in ("SELECT", "INSERT, UPDATE, DELETE, TRUNCATE"))).split() == ["t", "f"]
    for statement in "DELETE FROM jobeff.jobs", "CREATE TABLE jobeff.mine ()":
        assert "permission denied" in subprocess.run(
            [*PSQL, url(READER), "--command", statement], capture_output=True, text=True).stderr
    for command in ["import"], ["prune", "--before", "now"]:
        assert "permission denied" in refusal(*command, "--store", url(READER),
                                              stdin=log_of(varied_runs(3, 1, first=9000)))
    assert len(listed()) == len(RUNS)


def test_no_store_yet(database):
    assert "there is no store in PostgreSQL database jobeff" in refusal(
        "list", "--store", url(READER))
    assert "there is no store" in refusal("prune", "--before", "now", "--store", url(WRITER))
    assert "permission denied" in refusal("import", "--store", url(READER), stdin=log_of(RUNS))
    assert database.sql("SELECT to_regnamespace('jobeff')") == ""


@pytest.mark.parametrize("store, message", [
    (url(f"{READER}:WRONG-PASSWORD"), "password authentication failed"),
    (url(READER) + "?password=WRONG-PASSWORD", "password authentication failed"),
    (url(f"{READER}:{PASSWORDS[READER]}") + "?port=5433", "Connection refused"),
    (url(f"{READER}:{PASSWORDS[READER]}", "absent"), '"absent" does not exist')])
def test_cannot_connect(database, store, message):
    for command in "list", "status":
        assert message in refusal(command, "--store", store)


@pytest.mark.parametrize("store", [
    url(f"{READER}:PASSWORD%zz"), url(f"{READER}:a@PASSWORD"), url(f"{READER}:PASSWORD/a"),
    url(f"{READER}:12/PASSWORD"), url(READER) + "?PASSWORD", f"postgresql://{READER}:PASSWORD",
    "postgresql+psycopg://ann:PASSWORD@127.0.0.1/jobeff", "postgresql:/ann:PASSWORD@127.0.0.1",
    "host=127.0.0.1 password=PASSWORD"])
def test_a_mistyped_url_is_not_quoted(server, store):
    for command in "list", "import":
        assert "postgresql://USER@HOST/DATABASE" in refusal(
            command, "--store", store, status=2, stdin=log_of(RUNS))


def test_a_password_in_a_url_works_and_is_not_shown(database):
    store, env = url(f"{WRITER}:{PASSWORDS[WRITER]}"), {"PGPASSFILE": "/nonexistent"}
    for command in ("import", "status", "status --json", "status --prometheus", "report --html",
                    "prune --before now"):
        assert refusal(*command.split(), "--store", store, status=0, env=env, stdin=log_of(RUNS))


@pytest.mark.parametrize("line", [
    f"Store={url('ann:PASSWORD')}", url("ann:PASSWORD"), f"*:*:jobeff:{WRITER}:PASSWORD",
    f"*:*:jobeff:{WRITER}:PASSWORD=="])
def test_a_password_astray_in_jobeff_conf_is_not_quoted(server, tmp_path, line):
    (tmp_path / "jobeff.conf").write_text(line)
    assert "jobeff.conf:1" in refusal("list", env={"SLURM_CONF": f"{tmp_path}/slurm.conf"})


def test_a_password_file_that_others_can_read_is_not_used(database, tmp_path):
    (tmp_path / "pgpass").write_text(f"*:*:*:{READER}:{PASSWORDS[READER]}\n")
    (tmp_path / "pgpass").chmod(0o644)
    said = refusal("list", "--store", url(READER), env={"PGPASSFILE": f"{tmp_path}/pgpass"})
    assert "0600" in said and "no password supplied" in said


def test_a_foreign_schema_is_left_alone(database):
    database.sql(f"SET ROLE {WRITER}", "CREATE SCHEMA jobeff", "CREATE TABLE jobeff.jobs ()")
    for command in "list", "import":
        assert "is not a jobeff database" in refusal(command, "--store", url(WRITER),
                                                     stdin=log_of(RUNS))
    assert database.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'jobeff'") == "jobs"


def test_a_newer_schema_is_left_alone(database):
    import_runs(url(WRITER), RUNS[:1])
    database.sql("UPDATE jobeff.marks SET value = 99 WHERE name = 'format'")
    for command in ["list"], ["import"], ["prune", "--before", "now"]:
        assert "upgrade jobeff" in refusal(*command, "--store", url(WRITER), stdin=log_of(RUNS))
    assert database.sql("SELECT count(*) FROM jobeff.jobs") == "1"


def test_an_encoding_that_cannot_hold_every_name(database):
    database.sql("DROP DATABASE jobeff", f"CREATE DATABASE jobeff OWNER {WRITER} ENCODING 'LATIN1'"
                 " LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0", database="postgres")
    assert "create it with ENCODING 'UTF8'" in refusal("import", "--store", url(WRITER),
                                                       stdin=log_of(RUNS))


def test_writers_that_create_the_schema_at_once(database, tmp_path):
    east, west = (varied_runs(4, 700, [cluster]) for cluster in ("east", "west"))
    with ThreadPoolExecutor() as pool:
        with database.holding("SELECT pg_advisory_xact_lock(x'4a454646'::int)"):
            imports = [pool.submit(import_runs, url(WRITER), runs) for runs in (east, west, east)]
            database.wait_until_halted(3)
        for each in imports:
            each.result()
    import_runs(tmp_path, east + west)
    for question in "list --json --sort cluster", "report --json --by cluster,user,week":
        here, there = (objects(jobeff(*question.split(), "--store", store))
                       for store in (tmp_path, url(READER)))
        assert there == here
