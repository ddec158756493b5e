"""SQLite and PostgreSQL print the same bytes."""

import itertools
import json
import re
import random
import shlex
import string

import pytest

from made_up_runs import log_of, run
from postgres import READER, WRITER, url
from reader import jobeff
from varied_runs import NAMES, START, amendments, varied_runs

RUNS = varied_runs(1, 400)
SPARE_IDS = itertools.count(90001)
WINDOW = "-S 2025-02-03T04:05:06 -E 2025-03-01T17:00"
QUESTIONS = r"""
show 10 -M east
show 10_3 20+1 30 40 -M West
show 12 21 50 60 70 80 90 100 150 160
list
list --json
list --csv
list -P -o all --limit 50
list -j 10,21,30,110_6,120+0
list -u o\'neil,émile,4000000000 -M West
list -A 'a\b,$2' -r 'gpu?,Big' -q High,late
list -s OOM,TIMEOUT WINDOW
list --sort name,-user -o id,cluster,name,user
list --sort=-account,partition,cpu_efficiency --limit 300
list --sort=-id,cluster,-end_time
list --sort=-memory_bytes,exclusive,notes,gpu_type -o +exclusive
list --where 'name>=a and user<b'
list --where 'name~"?" or name~$1 or name~% or name~\ or name~é or name~F'
list --where 'name=" TEXT" or name="instr(" or name="" or name=null'
list --where 'not (cpu_efficiency<20% or elapsed>1.5h) and memory_bytes>=4T'
list --where 'cpus>3.5 and uid>3000000000 and exclusive=true'
list --where 'end_time>2025-03-01 and notes!=incomplete and cpu_seconds!=null'
list --where 'end_time=null or id~_ or per_node~ñ?2'
report --by user,account --json
report --by cluster,partition,qos,state --csv --total
report --by name -o all
report --by gpu_type,month
report --by day,account WINDOW
report --by week -u ann,Ann -A Geo
report --by state,user --where 'cpus>1' WINDOW
report --by account --sort account
report --by user --compare WINDOW
report --by partition --worst
report --by name --worst --limit 5 --json WINDOW
report --by account --peaks
report --by qos --peaks --json WINDOW
report --by user --percentiles --csv
report --html
report --html -M east WINDOW
report --prometheus --by cluster,account
advise
advise --json --limit 1000
advise --csv -u ann WINDOW
""".replace("WINDOW", WINDOW).strip().split("\n")


@pytest.fixture(scope="module")
def local(server, tmp_path_factory):
    """A directory that holds what the database does."""
    server.set_up()
    store = tmp_path_factory.mktemp("store")
    for runs in RUNS, amendments(RUNS), RUNS[:100]:
        written_alike(store, "import", stdin=log_of(runs))
    return store


def written_alike(local, *arguments, **options):
    here, there = (jobeff(*arguments, "--store", store, **options)
                   for store in (local, url(WRITER)))
    assert (there.stdout, there.stderr) == (here.stdout, here.stderr)
    return here.stdout + here.stderr


def read_alike(local, *arguments, status=0):
    here, there = (jobeff(*arguments, "--store", store, status=status, env={"TZ": "Asia/Kolkata"})
                   for store in (local, url(READER)))
    assert (there.stdout.split("\n"), there.stderr) == (here.stdout.split("\n"), here.stderr)
    return here.stdout


def test_the_server_would_sort_text_differently(server, local):
    assert server.sql("SELECT 'a' < 'B'") == "t"


@pytest.mark.parametrize("question", QUESTIONS)
def test_question(local, question):
    assert read_alike(local, *shlex.split(question)).count("\n") > 3


def test_every_name_is_found(local):
    names = [name for name in NAMES if name]
    found = read_alike(local, "list", "--json", "--name", ",".join(names)).split("\n")[:-1]
    assert sorted(json.loads(line)["name"] for line in found) == sorted(
        record["name"] for record in RUNS if record["name"] in names)


def test_nothing_found(local):
    assert read_alike(local, "show", 999999, status=3) == ""
    assert read_alike(local, "list", "--json", "--name", "\udcff") == ""


def test_the_most_ids_that_may_be_asked_for(local):
    ids = ",".join(f"{job}_3" if job % 4 else str(job) for job in range(1, 10001))
    assert "10_3" in read_alike(local, "list", "-j", ids)


def test_status(local):
    status = json.loads(jobeff("status", "--json", "--store", url(READER)).stdout)
    assert status["newest_end_time"] == max(record["end_time"] or 0 for record in RUNS)
    assert [problem["cause"] for problem in status["problems"]] == [
        "no recorder feeds this database"]


@pytest.mark.parametrize("fields", [{"name": "BAD"}, {"per_node": [{"node": "BAD"}]}])
@pytest.mark.parametrize("bad, status", [(b"\xff\xc3", 1), (b"\xed\xa0\x80", 1), (b"\\ud800", 0),
                                         (b"a\\u0000b", 0)])
def test_sqlite_takes_no_text_that_would_block_a_feed(local, fields, bad, status):
    job = next(SPARE_IDS)
    line = log_of([run(job, START, **fields)]).replace(b"BAD", bad)
    written_alike(local, "import", stdin=line, status=status)
    read_alike(local, "list", "--json", "-j", job, status=3 if status else 0)


@pytest.mark.parametrize("fields, length, status", [
    (["partition", "qos"], 9000, 0), (["cluster", "user", "account", "gpu_type"], 1000, 0),
    (["cluster"], 1001, 1), (["user"], 1001, 1), (["account"], 1001, 1), (["gpu_type"], 1001, 1)])
def test_no_label_is_too_long_for_the_servers_indexes(local, fields, length, status):
    job = next(SPARE_IDS)
    letters = random.Random(job).choices  # the server would compress a repetitive text
    labels = {field: "".join(letters(string.ascii_letters, k=length)) for field in fields}
    for _ in range(2):
        said = written_alike(local, "import", status=status,
                             stdin=log_of([run(job, START, gpus=1, **labels)]))
    assert ("limit of 1000 bytes" if status else "1 already stored") in said
    for field, label in labels.items():
        assert (label in read_alike(local, "report", "--by", field, "--csv")) == (status == 0)


def test_sacct_text_is_imported_and_amended(local):
    head = "JobID|Cluster|User|State|End|Elapsed|AllocCPUS"
    row = "80001|east|ann|COMPLETED|2025-02-01T00:00:00|01:00:00|4"
    for text in f"{head}\n{row}\n", f"{head}|TotalCPU\n{row}|02:00:00\n":
        written_alike(local, "import", stdin=text.encode())
    assert json.loads(read_alike(local, "list", "--json", "-j", 80001))["cpu_efficiency"] == 0.5


def test_prune(server, local):
    assert re.search(r"deleted \d{3} runs", written_alike(local, "prune", "--before", "2025-02-10"))
    for question in "list --json", "report --by user,account,week", "report --by state,qos,day":
        assert read_alike(local, *question.split())
    written_alike(local, "import", stdin=log_of(RUNS))
    assert read_alike(local, "report", "--by", "user,month")
