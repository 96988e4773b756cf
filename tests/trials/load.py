"""The server under more than it can take."""
import contextlib
import json
import resource
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.server import Reply, Server, wait_until

BUDGET_MIB = 1024
SHUFFLE = {"rows": [10_000_000], "scheme": "shuffle", "indices": True}


def curl(server, path, body):
    """In a process of its own, so that it does not hold up this one's probes."""
    return int(subprocess.run(
        ["curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", "--max-time",
         "120", "--data-binary", "@-", server.url + path], input=body, capture_output=True).stdout)


def tally(statuses):
    return ", ".join(f"{count} × {status}" for status, count in sorted(Counter(statuses).items()))


def probe_p99_ms(server, seconds, kept_alive=8):
    connections = [server.connect() for _ in range(kept_alive)] or [None]
    times_ms, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        for connection in connections:
            start = time.perf_counter()
            assert server.get("/healthz", connection=connection).status == 200
            times_ms.append((time.perf_counter() - start) * 1000)
            time.sleep(0.002)
    return sorted(times_ms)[len(times_ms) * 99 // 100]


def probes():
    end = time.monotonic() + 10

    def keep_asking():
        statuses = []
        while time.monotonic() < end:
            statuses.append(curl(server, "/v1/partition-balance", json.dumps(SHUFFLE).encode()))
        return statuses

    with Server() as server, ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(keep_asking) for _ in range(16)]
        p99_ms = probe_p99_ms(server, 10)
        statuses = [status for client in clients for status in client.result()]
    yield ("`/healthz`, kept alive, while 16 clients ask for 10 million indices each",
           f"p99 {p99_ms:.1f} ms; plans: {tally(statuses)}", p99_ms < 100 and 200 in statuses)


def memory():
    def filled(start, item):
        return start + item * (30_000_000 // len(item)) + item[:-1] + b"]}"

    worst = {
        "30 MB of `{},`": ("/v1/pool-size", filled(b'{"nodes":[', b"{},")),
        "30 MB of `0,`": ("/v1/partition-split", filled(b'{"clients":9,"labels":[', b"0,")),
        '30 MB of `"",`': ("/v1/partition-split", filled(b'{"clients":9,"labels":[', b'"",')),
        "30 MB of small objects": ("/v1/pool-size", filled(b'{"nodes":[', b'{"count":1},')),
    }
    for name, request in worst.items():
        with Server() as server, ThreadPoolExecutor(12) as pool:
            statuses = list(pool.map(lambda _: curl(server, *request), range(12)))
            alone = curl(server, *request)
            ratio = server.memory_mib() / BUDGET_MIB
        yield (f"12 bodies at once, each {name}",
               f"peak {ratio:.2f} times the budget; {tally(statuses)}; alone, {alone}",
               ratio < 1.2 and alone in (200, 413, 422))
    with Server() as server, contextlib.ExitStack() as stack:
        unread = [stack.enter_context(server.send_post("/v1/partition-balance", SHUFFLE))
                  for _ in range(32)]
        statuses = [int(connection.recv(12)[9:]) for connection in unread]
        ratio = server.memory_mib() / BUDGET_MIB
    yield ("32 replies of 10 million indices that nobody reads",
           f"peak {ratio:.2f} times the budget; {tally(statuses)}", ratio < 1.2)


def slow_clients():
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    count = min(6000, most_files - 100)
    with Server("--timeout=5") as server, contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(server.send_post("/v1/pool-size", "{}", withhold_bytes=1))
        start = time.monotonic()
        p99_ms = probe_p99_ms(server, 2, kept_alive=0)
        wait_until(lambda: server.metric("connections") == 1)
        closed_s = time.monotonic() - start
    yield (f"`/healthz`, on new connections, beside {count:,} stalled ones at `--timeout 5`",
           f"p99 {p99_ms:.1f} ms; all closed after {closed_s:.1f} s",
           p99_ms < 100 and closed_s < 12)


def drain():
    with Server() as server, ThreadPoolExecutor(8) as pool:
        sent = [server.send_post("/v1/partition-balance", SHUFFLE) for _ in range(8)]
        wait_until(lambda: server.metric("requests_in_flight") == 9)
        start = time.monotonic()
        server.process.terminate()
        wait_until(lambda: server.get("/readyz").status == 503)
        whole = sum(pool.map(lambda each: Reply.read_from(each).body.endswith(b"[]}\n"), sent))
        status = server.process.wait(30)
    yield ("SIGTERM with 8 heavy plans accepted",
           f"{whole} whole replies; exit {status} after {time.monotonic() - start:.1f} s",
           (whole, status) == (8, 0))


def listings():
    def cluster(nodes):
        allocatable = {"cpu": "64", "memory": "256Gi", "pods": "110"}
        container = {"name": "main", "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}
        return json.dumps({"kubernetes": {
            "nodes": {"items": [{"metadata": {"name": f"n{i}"},
                                 "status": {"allocatable": allocatable}} for i in range(nodes)]},
            "pods": {"items": [{"metadata": {"name": f"p{i}"}, "status": {"phase": "Running"},
                                "spec": {"nodeName": f"n{i % nodes}", "containers": [container]}}
                               for i in range(30 * nodes)]}}})

    figures = []
    for nodes in (1000, 4000):
        body = cluster(nodes)
        with Server() as server:
            start = time.perf_counter()
            assert server.post("/v1/pool-size", body).json["pool_size"] == 49 * nodes
            figures.append((time.perf_counter() - start, server.memory_mib()))
    (small_s, small_mib), (large_s, large_mib) = figures
    yield ("1,000 Kubernetes nodes with 30,000 pods, and four times that",
           f"{small_s:.2f} s and {small_mib:.0f} MiB; {large_s:.2f} s and {large_mib:.0f} MiB",
           large_s < 8 * small_s and large_mib < 5 * small_mib)
