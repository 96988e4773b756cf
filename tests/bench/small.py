"""Small requests, with one CPU for the server and another for wrk; and the idle server."""
import contextlib
import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PROGRAM
from harness.server import Reply, Server, environment, free_port, wait_until

from .timing import Row, at_least

BODY = json.dumps({"nodes": [{"name": "gpu", "count": 2, "num_cpus": 16, "num_gpus": 2}],
                   "client": {"num_cpus": 1, "num_gpus": 0.25}})
NODE_PEER = Path(__file__).with_name("pool-size.js")
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; keepalive_requests 100000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; return 200 '{reply}'; }}
}}"""


def pinned(place):
    return ["taskset", "-c", str(sorted(os.sched_getaffinity(0))[place])]


def pool_size_at(port):
    """None until the server answers."""
    request = f"POST /v1/pool-size HTTP/1.0\r\nContent-Length: {len(BODY)}\r\n\r\n{BODY}"
    with contextlib.suppress(ConnectionError):
        with socket.create_connection(("127.0.0.1", port)) as link:
            link.sendall(request.encode())
            return Reply.read_from(link).json["pool_size"]


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment()) as process:
        try:
            yield process
        finally:
            process.terminate()


def requests_per_s(port, script, seconds):
    report = subprocess.check_output([*pinned(-1), "wrk", "-t1", "-c32", f"-d{seconds}s", "-s",
                                      script, f"http://127.0.0.1:{port}/v1/pool-size"], text=True)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.search(r"Requests/sec:\s*(\S+)", report)[1])


def requests():
    with tempfile.TemporaryDirectory() as folder, Server(launcher=pinned(0)) as server:
        ports = server.port, free_port(), free_port()
        script, settings = Path(folder, "post.lua"), Path(folder, "nginx.conf")
        script.write_text(f'wrk.method = "POST"\nwrk.body = [[{BODY}]]\n')
        settings.write_text(NGINX.format(port=ports[1],
                                         reply=server.post("/v1/pool-size", BODY).text))
        with running(*pinned(0), "/usr/sbin/nginx", "-p", folder, "-c", settings), \
                running(*pinned(0), "node", NODE_PEER, str(ports[2])):
            for port in ports:
                assert wait_until(lambda: pool_size_at(port)) == 16
                requests_per_s(port, script, 1)
            turns = [[requests_per_s(port, script, 1) for port in ports] for _ in range(21)]
    rates = [statistics.median(column) for column in zip(*turns)]
    for peer, name, least in ((1, "nginx with a fixed reply", 0.5), (2, "Node", None)):
        ratio = statistics.median(turn[0] / turn[peer] for turn in turns)
        yield Row("Small `pool-size` requests a second", name,
                  f"{ratio:.2f} times ({rates[0]:,.0f} against {rates[peer]:,.0f})",
                  *(at_least(ratio, least) if least else ()))


def idle():
    times_ms = []
    for _ in range(9):
        port, start = free_port(), time.perf_counter()
        with running(PROGRAM, f"--port={port}"):
            wait_until(lambda: pool_size_at(port))
            times_ms.append((time.perf_counter() - start) * 1000)
    with Server() as server:
        server.get("/readyz")
        mib = server.memory_mib("VmRSS")
    ready_ms = statistics.median(times_ms)
    yield Row("An idle server", "None",
              f"{mib:.1f} MiB, and a first plan {ready_ms:.0f} ms after its start",
              "Under 10 MiB and 50 ms", mib < 10 and ready_ms < 50)
