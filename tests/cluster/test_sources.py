"""The plugin, `import --slurmdbd` and each of sacct's formats agree about the same jobs."""

import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from cluster import DATABASE_SOCKET, USER, Cluster, slurm_version
from configuration import ETC, WORK
from polling import wait_for
from processes import run
from store import Record, Store

STEP = "srun --exact --ntasks=1 --mem=100M burn"
JOBS = [
    ("srun burn 0.2 60 1; srun burn 0.1 30 1", "--time=10"),
    (f"{STEP} 0.1 60 3 & {STEP} 0.1 30 3 & wait", "-N1", "--ntasks=2", "-c2", "--mem=300M"),
    ("srun burn 0.1 30 2", "--nodes=2", "--mem=1500M"),
    ("burn 0.1 20 1", "--array=0-2"),
    ("burn 0.1 1; exit 3",),
    ("burn 0.1 1; kill -USR1 $$",),
    ("burn 0.1 30 1; burn 0 400", "--mem=100M"),
    ("sleep 2; scontrol update JobId=$SLURM_JOB_ID NumNodes=1; sleep 2", "--nodes=2"),
    ("sleep 1", "--gres=gpu:a100:1,gpu:v100:1"),
    ("burn 0 20 1", "--mem-per-cpu=100M", "--cpus-per-task=4"),
    ("true", "--job-name=a|b\nc"),
    ("burn 0 20 1", "--mem=0"),
]
# The array has two more; then the resize, the cancelled range, two parts, and a requeue's two.
RUNS = len(JOBS) + 2 + 1 + 1 + 2 + 2

# The options of sacct, and the bytes to which it may round a size.
FORMATS = {
    "text": (["-P", "-o", "ALL"], 0.01 * 2**20),
    "noconvert": (["-P", "-o", "ALL", "--noconvert"], 0),
    "gigabytes": (["-p", "-o", "ALL", "--units=G"], 0.01 * 2**30),
    "json": (["--json"], 0),
}
SINCE = "now-10minutes"


@pytest.fixture(scope="module")
def recorded(cluster: Cluster) -> list[Record]:
    """The plugin's records. The cancelled range is the first to end."""
    cancelled = cluster.submit("true", "--begin=now+1hour", "--array=1-50")
    run("scancel", cancelled)
    requeued = cluster.submit('burn 0.1 20; [ "$SLURM_RESTART_COUNT" ] || sleep 600', "--requeue")
    for job in JOBS:
        cluster.submit(*job)
    wait_for("the first run to burn", lambda: "burnt" in cluster.output(requeued))
    run("salloc", "--mem=200M", ":", "--cpus-per-task=4", "--mem=400M",
        "srun", "--het-group=0,1", "burn", "0.1", "30", "1", user=USER)
    cluster.requeue_at_once(requeued)
    cluster.wait_until_idle()
    wait_for("every run's record", lambda: len(cluster.store.logged()) >= RUNS)
    records = in_order(cluster.store.listed())
    assert len(records) == RUNS
    return records


def in_order(records: list[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (record["id"], record["submit_time"]))


def records_in(store: Path) -> list[Record]:
    return in_order(Store().listed(f"--store={store}"))


def new_store(owner: str = "root") -> Path:
    directory = Path(tempfile.mkdtemp(dir=WORK))
    shutil.chown(directory, owner)
    return directory


def import_arguments(source: str) -> list[str]:
    if source == "slurmdbd":
        return ["--slurmdbd", "-S", SINCE]
    path = WORK / f"sacct.{source}"
    # Without states, sacct leaves out a job that was cancelled before it became eligible.
    path.write_text(run("sacct", "-aD", "-S", SINCE, "-E", "now", "--state=CA,CD,F,OOM,RQ,RS",
                        *FORMATS[source][0]).stdout)
    return ["--threads-per-core=2", "--gatherer=cgroup", str(path)]


def tolerance(field: str, record: Record, size_step: float) -> float:
    """sacct prints CPU time in milliseconds, and sizes with two decimals."""
    if field.endswith("_bytes"):
        return size_step
    if field == "memory_efficiency":
        return 0.001 + 2 * size_step / (record["memory_bytes"] or 1)
    return 0.01 if isinstance(record[field], float) else 0


def differences(imported: list[Record], recorded: list[Record], lacking: set[str],
                size_step: float) -> list[str]:
    """A field that the source lacks may be unknown, but never wrong."""
    assert [record["id"] for record in imported] == [record["id"] for record in recorded]
    found = []
    for got, wanted in zip(imported, recorded):
        # Only slurm.conf and Slurm's release tell whether memory includes the page cache.
        notes = [note for note in wanted["notes"] if note != "memory_may_include_cache"]
        # A peak that sacct rounds to zero is taken as unknown.
        tiny = (wanted["memory_peak_bytes"] or 0) < size_step / 2
        optional = lacking | ({"memory_peak_bytes", "memory_efficiency"} if tiny else set())
        for field, value in {**wanted, "notes": notes}.items():
            margin = tolerance(field, wanted, size_step)
            expected = pytest.approx(value, abs=margin) if margin and value else value
            if got[field] != expected and not (field in optional and got[field] is None):
                found.append(f"{got['id']} {got['state']} {field}: {got[field]!r}, not {value!r}")
    return found


def test_slurmdbd_gives_the_plugins_records(recorded: list[Record]) -> None:
    store = new_store()
    run("jobeff", "import", f"--store={store}", *import_arguments("slurmdbd"))
    assert records_in(store) == recorded


@pytest.mark.parametrize("source", FORMATS)
def test_sacct_gives_the_plugins_records(recorded: list[Record], source: str) -> None:
    store = new_store()
    run("jobeff", "import", f"--store={store}", *import_arguments(source))
    # sacct says nothing about the nodes' size.
    lacking = {"exclusive", "uid" if source == "json" else "memory_request_kind"}
    if source == "json" and slurm_version().startswith("22.05."):
        # It reports every exit as a success, and drops the flag for memory per CPU.
        lacking |= {"exit_code", "memory_request_kind"}
    found = differences(records_in(store), recorded, lacking, FORMATS[source][1])
    assert not found, "\n".join(found)


@pytest.mark.parametrize("source", ["slurmdbd", *FORMATS])
def test_import_beside_the_recorder_changes_nothing(cluster: Cluster, recorded: list[Record],
                                                    source: str) -> None:
    store, recorders = cluster.store, cluster.recorder_pids()
    before = store.rows(), store.logged()
    result = run("jobeff", "import", *import_arguments(source))
    assert f"0 runs added, 0 amended, {len(recorded)} already stored" in result.stderr
    assert {path.owner() for path in store.directory.iterdir()} == {"slurm"}
    assert (store.rows(), store.logged()) == before
    assert recorders and cluster.recorder_pids() == recorders


@pytest.fixture(scope="module")
def narrow_queries(cluster: Cluster, recorded: list[Record]) -> None:
    with (ETC / "slurmdbd.conf").open("a") as conf:
        conf.write("MaxQueryTimeRange=00:00:05\n")
    cluster.slurmdbd.restart()
    refused = run("sacct", "-S", "now-1minute", user=USER, check=False)
    assert "Too wide" in refused.stdout + refused.stderr


def users_import(store: Path, recorded: list[Record]) -> list[str]:
    start = min(record["submit_time"] for record in recorded) - 30
    return ["jobeff", "import", f"--store={store}", "--slurmdbd",
            f"--start={run('date', f'--date=@{start}', '+%FT%T').stdout.strip()}"]


@pytest.mark.usefixtures("narrow_queries")
def test_user_imports_within_max_query_time_range(recorded: list[Record]) -> None:
    store = new_store(USER)
    run(*users_import(store, recorded), user=USER)
    assert records_in(store) == recorded


@contextmanager
def steps_locked() -> Iterator[None]:
    """slurmdbd can then list jobs, but not fetch them."""
    with subprocess.Popen(["mariadb", "--no-defaults", DATABASE_SOCKET, "--unbuffered", "-N"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        assert client.stdin and client.stdout
        print("LOCK TABLES slurm_acct_db.lab_step_table WRITE; SELECT 'locked';",
              file=client.stdin, flush=True)
        assert client.stdout.readline() == "locked\n"
        yield


@pytest.mark.usefixtures("narrow_queries")
def test_interrupted_import_carries_on(recorded: list[Record]) -> None:
    store = new_store(USER)
    command = users_import(store, recorded)
    with steps_locked(), subprocess.Popen(command, user=USER, cwd="/") as importer:
        try:
            wait_for("the cancelled range, which needs no steps", lambda: run(
                "jobeff", "list", "--json", f"--store={store}", user=USER, check=False).stdout, 20)
        finally:
            importer.send_signal(signal.SIGINT)
    assert importer.returncode != 0
    kept = len(records_in(store))
    assert 0 < kept < RUNS
    result = run(*command, user=USER)
    assert f"{RUNS - kept} runs added, 0 amended, {kept} already stored" in result.stderr
    assert records_in(store) == recorded
