"""What one command costs, from its start to its exit."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_rss_mib: float


def seconds_of(*command: str | Path, output: Path = Path(os.devnull), refusal: str = "") -> float:
    """The command must succeed, or else fail with `refusal` in its message."""
    with output.open("wb") as file:
        started = time.perf_counter()
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file,
                                stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - started
    if result.returncode != 0 and not (refusal and refusal in result.stderr):
        raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr}")
    return seconds


def cost_of(*command: str | Path, output: Path = Path(os.devnull), refusal: str = "") -> Cost:
    """Through GNU time, because a child of Python would start with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds = seconds_of("time", "--quiet", "--format=%M", "--output", report.name, *command,
                             output=output, refusal=refusal)
        return Cost(seconds, int(report.read()) / 1024)
