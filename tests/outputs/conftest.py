"""Outputs in the programs that read them: tests/lab/sandbox --with outputs pytest tests/outputs"""

import subprocess
from collections.abc import Callable

import pytest

HOSTILE = "</script><img src=x onerror=document.title=1>\"\\n\x1b"


def rows() -> str:
    lines = ["JobID|User|Account|Partition|JobName|State|End|Elapsed|Timelimit|TotalCPU|AllocTRES"
             "|TRESUsageInTot|NTasks"]
    for job in range(1, 241):
        user = HOSTILE if job % 60 == 0 else f"user{job % 60}"
        common = f"COMPLETED|{1772323200 + 7200 * job}|01:00:00"
        lines += [f"{job}|{user}|{HOSTILE}|p{job % 3}|{HOSTILE}|{common}|08:00:00||"
                  f"cpu={64 if user == HOSTILE else 1 + job % 60},mem=8G,node=1||",
                  f"{job}.batch|||||{common}||00:45:00||mem={1 + job % 7}G|1"]
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def jobeff(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., str]:
    store = tmp_path_factory.mktemp("store")

    def run(command: str, *options: str, stdin: str = "") -> str:
        return subprocess.run(["jobeff", command, "--store", store, *options], input=stdin,
                              stdout=subprocess.PIPE, text=True, check=True).stdout

    run("import", stdin=rows())
    return run
