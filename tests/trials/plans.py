"""Long plans: abandoned ones, those that short ones must pass, and how soon each planner stops."""
import contextlib
import json
import random
import time

from harness.plans import LONG_FORECAST, LONG_SEARCH, USUAL_FORECAST, SAMPLE_LISTING, TOPOLOGY
from harness.server import Server, wait_until

FULL = 2 + 64  # the plans that two threads and the default queue hold


def timed(server, request):
    path, body = request
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    start = time.perf_counter()
    reply = server.post(path, body)
    return reply, time.perf_counter() - start


def time_short_plans(server, expected):
    """The slowest time, and whether each reply is the one that an idle server gives."""
    results = [timed(server, request) for request in (USUAL_FORECAST, SAMPLE_LISTING, TOPOLOGY)]
    return max(time_s for _, time_s in results), [reply.body for reply, _ in results] == expected


def idle_replies(server):
    return [server.post(*request).body for request in (USUAL_FORECAST, SAMPLE_LISTING, TOPOLOGY)]


def abandoned():
    with Server("--workers=2") as server:
        expected = idle_replies(server)
        for _ in range(FULL):
            server.send_post(*LONG_FORECAST).close()
        time_s, same = time_short_plans(server, expected)
        stopped, left = server.metric("plans_abandoned_total"), server.metric("heavy_plans")
    yield (f"The short plans, just after {FULL} long forecasts whose callers hung up",
           f"each within {time_s:.2f} s; {stopped:.0f} stopped, {left:.0f} left",
           same and time_s < 1 and left == 0)

    with Server() as server:
        with server.send_post(*LONG_FORECAST):
            wait_until(lambda: server.metric("heavy_plans") == 1)
        start = time.perf_counter()
        server.stop()
        time_s = time.perf_counter() - start
    yield "SIGTERM during an abandoned forecast", f"exit after {time_s:.2f} s", time_s < 1


def long_plans():
    for name, request in (("forecasts", LONG_FORECAST), ("schedule searches", LONG_SEARCH)):
        with Server("--workers=2") as server, contextlib.ExitStack() as stack:
            expected = idle_replies(server)
            for _ in range(FULL):
                stack.enter_context(server.send_post(*request))
            wait_until(lambda: server.metric("heavy_plans") == FULL)
            time_s, same = time_short_plans(server, expected)
            left = server.metric("heavy_plans")
        yield (f"The short plans, while {FULL} long {name} run or wait",
               f"each within {time_s:.2f} s, with the same bytes",
               same and time_s < 1 and left == FULL)


def largest_requests():
    draw = random.Random(0)
    sizes = [draw.randrange(1, 10**6) for _ in range(2_000_000)]
    nodes = [{"num_cpus": 8 + i % 97, "num_gpus": 8, "memory": f"{64 + i % 89}Gi",
              "gpu_memory": f"{16 + i % 61}Gi"} for i in range(100_000)]
    client = {"memory": "3Gi", "gpu_memory": "3Gi"}
    yield "/v1/pool-size", {"nodes": nodes, "client": {**client, "num_gpus": 0.1}}
    yield "/v1/flower-settings", {"nodes": nodes[:1000], "client": client, "clients": 10**6}
    yield "/v1/cpu-pinning", {"workers": 2048, "topology": {"synthetic": "pack:8 core:512 pu:2"}}
    yield "/v1/delay-schedule", {"clients": 2_000_000, "type": "lognormal", "median_ms": 5,
                                 "sigma": 1}
    yield "/v1/partition-balance", {"rows": [20_000_000], "scheme": "shuffle", "indices": True}
    yield "/v1/partition-split", {"clients": 20_000, "scheme": "dirichlet", "alpha": 0.3,
                                  "class_counts": [20_000] * 1000, "indices": True}
    yield "/v1/allocation-plan", {"cores": 64, "groups": [
        {"iterations": 10**9, "shares": [draw.random() / 64 for _ in range(64)]}] * 15_000}
    yield "/v1/client-schedule", {"costs": sizes, "workers": 60_000}
    yield "/v1/run-plan", {"rows": sizes, "workers": 60_000, "cost": {"per_row_ms": 1}, "trials": 1,
                           "training": {"rounds": 2}}
    yield LONG_FORECAST[0], {**LONG_FORECAST[1], "trials": 1}


def stops():
    """The time limit cuts each request at several points. A reply that comes late shows a gap."""
    latest_ms, latest_path = 0, None
    for path, body in largest_requests():
        request = path, json.dumps(body).encode()
        with Server() as server:
            reply, whole_s = timed(server, request)
        assert reply.status == 200, reply.text
        for limit_s in (whole_s * eighths / 8 for eighths in range(1, 8)):
            with Server(f"--max-plan-seconds={limit_s:f}") as server:
                # The clock starts with the last byte, so that the upload is left out.
                with server.send_post(*request, withhold_bytes=1) as connection:
                    wait_until(lambda: server.metric("memory_used_bytes") >= len(request[1]) - 1024)
                    start = time.perf_counter()
                    connection.sendall(b"}")
                    connection.recv(1)
                    late_ms = (time.perf_counter() - start - limit_s) * 1000
            if late_ms > latest_ms:
                latest_ms, latest_path = late_ms, path
    yield ("Each planner near its limits, cut by `--max-plan-seconds` at seven points",
           f"the reply comes at most {latest_ms:.0f} ms late (`{latest_path}`)", latest_ms < 200)
