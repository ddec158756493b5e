"""Running the reader, with no cluster."""

import json
import os
import subprocess


def jobeff(*arguments, status=0, stdin=None, env=None):
    """Run the jobeff on PATH, and require an exit status."""
    result = subprocess.run(
        ["jobeff", *map(str, arguments)], input=stdin, capture_output=True, timeout=60,
        env={**os.environ, "TZ": "UTC", "SLURM_CONF": "/nonexistent/slurm.conf", **(env or {})})
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == status, result.stderr
    return result


def objects(result):
    return [json.loads(line) for line in result.stdout.split("\n")[:-1]]
