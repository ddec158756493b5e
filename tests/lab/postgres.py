"""A private PostgreSQL inside `tests/lab/sandbox --with postgres`, set up as the manual says."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from signal import SIGCONT, SIGQUIT, SIGSTOP

from cluster import LAB, require_sandbox
from polling import wait_for
from processes import Daemon, run, succeeds

HOME = Path("/var/tmp/postgres")
MANUAL = LAB.parent.parent / "docs/postgres.md"
WRITER, READER = "jobeff_writer", "jobeff_reader"
PASSWORDS = {WRITER: "WRITER-PASSWORD", READER: "READER-PASSWORD"}
PSQL = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]


def url(role: str, database: str = "jobeff") -> str:
    return f"postgresql://{role}@127.0.0.1/{database}"


def password_lines() -> list[str]:
    return [f"*:*:*:{role}:{password}" for role, password in PASSWORDS.items()]


class Postgres:
    """The admin comes in through the socket; all others need a password, on the loopback."""

    def __init__(self) -> None:
        require_sandbox()
        versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
        if not versions:
            raise RuntimeError("there is no PostgreSQL: give the sandbox --with postgres")
        self.programs = versions[-1]
        self.daemon = Daemon(
            "postgres", "postgres",
            [f"{self.programs}/postgres", "-D", f"{HOME}/data", "--listen_addresses=127.0.0.1",
             f"--unix_socket_directories={HOME}", f"--external_pid_file={HOME}/pid", "--port=5432",
             "--fsync=off", "--shared_buffers=32MB", "--dynamic_shared_memory_type=mmap"],
            HOME / "pid", HOME / "log",
            lambda: succeeds(self.programs / "pg_isready", f"--host={HOME}"))

    def __enter__(self) -> "Postgres":
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        shutil.chown(HOME, "postgres")
        # As at most sites, text does not sort by its bytes unless it is told to.
        run(self.programs / "initdb", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8",
            "--locale-provider=icu", "--icu-locale=en-US", "--auth-local=peer",
            "--auth-host=scram-sha-256", HOME / "data", user="postgres")
        self.daemon.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.crash()

    def crash(self) -> None:
        """Stop in immediate mode."""
        self.daemon.stop(SIGQUIT)

    def tool(self, program: str, *arguments: str) -> str:
        return run(self.programs / program, f"--host={HOME}", *arguments, user="postgres").stdout

    def sql(self, *statements: str, database: str = "jobeff") -> str:
        commands = [f"--command={statement}" for statement in statements]
        return self.tool(*PSQL, f"--dbname={database}", *commands).strip()

    def set_up(self) -> None:
        """Start again from the manual's SQL, with no tables."""
        (block,) = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        (HOME / "manual.sql").write_text(block)
        self.sql("DROP DATABASE IF EXISTS jobeff WITH (FORCE)",
                 f"DROP ROLE IF EXISTS {WRITER}, {READER}", database="postgres")
        self.tool(*PSQL, f"--file={HOME}/manual.sql")

    @contextmanager
    def holding(self, lock: str) -> Iterator[None]:
        """Keep a transaction open after this statement, to halt writers at a known point."""
        with subprocess.Popen(
                [self.programs / PSQL[0], *PSQL[1:], f"--host={HOME}", "jobeff"], user="postgres",
                cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
            assert psql.stdin and psql.stdout
            print(f"BEGIN; {lock}; SELECT 'held';", file=psql.stdin, flush=True)
            if "held\n" not in psql.stdout:
                raise RuntimeError(f"could not {lock}")
            yield

    def wait_until_halted(self, writers: int = 1) -> None:
        halted = ("SELECT count(*) FROM pg_stat_activity"
                  " WHERE application_name = 'jobeff' AND wait_event_type = 'Lock'")
        wait_for(f"{writers} writer(s) to wait for a lock",
                 lambda: int(self.sql(halted)) == writers)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Connections stay open, and nothing answers them."""
        backends = self.sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'jobeff'")
        pids = [int(pid) for pid in backends.split()]
        self.daemon.signal(SIGSTOP)
        try:
            for pid in pids:
                os.kill(pid, SIGSTOP)
            yield
        finally:
            for pid in pids:
                os.kill(pid, SIGCONT)
            self.daemon.signal(SIGCONT)
