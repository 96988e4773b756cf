"""One suite for both stores, and then what only Redis can do."""
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from harness import ROOT
from harness.cases import FOLDER, body_of, read_cases
from harness.redis import Redis
from harness.server import wait_until


@pytest.fixture(params=["memory", "redis"])
def store(request, start_server):
    if request.param == "memory":
        yield start_server()
    else:
        with Redis(password="p@ss:/word", sync="no") as redis:
            yield start_server("--stats-store", redis.url)


def post_many(server, targets_and_bodies):
    server.check_reply = None
    connection = server.connect()
    return [server.post(*each, connection=connection) for each in targets_and_bodies]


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


@pytest.mark.threads
def test_planning_goes_on_while_the_store_is_down_and_reports_outlive_it(start_server):
    with Redis() as redis:
        first, second = (start_server("--stats-store", redis.url) for _ in range(2))
        first.post("/stats", {"id": "a", "workers": 3})
        redis.kill()
        assert first.get("/stats").json["code"] == "store_unavailable"
        assert first.post("/v1/pool-size", {}).status == first.get("/readyz").status == 200
        redis.start()
        wait_until(lambda: first.get("/stats").status == 200)
        assert second.post("/stats", {"id": "a", "workers": 3}).json["duplicate"]
        assert second.get("/stats").json["workers"] == 3


def test_a_wrong_password_is_a_503_and_stays_out_of_the_log(start_server):
    with Redis(password="right") as redis:
        server = start_server("--stats-store", redis.url.replace("right", "mistaken"))
        assert server.get("/stats").status == 503
        assert "level=" in server.log and "mistaken" not in server.log


def test_data_in_the_first_layout_opens_whole(start_server):
    with Redis() as redis:
        redis.run((ROOT / "tests/cases/stats-store-v1.redis").read_text())
        server = start_server("--stats-store", redis.url)
        assert server.get("/stats/runs").json["runs"] == ["cifar"]
        assert server.get("/stats").json["timings_ms"]["he_decryption"] == 0.001
        assert server.post("/stats?run=cifar", {"id": "round-1", "workers": 9}).json["duplicate"]
        totals = server.get("/stats?run=cifar").json
        assert (totals["since"], totals["workers"]) == ("2026-01-01T00:00:00Z", 4)
        assert totals["timings_ms"]["gradient_compute"] == 8000.5
