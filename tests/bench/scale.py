"""Smaller sizes for a quick look: JOBEFF_BENCH_SCALE=0.1. The targets are for a scale of 1."""

import os

SCALE = float(os.environ.get("JOBEFF_BENCH_SCALE", "1"))


def scaled(count: int) -> int:
    return max(1, round(count * SCALE))
