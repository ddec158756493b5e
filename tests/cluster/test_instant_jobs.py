"""Jobs that end before slurmdbd has heard of their start, when its row is only a placeholder."""

import pwd

from checks import assert_fields, record_of, records_of
from cluster import USER, Cluster
from processes import run


def test_instant_jobs_have_their_real_identity_and_no_twin(cluster: Cluster) -> None:
    plain = cluster.submit("true", "--job-name=quick")
    array = cluster.submit("true", "--job-name=quick", "--array=1-3")
    het = run("sbatch", "--parsable", "--begin=now+1hour", "--job-name=quick", ":",
              "--job-name=quick", "--wrap=true", user=USER).stdout.strip()
    run("scancel", het)
    for record in (record_of(cluster, plain), *records_of(cluster, array, 3),
                   *records_of(cluster, het, 2)):
        assert_fields(record, name="quick", uid=pwd.getpwnam(USER).pw_uid, partition="main")
    assert {record["id"] for record in cluster.store.logged()} == {
        plain, f"{array}_1", f"{array}_2", f"{array}_3", f"{het}+0", f"{het}+1"}
