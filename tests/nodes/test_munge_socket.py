"""A site whose munged is not on the default socket."""

from cluster import Cluster, log_file
from configuration import WORK
from polling import wait_for
from processes import succeeds


def test_summaries_are_signed_by_the_munged_that_slurm_uses() -> None:
    with Cluster(spank="", munge_socket=WORK / "run/munge.socket") as cluster:
        assert not succeeds("munge", "--no-input")
        cluster.wait_for_records(cluster.submit("burn 0 40 1"))
        wait_for("the node's figures",
                 lambda: cluster.store.listed()[0]["usage_source"] == "nodes")
        assert "MUNGE" not in log_file("slurmd-n1").read_text()
