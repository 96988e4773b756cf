"""Requests of known weight, for the tests and trials of a busy server."""
import json
import random

from . import ROOT

# Each takes many seconds. The forecast announces its cost, and the search does not.
LONG_FORECAST = ("/v1/run-plan", {
    "workers": 4000, "split": {"clients": 50_000, "scheme": "sizes", "sigma": 1, "rows": 10**8},
    "cost": {"per_row_ms": 1}, "delays": {"type": "exponential", "mean_ms": 900, "redraw": True},
    "training": {"mode": "async", "updates": 5_000_000, "concurrency": 20_000}, "trials": 9})
_draw = random.Random(0)
LONG_SEARCH = ("/v1/client-schedule", {
    "costs": [_draw.randrange(10**11, 2 * 10**11) for _ in range(61)], "workers": 13,
    "effort": 100})

# Each is too much for a connection's thread, and takes well under a second.
USUAL_FORECAST = ("/v1/run-plan", {
    "workers": 8,
    "split": {"clients": 100, "scheme": "dirichlet", "alpha": 0.3, "class_counts": [25000, 25000]},
    "delays": {"type": "lognormal", "median_ms": 2000, "sigma": 0.7},
    "cost": {"overhead_ms": 840, "per_row_ms": 12},
    "training": {"rounds": 200, "clients_per_round": 30, "over_selection": 1.2}})
SAMPLE_LISTING = ("/v1/pool-size", {"kubernetes": {
    part: json.loads((ROOT / f"tests/cases/clusters/k8s-{part}.json").read_text())
    for part in ("nodes", "pods")}})
TOPOLOGY = ("/v1/topology", {"topology": {"synthetic": "pack:2 core:4 pu:2"}})
