"""The store is full, unwritable, rotated, held by a reader, or unusable."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pytest

from polling import wait_for
from processes import run
from trial import Trial, frozen, kill

PAGE_SIZE = 8192


def test_disk_full(trial: Trial, tmp_path: Path) -> None:
    directory = trial.store.directory
    with trial.controller_stopped():
        run("mount", "-t", "tmpfs", "-o", "size=32M", "small", tmp_path)
        run("cp", "--archive", f"{directory}/.", tmp_path)
        run("mount", "--move", tmp_path, directory)

    @trial.callback
    def return_to_the_disk() -> None:
        with trial.controller_stopped():
            run("mount", "--move", directory, tmp_path)
            run("rsync", "--archive", "--checksum", "--delete", f"{tmp_path}/", directory)
            run("umount", tmp_path)

    trial.stream.advance()
    ballast = directory / "ballast"
    assert "No space left" in run("cp", "/dev/zero", ballast, check=False).stderr
    trial.wait_for_message("No space left|disk is full")
    # Its successor has to open the store on a full disk.
    kill(trial.recorder())
    trial.stream.advance()
    wait_for("status to fail", lambda: run("jobeff", "status", check=False).returncode == 1)
    ballast.unlink()
    trial.conclude()


def test_unwritable(trial: Trial) -> None:
    directory = trial.store.directory
    trial.wait_until_recorded(trial.stream.advance())
    run("chmod", "--recursive", "u-w", directory)
    try:
        # The database is already open, so only the log suffers at first.
        trial.wait_for_message("cannot write .*jobs.jsonl: Permission denied")
        kill(trial.recorder())
        trial.wait_for_message("cannot write .*recorder.status: Permission denied")
        trial.stream.advance()
    finally:
        run("chmod", "--recursive", "u+w", directory)
    trial.conclude()


def test_log_rotated(trial: Trial, tmp_path: Path) -> None:
    (rules,) = (path for prefix in ("/etc", "/usr/etc")
                if (path := Path(prefix, "logrotate.d/jobeff")).exists())
    # Dated names allow one rotation a day.
    undated = tmp_path / "rules"
    undated.write_text("".join(line for line in rules.read_text().splitlines(keepends=True)
                               if not line.strip().startswith("date")))
    for used in (rules, undated, undated):
        wait_for("new lines", trial.store.logged)
        run("logrotate", "--force", "--state", tmp_path / "state", used)
    assert len(list(trial.store.directory.glob("jobs.jsonl?*"))) >= 3
    trial.conclude()


def test_log_truncated(trial: Trial) -> None:
    log = trial.store.log
    wait_for("some lines", trial.store.logged)
    # The copy is read with the rotated logs, so a line written again shows as a repeat.
    with frozen(trial.recorder()):
        shutil.copy(log, f"{log}.before-truncation")
        os.truncate(log, 0)
    wait_for("new lines", trial.store.logged)
    kill(trial.recorder())
    trial.conclude()


def test_stalled_reader(trial: Trial) -> None:
    trial.wait_until_recorded(trial.stream.advance())
    with closing(sqlite3.connect(f"file:{trial.store.database}?mode=ro", uri=True)) as reader:
        unfinished = reader.execute("SELECT * FROM jobs")
        assert unfinished.fetchone()
        kill(trial.recorder())
        trial.conclude()


def make_newer(database: Path) -> None:
    run("sqlite3", database, "PRAGMA user_version = 1000")


def damage_header(database: Path) -> None:
    database.write_bytes(b"x" * 100 + database.read_bytes()[100:])


def damage_tables(database: Path) -> None:
    content = database.read_bytes()
    database.write_bytes(content[:PAGE_SIZE].ljust(len(content), b"x"))


@pytest.mark.parametrize("spoil, message", [
    (make_newer, "newer"),
    pytest.param(damage_header, "jobs.db is damaged .* left untouched", marks=pytest.mark.long),
    pytest.param(damage_tables, "jobs.db is damaged .* left untouched", marks=pytest.mark.long),
])
def test_unusable_database(trial: Trial, tmp_path: Path, spoil: Callable[[Path], None],
                           message: str) -> None:
    database, log = trial.store.database, trial.store.log
    wait_for("some lines", trial.store.logged)
    with trial.controller_stopped():
        run("sqlite3", database, "PRAGMA wal_checkpoint(TRUNCATE)")
        backup = shutil.copy(database, tmp_path)
        spoil(database)
        spoilt = database.read_bytes(), log.read_bytes()
    try:
        trial.wait_for_message(message)
        trial.stream.advance()
        assert (database.read_bytes(), log.read_bytes()) == spoilt
    finally:
        run("install", "--owner=slurm", "--mode=640", backup, f"{database}.restored")
        os.rename(f"{database}.restored", database)
    trial.conclude()
