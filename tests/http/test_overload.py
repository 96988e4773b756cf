"""Large bodies, full queues, a spent budget and slow clients."""
import contextlib
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.openapi import OPERATIONS
from harness.server import Reply, wait_until

SMALL = {"nodes": [{"num_cpus": 6}]}
SLOW = {"workers": 9, "rows": [1] * 99, "cost": {"per_row_ms": 1}, "training": {"rounds": 300}}


def shuffle(rows):
    return {"rows": [rows], "scheme": "shuffle", "indices": True}


def test_a_body_past_the_limit_gets_its_413_however_it_is_sent(start_server):
    server = start_server("--max-body=1Mi")
    assert server.post("/v1/pool-size", b"{}".ljust(1 << 20)).status == 200
    assert server.post("/v1/pool-size", b"{}".ljust(2 << 20)).json["code"] == "body_too_large"
    head = b"POST /v1/pool-size HTTP/1.1\r\nHost: fedplan\r\n"
    chunk = b"100001\r\n" + b" " * 0x100001 + b"\r\n"
    for rest in (b"Expect: 100-continue\r\nContent-Length: 1500000\r\n\r\n",
                 b"Content-Length: 99999999999\r\n\r\n",
                 b"Transfer-Encoding: chunked\r\n\r\n" + chunk + b"0\r\n\r\n"):
        with server.send(head + rest) as connection:
            assert Reply.read_from(connection).status == 413


def test_a_chunked_body_that_never_ends_gets_its_413(start_server):
    server = start_server("--max-body=64Ki")
    head = b"POST /v1/pool-size HTTP/1.1\r\nHost: fedplan\r\nTransfer-Encoding: chunked\r\n\r\n"
    with server.send(head + b"20001\r\n" + b" " * 0x20001) as connection:
        assert Reply.read_from(connection).json["code"] == "body_too_large"


def test_only_a_clusters_413_says_how_to_trim_a_listing(start_server):
    server = start_server("--max-body=1Ki")
    hinted = {path for method, path in OPERATIONS
              if method == "POST" and "kubectl" in server.post(path, " " * 2000).json["detail"]}
    assert hinted == {"/v1/pool-size", "/v1/flower-settings", "/v1/run-plan"}


def test_what_could_never_fit_the_budget_is_no_503(start_server):
    server = start_server("--memory-budget=16Mi")
    assert server.post("/v1/pool-size", b'{"nodes":[' + b"{}," * 500_000 + b"{}]}").status == 413
    assert server.post("/v1/partition-balance", shuffle(9_000_000)).json["code"] == "over_limit"
    assert server.metric("memory_used_bytes") < 1 << 20


@pytest.mark.threads
def test_an_unread_reply_holds_budget_until_its_client_leaves(start_server):
    server = start_server("--memory-budget=48Mi")
    with server.send_post("/v1/partition-balance", shuffle(3_000_000)) as unread:
        unread.recv(1, socket.MSG_PEEK)
        assert server.post("/v1/partition-balance", shuffle(3_000_000)).status == 503
        assert server.post("/v1/pool-size", SMALL).status == 200
    wait_until(lambda: server.metric("memory_used_bytes") < 1 << 20)
    assert server.post("/v1/partition-balance", shuffle(3_000_000)).status == 200


@pytest.mark.threads
def test_a_full_queue_answers_503_and_small_plans_go_on(start_server):
    server = start_server("--workers=1", "--queue=1")
    with contextlib.ExitStack() as stack:
        sent = [stack.enter_context(server.send_post("/v1/run-plan", SLOW)) for _ in range(8)]
        assert server.post("/v1/pool-size", SMALL).status == 200
        replies = [Reply.read_from(connection) for connection in sent]
    assert {reply.status for reply in replies} == {200, 503}
    assert all(reply.headers["Retry-After"] for reply in replies if reply.status == 503)


@pytest.mark.threads
def test_each_thread_gives_the_same_bytes(server, start_server):
    requests = [shuffle(rows) for rows in (10, 1000, 200_000)]
    alone = start_server("--threads=1", "--workers=1")
    expected = [alone.post("/v1/partition-balance", request).body for request in requests]
    with ThreadPoolExecutor(6) as pool:
        bodies = pool.map(lambda request: server.post("/v1/partition-balance", request).body,
                          requests * 6)
    assert list(bodies) == expected * 6


@pytest.mark.threads
def test_clients_that_drip_stall_or_never_read_are_closed(start_server):
    server = start_server("--timeout=500ms")
    head = b"POST /v1/pool-size HTTP/1.1\r\nHost: fedplan\r\n"
    with (server.send(b""), server.send_post("/v1/pool-size", SMALL, withhold_bytes=1),
          server.send_post("/v1/partition-balance", shuffle(3_000_000))):
        for start in (head + b"X: ", head + b"Content-Length: 99999\r\n\r\n"):
            with server.send(start) as dripping, pytest.raises(OSError):
                for _ in range(1200):
                    dripping.sendall(b" ")
                    time.sleep(0.05)
        wait_until(lambda: server.metric("connections") == 1)
        assert server.metric("memory_used_bytes") < 1 << 20


@pytest.mark.threads
def test_idle_connections_cannot_starve_the_probes(start_server):
    server = start_server("--max-connections=8", "--timeout=1h")
    with contextlib.ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(server.send(b"GET /"))
        assert server.get("/healthz").status == 200
        assert server.metric("connections_evicted_total") > 200
