"""Plans that are abandoned, run out of time, or stand in the way of short ones."""
import contextlib
import json
import select
import socket
import struct
import subprocess

import pytest

from harness import PROGRAM
from harness.plans import LONG_FORECAST, LONG_SEARCH, SAMPLE_LISTING, TOPOLOGY
from harness.server import Reply, environment, wait_until

SHORT_FORECAST = ("/v1/run-plan", {"workers": 9, "rows": [1] * 99, "cost": {"per_row_ms": 1},
                                   "training": {"rounds": 300}, "trials": 2})
LONG = pytest.mark.parametrize("long_plan", [LONG_FORECAST, LONG_SEARCH],
                               ids=["forecast", "search"])


@contextlib.contextmanager
def planning(server, request, count=1):
    """Yields the connections once the server has all those plans."""
    expected = server.metric("heavy_plans") + count
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(server.send_post(*request)) for _ in range(count)]
        wait_until(lambda: server.metric("heavy_plans") == expected)
        yield connections


def have_replies(connections):
    return bool(select.select(connections, [], [], 0)[0])


@pytest.mark.threads
@LONG
def test_abandoned_plans_give_way_to_another(start_server, long_plan):
    server = start_server("--workers=2")
    with planning(server, long_plan, 6):
        pass
    with server.send_post(*long_plan) as kept:
        wait_until(lambda: server.metric("plans_abandoned_total") == 6)
        assert server.metric("heavy_plans") == 1 and not have_replies([kept])


@pytest.mark.threads
def test_an_abandoned_plan_gives_way_to_a_small_one_too(start_server):
    server = start_server()
    with planning(server, LONG_SEARCH):
        pass
    wait_until(lambda: server.post("/v1/pool-size", {"nodes": [{"num_cpus": 1}]}).status == 200
               and server.metric("heavy_plans") == 0)
    assert server.metric("plans_abandoned_total") == 1


def test_a_half_closed_caller_is_answered_by_an_idle_server(server):
    request = ("/v1/run-plan", {**SHORT_FORECAST[1], "trials": 20})
    with server.send_post(*request) as connection:
        connection.shutdown(socket.SHUT_WR)
        wait_until(lambda: server.get("/readyz") and have_replies([connection]))
        assert Reply.read_from(connection).body == server.post(*request).body


def test_a_half_closed_caller_is_told_why_its_plan_gave_way(start_server):
    server = start_server()
    with planning(server, LONG_SEARCH) as [closed], planning(server, LONG_SEARCH):
        closed.shutdown(socket.SHUT_WR)
        reply = Reply.read_from(closed)
    assert reply.status == 503 and "closed its side" in reply.json["detail"]


def test_a_reset_connection_stops_its_plan_on_an_idle_server_too(start_server):
    server = start_server()
    with planning(server, LONG_SEARCH) as [connection]:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    wait_until(lambda: server.metric("heavy_plans") == 0)
    assert server.metric("plans_abandoned_total") == 1
    wait_until(lambda: server.metric("requests_in_flight") == 1)


@pytest.mark.threads
def test_a_large_report_is_counted_though_its_caller_has_gone(start_server):
    server = start_server("--workers=1")
    with planning(server, LONG_SEARCH, 3):
        for _ in range(20):
            server.send_post("/stats", '{"workers": 1}'.ljust(40_000)).close()
        wait_until(lambda: server.get("/stats").json["workers"] == 20)
        assert server.metric("plans_abandoned_total") == 0


@pytest.mark.threads
def test_an_abandoned_plan_does_not_hold_the_drain(start_server):
    server = start_server("--grace=1h")
    with planning(server, LONG_FORECAST) as [connection]:
        connection.shutdown(socket.SHUT_WR)
        server.stop()
        assert "closed its side" in Reply.read_from(connection).json["detail"]


@pytest.mark.threads
def test_plans_that_outlast_the_grace_period_are_told_to_try_again(start_server):
    server = start_server("--grace=50ms", "--workers=1")
    with planning(server, LONG_SEARCH, 4) as connections:
        server.stop()
        assert Reply.read_from(connections[-1]).json["code"] == "draining"


@pytest.mark.parametrize("long_plan, to_lower",
                         [(LONG_FORECAST, "trials"), (LONG_SEARCH, "effort")])
def test_a_plan_past_the_time_limit_is_told_what_to_lower(start_server, long_plan, to_lower):
    server = start_server("--max-plan-seconds=0.1")
    reply = server.post(*long_plan)
    assert (reply.status, reply.json["code"]) == (422, "over_limit")
    assert "0.1 s that --max-plan-seconds" in reply.text and to_lower in reply.text
    assert server.metric("plans_timed_out_total") == 1
    called = subprocess.run([PROGRAM, "call", long_plan[0], "--max-plan-seconds=0.1"],
                            input=json.dumps(long_plan[1]).encode(), capture_output=True,
                            env=environment())
    assert (called.returncode, called.stdout) == (1, reply.body)


@LONG
def test_short_plans_pass_long_ones_though_the_queue_is_full(server, start_server, long_plan):
    busy = start_server("--workers=1", "--queue=4")
    with planning(busy, long_plan, 5) as waiting:
        for request in (SHORT_FORECAST, SAMPLE_LISTING, TOPOLOGY):
            assert busy.post(*request).body == server.post(*request).body
        assert busy.post(*long_plan).json["code"] == "overloaded"
        assert not have_replies(waiting)


@pytest.mark.threads
def test_a_short_plan_does_not_wait_out_the_burst_before_it(start_server):
    server = start_server("--threads=1", "--workers=1", "--queue=6")
    with planning(server, LONG_SEARCH, 7), contextlib.ExitStack() as stack:
        # These are past the queue, so each gets a 503 once it has had its express run.
        burst = [stack.enter_context(server.send_post(*LONG_SEARCH)) for _ in range(5)]
        wait_until(lambda: server.metric("heavy_plans") >= 11)
        padded = '{"nodes": [{"num_cpus": 1}]}'.ljust(40_000)
        assert server.post("/v1/pool-size", padded).status == 200
        assert not all(have_replies([connection]) for connection in burst)


def test_a_plan_that_starts_again_gives_the_same_bytes(server, start_server):
    request = (LONG_SEARCH[0], {**LONG_SEARCH[1], "effort": 1})
    busy = start_server("--workers=1")
    with planning(busy, LONG_SEARCH) as [first], planning(busy, request) as [restarted]:
        # Once a later plan has been answered, the express thread has begun on this one.
        assert busy.post(*SHORT_FORECAST).status == 200
        first.close()
        assert Reply.read_from(restarted).body == server.post(*request).body
