"""The totals of /stats, in both stores."""
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from harness.cases import FOLDER, body_of, read_cases
from harness.stats import post_many


def test_the_text_reports_are_the_known_ones(store):
    for case in read_cases(FOLDER / "stats.jsonl"):
        reply = store.request(case["method"], case["path"], body_of(case))
        assert (reply.status, reply.text) == (case["status"], case.get("expect_text", reply.text))


@pytest.mark.threads
def test_concurrent_and_repeated_reports_add_exactly_once(store):
    reports = [{"id": i // 3, "workers": 1, "timings_ms": {"setup": 0.1}} for i in range(300)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda report: store.post("/stats", report), reports))
    assert sum(reply.json["duplicate"] for reply in replies) == 200
    totals = store.get("/stats").json
    assert (totals["workers"], totals["timings_ms"]["setup"]) == (100, 10)
    assert totals["service"]["/stats"]["requests"] == 300


def test_a_refused_report_adds_nothing_and_keeps_its_id_free(store):
    store.post("/stats", {"workers": 2**53 - 1})
    for wrong in ({"workers": 1}, {"timings_ms": {"setup": 5, "validation": -1}}):
        assert store.post("/stats", {"id": "a", "timings_ms": {"setup": 5}, **wrong}).status == 422
    assert store.get("/stats").json["timings_ms"]["setup"] == 0
    assert store.post("/stats", {"id": "a"}).json == {"duplicate": False}


def test_runs_are_apart_and_a_delete_forgets_one(store):
    names = ["a b", "a:b\r\n", "é/\"{x}"]
    for workers, name in enumerate(names, 1):
        store.post(f"/stats?run={quote(name)}", {"id": "same", "workers": workers})
    assert store.get("/stats/runs").json["runs"] == names
    assert [store.get(f"/stats?run={quote(name)}").json["workers"] for name in names] == [1, 2, 3]
    assert store.get("/stats").json["workers"] == 0
    store.request("DELETE", "/stats?run=a+b")
    assert store.get("/stats/runs").json["runs"] == names[1:]
    assert store.post("/stats?run=a+b", {"id": "same"}).json == {"duplicate": False}


def test_just_the_last_10000_ids_are_remembered(store):
    post_many(store, (("/stats", {"id": number}) for number in range(10_001)))
    assert [store.post("/stats", {"id": number}).json["duplicate"] for number in (1, 0)] == [
        True, False]


def test_runs_stop_at_their_limit(store):
    replies = post_many(store, ((f"/stats?run={number}", {}) for number in range(1001)))
    assert [reply.status for reply in replies] == [200] * 1000 + [422]
    assert store.post("/stats?run=7", {}).status == store.post("/stats", {}).status == 200


def test_a_timing_may_be_a_duration(store):
    store.post("/stats", {"timings_ms": {"setup": "2s", "execution": "1h30m", "validation": 5}})
    timings = store.get("/stats").json["timings_ms"]
    assert (timings["setup"], timings["execution"], timings["validation"]) == (2000, 5_400_000, 5)
    for wrong in ("4:00", "-2s", "2", "20000d"):
        reply = store.post("/stats", {"timings_ms": {"setup": wrong}})
        assert (reply.status, reply.json["pointer"]) == (422, "/timings_ms/setup")
