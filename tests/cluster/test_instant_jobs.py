"""Jobs that end before slurmdbd has heard of their start, when its row is only a placeholder."""

import pwd

from checks import assert_fields, record_of, records_of
from cluster import USER, Cluster
from polling import wait_for
from processes import run


def test_instant_jobs_have_their_real_identity_and_no_twin(cluster: Cluster) -> None:
    plain = cluster.submit("true", "--job-name=quick")
    array = cluster.submit("true", "--job-name=quick", "--array=1-3")
    het = run("sbatch", "--parsable", "--begin=now+1hour", "--job-name=quick", ":",
              "--job-name=quick", "--wrap=true", user=USER).stdout.strip()
    run("scancel", het)
    record_of(cluster, plain)
    records_of(cluster, array, 3)
    wait_for("six records", lambda: len(cluster.store.logged()) >= 6)
    for record in cluster.store.logged():
        assert_fields(record, name="quick", uid=pwd.getpwnam(USER).pw_uid, partition="main")
    # Newer Slurm accounts for the parts of a job that never started as plain jobs.
    accounted = run("sacct", "-aXnP", "--starttime=now-1hour", "--endtime=now+2hours",
                    "--format=JobID").stdout.split()
    assert sorted(record["id"] for record in cluster.store.logged()) == sorted(accounted)
