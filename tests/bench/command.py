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


def seconds_of(*command: str | Path, output: Path = Path(os.devnull)) -> float:
    with output.open("wb") as file:
        started = time.perf_counter()
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file,
                                stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - started
    if result.returncode != 0:
        raise RuntimeError(f"{command} exited with {result.returncode}:\n{result.stderr}")
    return seconds


def cost_of(*command: str | Path, output: Path = Path(os.devnull)) -> Cost:
    """Through GNU time, because a child of Python would start with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        seconds = seconds_of("time", "--format=%M", "--output", report.name, *command,
                             output=output)
        return Cost(seconds, int(report.read()) / 1024)
