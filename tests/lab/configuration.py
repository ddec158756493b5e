"""The lab cluster's files in /etc/slurm."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ETC = Path("/etc/slurm")
WORK = Path("/var/tmp/cluster")
SPOOL = Path("/var/spool/jobeff")
SUMMARY_PORT = 6830
NODES = ("n1", "n2")
NODE_CPUS = 16
NODE_MEMORY_MIB = 8192
KILL_WAIT_SECONDS = 3
# "munge", or "slurm" from Slurm 23.11.
AUTH = os.environ.get("JOBEFF_LAB_AUTH", "munge")


def write_lines(name: str, lines: Sequence[str]) -> Path:
    path = ETC / name
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def write_secret(name: str, lines: Sequence[str]) -> None:
    path = write_lines(name, lines)
    path.chmod(0o600)
    shutil.chown(path, "slurm")


def write_plugstack(options: str | None) -> None:
    """Each step reads this file as it starts. None leaves the plugin out."""
    write_lines("plugstack.conf", [] if options is None else
                [f"optional spank_jobeff.so port={SUMMARY_PORT} {options}".rstrip()])


@dataclass(frozen=True)
class Configuration:
    slurmdbd: bool = True
    gatherer: str = "cgroup"
    jobcomp: str = "jobeff"
    extra_lines: Sequence[str] = ()
    spank: str | None = None
    shards: bool = False
    name: str = "lab"
    munge_socket: Path | None = None
    swap_percent: int = 0

    def write(self) -> None:
        write_lines("slurm.conf", self._slurm_conf())
        write_lines("cgroup.conf", self._cgroup_conf())
        write_plugstack(self.spank)
        # Slurm allocates any device file as a GPU.
        write_lines("gres.conf", ["Name=gpu Type=a100 File=/dev/zero",
                                  "Name=gpu Type=a100 File=/dev/full",
                                  "Name=gpu Type=v100 File=/dev/random",
                                  *(["Name=shard Count=6"] if self.shards else [])])
        if AUTH == "slurm":
            write_secret("slurm.key", ["the key of a throw-away cluster " * 4])
        write_secret("slurmdbd.conf", [
            f"AuthType=auth/{AUTH}",
            *([f"AuthInfo=socket={self.munge_socket}"] if self.munge_socket else []),
            "DbdHost=localhost",
            "SlurmUser=slurm",
            f"PidFile={WORK}/run/slurmdbd.pid",
            f"LogFile={WORK}/log/slurmdbd.log",
            "StorageType=accounting_storage/mysql",
            "StorageHost=127.0.0.1",
            "StorageUser=slurm",
            "StoragePass=lab",
        ])

    def _slurm_conf(self) -> list[str]:
        accounting = [
            "AccountingStorageType=accounting_storage/slurmdbd",
            "AccountingStorageHost=localhost",
            "AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:v100",
        ]
        measuring = [f"JobCompParams=port={SUMMARY_PORT}", "PrologFlags=Contain"]
        munge = [f"AuthInfo=socket={self.munge_socket}",
                 f"AccountingStoragePass={self.munge_socket}"]
        gres = "gpu:a100:2,gpu:v100:1" + (",shard:6" if self.shards else "")
        nodes = [
            f"NodeName={node} NodeAddr=127.0.0.1 Port={port} Sockets=2 CoresPerSocket=4"
            f" ThreadsPerCore=2 RealMemory={NODE_MEMORY_MIB} Gres={gres}"
            for port, node in enumerate(NODES, start=7001)
        ]
        return [
            f"ClusterName={self.name}",
            "SlurmctldHost=lab",
            f"AuthType=auth/{AUTH}",
            f"CredType=cred/{AUTH}",
            "SlurmUser=slurm",
            f"StateSaveLocation={WORK}/state",
            f"SlurmdSpoolDir={WORK}/spool/%n",
            f"SlurmctldPidFile={WORK}/run/slurmctld.pid",
            f"SlurmdPidFile={WORK}/run/slurmd-%n.pid",
            f"SlurmctldLogFile={WORK}/log/slurmctld.log",
            f"SlurmdLogFile={WORK}/log/slurmd-%n.log",
            "MailProg=/bin/true",
            "MpiDefault=none",
            "ProctrackType=proctrack/cgroup",
            "TaskPlugin=task/cgroup",
            "SelectType=select/cons_tres",
            "SelectTypeParameters=CR_Core_Memory",
            "DefMemPerCPU=128",
            "GresTypes=gpu,shard" if self.shards else "GresTypes=gpu",
            "# The nodes claim more hardware than the machine has.",
            "SlurmdParameters=config_overrides",
            "# Short delays keep the tests quick.",
            "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
            "bf_interval=1,requeue_delay=1",
            f"KillWait={KILL_WAIT_SECONDS}",
            "ReturnToService=2",
            "JobAcctGatherFrequency=1",
            f"JobAcctGatherType=jobacct_gather/{self.gatherer}",
            f"JobCompType=jobcomp/{self.jobcomp}",
            *(accounting if self.slurmdbd else []),
            *(measuring if self.spank is not None else []),
            *(munge if self.munge_socket else []),
            *nodes,
            "PartitionName=main Nodes=ALL Default=YES",
            *self.extra_lines,
        ]

    def _cgroup_conf(self) -> list[str]:
        # Without the swap limit, a job on a machine with swap never runs out of memory.
        limits = ["ConstrainRAMSpace=yes", "ConstrainSwapSpace=yes",
                  f"AllowedSwapSpace={self.swap_percent}"]
        if Path("/sys/fs/cgroup/cgroup.controllers").exists():
            return ["CgroupPlugin=cgroup/v2", "IgnoreSystemd=yes", *limits]
        return ["CgroupPlugin=cgroup/v1", *limits]
