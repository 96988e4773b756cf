"""What only Redis can do, and each way in which it can fail."""
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness import ROOT
from harness.redis import Redis
from harness.relay import Relay
from harness.server import Reply, wait_until
from harness.stats import KIB, MIB, phase, trace_of

ACL = re.search(r"^ACL SETUSER fedplan .*", (ROOT / "docs/redis.md").read_text(), re.M)[0]
# What release 0.1.0 does to reset the run "a".
OLD_RESET = "DEL fedplan:v1:totals:a fedplan:v1:ids:a\nZREM fedplan:v1:runs a"


@pytest.fixture
def redis():
    with Redis(sync="no") as running:
        yield running


def contents(redis):
    """A digest of each key's value."""
    script = """
        local all = {}
        for _, key in ipairs(redis.call('KEYS', '*')) do
          local kind = redis.call('TYPE', key).ok
          local parts = kind == 'hash' and redis.call('HGETALL', key)
                        or kind == 'zset' and redis.call('ZRANGE', key, 0, -1, 'WITHSCORES') or {}
          table.sort(parts)
          all[#all + 1] = key .. ' ' .. redis.sha1hex(table.concat(parts))
        end
        return all"""
    digests = redis.run(f'EVAL "{" ".join(script.split())}" 0').splitlines()
    assert all(digest.startswith("fedplan:") for digest in digests), digests
    return sorted(digests)


def large_report(number):
    """Each one after the first makes its run drop phases."""
    return {"id": number, "workers": 1,
            "phases": [phase(10 * number + i, 200 * KIB) for i in range(1, 9)]}


def start_as_documented_user(redis, start_server):
    assert redis.run(ACL) == "OK"
    return start_server("--stats-store", redis.url.replace("//", "//fedplan:PASSWORD@") + "/1")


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


def test_a_redis_that_quotes_the_password_is_not_quoted_in_turn(start_server):
    with Redis(sync="no", flags=["--rename-command", "AUTH", ""]) as redis:
        server = start_server("--stats-store", redis.url.replace("//", "//:secret@"))
        reply = server.get("/stats")
        assert "unknown command" in reply.text and "secret" not in reply.text + server.log


def test_after_a_failover_the_next_report_finds_the_new_primary(redis, start_server):
    with Relay(redis) as relay, Redis(sync="no") as promoted:
        server = start_server("--stats-store", relay.url)
        server.get("/stats")
        redis.run(f"REPLICAOF 127.0.0.1 {promoted.port}")
        relay.redis_port = promoted.port
        assert server.post("/stats", {"workers": 1}).status == 503
        assert server.post("/stats", {"workers": 1}).status == 200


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
        assert trace_of(server, "?run=cifar") == []
        server.post("/stats?run=cifar", {"workers": 1, "phases": [phase(1)]})
        assert trace_of(server, "?run=cifar") == [phase(1)]
        assert redis.run("HMGET fedplan:v1:totals:cifar since workers").split() == [
            "1767225600", "5"]


def test_stored_phases_open_whole(redis, start_server):
    redis.run((ROOT / "tests/cases/stats-store-v1-phases.redis").read_text())
    server = start_server("--stats-store", redis.url)
    assert server.post("/stats?run=cifar", {"id": "round-9"}).json["duplicate"]
    server.post("/stats?run=cifar", {"phases": [phase(10)]})
    trace = trace_of(server, "?run=cifar")
    assert [record["round"] for record in trace] == [1, 2, 8, 9, 10]
    assert (trace[0]["jobs"][0]["rows"], trace[3]["jobs_left_out"]) == (512, 3000)
    assert server.get("/stats?run=cifar").json["phases"] == 10
    forecast = server.get("/stats/forecast?run=cifar&rounds=20").json
    assert (forecast["rounds_done"], forecast["elapsed_ms"]) == (10, 10_000)


def test_a_replica_that_knows_no_phases_still_removes_them(redis, start_server):
    server = start_server("--stats-store", redis.url)
    server.post("/stats?run=a", {"id": 1, "phases": [phase(1)]})
    redis.run(OLD_RESET)
    assert redis.run("DBSIZE") == "0"


def test_dropped_phases_leave_the_store(redis, start_server):
    server = start_server("--stats-store", redis.url)
    for number in range(3):
        server.post("/stats?run=a", large_report(number))
    assert redis.run("HKEYS fedplan:v1:totals:a").count("phase:") == 10


def test_a_full_redis_refuses_reports_and_still_reads_and_deletes(redis, start_server):
    server = start_server("--stats-store", redis.url)
    server.post("/stats?run=a", large_report(0))
    server.post("/stats", large_report(0))
    redis.run("CONFIG SET maxmemory 1")
    before, connections = contents(redis), redis.info("total_connections_received")
    for target, report in [("/stats?run=a", {"workers": 1}), ("/stats?run=a", large_report(1)),
                           ("/stats", {**large_report(1), "id": None})]:
        reply = server.post(target, report)
        assert reply.status == 503 and "OOM" in reply.json["detail"]
        assert "nothing was changed" in reply.json["detail"]
    assert server.get("/stats").json["workers"] == 1
    assert server.post("/stats?run=a", {"id": 0}).json["duplicate"]
    assert redis.info("total_connections_received") == connections + 1  # that of redis-cli
    assert contents(redis) == before
    assert server.post("/stats", {}).status == 503
    assert server.request("DELETE", "/stats?run=a").status == 200
    assert server.get("/stats/runs").json["runs"] == []
    assert (server.log.count("refused a command"), server.log.count("is down")) == (1, 0)


def test_the_documented_acl_allows_each_request_and_no_other_keys(redis, start_server):
    server = start_as_documented_user(redis, start_server)
    for query in ("?run=a", "?"):
        replies = [server.post("/stats" + query, large_report(number)) for number in range(2)]
        replies += [server.get(path) for path in (
            "/stats" + query, "/stats/runs", "/stats/trace" + query,
            f"/stats/forecast{query}&rounds=99")]
        replies.append(server.request("DELETE", "/stats" + query))
        assert {reply.status for reply in replies} == {200}
    assert redis.run("ACL LOG") == ""
    assert "NOPERM" in redis.run("AUTH fedplan PASSWORD\nHGET other field")


def test_a_change_that_redis_denies_part_of_changes_nothing(redis, start_server):
    redis.run(ACL)
    server = start_server("--stats-store", redis.url.replace("//", "//fedplan:PASSWORD@"))
    for method, report, denials in [
            ("POST", {"workers": 1}, "eval time hget hset zscore zcard zadd"),
            ("POST", {"id": "a", "workers": 1, "phases": [phase(1)]}, "hset zadd zremrangebyrank"),
            ("POST", large_report(0), ""), ("POST", large_report(1), "hset hdel"),
            ("DELETE", None, "del zrem")]:
        before = contents(redis)
        for command in denials.split():
            redis.run(f"ACL SETUSER fedplan -{command}")
            reply = server.request(method, "/stats?run=a", report)
            assert reply.status == 503 and command in reply.json["detail"].lower()
            assert contents(redis) == before, command
            redis.run(f"ACL SETUSER fedplan +{command}")
        assert server.request(method, "/stats?run=a", report).status == 200
        assert contents(redis) != before


@pytest.mark.parametrize("damage", [
    "SET fedplan:v1:ids:a text", "SET fedplan:v1:runs text", "HSET fedplan:v1:totals:a setup text"])
def test_a_report_that_meets_a_foreign_value_adds_nothing(redis, start_server, damage):
    server = start_server("--stats-store", redis.url)
    redis.run(damage)
    before = contents(redis)
    report = {"id": 1, "workers": 1, "timings_ms": {"setup": 1}}
    assert server.post("/stats?run=a", report).status == 503
    assert contents(redis) == before


def test_one_dead_connection_takes_the_idle_ones_with_it(redis, start_server):
    with Relay(redis) as relay, ThreadPoolExecutor(3) as pool:
        server = start_server("--stats-store", relay.url)
        with redis.paused():
            reading = [pool.submit(server.get, "/stats") for _ in range(3)]
            wait_until(lambda: redis.unread_commands() == 3)
        assert [each.result().status for each in reading] == [200] * 3
        relay.forget_connections()
        details = []
        wait_until(lambda: details.append(server.post("/stats", {}).json.get("detail", ""))
                   or not details[-1])
    assert sum("may have been counted" in detail for detail in details) == 1


@pytest.mark.parametrize("report, advice", [({}, "may have been counted"), ({"id": 1}, "once")])
def test_a_report_that_got_no_answer_says_whether_to_send_it_again(redis, start_server, report,
                                                                   advice):
    server = start_server("--stats-store", redis.url)
    with redis.paused():
        detail = server.post("/stats", {"workers": 1, **report}).json["detail"]
    assert "no reply within a second" in detail and advice in detail
    wait_until(lambda: server.get("/stats").json.get("workers") == 1)


def test_a_report_that_was_never_sent_says_so_with_the_reason(redis, start_server):
    server = start_server("--stats-store", redis.url)
    redis.kill()
    for _ in ("the one that tries", "one that is turned away"):
        detail = server.post("/stats", {"workers": 1}).json["detail"]
        assert "Connection refused" in detail and "Nothing was added" in detail


@pytest.mark.threads
def test_no_thread_that_plans_waits_for_redis(redis, start_server):
    server = start_server("--stats-store", redis.url, "--workers", 1)
    server.post("/stats", {"phases": [phase(number, 1200) for number in range(1, 1000)]})
    heavy_plan = '{"clients": 1, "type": "none"}' + " " * 40 * KIB
    with redis.paused():
        waiting = [server.send_post("/stats?run=a", {"phases": [phase(1, 40 * KIB)]}),
                   server.send(b"GET /stats/trace HTTP/1.1\r\nHost: a\r\n\r\n"),
                   server.send(b"GET /stats/forecast?rounds=2000 HTTP/1.1\r\nHost: a\r\n\r\n")]
        wait_until(lambda: redis.unread_commands() == 3)
        assert server.post("/v1/delay-schedule", heavy_plan).status == 200
    assert [Reply.read_from(each).status for each in waiting] == [200] * 3
    # Two reports, the trace, and the forecast's trace and count of phases: none started again.
    assert "cmdstat_eval:calls=5," in redis.run("INFO commandstats")


def test_the_overlay_has_room_for_the_runs_that_are_allowed(redis, start_server):
    server = start_server("--stats-store", redis.url)
    smallest = {"round": 1, "phase": "train", "start_ms": 0, "end_ms": 1}
    for _ in range(4):
        assert server.post("/stats?run=a", {"phases": [smallest] * 10_500}).status == 200
    assert len(server.get("/stats/trace?run=a").body) > 2 * MIB - 100
    redis.run("EVAL \"for i = 1, 10000 do redis.call('ZADD', KEYS[1], i, "
              "string.rep('i', 195) .. i) end\" 1 fedplan:v1:ids:a")
    run_bytes = sum(int(redis.run(f"MEMORY USAGE fedplan:v1:{key}:a SAMPLES 0"))
                    for key in ("totals", "ids"))

    *_, stateful_set = yaml.safe_load_all(
        (ROOT / "deploy/kubernetes/with-redis/redis.yaml").read_text())
    container = stateful_set["spec"]["template"]["spec"]["containers"][0]
    volume = stateful_set["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]
    maxmemory, limit, storage = (int(re.fullmatch(r"(\d+)(?:gb|Gi)", size)[1]) << 30 for size in (
        container["args"][container["args"].index("--maxmemory") + 1],
        container["resources"]["limits"]["memory"], volume["storage"]))
    assert 1001 * run_bytes < maxmemory
    assert limit >= 1.5 * maxmemory and storage >= 3 * maxmemory
