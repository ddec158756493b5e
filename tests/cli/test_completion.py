"""etc/jobeff.bash, by typing at a real bash that has no bash-completion package loaded."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from reader import jobeff

ROOT = Path(__file__).parents[2]
INSERT_ALL = "\x1b*"
LEFT = "\x02"


@pytest.fixture
def press(tmp_path):
    """Types the keys, and gives the line as it then stands. Nothing on the line is run."""
    def press(keys, path=os.environ["PATH"]):
        script = (f"source '{ROOT}/etc/jobeff.bash'\n"
                  r"""bind -x '"\C-t": echo "$READLINE_LINE"; READLINE_LINE='""" f"\n{keys}\x14\n")
        result = subprocess.run(
            ["bash", "--norc", "-i"], input=script, capture_output=True, text=True, timeout=60,
            cwd=tmp_path, start_new_session=True,
            env={"PATH": path, "HOME": str(tmp_path), "HISTFILE": "", "INPUTRC": "/dev/null",
                 "TERM": "dumb", "SLURM_CONF": "/nonexistent/slurm.conf"})
        assert not re.search(r"bash: (?!cannot set terminal|no job control)", result.stderr)
        return result.stdout.removesuffix("\n")
    return press


def offered(press, line):
    return set(press(line + INSERT_ALL).split()[line.count(" "):])


def commands():
    return re.findall(r"^  ([a-z]+) ", jobeff("--help").stdout, re.MULTILINE)


@pytest.mark.parametrize("typed, completed", [
    ("rep", "report "),
    ("--v", "--version "),
    ("list --start", "list --starttime "),
    ("list --json --cs", "list --json --csv "),
    ("list -n --cs", "list -n --csv "),
    ("show --sor", "show --sor"),
    ("list -o cpu_eff", "list -o cpu_efficiency"),
    ("list -o id,user,cpu_eff", "list -o id,user,cpu_efficiency"),
    ("list -o +ene", "list -o +energy_joules"),
    ("list --format=id,ene", "list --format=id,energy_joules"),
    ("list -o al", "list -o all"),
    ("list --sort al", "list --sort al"),
    ("list --sort -idle", "list --sort -idle_core_seconds"),
    ("list --sort user,-idle", "list --sort user,-idle_core_seconds"),
    ("report -o ene", "report -o energy_"),
    ("advise -o evi", "advise -o evidence"),
    ("report --by user,mo", "report --by user,month"),
    ("report --by=acc", "report --by=account"),
    ("list -s FAILED,OU", "list -s FAILED,OUT_OF_MEMORY"),
    ("import --gatherer cg", "import --gatherer cgroup "),
    ("import --threads-per-core 2 --ga", "import --threads-per-core 2 --gatherer "),
    ("list --store sto", "list --store store/"),
    ("list --store=sto", "list --store=store/"),
    ("list --store ~/sto", "list --store ~/store/"),
    ("import jan", r"import january\ jobs.txt "),
    ("import 'jan", "import 'january jobs.txt' "),
    ("show slurm-", "show slurm-7.out "),
    ("report jan", "report jan"),
    ("list --limit jan", "list --limit jan"),
    ("nonsense --", "nonsense --"),
])
def test_tab_completes(press, tmp_path, typed, completed):
    (tmp_path / "store").mkdir()
    (tmp_path / "january jobs.txt").touch()
    (tmp_path / "slurm-7.out").touch()
    assert press(f"jobeff {typed}\t") == f"jobeff {completed}"


def test_the_middle_of_a_line_completes(press):
    assert press(f"jobeff report --by mo --csv{LEFT * 6}\t") == "jobeff report --by month --csv"


def test_a_value_completes_straight_after_its_equals_sign(press):
    assert press("jobeff import --gatherer=" + INSERT_ALL).split("=")[1].split() == [
        "cgroup", "linux", "none"]


def test_every_command_and_option_is_offered(press):
    assert offered(press, "jobeff ") == set(commands())
    for command in commands():
        options = re.findall(r"^  (?:-\w,|   ) (--\S+)", jobeff(command, "--help").stdout, re.M)
        assert "--store" in options
        assert offered(press, f"jobeff {command} -") == set(options)


@pytest.mark.parametrize("command", ["list", "report", "advise"])
def test_every_field_is_offered(press, command):
    fields = {line.split()[0] for line in jobeff(command, "-e").stdout.splitlines()}
    assert offered(press, f"jobeff {command} -o ") == fields | {"all"}


def test_every_key_is_offered(press):
    keys = re.findall(r"^(\w+) +a key for --by", jobeff("report", "-e").stdout, re.MULTILINE)
    assert "user" in keys
    assert offered(press, "jobeff report --by ") == set(keys)


def test_the_states_offered_are_those_that_a_run_ends_in(press):
    final = re.findall(r'\{"(\w+)", "\w+", true\}', (ROOT / "common/state.c").read_text())
    assert "FAILED" in final
    assert offered(press, "jobeff list -s ") == set(final)


def test_the_program_is_asked_only_for_help_and_fields(press, tmp_path):
    spy = tmp_path / "jobeff"
    spy.write_text(f'#!/bin/sh\necho "$*" >>calls\nexec "{shutil.which("jobeff")}" "$@"\n')
    spy.chmod(0o755)
    line = press("jobeff li\t--store elsewhere -u \tann -o ene\t 7\t",
                 path=f"{tmp_path}:{os.environ['PATH']}")
    assert line == "jobeff list --store elsewhere -u ann -o energy_joules 7"
    assert set((tmp_path / "calls").read_text().splitlines()) == {
        "--help", "list --help", "list -e"}
