"""What every release stored in PostgreSQL opens whole."""

import gzip
from pathlib import Path

import pytest

from postgres import HOME, PSQL, READER, WRITER, url
from reader import jobeff

FIXTURES = Path(__file__).parents[1] / "fixtures"
DUMPS = sorted(FIXTURES.glob("*/postgres.sql.gz"))


def test_there_is_a_dump():
    assert DUMPS


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.parent.name)
def test_a_restored_dump_has_its_runs_and_takes_them_once(database, dump):
    script = HOME / "dump.sql"
    script.write_bytes(f"SET ROLE {WRITER};\n".encode() + gzip.decompress(dump.read_bytes()))
    database.tool(*PSQL, "--dbname=jobeff", f"--file={script}")
    listed = dump.with_name("list.jsonl")
    assert jobeff("list", "--json", "--store", url(READER)).stdout == listed.read_text()
    assert "0 runs added, 0 amended" in jobeff("import", "--store", url(WRITER), listed).stderr
    assert jobeff("list", "--json", "--store", url(READER)).stdout == listed.read_text()
