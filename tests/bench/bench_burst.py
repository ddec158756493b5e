"""Every node of one very large job reports at once, and none may be lost."""

import asyncio
import hashlib
import math
import pwd
import random
import resource
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from accounting import job_columns, load, step_columns
from cluster import Cluster
from command import cost_of
from configuration import SUMMARY_PORT
from importing import IMPORTED, import_afresh
from munge import seal, unseal
from polling import wait_for
from processes import run
from recorder import last_sweep
from store import Record
from synthetic import Job, ended_jobs, make_steps
from table import Peer, Row
from usage import cpu_seconds, peak_rss_mib

NODES, CPUS, MEMORY_MIB, GPUS = 5000, 64, 256 << 10, 4
ELAPSED, BUCKETS, BUCKET_SECONDS = 4800, 32, 160
# The ending step's one try; then the resident courier's limits, and the time between its rounds.
ATTEMPT_LIMIT, CONNECT_LIMIT, RECEIPT_LIMIT, PAUSE = 0.2, 3, 15, 2
MOST_TRIES = 10
SHOWN = Path("/var/tmp/shown")


@dataclass
class Node:
    name: str
    cpu_seconds: float
    memory_peak_bytes: int
    summary: bytes
    credentials: list[bytes] = field(default_factory=list)
    tries: int = 0
    receipt: bytes = b""


def make_node(number: int, job: Job) -> Node:
    """In the format of common/nodes/summary.c, with as many digits as real figures have."""
    chance = random.Random(number)
    name, start = f"n{number:04}", job.start // BUCKET_SECONDS * BUCKET_SECONDS
    spans = [max(0, min(job.end, edge + BUCKET_SECONDS) - max(job.start, edge))
             for edge in range(start, start + BUCKETS * BUCKET_SECONDS, BUCKET_SECONDS)]
    cpu, memory, gpu = ([span * most * chance.uniform(0.5, 0.9) for span in spans]
                        for most in (CPUS, MEMORY_MIB / 2, GPUS))
    peak = chance.randrange(MEMORY_MIB << 19, MEMORY_MIB << 20)
    figures = [job.id, job.start, job.end, 0, sum(cpu), 0.95 * CPUS, 10, peak,
               round(sum(memory) * 2**20 / ELAPSED), 0, CPUS, 1 << 28, peak, start,
               BUCKET_SECONDS, *cpu, *memory, *gpu, GPUS]
    for index in range(GPUS):
        figures += [index, sum(gpu) / GPUS / ELAPSED, 1, chance.randrange(80 << 30), 80 << 30, 0]
    text = " ".join(["jobeff-summary-1", name, *(f"{figure:.15g}" for figure in figures)])
    return Node(name, sum(cpu), peak, f"{text}\n".encode())


def insert_job(job: Job) -> None:
    held = (f"1={NODES * CPUS},2={NODES * MEMORY_MIB},4={NODES},5={NODES * CPUS},"
            f"1001={NODES * GPUS}")
    wide: dict[str, int | str] = {"nodelist": f"n[0001-{NODES}]", "nodes_alloc": NODES,
                                  "tres_alloc": held}
    load("lab_step_table", [{**step_columns(job, step), **(wide if step.name != "batch" else {})}
                            for step in job.steps])
    load("lab_job_table", [{**job_columns(job), **wide, "tres_req": held}])


async def exchange(credential: bytes) -> bytes:
    loop = asyncio.get_running_loop()
    with socket.socket() as connection:
        connection.setblocking(False)
        # Not awaited, or the first node would be silent until the last had connected.
        connection.connect_ex(("127.0.0.1", SUMMARY_PORT))
        async with asyncio.timeout(CONNECT_LIMIT):
            await loop.sock_sendall(connection, credential)
        line = b""
        async with asyncio.timeout(RECEIPT_LIMIT):
            while part := await loop.sock_recv(connection, 1024):
                line += part
        return line


async def deliver(node: Node, reader: int) -> None:
    while node.tries < MOST_TRIES:
        credential = node.credentials.pop() if node.credentials else seal(node.summary, reader)
        node.tries += 1
        with suppress(OSError):
            async with asyncio.timeout(ATTEMPT_LIMIT if node.tries == 1 else None):
                node.receipt = await exchange(credential)
        if node.receipt:
            return
        await asyncio.sleep(random.uniform(0, PAUSE))


async def deliver_all(nodes: list[Node], reader: int) -> None:
    await asyncio.gather(*(deliver(node, reader) for node in nodes))


def is_acknowledged(node: Node, signer: int) -> bool:
    expected = f"jobeff-receipt-1 {hashlib.sha256(node.summary).hexdigest()}".encode()
    return bool(node.receipt) and unseal(node.receipt) == (expected, signer)


def check(record: Record, nodes: list[Node]) -> None:
    if record["usage_source"] != "nodes":
        raise AssertionError(f"the record is not from the nodes:\n"
                             f"{run('jobeff', 'status', check=False).stdout}")
    if ([(entry["node"], entry["memory_peak_bytes"]) for entry in record["per_node"]]
            != [(node.name, node.memory_peak_bytes) for node in nodes]):
        raise AssertionError("per_node does not hold each node once, with its figures")
    for name in ("cpu_seconds", "memory_peak_bytes"):
        if not math.isclose(record[name], sum(getattr(node, name) for node in nodes)):
            raise AssertionError(f"{name} is not the sum of the nodes': {record[name]}")


def measure() -> Iterator[Row]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    slurm = pwd.getpwnam("slurm").pw_uid
    with Cluster(spank="") as cluster:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        wait_for("the recorder to make its store", lambda: last_sweep(cluster.store))
        recorder, = cluster.recorder_pids()
        end = int(time.time())
        job = replace(next(ended_jobs(1, last_end=end, per_second=1)), state="COMPLETED",
                      submit=end - ELAPSED, start=end - ELAPSED, limit_minutes=120,
                      steps=make_steps(random.Random(0), 3, end - ELAPSED, end, CPUS, MEMORY_MIB))
        nodes = [make_node(number, job) for number in range(1, NODES + 1)]
        # Beforehand, since real nodes each have their own munged.
        signing = time.monotonic()
        for node in nodes:
            node.credentials = [seal(node.summary, slurm) for _ in range(2)]
        signing = (time.monotonic() - signing) / 2

        insert_job(job)
        idle_rss, idle_cpu = peak_rss_mib(recorder), cpu_seconds(recorder)
        started = time.time()
        asyncio.run(deliver_all(nodes, slurm))
        acknowledged = time.time() - started
        record, = cluster.wait_for_records(str(job.id))
        log = cluster.store.log

        opening = time.monotonic()
        lost = sum(not is_acknowledged(node, slurm) for node in nodes)
        opening = time.monotonic() - opening
        yield Row(f"burst of {NODES:,} nodes: lost", lost, "nodes", at_most=0)
        for tries, name in ((2, "second"), (3, "third")):
            yield Row(f"burst: needed a {name} try", sum(node.tries >= tries for node in nodes),
                      "nodes")
        yield Row("burst: until all are acknowledged", acknowledged, "s",
                  Peer("MUNGE alone", signing + opening))
        yield Row("burst: until the job is logged", log.stat().st_mtime - started, "s")
        yield Row("burst: recorder's CPU time", cpu_seconds(recorder) - idle_cpu, "s")
        yield Row("burst: recorder's peak RSS", peak_rss_mib(recorder), "MiB",
                  Peer("idle", idle_rss))
        check(record, nodes)
        yield Row("burst: the log's line", log.stat().st_size / 2**20, "MiB")

        shown = min(cost_of("jobeff", "show", str(job.id), output=SHOWN) for _ in range(3))
        if f"{NODES * GPUS}" not in SHOWN.read_text().replace(",", ""):
            raise AssertionError(f"show does not count the GPUs:\n{SHOWN.read_text()[:4000]}")
        imported = min(import_afresh(1, log) for _ in range(3))
        if cluster.store.listed("--store", str(IMPORTED.directory)) != [record]:
            raise AssertionError("the imported record differs from the logged one")
    for command, cost in (("show", shown), ("import", imported)):
        yield Row(f"burst: {command}, time", 1e3 * cost.seconds, "ms")
        yield Row(f"burst: {command}, peak RSS", cost.peak_rss_mib, "MiB")
