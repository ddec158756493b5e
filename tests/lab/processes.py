"""Commands and daemons, each run as a given user."""

import os
import pwd
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGTERM

from polling import SLOWDOWN, wait_for

Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, user: str = "root", check: bool = True,
        timeout: float = 120) -> Result:
    """Run a command to its end; with check, a failure raises with the command's output."""
    account = pwd.getpwnam(user)
    result = subprocess.run(
        command, user=account.pw_uid, group=account.pw_gid, extra_groups=[],
        cwd=account.pw_dir if os.path.isdir(account.pw_dir) else "/",
        env={**os.environ, "HOME": account.pw_dir, "USER": user, "LOGNAME": user},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
        timeout=timeout * SLOWDOWN)
    if check and result.returncode != 0:
        raise RuntimeError(
            f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def succeeds(*command: str | Path) -> bool:
    return run(*command, check=False).returncode == 0


def is_alive(pid: int) -> bool:
    return Path(f"/proc/{pid}").exists()


def wait_for_exit(name: str, pid: int) -> None:
    wait_for(f"{name} to end", lambda: not is_alive(pid), interval=0.02)


@dataclass
class Daemon:
    """A daemon known by its pid file, since Slurm's may change pid when reconfigured."""

    name: str
    user: str
    command: list[str]
    pid_file: Path
    log_file: Path
    is_ready: Callable[[], bool]

    @property
    def pid(self) -> int | None:
        try:
            pid = int(self.pid_file.read_text())
        except (FileNotFoundError, ValueError):
            return None
        return pid if is_alive(pid) else None

    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def launch(self) -> None:
        # Detached, so that PID 1 reaps it; what it says before it opens its log is kept.
        run("setsid", "--fork", "sh", "-c", 'exec "$@" >>"$0" 2>&1', self.log_file,
            *self.command, user=self.user)

    def wait_until_ready(self) -> None:
        try:
            wait_for(f"{self.name} to be ready", lambda: self.pid and self.is_ready())
        except TimeoutError as error:
            error.add_note(self.log()[-4000:])
            raise

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def signal(self, number: int) -> None:
        pid = self.pid
        if pid is None:
            raise ProcessLookupError(f"{self.name} is not running")
        os.kill(pid, number)

    def stop(self, number: int = SIGTERM) -> None:
        """End the daemon, even a frozen one, if it runs."""
        pid = self.pid
        if pid is None:
            return
        os.kill(pid, SIGCONT)
        os.kill(pid, number)
        wait_for_exit(self.name, pid)
        self.pid_file.unlink(missing_ok=True)

    def kill(self) -> None:
        self.stop(SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()
