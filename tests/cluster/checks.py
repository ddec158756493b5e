"""Assertions that the cluster tests share."""

import pytest

from cluster import Cluster, belongs_to
from store import Record

MIB = 1024 * 1024


def records_of(cluster: Cluster, job: str, count: int = 1, timeout: float = 60) -> list[Record]:
    """A job's records, oldest first: exactly `count`, the same wherever they are read."""
    def own(records: list[Record]) -> list[Record]:
        return sorted((record for record in records if belongs_to(record, job)),
                      key=lambda record: (record["submit_time"], record["id"]))

    logged = own(cluster.wait_for_records(job, count, timeout))
    assert len(logged) == count
    assert own(cluster.store.listed()) == logged
    rows = own(cluster.store.rows())
    assert len(rows) == count
    for row, record in zip(rows, logged):
        assert_row_matches(row, record)
        assert_derived_figures(record)
    return logged


def record_of(cluster: Cluster, job: str, timeout: float = 60) -> Record:
    return records_of(cluster, job, 1, timeout)[0]


def assert_row_matches(row: Record, record: Record) -> None:
    """Lists have an encoding of their own in SQLite; `jobeff list` has shown them to match."""
    for name, value in record.items():
        if not isinstance(value, list):
            assert row[name] == (rounded(value) if isinstance(value, float) else value), name


def rounded(value: float) -> object:
    return pytest.approx(value, abs=0.001)


def assert_derived_figures(record: Record) -> None:
    elapsed = record["elapsed_seconds"]
    if record["cpu_seconds"] is not None and elapsed:
        assert record["cpu_efficiency"] == rounded(
            record["cpu_seconds"] / (elapsed * record["cpus"]))
    if record["memory_peak_bytes"] is not None:
        assert record["memory_efficiency"] == rounded(
            record["memory_peak_bytes"] / record["memory_bytes"])
    if record["time_limit_seconds"] and elapsed:
        assert record["time_efficiency"] == rounded(elapsed / record["time_limit_seconds"])


def assert_fields(record: Record, **expected: object) -> None:
    assert {name: record[name] for name in expected} == expected


def assert_cpu(record: Record, seconds: float, lost: float = 0) -> None:
    """Shells and srun add a little; `lost` allows for Slurm's polls in whole seconds."""
    assert seconds - lost - 0.05 <= record["cpu_seconds"] <= seconds + 0.5


def assert_memory(record: Record, mib: int) -> None:
    """Shells, srun and their page cache add a little."""
    assert mib <= record["memory_peak_bytes"] / MIB <= mib + 40


def assert_never_started(record: Record) -> None:
    assert_fields(record, state="CANCELLED", cpu_seconds=None, memory_peak_bytes=None,
                  cpu_efficiency=None, core_efficiency=None, memory_efficiency=None,
                  time_efficiency=None, usage_source=None, notes=["never_started"])
