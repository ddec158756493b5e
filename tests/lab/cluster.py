"""A real Slurm cluster inside tests/lab/sandbox; one at a time in each sandbox.

    with Cluster(gatherer="linux") as cluster:
        job = cluster.submit("burn 1 100", "--mem=200M")
        print(cluster.wait_for_records(job))
"""

import os
import re
import shutil
import socket
import time
from collections.abc import Sequence
from pathlib import Path

from configuration import AUTH, NODES, SPOOL, WORK, Configuration
from polling import wait_for
from processes import Daemon, run, succeeds
from store import Record, Store

LAB = Path(__file__).resolve().parent
USER = "alice"
DATABASE_OPTIONS = ["--no-defaults", f"--datadir={WORK}/db", "--innodb-log-file-size=16M",
                    "--innodb-flush-log-at-trx-commit=0"]
DATABASE_SOCKET = f"--socket={WORK}/run/mariadb.sock"
SANITIZER_REPORT = re.compile(r"^.*(?:\w+Sanitizer|runtime error:).*$", re.MULTILINE)


def require_sandbox() -> None:
    if socket.gethostname() != "lab" or LAB != Path("/src/tests/lab"):
        raise RuntimeError("this rewrites /etc/slurm: run it in tests/lab/sandbox")


def install() -> None:
    """Install the variant that was asked for, or the default one if none is installed."""
    require_sandbox()
    if os.environ.get("JOBEFF_LAB_VARIANT") or not shutil.which("jobeff"):
        run(LAB / "build", timeout=900)


def slurm_version() -> str:
    return run("slurmctld", "-V").stdout.split()[-1]


def run_sql(statements: str) -> bool:
    return succeeds("mariadb", "--no-defaults", DATABASE_SOCKET, "--execute", statements)


def is_listening(port: int) -> bool:
    return bool(run("ss", "--no-header", "-lt", f"sport = :{port}").stdout)


def pid_file(name: str) -> Path:
    return WORK / "run" / f"{name}.pid"


def log_file(name: str) -> Path:
    return WORK / "log" / f"{name}.log"


def node_is_up(node: str) -> bool:
    state = run("sinfo", "--noheader", "--nodes", node, "--format=%t", check=False).stdout
    return state.strip() in ("idle", "mix", "alloc", "comp")


def clear_spool() -> None:
    """Keep the directory itself, with the owner and mode that it was given."""
    for path in SPOOL.glob("*"):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


class Cluster:
    """Starts from nothing: no jobs, no accounting rows, and an empty store.

    With `spank`, even an empty one, the nodes measure jobs; it holds the plugin's options
    other than the port, such as "interval=1". `shards` lets jobs share the GPUs.
    """

    def __init__(self, *, slurmdbd: bool = True, gatherer: str = "cgroup",
                 jobcomp: str = "jobeff", extra_lines: Sequence[str] = (),
                 spank: str | None = None, shards: bool = False, name: str = "lab",
                 munge_socket: Path | None = None, swap_percent: int = 0) -> None:
        require_sandbox()
        self.configuration = Configuration(slurmdbd, gatherer, jobcomp, extra_lines, spank, shards,
                                           name, munge_socket, swap_percent)
        where = [f"--socket={munge_socket}"] if munge_socket else []
        self.store = Store()
        self.munged = Daemon(
            "munged", "munge",
            ["munged", "--force", f"--pid-file={pid_file('munged')}",
             f"--log-file={log_file('munged')}", *where],
            pid_file("munged"), log_file("munged"),
            lambda: succeeds("munge", "--no-input", *where))
        self.mariadb = Daemon(
            "mariadb", "mysql",
            ["mariadbd", *DATABASE_OPTIONS, DATABASE_SOCKET, f"--pid-file={pid_file('mariadb')}",
             "--bind-address=127.0.0.1", "--innodb-lock-wait-timeout=900"],
            pid_file("mariadb"), log_file("mariadb"), lambda: run_sql("SELECT 1"))
        self.slurmdbd = Daemon(
            "slurmdbd", "slurm", ["slurmdbd"], pid_file("slurmdbd"), log_file("slurmdbd"),
            lambda: is_listening(6819) and succeeds("sacctmgr", "list", "cluster"))
        self.slurmctld = Daemon(
            "slurmctld", "slurm", ["slurmctld"], pid_file("slurmctld"), log_file("slurmctld"),
            lambda: is_listening(6817) and succeeds("sinfo"))
        self.slurmd = {node: self._slurmd(node) for node in NODES}

    @staticmethod
    def _slurmd(node: str) -> Daemon:
        name = f"slurmd-{node}"
        # The nodes share a machine; the variable tells a stand-in library which one it is on.
        command = ["env", f"JOBEFF_LAB_NODE={node}", "slurmd", "-N", node]
        return Daemon(name, "root", command, pid_file(name), log_file(name),
                      lambda: node_is_up(node))

    def __enter__(self) -> "Cluster":
        try:
            self.start()
        except BaseException:
            self._kill_daemons()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._create_files()
        if AUTH == "munge" or self.configuration.spank is not None:
            self.munged.start()
        if self.configuration.slurmdbd:
            self._start_accounting()
        self.slurmctld.start()
        for slurmd in self.slurmd.values():
            slurmd.start()

    def stop(self) -> None:
        """End the jobs and daemons; raise if a sanitizer has reported to slurmctld's log."""
        try:
            if self.slurmctld.pid:
                run("scancel", "--partition=main", "--quiet", check=False)
                self.wait_until_idle()
                self.slurmctld.stop()
                wait_for("the recorder to end with slurmctld", lambda: not self.recorder_pids())
        finally:
            self._kill_daemons()
        log = self.slurmctld.log()
        if report := SANITIZER_REPORT.search(log):
            raise AssertionError(f"sanitizer report:\n{log[report.start():][:8000]}")

    def reconfigure(self, configuration: Configuration) -> None:
        """Restart Slurm with other settings once its jobs have ended; records are kept."""
        self.wait_until_idle()
        daemons = (self.slurmctld, *self.slurmd.values())
        for daemon in daemons:
            daemon.stop()
        self.configuration = configuration
        configuration.write()
        for daemon in daemons:
            daemon.start()

    def requeue_at_once(self, job: str) -> None:
        """The old run's slurmstepd removes the job's files and cgroups, so it must end first."""
        run("scontrol", "requeue", job)
        self.wait_for_state(job, "PENDING")
        wait_for(f"the steps of job {job} to end",
                 lambda: not succeeds("pgrep", "--full", rf"^slurmstepd: \[{job}\."))
        # slurmd refuses a credential from the second in which it revoked the old run's.
        revoked_by = int(time.time())
        wait_for("the next second", lambda: int(time.time()) > revoked_by)
        hurried = run("scontrol", "update", f"JobId={job}", "StartTime=now", check=False)
        # Slurm's own delay may be over by now.
        if hurried.returncode != 0 and "no longer pending" not in hurried.stderr:
            raise RuntimeError(hurried.stderr)

    def _kill_daemons(self) -> None:
        for daemon in (*self.slurmd.values(), self.slurmctld, self.slurmdbd, self.mariadb,
                       self.munged):
            daemon.kill()

    def _create_files(self) -> None:
        shutil.rmtree(WORK, ignore_errors=True)
        for path, owner in ((WORK / "state", "slurm"), (WORK / "spool", "root"),
                            (WORK / "db", "mysql"), (Path("/run/munge"), "munge"),
                            # For auth/slurm's sockets.
                            (Path("/run/slurmctld"), "slurm"), (Path("/run/slurmdbd"), "slurm")):
            path.mkdir(parents=True, exist_ok=True)
            shutil.chown(path, owner)
        for shared in (WORK / "run", WORK / "log", WORK / "output"):
            shared.mkdir()
            shared.chmod(0o1777)
        self.configuration.write()
        self.store.clear()
        clear_spool()
        if not shutil.which("burn"):
            run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", "/usr/local/bin/burn",
                LAB / "burn.c")

    def _start_accounting(self) -> None:
        run("mariadb-install-db", *DATABASE_OPTIONS, "--skip-test-db", user="mysql")
        self.mariadb.start()
        # With MariaDB 11.8.9's client library, slurmdbd dies if it has to create the database.
        if not run_sql("CREATE DATABASE slurm_acct_db;"
                       " GRANT ALL ON *.* TO slurm@'127.0.0.1' IDENTIFIED BY 'lab'"):
            raise RuntimeError("could not create slurmdbd's database")
        self.slurmdbd.start()
        for entity in (["cluster", self.configuration.name], ["account", "physics"],
                       ["user", "alice,bob", "account=physics"]):
            run("sacctmgr", "--immediate", "add", *entity)

    def submit(self, script: str, *options: str, user: str = USER) -> str:
        """Submit a shell script as a batch job, and return its id."""
        return run("sbatch", "--parsable", f"--output={WORK}/output/%j", *options,
                   f"--wrap={script}", user=user).stdout.strip()

    def output(self, job: str) -> str:
        path = WORK / "output" / job
        return path.read_text(errors="replace") if path.exists() else ""

    def state(self, job: str) -> str:
        return run("squeue", "--noheader", "--states=all", f"--jobs={job}",
                   "--format=%T").stdout.strip()

    def wait_for_state(self, job: str, state: str) -> None:
        wait_for(f"job {job} to be {state}", lambda: self.state(job) == state)

    def wait_until_idle(self) -> None:
        wait_for("every job to end", lambda: not run("squeue", "--noheader").stdout)

    def wait_for_records(self, job: str, count: int = 1, timeout: float = 60) -> list[Record]:
        """Wait until the log has `count` records of a job, its array tasks or its components."""
        def probe() -> list[Record] | None:
            records = [record for record in self.store.logged() if belongs_to(record, job)]
            return records if len(records) >= count else None

        return wait_for(f"{count} record(s) of job {job}", probe, timeout, interval=0.05)

    def recorder_pids(self) -> list[int]:
        """The live recorders, whoever started them."""
        pids = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                program = (process / "cmdline").read_bytes().split(b"\0")[0]
            except OSError:
                continue
            if os.path.basename(program) == b"jobeff-recorder":
                pids.append(int(process.name))
        return pids

    def plugin_messages(self) -> list[str]:
        """What the plugin and the recorder have said in slurmctld's log."""
        return re.findall(r"jobcomp/jobeff:.*", self.slurmctld.log())


def belongs_to(record: Record, job: str) -> bool:
    return re.split(r"[_+]", record["id"])[0] == job
