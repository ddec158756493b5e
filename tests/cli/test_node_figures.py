"""What the reader makes of records that were measured on their nodes."""

import pytest

from made_up_runs import GIB, HOUR, log_of, run
from reader import jobeff, objects

END = 1800000000


def gpu(index, mean, memory_gib=1):
    return {"index": index, "gpu_utilization_mean": mean, "gpu_utilization_peak": mean,
            "gpu_memory_peak_bytes": memory_gib * GIB, "gpu_memory_bytes": 40 * GIB,
            "unknown_because": None}


def node(name, cores, peak_gib=1, gpus=()):
    return {"node": name, "cpu_seconds": cores * HOUR, "cpu_peak_cores": 2 * cores,
            "memory_peak_bytes": peak_gib * GIB, "gpus": list(gpus),
            "timeline": {"start_time": END - HOUR, "step_seconds": HOUR // 2,
                         "cpu_cores": [0, 2 * cores], "memory_mib": [0, 1024 * peak_gib]}}


def measured(*nodes, **fields):
    gpus = [each["gpu_utilization_mean"] for node in nodes for each in node["gpus"]]
    peaks = [node["memory_peak_bytes"] for node in nodes]
    mean = sum(gpus) / len(gpus) if gpus else None
    return run(1, END, 1, 4 * len(nodes), sum(node["cpu_seconds"] for node in nodes) / HOUR,
               gib=64 * len(nodes), peak_gib=sum(peaks) // GIB, user="ann", name="fit",
               **{"nodes": len(nodes), "gpus": len(gpus), "usage_source": "nodes",
                  "per_node": list(nodes), "memory_node_peak_bytes": max(peaks),
                  "gpu_utilization_mean": mean, "gpu_utilization_peak": mean and 1.0,
                  "memory_request_kind": "node", **fields})


def read(command, record, *options, **env):
    return jobeff(command, "--store", "-", *options, stdin=log_of([record]), env=env)


def findings(record):
    return {row["finding"]: row for row in objects(read("advise", record, "--json"))}


def test_an_idle_node_is_named_and_counted_once():
    record = measured(node("n1", 1), node("n2", 0))
    assert "1 of 2 nodes idle" in read("show", record, 1).stdout
    found = findings(record)
    assert found["idle_nodes"]["hours"] == 4
    assert not found.keys() & {"idle_cpus", "serial_code"}


def test_a_node_whose_gpu_works_is_not_idle():
    record = measured(node("n1", 4, gpus=[gpu(0, 0.9)]), node("n2", 0, gpus=[gpu(0, 0.9)]))
    assert "idle_nodes" not in findings(record)


def test_partly_used_gpus():
    record = measured(node("n1", 4, gpus=[gpu(0, 0.4), gpu(1, 0), gpu(2, 0), gpu(3, 0, 39)]))
    assert "3 of 4 GPUs idle" in read("show", record, 1).stdout
    found = findings(record)
    assert found["unused_gpus"]["hours"] == 2  # the last is needed for its memory
    assert "idle_gpus" not in found
    assert objects(read("report", record, "--json"))[0]["gpu_utilization"] == pytest.approx(0.1)


def test_memory_is_cut_to_fit_the_fullest_node_unless_its_peak_is_uncertain():
    nodes = node("n1", 4, 1), node("n2", 4, 16)
    assert "--mem=20G" in read("advise", measured(*nodes)).stdout
    assert "excess_memory" not in findings(measured(*nodes, notes=["memory_peak_uncertain"]))


def test_a_cut_leaves_room_for_mapped_files():
    record = measured({**node("n1", 4, 4), "mapped_file_bytes": 20 * GIB})
    assert "--mem=25G" in read("advise", record).stdout
    record = measured({**node("n1", 4, 4), "mapped_file_bytes": 20 * GIB,
                       "memory_ceiling_bytes": 8 * GIB})
    assert "--mem=30G" in read("advise", record).stdout


def test_a_cut_leaves_room_for_a_spike_that_cache_may_have_hidden():
    def finding(ceiling_gib):
        first = {**node("n1", 4, 4), "memory_ceiling_bytes": ceiling_gib * GIB}
        return findings(measured(first, node("n2", 4, 1))).get("excess_memory")

    assert finding(4)["sbatch"] == "--mem=5G" and "cache" not in finding(4)["evidence"]
    assert finding(16)["sbatch"] == "--mem=20G" and "up to 16" in finding(16)["evidence"]
    assert finding(60) is None


@pytest.mark.parametrize("mean_gib, warned", [(50, True), (1, False)])
def test_a_peak_at_the_limit_that_may_be_a_scratch_file_is_no_warning(mean_gib, warned):
    record = measured(node("n1", 4, 63), notes=["memory_peak_uncertain"],
                      memory_mean_bytes=mean_gib * GIB)
    assert ("memory_near_limit" in findings(record)) == warned


@pytest.mark.parametrize("peak_gib, warned", [(80, True), (63, False)])
def test_a_short_peak_that_overflowed_into_swap_is_no_scratch_file(peak_gib, warned):
    record = measured(node("n1", 4, peak_gib), notes=["memory_peak_uncertain"],
                      memory_mean_bytes=GIB, swap_peak_bytes=16 * GIB)
    assert ("memory_near_limit" in findings(record)) == warned


@pytest.mark.parametrize("peak, kind", [(1, "serial_code"), (4, "idle_cpus")])
def test_code_with_parallel_bursts_is_not_called_serial(peak, kind):
    assert kind in findings(measured(node("n1", 0.9), cpu_peak_cores=peak))


@pytest.mark.parametrize("locale, shape", [("C.UTF-8", "▁█"), ("C", "_#")])
def test_sparklines_add_the_nodes_up(locale, shape):
    output = read("show", measured(node("n1", 1), node("n2", 3)), 1, LC_ALL=locale).stdout
    assert f"CPU    {shape}  0 to 8.0 cores" in output


def test_an_odd_list_from_a_log_stays_text():
    record = measured(node("n1\x1b[2J", 1), node("é" * 99, 1))
    record["per_node"] += [None, 7, {"gpus": [{}, 1], "timeline": {"cpu_cores": ["x"]}}]
    output = read("show", record, 1).stdout
    assert r"n1\x1b[2J" in output and "\x1b" not in output


def test_figures_from_nodes_replace_accountings_and_never_the_reverse(tmp_path):
    from_nodes, from_accounting = measured(node("n1", 1)), run(1, END, 1, 4, 0.5, user="ann")
    for record in from_accounting, from_nodes, from_accounting:
        jobeff("import", "--store", tmp_path, stdin=log_of([record]))
    [stored] = objects(jobeff("list", "--json", "--store", tmp_path))
    assert (stored["cpu_seconds"], stored["per_node"]) == (HOUR, from_nodes["per_node"])
