"""Large plans. fedplan's time runs from encoding the request to the reply's last byte."""
import statistics

import numpy as np
import orjson

from harness.server import Server

from . import peers
from .timing import race


def race_over_http(path, request, peer, turns=9):
    with Server() as server:
        connection = server.connect()
        ratio, times_ms, reply, result = race(
            lambda: server.post(path, orjson.dumps(request), connection=connection), peer, turns)
    assert reply.status == 200, reply.text
    return ratio, times_ms, orjson.loads(reply.body), result


def share_of_time(ratio, times_ms):
    return f"{ratio:.2f} of the time ({times_ms[0]:.0f} ms against {times_ms[1]:.0f})"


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
    yield ("10 million shuffled indices", "NumPy and orjson", share_of_time(ratio, times_ms),
           ratio <= 1)


def schedule(sizes):
    ratio, times_ms, plan, (_, makespan) = race_over_http(
        "/v1/client-schedule", {"costs": sizes, "workers": 256},
        lambda: peers.longest_first(sizes, 256))
    assert np.bincount(plan["assignment"], sizes).max() == plan["makespan"] <= makespan
    yield (f"{len(sizes):,} clients on 256 workers, with no worse a makespan",
           "Longest first with `heapq`", share_of_time(ratio, times_ms), ratio <= 0.5)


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


def dirichlet():
    class_counts = [100_000] * 10
    request = {"clients": 1000, "scheme": "dirichlet", "alpha": 0.5, "class_counts": class_counts,
               "indices": True}
    ratio, times_ms, plan, text = race_over_http(
        "/v1/partition-split", request, lambda: split_in_numpy(class_counts, 1000, 0.5), turns=21)
    for result in (plan, orjson.loads(text)):
        assert is_permutation(np.concatenate(result["indices"]), 1_000_000)
        assert result["label_counts"] == [
            np.bincount(np.array(own) // 100_000, minlength=10).tolist()
            for own in result["indices"]]
    yield ("Dirichlet split of a million rows among 1,000 clients, with indices",
           "NumPy and orjson", share_of_time(ratio, times_ms), ratio <= 1)


def race_forecast(sizes, trials, turns):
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
    return (f"Simulated jobs a second: {trials} trials of 1,000 rounds of 100 "
            f"out of {len(sizes):,}", "Plain Python",
            f"{1 / ratio:.1f} times ({times_ms[0]:.0f} ms against {times_ms[1]:.0f})",
            ratio <= 1 / 20 and times_ms[0] < 1000)


def forecast(sizes):
    """At the default of 20 trials, reading the request takes nearly as long as the simulation."""
    yield race_forecast(sizes, trials=20, turns=9)
    yield race_forecast(sizes, trials=100, turns=3)
