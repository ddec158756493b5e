"""A recorder that runs by itself, as it does under systemd."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from cluster import log_file

LOG = log_file("recorder")


@contextmanager
def standalone_recorder() -> Iterator["subprocess.Popen[bytes]"]:
    """Ends it with SIGKILL."""
    with LOG.open("w") as log, subprocess.Popen(
            ["jobeff-recorder"], user="slurm", group="slurm", extra_groups=[], cwd="/",
            stdin=subprocess.DEVNULL, stdout=log, stderr=log) as recorder:
        try:
            yield recorder
        finally:
            recorder.kill()
