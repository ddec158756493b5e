"""Runs the benchmarks: each is a bench_NAME.py whose measure() yields rows of the table."""

import argparse
import importlib
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

BENCH = Path(__file__).resolve().parent
sys.path.append(str(BENCH.parent / "lab"))

from cluster import LAB, require_sandbox, slurm_version  # noqa: E402
from table import HEADING  # noqa: E402


def interrupt_at_eof() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGINT)


def main() -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in BENCH.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--stop-at-eof", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark {min(unknown)}; choose from {', '.join(known)}")
    if options.stop_at_eof:
        threading.Thread(target=interrupt_at_eof, daemon=True).start()

    require_sandbox()
    subprocess.run([LAB / "build"], stdin=subprocess.DEVNULL, check=True)
    print(f"Slurm {slurm_version()}, {os.cpu_count()} CPUs, load {os.getloadavg()[0]:.1f}")
    print(HEADING)
    missed = False
    for name in options.names or known:
        for row in importlib.import_module(f"bench_{name}").measure():
            print(row)
            missed |= row.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
