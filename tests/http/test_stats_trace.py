"""A run's phases and its forecast, in both stores."""
import json
import random

import pytest

from harness.stats import KIB, MIB, line_of, phase, trace_of


def within(limit_bytes, record):
    if len(line_of(record)) <= limit_bytes:
        return record
    return {**record, "jobs": [], "jobs_left_out": len(record["jobs"])}


def kept_of(phases):
    """The rule of docs/stats.md, one phase at a time."""
    first, latest, first_bytes, latest_bytes = [], [], 0, 0
    for record in phases:
        if not latest and first_bytes + len(line_of(within(MIB, record))) <= MIB:
            first.append(within(MIB, record))
            first_bytes += len(line_of(first[-1]))
            continue
        latest.append(within(256 * KIB, record))
        latest_bytes += len(line_of(latest[-1]))
        while first_bytes + latest_bytes > 2 * MIB:
            latest_bytes -= len(line_of(latest.pop(0)))
    return first + latest


def outline(records):
    """Short enough for a failure to be read."""
    return [(record["round"], len(line_of(record))) for record in records]


def test_a_record_comes_back_as_it_was_sent_on_one_line(store):
    record = {"note": {"jobs": [None, True, "a\n\"é\u2028", 1e300, -2**63], "}": {}},
              "jobs": [{"client": 7, "worker": 4711, "start_ms": 9960.1, "end_ms": 10196.3}],
              "end_ms": 11130.2, "start_ms": 0.1, "phase": "evaluate", "round": 2}
    bare = {"round": 3, "phase": "train", "start_ms": 12000, "end_ms": 13000}
    store.post("/stats?run=a", json.dumps({"phases": [record, bare]}, indent=2))
    assert trace_of(store, "?run=a") == [record, bare]
    assert store.get("/stats?run=a").json["phases"] == 2
    assert store.get("/stats/runs").json["runs"] == ["a"]
    assert store.get("/stats/forecast?run=a&rounds=9").json["elapsed_ms"] == 12999.9
    assert trace_of(store) == trace_of(store, "?run=b") == []


@pytest.mark.parametrize("name", ["", "?run=a"])
def test_phases_are_added_once_wholly_or_not_at_all_and_go_with_their_run(store, name):
    report = {"id": 1, "workers": 1, "phases": [phase(1)]}
    for wrong, pointer in [({"phases": [phase(1), {**phase(2), "end_ms": 5}]}, "/phases/1/end_ms"),
                           ({"phases": [{**phase(1), "note": "n" * 256 * KIB}]}, "/phases/0"),
                           ({"phases": phase(1)}, "/phases"), ({"workers": -1}, "/workers")]:
        assert store.post("/stats" + name, {**report, **wrong}).json["pointer"] == pointer
    assert [store.post("/stats" + name, report).json["duplicate"] for _ in "12"] == [False, True]
    assert store.post("/stats" + name, {"workers": 2**53 - 1, "phases": [phase(2)]}).status == 422
    assert trace_of(store, name) == [phase(1)]
    store.request("DELETE", "/stats" + name)
    store.post("/stats" + name, {"phases": [phase(5)]})
    assert trace_of(store, name) == [phase(5)]


def test_each_size_holds_to_the_byte(store):
    sizes = [MIB, *[256 * KIB] * 4]
    phases = [phase(number, size) for number, size in enumerate(sizes, 1)]
    for record in phases:
        store.post("/stats", {"phases": [record]})
    assert store.get("/stats/trace").text == "".join(map(line_of, phases))
    store.post("/stats", {"phases": [phase(6, 256 * KIB + 1)]})
    kept = trace_of(store)
    assert [record["round"] for record in kept] == [1, 3, 4, 5, 6]
    assert (kept[-1]["jobs"], kept[-1]["jobs_left_out"]) == ([], 1)
    store.post("/stats?run=a", {"phases": [phase(1, MIB + 1)]})
    assert trace_of(store, "?run=a")[0]["jobs_left_out"] == 1


def test_the_first_part_takes_no_phase_after_one_that_did_not_fit(store):
    phases = [phase(1, 500 * KIB), phase(2, 600 * KIB), phase(3, 300 * KIB)]
    for record in phases:
        store.post("/stats", {"phases": [record]})
    assert [(record["round"], len(record["jobs"])) for record in trace_of(store)] == [
        (1, 1), (2, 0), (3, 0)]


def test_a_run_keeps_its_first_and_latest_phases_however_they_are_grouped(store):
    draw = random.Random(14)
    for run in range(3):
        sent = []
        for count in draw.choices([1, 2, 5, 12, 45], k=5):
            sizes = draw.choices([0, 30 * KIB, 200 * KIB, 400 * KIB, 1100 * KIB],
                                 [8, 8, 12, 2, 1], k=count)
            phases = [phase(len(sent) + i, size) for i, size in enumerate(sizes, 1)]
            assert store.post(f"/stats?run={run}", {"phases": phases}).status == 200
            sent += phases
            assert outline(trace_of(store, f"?run={run}")) == outline(kept_of(sent))


def test_thousands_of_small_phases_come_and_go_in_one_report(store):
    phases = [phase(number, 200) for number in range(1, 12_001)]
    for part in (phases[:1000], phases[1000:]):
        assert store.post("/stats", {"phases": part}).status == 200
    assert outline(trace_of(store)) == outline(kept_of(phases))
    forecast = store.get("/stats/forecast?rounds=12100").json
    assert (forecast["rounds_done"], forecast["elapsed_ms"]) == (12_000, 12_000_000)
    assert forecast["remaining_ms"]["p50"] == pytest.approx(100_000, rel=0.01)


def test_the_forecast_follows_a_run_from_before_its_start_to_its_end(store):
    def forecast(rounds, form="json"):
        return store.get(f"/stats/forecast?run=a&rounds={rounds}&format={form}")

    assert forecast(200).json == {"run": "a", "rounds": 200, "rounds_done": 0, "elapsed_ms": 0,
                                  "remaining_ms": None, "jobs_sent": 0, "jobs_missing": 0,
                                  "warnings": [], "notes": []}
    assert "not known" in forecast(200, "text").text
    store.post("/stats?run=a", {"phases": [phase(number) for number in range(1, 21)]})
    reply = forecast(200).json
    assert (reply["rounds_done"], reply["elapsed_ms"]) == (20, 20_000)
    left = reply["remaining_ms"]
    assert 150_000 < left["p05"] <= left["p50"] <= left["p95"] < 210_000
    assert left["p50"] == pytest.approx(180_000, rel=0.01)
    assert forecast(200, "text").text.startswith("20 of 200 rounds done in 20 s.\nRemaining: 3 min")
    assert forecast(20).json["remaining_ms"] == {"p05": 0, "p50": 0, "p95": 0}


@pytest.mark.parametrize("query", ["", "?run=a", "?rounds=0", "?rounds=-1", "?rounds=1.5",
                                   "?rounds=", "?rounds=many", "?round=5"])
def test_a_forecast_needs_a_number_of_rounds(server, query):
    reply = server.get("/stats/forecast" + query)
    assert (reply.status, reply.json["pointer"]) == (422, "")
    assert '"rounds"' in reply.json["detail"]


def test_traces_in_memory_leave_most_of_the_budget_to_plans(start_server):
    server = start_server("--memory-budget", "32Mi")
    idle_bytes = server.metric("memory_used_bytes")
    report = {"workers": 1, "phases": [phase(number, 100 * KIB) for number in range(1, 23)]}
    replies = [server.post(f"/stats?run={run}", report) for run in range(5)]
    assert [reply.status for reply in replies] == [200] * 4 + [422]
    assert "DELETE" in replies[-1].json["detail"]
    assert server.get("/stats/runs").json["runs"] == list("0123")
    assert server.metric("memory_used_bytes") - idle_bytes == pytest.approx(8 * MIB, abs=64 * KIB)
    assert server.post("/stats?run=0", report).status == 200
    server.request("DELETE", "/stats?run=1")
    assert server.post("/stats?run=4", report).status == 200
