"""The client, against a real fedplan."""
import collections
import http.server
import pickle
import threading
from datetime import timedelta

import numpy as np
import pytest

import fedplan
from fedplan._http import Connection
from harness.openapi import OPERATIONS
from harness.server import free_port

pytestmark = pytest.mark.filterwarnings("ignore::fedplan.PlanWarning")
WARNED = {"nodes": [{"num_cpus": 64, "num_gpus": 8}], "client": {"num_gpus": 0.15}}
PLANS = [path for method, path in OPERATIONS if method == "POST" and path.startswith("/v1/")]


@pytest.fixture
def client(server):
    return fedplan.Client(server.url)


def method_for(client, path):
    return getattr(client, path.removeprefix("/v1/").replace("-", "_"))


@pytest.mark.parametrize("path", PLANS)
def test_each_plan_has_a_method_that_gives_the_servers_reply(server, client, path):
    examples = OPERATIONS["POST", path]["requestBody"]["content"]["application/json"]["examples"]
    request = next(iter(examples.values()))["value"]
    reply = server.post(path, request)
    assert reply.status == 200
    assert method_for(client, path)(**request) == reply.json


def test_each_other_route_has_a_method(client, monkeypatch):
    called, send = set(), Connection.send

    def note_and_send(self, method, path, *rest):
        called.add((method, path))
        return send(self, method, path, *rest)

    monkeypatch.setattr(Connection, "send", note_and_send)
    run, phase = "a b&c=ü/+", {"round": 1, "phase": "train", "start_ms": 0, "end_ms": 5, "jobs": []}
    for duplicate in (False, True):
        assert client.report(run, id=1, workers=3, phases=[phase]) == {"duplicate": duplicate}
    assert run in client.runs()
    assert client.stats(run)["workers"] == 3
    assert "num workers:\t3." in client.text.stats(run)
    assert client.trace(run) == [phase]
    assert client.forecast(run, rounds=7)["rounds"] == 7
    assert client.reset(run) == {"reset": True}
    assert run not in client.runs()
    assert client.topology()["warnings"] is not None
    assert (client.healthz(), client.readyz()) == ({"status": "ok"}, {"status": "ready"})
    assert client.version()["version"] == fedplan.__version__
    assert "fedplan_" in client.metrics()
    assert client.openapi().startswith("openapi:")
    pages = {("GET", "/"), ("GET", "/dashboard/{file}")}
    assert called == set(OPERATIONS) - pages - {("POST", path) for path in PLANS}


def test_text_and_csv(client):
    line = client.text.flower_settings(nodes=[{"num_cpus": 4}], clients=10)
    assert line.startswith("num-supernodes=10 ")
    table = client.csv.partition_split(rows=5, clients=2)
    assert table.splitlines() == ["client,rows", "0,3", "1,2"]


def test_a_problem_carries_its_code_and_pointer(client):
    with pytest.raises(fedplan.Problem, match='did you mean "num_gpus"') as raised:
        client.pool_size(nodes=[{"num_cpus": 8}], client={"num_gpu": 1})
    # An error crosses processes in Ray and in multiprocessing.
    for problem in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (problem.status, problem.code, problem.pointer) == (
            422, "invalid_request", "/client/num_gpu")


def test_no_format_hides_a_warning(client):
    for routes in (client, client.csv):
        with pytest.warns(fedplan.PlanWarning) as caught:
            routes.pool_size(**WARNED)
        assert [(each.message.code, each.filename) for each in caught] == [
            ("flower_overcounts", __file__)]


def test_strict_refuses_a_plan_with_warnings(server):
    strict = fedplan.Client(server.url, strict=True)
    for routes in (strict, strict.csv):
        with pytest.raises(fedplan.Problem) as raised:
            routes.pool_size(**WARNED)
        assert raised.value.code == "warned"
    assert strict.stats("none")["workers"] == 0
    assert strict.forecast("none", rounds=3)["rounds_done"] == 0
    assert strict.partition_split(rows=4, clients=2)["rows"] == [2, 2]


def test_values_as_python_holds_them(client, tmp_path):
    labels = np.arange(30) % 3
    assert (client.partition_split(labels=labels, clients=np.int64(2))
            == client.partition_split(labels=labels.tolist(), clients=2))
    assert (client.partition_split(class_counts=collections.Counter(labels), clients=2)
            == client.partition_split(class_counts={"0": 10, "1": 10, "2": 10}, clients=2))
    minute = timedelta(minutes=1)
    assert client.delay_schedule(clients=1, type="uniform", min_ms=minute,
                                 max_ms=minute)["delays_ms"] == [60000]
    (tmp_path / "scheme").write_bytes(b"\xef\xbb\xbfcontiguous")
    assert client.partition_split(rows=4, clients=2, indices=True,
                                  scheme=tmp_path / "scheme")["indices"] == [[0, 1], [2, 3]]
    with pytest.raises(TypeError, match="cannot hold a set"):
        client.partition_split(labels={1, 2})


def test_the_address_and_the_token(start_server, monkeypatch):
    guarded = start_server(env={"FEDPLAN_TOKEN": "a-token-for-the-test"})
    with pytest.raises(fedplan.Problem) as raised:
        fedplan.Client(guarded.url).version()
    assert (raised.value.status, raised.value.pointer) == (401, "")
    assert fedplan.Client(guarded.url, token="a-token-for-the-test\n").version()
    monkeypatch.setenv("FEDPLAN_URL", f"127.0.0.1:{guarded.port}/")
    monkeypatch.setenv("FEDPLAN_TOKEN", "a-token-for-the-test")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert fedplan.Client().version()["name"] == "fedplan"
    with pytest.raises(ValueError, match="not an address"):
        fedplan.Client("file:///tmp")


def test_a_server_that_is_down():
    with pytest.raises(fedplan.Unreachable, match="No reply from fedplan at http://127.0.0.1"):
        fedplan.Client(f"127.0.0.1:{free_port()}").version()


def test_a_server_that_is_not_fedplan():
    class Page(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/version" else 502)
            self.end_headers()
            self.wfile.write(b"<html>")

    with http.server.HTTPServer(("127.0.0.1", 0), Page) as other:
        threading.Thread(target=lambda: [other.handle_request() for _ in range(2)]).start()
        client = fedplan.Client(f"127.0.0.1:{other.server_port}")
        with pytest.raises(fedplan.Unreachable, match="is not fedplan.*<html>"):
            client.version()
        with pytest.raises(fedplan.Problem, match="<html>.*502 http_error"):
            client.runs()
