"""A backup controller on a second loopback address, with a store of its own."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cluster import log_file, pid_file
from configuration import ETC, WORK, Configuration, write_lines
from processes import Daemon, run
from store import Store
from trial import Trial

BACKUP_STORE = Store(WORK / "backup-store")


def switch_to(trial: Trial, configuration: Configuration) -> None:
    with trial.controller_stopped():
        configuration.write()
    for slurmd in trial.cluster.slurmd.values():
        slurmd.restart()


@contextmanager
def backup_controller(trial: Trial) -> Iterator[Daemon]:
    with Path("/etc/hosts").open("a") as hosts:
        hosts.write("127.0.0.2 backup\n")
    BACKUP_STORE.directory.mkdir()
    shutil.chown(BACKUP_STORE.directory, "slurm")
    usual = trial.cluster.configuration
    # Both use one port, so each must bind to its own address only.
    switch_to(trial, replace(usual, extra_lines=[
        *usual.extra_lines, "SlurmctldHost=backup", "CommunicationParameters=NoCtldInAddrAny",
        # A client that meets a backup in standby sleeps for half of this.
        "SlurmctldTimeout=10"]))
    own_conf = write_lines("backup.conf", [
        f"Include {ETC}/slurm.conf", f"SlurmctldPidFile={pid_file('backup')}",
        f"SlurmctldLogFile={log_file('backup')}", f"JobCompLoc={BACKUP_STORE.directory}"])
    backup = Daemon(
        "backup", "root",
        ["unshare", "--uts", "sh", "-c", "hostname backup && exec setpriv --reuid=slurm"
         f" --regid=slurm --clear-groups slurmctld -f {own_conf}"],
        pid_file("backup"), log_file("backup"),
        lambda: "at backup is UP" in run("scontrol", "ping", check=False).stdout)
    backup.log_file.touch()
    shutil.chown(backup.log_file, "slurm")
    try:
        backup.start()
        yield backup
    finally:
        backup.kill()
        print(*backup.log().splitlines()[-20:], sep="\n")
        switch_to(trial, usual)
