"""`jobeff list`: filters, order and output formats."""

import csv
import io
import os
import pty
import subprocess

import pytest

from processes import run
from reader import jobeff, objects

HEADER = "JobID|JobIDRaw|User|UID|Account|Partition|QOS|Cluster|State|End|Elapsed|TotalCPU|" \
    "AllocTRES|JobName\n"
ROWS = """\
9|9|ann|1001|bio|cpu|normal|a|COMPLETED|2026-03-01T00:00:00|01:00:00|00:30:00|cpu=1,mem=1G|fit
10_10|12|bob|1002|geo|gpu|high|a|FAILED|2026-03-02T00:00:00|02:00:00|00:12:00|cpu=1,gres/gpu=1|net
10_2|11|bob|1002|geo|gpu|high|a|COMPLETED|2026-03-03T00:00:00|00:10:00|00:09:00|cpu=1,gres/gpu=1|net
100|100|cy|1003|bio|cpu|normal|b|OUT_OF_MEMORY|2026-03-04T00:00:00|00:01:00||cpu=1,mem=8G|it's
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    directory = tmp_path_factory.mktemp("store")
    jobeff("import", "--store", directory, stdin=(HEADER + ROWS).encode())
    return directory


def ids(store, *options):
    return jobeff("list", "--store", store, "-nP", "-o", "id", *options).stdout.split()


def named(name, *options):
    rows = f"JobID|State|JobName\n1|COMPLETED|{name}\n".encode()
    return jobeff("list", "--store", "-", "-o", "id,name", *options, stdin=rows).stdout


@pytest.mark.parametrize("options, expected", [
    ([], "9 10_2 10_10 100"),
    (["-S", "2026-03-02", "-E", "2026-03-04"], "10_2 10_10"),
    (["-S", "now-1000weeks", "-E", "2026-03-01T00:00:01"], "9"),
    (["-S", "today"], ""),
    (["-u", "ann", "-u", "1003"], "9 100"),
    (["-A", "bio", "-M", "b"], "100"),
    (["-r", "gpu", "-q", "high", "-s", "f,oom"], "10_10"),
    (["--name", "it's"], "100"),
    (["-j", "10"], "10_2 10_10"),
    (["-j", "12,9"], "9 10_10"),
    (["out/slurm-10_2.out", "job2.o100"], "10_2 100"),
    (["slurm-9.node100.out", "sim9-100.log"], "9 100"),
    (["--sort", "-cpu_efficiency"], "10_2 9 10_10 100"),
    (["--sort", "user,-id", "--limit", "2"], "9 10_10"),
    (["--where", "cpu_efficiency<20% and gpus>0"], "10_10"),
    (["--where", "cpu_eff = 50% or not (elapsed >= 10m)"], "9 100"),
    (["--where", "memory_bytes>=2G || elapsed>01:30:00"], "10_10 100"),
    (["--where", "cpu_efficiency=null"], "100"),
    (["--where", "notes=gpu_unmeasured and state!=cd"], "10_10"),
    (["--where", "name~\"'\" and end>2026-03-01"], "100"),
    (["--where", "name=\"x' OR 1=1 --\""], ""),
])
def test_selection(store, options, expected):
    assert ids(store, *options) == expected.split()


@pytest.mark.parametrize("options, message", [
    (["-o", "cpu_eficiency"], "did you mean cpu_efficiency?"),
    (["--where", "gpu>0"], "did you mean gpus?"),
    (["--wehre", "x"], "did you mean --where?"),
    (["--where", "cpu_efficiency<20"], "20% or 0.2"),
    (["--where", "gpus>0 and"], "expected a field at the end"),
    (["--where", "(" * 50], "nests more than"),
    (["--where", "notes=shrt"], "did you mean short?"),
    (["-s", "RUNNING"], "not a state that a run ends in"),
    (["-S", "2026-03-02", "-E", "2026-03-01"], "is not before the end"),
    (["--json", "--csv"], "choose one"),
    (["--limit", "many"], "whole number"),
    (["run-9-100.out"], "not a job id"),
    (["notes.txt"], "not a job id"),
])
def test_mistakes_are_explained(store, options, message):
    assert message in jobeff("list", "--store", store, *options, status=2).stderr


def test_an_unknown_job_exits_3(store):
    jobeff("list", "--store", store, "-j", "5", status=3)


def test_csv_and_json_hold_the_same_values(store):
    records = objects(jobeff("list", "--store", store, "--json"))
    rows = list(csv.DictReader(io.StringIO(jobeff("list", "--store", store, "--csv").stdout)))
    assert len(rows) == 4
    for record, row in zip(records, rows, strict=True):
        assert row.pop("notes") == ",".join(record.pop("notes"))
        assert row == {name: "" if value is None else str(value) for name, value in record.items()}


def test_every_listed_field_can_be_chosen(store):
    fields = [line.split()[0] for line in jobeff("list", "-e").stdout.splitlines()]
    header = jobeff("list", "--store", store, "-P", "-o", ",".join(fields)).stdout.split()[0]
    record = objects(jobeff("list", "--store", store, "--json"))[0]
    assert header.split("|") == fields == list(record)


@pytest.mark.parametrize("options", [[], ["-P"], ["--csv"], ["--json"]])
def test_names_cannot_drive_a_terminal(options):
    assert not set(named("a\x1b[2J\x9b\x07\x7fz", *options)) & set("\x1b\x9b\x07\x7f")


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", " =x"])
def test_names_are_no_formulas_in_csv(name):
    assert named(name, "--csv", "-n") == f"1,'{name}\n"


def test_delimiters_in_names_are_escaped():
    assert named('a,"b";=c', "--csv", "-n") == '1,"a,""b"";=c"\n'
    assert named("a|b", "-Pn") == "1|a\\x7cb\n"


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_colour_on_a_terminal(store, no_color, coloured):
    assert "\x1b" not in jobeff("list", "--store", store).stdout
    ours, theirs = pty.openpty()
    subprocess.run(["jobeff", "list", "--store", store], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color})
    os.write(theirs, b"END")
    printed = b""
    while not printed.endswith(b"END"):
        printed += os.read(ours, 65536)
    assert (b"\x1b[" in printed) is coloured


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    rows = "JobID|State\n" + "".join(f"{job}|COMPLETED\n" for job in range(1, 20000))
    jobeff("import", "--store", tmp_path, stdin=rows.encode())
    result = subprocess.run(f"jobeff list --store {tmp_path} | head -n 2", shell=True,
                            capture_output=True, text=True)
    assert (len(result.stdout.splitlines()), result.stderr) == (2, "")


def test_a_sort_without_room_does_not_blame_the_store(tmp_path):
    store, small = tmp_path / "store", tmp_path / "small"
    rows = "".join(f"{job}|COMPLETED|{job:0200}\n" for job in range(1, 20000))
    jobeff("import", "--store", store, stdin=f"JobID|State|JobName\n{rows}".encode())
    small.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=64K", "small", small)
    try:
        result = jobeff("list", "--store", store, "--sort", "name", "--json", status=1,
                        env={"TMPDIR": str(small)})
    finally:
        run("umount", small)
    assert "no room to sort the runs: set TMPDIR" in result.stderr
