"""Seeded clusters, against a scheduler that places one pod at a time."""
import collections
import json
import random

import pytest

from harness.kubernetes_oracle import Scheduler, place_all
from harness.kubernetes_samples import sample_cluster
from harness.server import Server

SEEDS = range(1000)


@pytest.fixture(scope="module")
def server():
    """Checking each reply against openapi.yaml would take most of the time."""
    with Server() as running:
        yield running


def count(server, cluster):
    reply = server.post("/v1/pool-size", {"kubernetes": cluster})
    if reply.status != 200:
        assert reply.json["code"] == "pool_empty", reply.text
        return {"pool_size": 0, "nodes": [], "warnings": []}
    return reply.json


def can_be_placed(cluster, plan):
    """Whether the plan's clients reach their nodes, taking turns as a spread needs them to."""
    scheduler = Scheduler(cluster)
    waiting = {node["name"]: node["clients"] for node in plan["nodes"]}
    while names := [name for name in scheduler.open_nodes() if waiting.get(name)]:
        scheduler.place(names[0])
        waiting[names[0]] -= 1
    return not any(waiting.values())


def test_a_quiet_count_is_what_any_order_places_and_a_warned_one_is_an_upper_bound(server):
    seen = collections.Counter()
    for seed in SEEDS:
        cluster = sample_cluster(seed)
        plan = count(server, cluster)
        orders = (min, max, random.Random(seed).choice)
        placed = {place_all(cluster, choose) for choose in orders}
        if plan["warnings"]:
            assert plan["pool_size"] >= max(placed), seed
            seen["warned"] += 1
        else:
            assert placed == {plan["pool_size"]}, seed
            assert can_be_placed(cluster, plan), seed
        seen.update({node.get("limited_by") for node in plan["nodes"]})
    assert all(seen[rule] >= 20 for rule in (
        "hostPort", "podAntiAffinity", "topologySpreadConstraints", "quota", "warned")), seen
    assert seen["warned"] < len(SEEDS) / 12


def test_without_the_namespaces_a_count_is_the_same_or_a_warned_upper_bound(server):
    warned = 0
    for seed in SEEDS:
        cluster = sample_cluster(seed)
        if '"team"' not in json.dumps([cluster["pod"], cluster["pods"]]):
            continue
        placed = place_all(cluster, min)
        plan = count(server, {**cluster, "namespaces": []})
        warned += bool(plan["warnings"])
        assert plan["pool_size"] >= placed, seed
        assert plan["pool_size"] == placed or plan["warnings"], seed
    assert warned > 10


def test_flower_and_the_forecast_keep_within_the_rules(server):
    planned = 0
    for seed in SEEDS[:150]:
        cluster = sample_cluster(seed)
        plan = count(server, cluster)
        settings = server.post("/v1/flower-settings", {"kubernetes": cluster, "clients": 99})
        if settings.status != 200:
            continue
        planned += 1
        assert settings.json["pool_size"] <= settings.json["capacity"] == plan["pool_size"], seed
        assert settings.json.get("limited_by") == plan.get("limited_by"), seed
        assert all(warning in settings.json["warnings"] for warning in plan["warnings"]), seed
        forecast = server.post("/v1/run-plan", {"pool": {"kubernetes": cluster}, "rows": [1],
                                                "cost": {"overhead_ms": 1},
                                                "training": {"rounds": 1}})
        assert forecast.json["workers"] == plan["pool_size"], seed
    assert planned > 50
