"""The one command of docs/cookbook.md that needs slurmdbd."""

import re
from pathlib import Path

from checks import record_of
from cluster import Cluster
from processes import run


def test_the_year_is_verified_against_accounting(cluster: Cluster) -> None:
    page = (Path(__file__).parents[2] / "docs/cookbook.md").read_text()
    (command,) = re.findall(r"^jobeff status .+$", page, re.MULTILINE)
    record_of(cluster, cluster.submit("true"))
    # By default, runs of the last few minutes are left to settle.
    result = run(*command.split(), "-E", "now+1minute")
    assert re.search(r"Verified: 1 runs? .* 0 missing", result.stdout)
    assert "Status: healthy" in result.stdout
