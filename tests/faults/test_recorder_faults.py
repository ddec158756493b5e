"""The recorder is killed, frozen, missing, alone or doubled."""

import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest

from polling import wait_for
from processes import is_alive, run
from standalone import LOG, standalone_recorder
from trial import LONG, Trial, frozen, kill

SEED = 1


def wait_for_commit(trial: Trial, timeout: float = 60) -> None:
    journal = trial.store.directory / "jobs.db-wal"
    written = journal.stat().st_mtime_ns
    wait_for("a commit", lambda: journal.stat().st_mtime_ns != written, timeout, interval=0.001)


def test_killed_under_the_plugin(trial: Trial) -> None:
    moments = random.Random(SEED)
    for number in range(20):
        recorder = trial.recorder()
        # The plugin backs off from recorders that never live for a second.
        time.sleep(moments.uniform(0, 0.3) + (number % 3 == 0))
        kill(recorder)
    trial.wait_for_message("ended by signal 9; restarting it")
    trial.conclude()


def test_killed_while_writing(trial: Trial) -> None:
    """Without the plugin's back-off, each kill can be aimed at the moments after a commit."""
    moments = random.Random(SEED)
    with trial.other_jobcomp():
        trial.stream.advance()
        for _ in range(200 if LONG else 20):
            with standalone_recorder() as recorder:
                # The sweep commits first; the records follow, if it found any.
                wait_for_commit(trial)
                with suppress(TimeoutError):
                    wait_for_commit(trial, timeout=0.1)
                time.sleep(moments.uniform(0, 0.005))
                assert recorder.poll() is None, LOG.read_text()
    trial.conclude()


def test_frozen(trial: Trial) -> None:
    recorder = trial.recorder()
    with frozen(recorder):
        trial.stream.advance()
    trial.wait_until_recorded(trial.stream.advance())
    assert trial.recorder() == recorder
    trial.conclude()


def test_frozen_across_a_reconfigure_and_a_restart(trial: Trial) -> None:
    with frozen(trial.recorder()):
        trial.stream.advance()
        trial.restart_controller()
    recorder = trial.recorder()
    with frozen(recorder):
        trial.stream.advance()
        run("scontrol", "reconfigure")
        wait_for("the frozen recorder to end", lambda: not is_alive(recorder))
    trial.conclude()


def test_binary_missing(trial: Trial, tmp_path: Path) -> None:
    binary = "/usr/sbin/jobeff-recorder"
    recorder = trial.recorder()
    hidden = shutil.move(binary, tmp_path)
    try:
        kill(recorder)
        trial.wait_for_message(f"cannot start {binary}: No such file")
        trial.stream.advance()
    finally:
        shutil.move(hidden, binary)
    trial.conclude()


@pytest.mark.long
def test_plugin_off(trial: Trial) -> None:
    with trial.other_jobcomp():
        assert not trial.stream.advance() & trial.recorded_jobs()
    trial.conclude()


def test_by_sweep_alone(trial: Trial) -> None:
    with trial.other_jobcomp(), standalone_recorder():
        trial.stream.advance(6)
        trial.assert_all_recorded()


@pytest.mark.long
def test_second_recorder_waits_for_the_first(trial: Trial) -> None:
    trial.wait_until_recorded(trial.stream.advance())
    first = trial.recorder()
    with standalone_recorder():
        with frozen(first):
            before = trial.recorded_jobs()
            wait_for("the second recorder to give its reason",
                     lambda: "another recorder is writing to" in LOG.read_text())
            assert trial.recorded_jobs() == before
        # Either may take over now.
        kill(first)
        trial.wait_until_recorded(trial.stream.advance())
    trial.conclude()
