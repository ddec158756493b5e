"""The three ways to read jobeff's records."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from processes import run

Record = dict[str, Any]


def parse_lines(text: str) -> list[Record]:
    """Parse the lines that are whole; a writer may be in the middle of the last one."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


@dataclass
class Store:
    directory: Path = Path("/var/lib/jobeff")

    @property
    def database(self) -> Path:
        return self.directory / "jobs.db"

    @property
    def log(self) -> Path:
        return self.directory / "jobs.jsonl"

    def logged(self) -> list[Record]:
        """The records in jobs.jsonl, which must be valid UTF-8."""
        content = self.log.read_bytes() if self.log.exists() else b""
        whole_lines, newline, _ = content.rpartition(b"\n")
        return parse_lines((whole_lines + newline).decode())

    def listed(self, *options: str) -> list[Record]:
        """The records of `jobeff list --json`, which finds the store by itself."""
        return parse_lines(run("jobeff", "list", "--json", *options).stdout)

    def rows(self) -> list[Record]:
        """The rows of jobs.db, with SQLite's own types."""
        with closing(sqlite3.connect(f"file:{self.database}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute("SELECT * FROM jobs")]

    def clear(self) -> None:
        """Empty the directory, and keep the owner and mode that installation gave it."""
        for path in self.directory.glob("*"):
            path.unlink()
