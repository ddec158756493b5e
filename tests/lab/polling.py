"""Waiting for a condition, with a deadline."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Stretches every deadline, for emulated or overloaded machines.
SLOWDOWN = float(os.environ.get("JOBEFF_LAB_SLOWDOWN", "1"))


def wait_for(what: str, probe: Callable[[], T | None], timeout: float = 60,
             interval: float = 0.1) -> T:
    """Return the first true value of probe(), or raise TimeoutError."""
    deadline = time.monotonic() + timeout * SLOWDOWN
    while True:
        if value := probe():
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout * SLOWDOWN:g} s for {what}")
        time.sleep(interval)
