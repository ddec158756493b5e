"""What a live process has used."""

import time
from fnmatch import fnmatch
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    """By the clock that clock_getcpuclockid(3) names; /proc counts only in steps of 10 ms."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_rss_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def thread_cpu_seconds(pid: int, pattern: str) -> float:
    """Of the threads whose names match a shell pattern."""
    return sum(int((thread / "schedstat").read_text().split()[0]) / 1e9
               for thread in Path(f"/proc/{pid}/task").iterdir()
               if fnmatch((thread / "comm").read_text().rstrip("\n"), pattern))
