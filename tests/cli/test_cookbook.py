"""Each command of docs/cookbook.md finds what was planted for it."""

import re
import shlex
import time
from pathlib import Path

import pytest

from made_up_runs import DAY, GIB, HOUR, import_runs, run
from reader import jobeff

PAGE = (Path(__file__).parents[2] / "docs/cookbook.md").read_text()
COMMANDS = dict(re.findall(r"^## (.+)\n\n```\njobeff (.+)\n```$", PAGE, re.MULTILINE))
NEEDS_SLURMDBD = "Check that a year is complete"  # run by tests/cluster/test_cookbook_check.py

# A pattern for the output; one that starts with FIRST_ROW is about the top of a table.
FIRST_ROW = r"\A.*\n"
EXPECTED = {
    "Answer a ticket about one job": r"(?s)1234.*OUT_OF_MEMORY.*#SBATCH --mem=8G",
    "Find who leaves most cores idle": FIRST_ROW + r"serial .* 310\b.* 2$",
    "Find idle GPUs": FIRST_ROW + r"trainer +a100 +40\S* +38\S* +5\S*% +100\S*% +3$",
    "Find who holds memory without using it": FIRST_ROW + r"hoarder +1,?000\S* +990\b.* 4$",
    "Right-size a recurring job": r"(?s)3 runs.*#SBATCH --mem=\dG.*#SBATCH --time=01:",
    "Find serial code on many cores": FIRST_ROW + r"serial +loop +serial_code +310\b",
    "Count the hours lost to failures": r"^chemistry +15\S* +1\S* +2\S* +4\S* +8\S*$",
    "Spot padded time limits and floods of short jobs": FIRST_ROW + r"flooder +20 +20 ",
    "Send a group its monthly report": r"(?is)\A<!doctype html>(?!.*hoarder).*alice",
    "See whether people improved": r"^alice +3 +1 .* 25\S*% +\+?75\S*%",
    "Choose partition defaults and new hardware": r"^gpu +1 +2\S* ?G\S* +2\S* ?G\S* +10\S* ?G",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    end = int(time.time()) - DAY
    align = dict(user="alice", account="physics", name="align", gib=64, peak_gib=4,
                 memory_request_kind="node", time_limit_seconds=48 * HOUR)
    unlucky = dict(user="unlucky", account="chemistry", gib=4, peak_gib=4)
    return import_runs(tmp_path_factory.mktemp("store"), [
        run(1, end, 10, 64, 640, gib=900, peak_gib=1, user="whole", exclusive=True),
        run(2, end, 10, 32, 10, user="serial", name="loop"),
        run(3, end, 10, 4, 40, gib=8, peak_gib=8, user="trainer", partition="gpu", gpus=4,
            gpu_type="a100", gpu_utilization_peak=0.05, gpu_memory_peak_bytes=40 * GIB),
        run(4, end, 10, 1, 10, gib=100, peak_gib=1, user="hoarder"),
        run(10, end - 40 * DAY, 1, 4, 1, **align),
        *(run(11 + i, end - i * DAY, 1, 4, 4, **align) for i in range(3)),
        *(run(1234 + i, end, 1, 2 ** i, 2 ** i, state=state, **unlucky)
          for i, state in enumerate(["OUT_OF_MEMORY", "TIMEOUT", "FAILED", "REQUEUED"])),
        *(run(100 + i, end, 0.01, 1, 0.01, user="flooder", time_limit_seconds=DAY)
          for i in range(20))])


def test_every_command_of_the_page_is_tested():
    assert COMMANDS.keys() == {*EXPECTED, NEEDS_SLURMDBD}
    assert PAGE.count("```") == 2 * len(COMMANDS)


@pytest.mark.parametrize("task", EXPECTED)
def test_command(store, task):
    words = [word for word in shlex.split(COMMANDS[task]) if not word.startswith(">")]
    output = jobeff(*words, env={"JOBEFF_STORE": str(store)}).stdout
    assert re.search(EXPECTED[task], output, re.MULTILINE), output[:2000]
