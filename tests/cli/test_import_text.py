"""The forms that sacct's text comes in, and rows that cannot be read."""

import csv
import gzip
import io

import pytest

from reader import jobeff, objects

HEADER = "JobID|JobName|State|Start|End|AllocTRES|TotalCPU|MaxRSS"
TIMES = "2026-03-01T10:00:00|2026-03-01T11:00:00"
ROWS = [
    f"7|café|COMPLETED|{TIMES}|cpu=2,mem=4G|01:00:00|",
    f"7.batch|batch|COMPLETED|{TIMES}|cpu=2,mem=4G|01:00:00|1G",
    f"8|b|FAILED|{TIMES}|cpu=4,mem=4G|01:00:00|",
    f"8.batch|batch|FAILED|{TIMES}|cpu=4,mem=4G|01:00:00|2G",
]
EXPECTED = [("7", "café", 0.5, 0.25), ("8", "b", 0.25, 0.5)]


def text(*lines):
    return "".join(line + "\n" for line in lines)


FILE = text(HEADER, *ROWS)


def read(content, *options, status=0):
    content = content.encode() if isinstance(content, str) else content
    return jobeff("list", "--json", "--store", "-", *options, stdin=content, status=status)


def figures(result):
    return [(run["id"], run["name"], run["cpu_efficiency"], run["memory_efficiency"])
            for run in objects(result)]


def spreadsheet(**dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(line.split("|") for line in [HEADER, *ROWS])
    return saved.getvalue()


FORMS = {
    "plain": FILE,
    "trailing delimiter": FILE.replace("\n", "|\n"),
    "tabs": FILE.replace("|", "\t"),
    "long delimiter": FILE.replace("|", "^~"),
    "lower-case header": text(HEADER.lower(), *ROWS),
    "other order": text(*("|".join(line.split("|")[::-1]) for line in [HEADER, *ROWS])),
    "other units": FILE.replace("|1G", "|1048576K").replace("=4G", "=4096M"),
    "Windows": "\ufeff" + FILE.replace("\n", "\r\n"),
    "commas": spreadsheet(),
    "semicolons": spreadsheet(delimiter=";", quoting=csv.QUOTE_ALL),
    "title and blank rows": text("March", "", HEADER, *ROWS[:2], "", "|||||||", *ROWS[2:]),
    "no last newline": FILE[:-1],
    "reversed": text(HEADER, *ROWS[::-1]),
    "steps last": text(HEADER, *ROWS[::2], *ROWS[1::2]),
    "joined": text(HEADER, *ROWS[:2]) + text(HEADER, *ROWS[2:]).replace("|", "\t"),
    "joined to itself": FILE + FILE,
    "gzip": gzip.compress(FILE.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_figures(form):
    result = read(FORMS[form])
    assert (figures(result), result.stderr) == (EXPECTED, "")


def test_columns_stand_in_for_a_header():
    assert figures(read(text(*ROWS), "--columns", HEADER.replace("|", ","))) == EXPECTED


@pytest.mark.parametrize("name", ["a | b|", "two\nlines", "a|b\n\nc", '"quoted'])
@pytest.mark.parametrize("columns, row", [
    ("JobID|JobName|State|NCPUS", "7|{}|FAILED|2"), ("JobID|State|NCPUS|JobName", "7|FAILED|2|{}")])
def test_a_name_may_hold_anything(columns, row, name):
    [run] = objects(read(text(columns, row.format(name))))
    assert (run["name"].split(), run["cpus"]) == (name.split(), 2)


def test_delimiters_in_several_free_columns():
    [run] = objects(read(text("JobID|Constraints|State|JobName|NCPUS|SubmitLine",
                              "7|a|b|FAILED|c|d|2|ls | wc")))
    assert (run["name"], run["cpus"]) == ("c|d", 2)


def test_a_long_pipeline_among_free_columns_costs_only_the_name():
    [run] = objects(read(text("JobID|JobName|Comment|SubmitLine|NCPUS", f"7|a||{'x|' * 100}y|2")))
    assert (run["name"], run["cpus"]) == (None, 2)


def test_bytes_that_are_not_utf8_are_replaced():
    assert objects(read(b"JobID|JobName\n7|a\xffb\n"))[0]["name"] == "a\ufffdb"


@pytest.mark.parametrize("content, cause", [
    ("JobID  State  Elapsed\n-----  -----  -------\n", "use: sacct -aDP"),
    (text(*ROWS), "--columns"),
    (FILE.encode("utf-16"), "iconv"),
    (FILE.replace("\n", "\r"), "carriage return"),
    (b"PK\x03\x04", "save it as CSV"),
    (gzip.compress(FILE.encode())[:-20], "cut short"),
    (HEADER + "\n" + "x" * (33 << 20), "line 2 is longer than the limit of 32 MiB"),
], ids=range(7))
def test_a_file_that_cannot_be_read_gets_the_cause(content, cause):
    assert cause in read(content, status=1).stderr


@pytest.mark.parametrize("column, value", [
    ("Start", "01/02/2026 10:00"), ("Start", "46082.41"), ("Start", "2026-02-30T10:00:00"),
    ("Elapsed", "10:00"), ("ElapsedRaw", "1.000"), ("ElapsedRaw", "3.6E+03"), ("NCPUS", "-1"),
    ("MaxRSS", "12.345"), ("ReqMem", "4 GB")])
def test_a_doubtful_value_is_refused_with_the_fix(column, value):
    result = read(text(f"JobID|{column}", f"7|{value}", "8|"), status=1)
    assert f"standard input:2: '{value}' is not a value of {column}" in result.stderr
    assert "export it again" in result.stderr
    assert [run["id"] for run in objects(result)] == ["8"]


@pytest.mark.parametrize("length", [1, 4, 12, 40, 62])
def test_a_row_cut_short_costs_only_itself(length):
    result = read(text(HEADER, ("6" + ROWS[0][1:])[:length], *ROWS), status=1)
    assert "standard input:2: it has" in result.stderr
    assert figures(result) == EXPECTED


def test_a_bad_id_is_not_taken_for_more_of_the_last_name():
    result = read(text("JobID|State|JobName", "7|FAILED|a", "1E+07|FAILED|b"), status=1)
    assert "standard input:3: '1E+07'" in result.stderr
    assert objects(result)[0]["name"] == "a"


def test_a_bad_step_leaves_its_job_incomplete():
    result = read(FILE.replace("|1G", "|lots"), status=1)
    assert [run["notes"] for run in objects(result)] == [["incomplete"], []]


def test_steps_without_a_job_are_counted():
    result = read(text(HEADER, *ROWS[1:]))
    assert "skipped 1 step with no job row" in result.stderr
    assert figures(result) == EXPECTED[1:]


REQUEUED = ["7|REQUEUED|100||1700000000|1700000100", "7.batch|FAILED|100|1K|1700000000|1700000100",
            "7|FAILED|200||1700000500|1700000700", "7.batch|FAILED|200|2K|1700000500|1700000700"]


def peaks(result):
    return sorted((run["elapsed_seconds"], run["memory_peak_bytes"]) for run in objects(result))


@pytest.mark.parametrize("times, order", [
    ("Start|End", sorted), ("Start|End", reversed), ("Ignored|Too", list)])
def test_each_run_of_a_requeued_job_gets_its_own_steps(times, order):
    result = read(text("JobID|State|ElapsedRaw|MaxRSS|" + times, *order(REQUEUED)))
    assert peaks(result) == [(100, 1024), (200, 2048)]


@pytest.mark.parametrize("order", [sorted, reversed])
def test_reordered_runs_without_times_get_no_steps(order):
    result = read(text("JobID|State|ElapsedRaw|MaxRSS|Ignored|Too", *order(REQUEUED)), status=1)
    assert "add the Start and End columns" in result.stderr
    assert peaks(result) == [(100, None), (200, None)]


def test_steps_too_far_from_their_job_are_reported():
    jobs = [f"{job}|" for job in range(1, 5002)]
    assert "sort it by JobID" in read(text("JobID|MaxRSS", *jobs, "1.0|1K"), status=1).stderr


def test_complaints_are_limited_but_all_are_counted():
    complaints = read(text("JobID|NCPUS", *["7|x"] * 1200), status=1).stderr
    assert complaints.count("is not a value") == 1000
    assert "1200 rows could not be read" in complaints
