"""What scripts/demo runs inside the sandbox."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from cluster import LAB, Cluster, slurm_version
from configuration import write_lines
from processes import run


class Job(NamedTuple):
    name: str
    user: str
    options: str
    script: str
    story: str


GPUS = Path("/var/tmp/nvml/n1")
NVML = "/usr/local/lib/nvml_stand_in.so"

JOBS = [
    Job("well-sized", "alice", "--cpus-per-task=2 --mem=250M --time=1",
        "burn 8 100 & burn 8 100; wait", "keeps its two CPUs busy and fills its memory"),
    Job("idle-cores", "bob", "--cpus-per-task=12 --mem=150M --time=1", "burn 2 100 1",
        "asks for 12 CPUs and runs one thread"),
    Job("spare-memory", "bob", "--mem=6G --time=8:00:00", "burn 2 100 1",
        "asks for 6 GiB and 8 hours, and needs 100 MiB for seconds"),
    Job("two-steps", "alice", "--nodes=1 --ntasks=2 --cpus-per-task=2 --mem=500M --time=1",
        "for i in 1 2; do srun --exact -n1 --mem=250M burn 1 200 2 & done; wait",
        "runs two steps of 200 MiB at once"),
    Job("one-node-of-two", "bob", "--nodes=2 --mem=500M --time=1",
        "burn 0 50 2; burn 3 300; burn 0 50 2", "holds two nodes, and works in a burst on one"),
    Job("one-gpu-of-three", "alice", "--nodelist=n1 --gres=gpu:3 --mem=150M --time=1",
        f"sleep 1; echo 95 >{GPUS}/0/utilization; echo 12000 >{GPUS}/0/used_mib; burn 3 100 1",
        "holds three GPUs and uses one (they are a stand-in library's)"),
    Job("out-of-memory", "alice", "--mem=100M --time=1", "burn 0.5 90 2; burn 0 400",
        "outgrows its 100 MiB"),
]


def heading(text: str) -> None:
    print(f"\n== {text}")


def show(*command: str) -> None:
    heading(shlex.join(command))
    print(run(*command).stdout, end="")


def pretend_to_have_gpus() -> None:
    run("gcc", "-shared", "-fPIC", "-o", NVML, LAB.parent / "nodes/nvml_stand_in.c")
    for index in "012":
        (GPUS / index).mkdir(parents=True)
        for name, value in (("utilization", "0"), ("used_mib", "0"), ("total_mib", "40960")):
            (GPUS / index / name).write_text(value)
            (GPUS / index / name).chmod(0o666)


def main() -> None:
    heading("Building and installing jobeff in a throw-away system")
    run(LAB / "build", timeout=900)
    heading(f"Starting Slurm {slurm_version()} on two nodes, with both of jobeff's plugins")
    print("These jobs take seconds, so nodes sample every second and advice trusts short runs.")
    pretend_to_have_gpus()
    write_lines("jobeff.conf", ["AdviceShortestRunSeconds=1"])
    with Cluster(spank=f"interval=1 nvml={NVML}") as cluster:
        heading("Running jobs")
        ids = {}
        for job in JOBS:
            ids[job.name] = cluster.submit(job.script, f"--job-name={job.name}",
                                           *job.options.split(), user=job.user)
            print(f"{ids[job.name]:>3}  {job.name:<17} {job.story}")
            # One at a time: the nodes claim more CPUs than this machine may have.
            cluster.wait_for_records(ids[job.name])
        show("jobeff", "list")
        show("jobeff", "show", ids["one-node-of-two"])
        show("jobeff", "show", ids["one-gpu-of-three"])
        show("jobeff", "advise", ids["idle-cores"], ids["spare-memory"])
        show("tail", "-n1", f"{cluster.store.directory}/jobs.jsonl")
        heading("Removing the cluster")


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, TimeoutError) as error:
        sys.exit("\n".join([f"demo: {error}", *getattr(error, "__notes__", [])]))
    except KeyboardInterrupt:
        sys.exit(130)
