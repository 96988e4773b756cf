"""Large plans. fedplan's time runs from encoding the request to the reply's last byte."""
import json
import statistics

import numpy as np
import orjson

from harness.server import Server

from . import peers, samples
from .timing import Row, ask, at_most, race, share_of_time


def race_over_http(path, request, peer, turns=9):
    with Server() as server:
        connection = server.connect()
        ratio, times_ms, reply, result = race(
            lambda: server.post(path, orjson.dumps(request), connection=connection), peer, turns)
    assert reply.status == 200, reply.text
    return ratio, times_ms, orjson.loads(reply.body), result


def is_permutation(indices, rows):
    return np.array_equal(np.sort(indices), np.arange(rows))


def dumps(value):
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def shuffle():
    rows = 10_000_000
    ratio, times_ms, plan, _ = race_over_http(
        "/v1/partition-balance", {"rows": [rows], "scheme": "shuffle", "indices": True},
        lambda: dumps(np.random.default_rng(0).permutation(rows)))
    indices = np.array(plan["partitions"][0]["indices"])
    assert is_permutation(indices, rows) and np.sum(indices == np.arange(rows)) < 20
    yield Row("10 million shuffled indices", "NumPy and orjson", share_of_time(ratio, times_ms),
              *at_most(ratio, 1))


def schedule(sizes):
    ratio, times_ms, plan, (_, makespan) = race_over_http(
        "/v1/client-schedule", {"costs": sizes, "workers": 256},
        lambda: peers.longest_first(sizes, 256))
    assert np.bincount(plan["assignment"], sizes).max() == plan["makespan"] <= makespan
    yield Row(f"{len(sizes):,} clients on 256 workers, with no worse a makespan",
              "Longest first with `heapq`", share_of_time(ratio, times_ms), *at_most(ratio, 0.2))


def split_in_numpy(class_counts, clients, alpha):
    """Rows are numbered class by class, and each client's come shuffled, as fedplan gives them."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(clients, alpha), len(class_counts))
    counts = rng.multinomial(class_counts, shares)
    ids = np.arange(clients, dtype=np.uint16)
    owners = np.concatenate([rng.permutation(np.repeat(ids, row)) for row in counts])
    indices = np.split(np.argsort(owners, kind="stable"), counts.sum(axis=0).cumsum()[:-1])
    for own in indices:
        rng.shuffle(own)
    return dumps({"label_counts": np.ascontiguousarray(counts.T), "indices": indices})


def race_dirichlet(data_set, labels):
    """The peer starts from class counts, whatever fedplan is sent."""
    class_counts = [100_000] * 10
    request = {"clients": 1000, "scheme": "dirichlet", "alpha": 0.5, "indices": True, **data_set}
    ratio, times_ms, plan, text = race_over_http(
        "/v1/partition-split", request, lambda: split_in_numpy(class_counts, 1000, 0.5), turns=21)
    for result, label_of in ((plan, labels), (orjson.loads(text), np.sort(labels))):
        assert is_permutation(np.concatenate(result["indices"]), 1_000_000)
        assert result["label_counts"] == [np.bincount(label_of[own], minlength=10).tolist()
                                          for own in result["indices"]]
    return ratio, share_of_time(ratio, times_ms)


def dirichlet():
    labels = np.arange(1_000_000) // 100_000
    ratio, result = race_dirichlet({"class_counts": [100_000] * 10}, labels)
    yield Row("Dirichlet split of a million rows among 1,000 clients, with indices",
              "NumPy and orjson", result, *at_most(ratio, 1))
    np.random.default_rng(0).shuffle(labels)
    ratio, result = race_dirichlet({"labels": labels.tolist()}, labels)
    yield Row("The same from a million `labels`", "NumPy and orjson", result, *at_most(ratio, 0.7))


def labels():
    drawn = np.random.default_rng(0).integers(100, size=4_000_000)
    body = json.dumps({"clients": 1000, "scheme": "dirichlet", "alpha": 0.5,
                       "labels": drawn.tolist()}).encode()
    with Server() as server:
        idle_mib = server.memory_mib()
        ratio, times_ms, reply, _ = race(lambda: server.post("/v1/partition-split", body),
                                         lambda: json.loads(body))
        peak_mib = server.memory_mib() - idle_mib
    assert np.array_equal(np.sum(reply.json["label_counts"], axis=0), np.bincount(drawn))
    yield Row("A whole split of 4 million `labels`", "Python's `json.loads` of the body",
              share_of_time(ratio, times_ms), *at_most(ratio, 0.7))
    body_mib = len(body) / 2**20
    yield Row("Its peak memory", "The body's size",
              f"{peak_mib / body_mib:.1f} times ({peak_mib:.0f} MiB against {body_mib:.0f})",
              *at_most(peak_mib / body_mib, 8))


def race_forecast(sizes, trials, turns, least):
    request = {"workers": 16, "rows": sizes, "cost": {"overhead_ms": 50, "per_row_ms": 1},
               "training": {"rounds": 1000, "clients_per_round": 100}, "trials": trials}
    other_pools = [1, 2, 4, 8, 32, 64, 100]
    ratio, times_ms, plan, (totals, scaling) = race_over_http(
        "/v1/run-plan", request,
        lambda: peers.simulate_rounds([50.0 + rows for rows in sizes], 16, other_pools,
                                      rounds=1000, cohort=100, trials=trials), turns)
    assert plan["jobs"] == trials * 100_000
    for clock, totals_ms in zip(("wall_clock", "device_clock"), zip(*totals)):
        assert abs(plan[clock]["total_ms"]["p50"] / statistics.median(totals_ms) - 1) < 0.08
    curve = {point["workers"]: point["total_ms"] for point in plan["scaling"]}
    assert sorted(curve) == sorted([16, *other_pools])
    assert all(abs(curve[pool] / total_ms - 1) < 0.2 for pool, total_ms in scaling.items())
    return Row(f"Simulated jobs a second: {trials} trials of 1,000 rounds of 100 "
               f"out of {len(sizes):,}", "Plain Python",
               f"{1 / ratio:.1f} times ({times_ms[0]:.0f} ms against {times_ms[1]:.0f})",
               f"At least {least}, in under 1 s", 1 / ratio >= least and times_ms[0] < 1000)


def forecast(sizes):
    yield race_forecast(sizes, trials=20, turns=9, least=22)
    yield race_forecast(sizes, trials=100, turns=3, least=20)


def race_search(offer, work):
    """The single forecast is that of the search's best choice, so each checks the other."""
    with Server() as server:
        best = server.post("/v1/cluster-plan", offer).json["best"]
        kind = next(kind for kind in offer["machines"] if kind["name"] == best["machine"])
        node = {key: kind[key] for key in ("num_cpus", "num_gpus", "memory", "gpu_memory")}
        single = {**offer["run"], "speed": kind.get("speed", 1), "flower": {
            "client": offer["client"], "ray_overhead": True,
            "nodes": [{**node, "count": best["machines_per_run"]}]}}
        assert server.post("/v1/run-plan", single).json["wall_clock"]["total_ms"] == best["run_ms"]
        ratio, times_ms, _, _ = race(lambda: ask(server, "cluster-plan", orjson.dumps(offer)),
                                     lambda: ask(server, "run-plan", orjson.dumps(single)))
    return Row(work, "One forecast of the same run",
               f"{ratio:.1f} times the time ({times_ms[0]:.0f} ms against {times_ms[1]:.0f})",
               *at_most(ratio, 40))


def search():
    offer = samples.offer(500)
    yield race_search(offer, "`cluster-plan` over 500 kinds of up to 16 machines")
    run = {"pilot": samples.trace(5), "training": {"rounds": 200}, "cost": {"gpu_share": 0.3},
           "model_bytes": "20MB", "evaluate": {"fraction": 0.05, "cost": {"per_row_ms": 0.05}}}
    machines = [{**kind, "speed": 1 + i % 7 / 4} for i, kind in enumerate(offer["machines"])]
    yield race_search({**offer, "run": run, "machines": machines},
                      "The same from a pilot, with evaluation, shared GPUs and seven speeds")
