"""Flags, starting, stopping and `fedplan call`."""
import json
import signal
import subprocess

import pytest

from harness import PROGRAM
from harness.redis import Redis
from harness.server import Reply, environment, wait_until

SMALL = {"nodes": [{"num_cpus": 6}]}


def run(*arguments, body="", **settings):
    return subprocess.run([PROGRAM, *arguments], input=body, text=True, capture_output=True,
                          env=environment(**settings), timeout=60)


def test_help_lists_the_flags_and_their_variables():
    result = run("--help", FEDPLAN_PORT="wrong")
    assert result.returncode == 0
    assert "--memory-budget" in result.stdout and "FEDPLAN_" in result.stdout


@pytest.mark.parametrize("arguments, settings, cause", [
    (["--port", "70000"], {}, "--port must be from 0 to 65535"),
    (["--prot=1"], {}, "--prot is no flag"),
    (["--port"], {}, "needs a value"),
    (["--memory-budget", "512"], {}, "at least 16Mi"),
    (["--token-file", "/nonexistent"], {}, "cannot open"),
    (["--cors-origin", "example.org"], {}, "origins with no path"),
    (["--stats-store", "rediss://:secret@127.0.0.1"], {}, "without TLS"),
    (["serve"], {}, "the only command"),
    ([], {"FEDPLAN_TIMEOUT": "soon"}, "FEDPLAN_TIMEOUT must be a time"),
    ([], {"FEDPLAN_TOKEN": ""}, "is empty"),
])
def test_a_wrong_setting_gives_one_line_with_the_cause(arguments, settings, cause):
    result = run(*arguments, **settings)
    assert result.returncode == 2
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert "secret" not in result.stderr


def test_a_port_in_use_gives_one_line(server):
    result = run(FEDPLAN_PORT=str(server.port))
    assert result.returncode == 1
    assert "in use" in result.stderr and result.stderr.count("\n") == 1


def test_a_flag_beats_its_variable(start_server):
    server = start_server("--memory-budget=32Mi", env={"FEDPLAN_MEMORY_BUDGET": "64Mi"})
    assert server.metric("memory_budget_bytes") == 32 << 20


def test_the_port_that_kubernetes_injects_is_ignored():
    assert run("call", "/version", FEDPLAN_PORT="tcp://127.0.0.1:80").returncode == 0


def test_call_prints_the_servers_bytes_and_fails_on_a_refusal(server):
    for path in ("/v1/pool-size", "/v1/pool-size?format=csv"):
        result = run("call", path, body=json.dumps(SMALL))
        assert (result.returncode, result.stdout) == (0, server.post(path, SMALL).text)
    result = run("call", "/v1/pool-size", body='{"nodes": []}')
    assert result.returncode == 1 and json.loads(result.stdout)["pointer"] == "/nodes"
    assert run("call", "/stats", body='{"workers": 1}').returncode == 2


def test_call_says_why_it_waits_on_an_idle_pipe_and_get_does_not_wait():
    def start(*arguments):
        return subprocess.Popen([PROGRAM, "call", *arguments], text=True, env=environment(),
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    with start("GET", "/v1/topology") as process:
        assert process.wait(60) == 0
    with start("/v1/topology") as process:
        assert '"fedplan call GET /v1/topology" reads none' in process.stderr.readline()
        reply, _ = process.communicate('{"topology": {"synthetic": "core:3 pu:1"}}', 60)
    assert json.loads(reply)["cores"] == 3


def test_call_refuses_a_runs_name_that_is_piped_to_delete():
    with Redis() as redis:
        store = f"--stats-store={redis.url}"
        assert run("call", "/stats", store, body='{"workers": 2}').returncode == 0
        assert "?run=a" in run("call", "DELETE", "/stats", store, body='{"run": "a"}').stdout
        assert json.loads(run("call", "GET", "/stats", store).stdout)["workers"] == 2
        assert run("call", "DELETE", "/stats", store).returncode == 0


@pytest.mark.threads
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_drain_finishes_what_was_accepted_and_refuses_the_rest(start_server, stop):
    server = start_server()
    body = json.dumps({"rows": [300_000], "scheme": "shuffle", "indices": True})
    with server.send_post("/v1/partition-balance", body, withhold_bytes=1) as accepted:
        wait_until(lambda: server.metric("requests_in_flight") == 2)
        server.process.send_signal(stop)
        wait_until(lambda: server.post("/v1/pool-size", SMALL).status == 503)
        assert server.get("/readyz").json["code"] == "draining"
        assert server.get("/healthz").status == 200
        accepted.sendall(b"}")
        assert len(Reply.read_from(accepted).json["partitions"][0]["indices"]) == 300_000
    assert server.process.wait(60) == 0


def test_the_drain_delay_keeps_planning_while_unready(start_server):
    server = start_server("--drain-delay=1h")
    server.process.terminate()
    wait_until(lambda: server.get("/readyz").status == 503)
    assert server.post("/v1/pool-size", SMALL).json["pool_size"] == 6


def test_a_stalled_client_cannot_outlast_the_grace_period(start_server):
    server = start_server("--grace=100ms", "--timeout=1h")
    with server.send_post("/v1/pool-size", SMALL, withhold_bytes=1):
        wait_until(lambda: server.metric("requests_in_flight") == 2)
        server.stop()
    assert "unfinished" in server.log
