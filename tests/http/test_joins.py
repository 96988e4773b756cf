"""What one endpoint gives agrees with another's, and each table with its JSON."""
import csv
import io

import pytest

SPLIT = {"clients": 9, "scheme": "dirichlet", "alpha": 0.3, "class_counts": {"b": 70, "a": 90}}
DELAYS = {"type": "lognormal", "median_ms": 40, "sigma": 1}
RUN = {"workers": 2, "split": SPLIT, "cost": {"per_row_ms": 1}, "training": {"rounds": 1}}
MACHINE = {"synthetic": "pack:2 numa:1 core:2 pu:2"}


def test_a_run_draws_what_the_single_endpoints_draw(server):
    rows = server.post("/v1/partition-split", {**SPLIT, "seed": 5}).json["rows"]
    delays = server.post("/v1/delay-schedule", {**DELAYS, "clients": 9, "seed": 5}).json
    events = server.post("/v1/run-plan",
                         {**RUN, "delays": DELAYS, "seed": 5, "events": True}).json["events"]
    assert [event["end_ms"] - event["start_ms"] for event in events] == rows
    assert [event["device_end_ms"] for event in events] == pytest.approx(
        [sum(pair) for pair in zip(rows, delays["delays_ms"])])


def test_a_run_takes_a_pool_and_a_balance_and_points_into_them(server):
    node = server.post("/v1/topology", {"topology": MACHINE}).json["node"]
    run = {**RUN, "workers": None, "pool": {"nodes": [node]},
           "balance": {"scheme": "balance-to-avg"}}
    plan = server.post("/v1/run-plan", run).json
    assert (plan["workers"], plan["wall_clock"]["total_ms"]["p50"]) == (8, 2 * (160 // 9))
    for wrong, pointer in [({"pool": {"nodes": [{"num_cpus": -1}]}}, "/pool/nodes/0/num_cpus"),
                           ({"split": {**SPLIT, "alpha": 0}}, "/split/alpha"),
                           ({"training": {"rounds": 10**7}}, "/training/rounds")]:
        assert server.post("/v1/run-plan", {**run, **wrong}).json["pointer"] == pointer


def test_the_order_of_map_keys_changes_nothing(server):
    first, second = (server.post("/v1/partition-split",
                                 {**SPLIT, "class_counts": counts, "indices": True}).text
                     for counts in ({"b": 70, "a": 90}, {"a": 90, "b": 70}))
    assert first == second


def pairs(lists):
    return [[owner, item] for owner, items in enumerate(lists) for item in items]


def members(key, *names):
    return lambda plan: [[item.get(name) for name in names] for item in plan[key]]


@pytest.mark.parametrize("path, body, columns, rows_of", [
    ("pool-size", {"nodes": [{"name": "a,b", "num_cpus": 2}, {}]},
     "name,count,clients,limited_by,excluded",
     members("nodes", "name", "count", "clients", "limited_by", "excluded")),
    ("cpu-pinning", {"workers": 1, "topology": MACHINE}, "worker,cpus,numa_nodes,gpu",
     lambda plan: [[0, plan["workers"][0]["cpus"], "0,1", None]]),
    ("delay-schedule", {**DELAYS, "clients": 3}, "client,delay_ms",
     lambda plan: enumerate(plan["delays_ms"])),
    ("partition-balance", {"rows": [3], "batch_size": 2},
     "worker,rows_before,rows_after,weight,batch_size,batches_per_epoch",
     lambda plan: [[0, *plan["partitions"][0].values()]]),
    ("partition-balance", {"rows": [3, 4], "scheme": "shuffle", "indices": True}, "worker,index",
     lambda plan: pairs(partition["indices"] for partition in plan["partitions"])),
    ("partition-split", SPLIT, "client,rows,a,b",
     lambda plan: [[i, sum(counts), *counts] for i, counts in enumerate(plan["label_counts"])]),
    ("partition-split", {**SPLIT, "indices": True}, "client,index",
     lambda plan: pairs(plan["indices"])),
    ("allocation-plan", {"cores": 2, "groups": [{"id": "a", "iterations": 5}]},
     "group,core,begin,end",
     lambda plan: [["a", *each.values()] for each in plan["groups"][0]["ranges"]]),
    ("client-schedule", {"costs": [1, 2], "workers": 3}, "client,worker",
     lambda plan: enumerate(plan["assignment"])),
    ("run-plan", RUN, "workers,total_ms", members("scaling", "workers", "total_ms")),
    ("run-plan", {**RUN, "training": {"rounds": 2, "dropout": 0.3}, "events": True},
     "client,round,worker,start_ms,end_ms,staleness,dropped,device_start_ms,device_end_ms",
     lambda plan: [event.values() for event in plan["events"]]),
])
def test_a_table_holds_what_the_json_holds(server, path, body, columns, rows_of):
    plan = server.post(f"/v1/{path}", body).json
    reply = server.post(f"/v1/{path}?format=csv", body)
    expected = [["" if cell is None else str(cell).lower() for cell in row]
                for row in rows_of(plan)]
    assert list(csv.reader(io.StringIO(reply.text))) == [columns.split(","), *expected]
    assert reply.headers.get("Fedplan-Warnings", "") == ", ".join(
        warning["code"] for warning in plan["warnings"])
