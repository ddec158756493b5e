"""Both ends of a summary's way from a node to the recorder, played by a test."""

import hashlib
import pwd
import socket
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cluster import Cluster
from configuration import SPOOL, SUMMARY_PORT, write_plugstack
from polling import SLOWDOWN
from processes import run

COURIER = Path("/usr/sbin/jobeff-courier")
# No resident courier looks in this spool, and no recorder listens on this port.
HELD = SPOOL.with_name("jobeff-held")
OTHER_PORT = SUMMARY_PORT + 1
PATIENCE = 60 * SLOWDOWN


def resident_couriers() -> set[int]:
    found = run("pgrep", "--full", "jobeff-courier .*--resident", check=False)
    return {int(pid) for pid in found.stdout.split()}


def spooled(job: str = "*", spool: Path = SPOOL) -> list[Path]:
    return sorted(spool.glob(f"{job}.*.summary"))


def stored_summaries(cluster: Cluster, job: str) -> int:
    with closing(sqlite3.connect(f"file:{cluster.store.database}?mode=ro", uri=True)) as db:
        return int(db.execute("SELECT count(*) FROM node_summaries WHERE job_id = ?",
                              (int(job),)).fetchone()[0])


@contextmanager
def plugin_options(options: str) -> Iterator[None]:
    """For the steps that start meanwhile. A later port= overrides the usual one."""
    write_plugstack(options)
    try:
        yield
    finally:
        write_plugstack("")


@contextmanager
def holding_summaries() -> Iterator[None]:
    with plugin_options(f"spool={HELD} port={OTHER_PORT}"):
        yield


def munge(*command: str, text: bytes, user: str) -> subprocess.CompletedProcess[bytes]:
    account = pwd.getpwnam(user)
    return subprocess.run(command, input=text, user=account.pw_uid, group=account.pw_gid,
                          extra_groups=[], capture_output=True, timeout=PATIENCE)


def seal(text: bytes, signer: str = "root", reader: str = "slurm") -> bytes:
    result = munge("munge", f"--restrict-uid={reader}", text=text, user=signer)
    assert result.returncode == 0, result.stderr
    return result.stdout


def unseal(line: bytes, reader: str) -> subprocess.CompletedProcess[bytes]:
    return munge("unmunge", "--metadata=/dev/null", text=line, user=reader)


def receipt(summary: bytes) -> bytes:
    return b"jobeff-receipt-1 " + hashlib.sha256(summary).hexdigest().encode()


def altered(summary: bytes, moment: float, memory_peak: int) -> bytes:
    """The summary, as if it began and ended at another moment."""
    words = summary.split(b" ")
    words[3] = words[4] = str(moment).encode()
    words[9] = str(memory_peak).encode()
    return b" ".join(words)


def connect() -> socket.socket:
    return socket.create_connection(("127.0.0.1", SUMMARY_PORT), timeout=PATIENCE)


def answer_on(connection: socket.socket) -> bytes:
    """Empty if the other end hangs up; raises if it neither answers nor does that."""
    with suppress(ConnectionError), connection.makefile("rb") as stream:
        return stream.readline()
    return b""


def send(data: bytes) -> bytes:
    with connect() as connection:
        with suppress(ConnectionError):
            connection.sendall(data)
        return answer_on(connection)


def start_courier(summary: Path, port: int) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [COURIER, f"--spool={summary.parent}", "--hosts=127.0.0.1", f"--port={port}",
         f"--slurm-uid={pwd.getpwnam('slurm').pw_uid}", summary.name],
        stderr=subprocess.PIPE, text=True)


def deliver_to_impostor(summary: Path,
                        answer: Callable[[bytes], bytes | None]) -> tuple[bytes, str]:
    """What a courier sent, and its complaint. An answer of None keeps it waiting."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        with start_courier(summary, server.getsockname()[1]) as courier:
            with server.accept()[0] as connection:
                line = answer_on(connection)
                if (reply := answer(summary.read_bytes())) is not None:
                    with suppress(OSError):
                        connection.sendall(reply)
                        connection.shutdown(socket.SHUT_WR)
                complaint = courier.communicate(timeout=PATIENCE)[1]
    assert courier.returncode == (1 if complaint else 0)
    return line, complaint
