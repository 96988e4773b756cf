"""The token, other sites' pages, metrics and logs."""
import re
import subprocess

import pytest

from harness.openapi import OPERATIONS

TOKEN = "t0ken" * 300
SITE = "https://dash.example.org"


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


def test_the_token_guards_all_but_the_probes_and_the_page(start_server, tmp_path):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    server = start_server("--token-file", tmp_path / "token", "--log-level=debug")
    public = {path for method, path in OPERATIONS if server.request(method, path).status != 401}
    assert public == {"/healthz", "/readyz", "/", "/dashboard/{file}"}
    for guess in (TOKEN[:-1], TOKEN[:-1] + "x", TOKEN * 2, ""):
        refusal = server.get("/version", headers=bearing(guess))
        assert refusal.headers["WWW-Authenticate"] == 'Bearer realm="fedplan"'
    assert server.get("/version", headers=bearing(TOKEN)).status == 200
    assert "t0ken" not in server.log


def test_a_long_token_fits_beside_the_cookies_that_a_proxy_passes_on(start_server):
    server = start_server("--token", TOKEN)
    headers = {**bearing(TOKEN), "Cookie": "session=" + "x" * 8184}
    assert server.post("/v1/pool-size", {}, headers=headers).status == 200


def test_only_listed_sites_get_cors_headers(start_server):
    server = start_server("--cors-origin", f"http://other.example.org, {SITE}/", "--token=t")
    preflight = server.request("OPTIONS", "/stats", headers={"Origin": SITE})
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Origin"] == SITE
    assert "DELETE" in preflight.headers["Access-Control-Allow-Methods"]
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert server.get("/stats", headers={"Origin": SITE}).headers["Access-Control-Allow-Origin"]
    assert server.post("/stats", {}, headers={"Origin": SITE, **bearing("t")}).status == 200
    stranger = server.get("/healthz", headers={"Origin": SITE + ".example.net"})
    assert "Access-Control-Allow-Origin" not in stranger.headers


@pytest.mark.parametrize("headers, status", [
    ({"Origin": SITE}, 403),
    ({"Origin": "null"}, 403),
    ({"Sec-Fetch-Site": "cross-site"}, 403),
    ({"Origin": SITE, "Host": "dash.example.org"}, 200),
    ({"Origin": SITE, "Sec-Fetch-Site": "same-origin"}, 200),
])
def test_another_sites_page_cannot_write_stats(server, headers, status):
    assert server.post("/stats?run=sites", {"workers": 1}, headers=headers).status == status
    assert server.get("/stats?run=sites").json["workers"] == (status == 200)
    assert server.request("DELETE", "/stats?run=sites", headers=headers).status == status


def test_metrics_pass_promtool_and_take_labels_from_the_routes(start_server):
    server = start_server()
    server.get("/made-up")
    server.post("/v1/pool-size?format=made-up", {})
    text = server.get("/metrics").text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    assert "made-up" not in text
    assert server.metric('requests_total{method="POST",path="/v1/pool-size",status="422"}') == 1


def test_a_target_cannot_forge_a_log_line(start_server):
    server = start_server("--log-level=debug")
    with server.send(b'GET /x"level=error\x1b\xff%0Atime=0 HTTP/1.0\r\n\r\n') as connection:
        assert b" 404 " in connection.recv(100)
    field = r'\w+=(?:[^\s"=]+|"(?:[^"\\\x00-\x1f]|\\.)*")'
    lines = server.log.splitlines()
    assert len(lines) == 2
    assert all(re.fullmatch(rf"time=\S+ level=(info|debug)( {field})+", line) for line in lines)


def test_head_gives_the_headers_of_get_and_no_body(server):
    with server.send(b"HEAD /openapi.yaml HTTP/1.0\r\n\r\n") as connection:
        reply = connection.makefile("rb").read()
    assert reply.endswith(b"\r\n\r\n")
    assert f"Content-Length: {len(server.get('/openapi.yaml').body)}".encode() in reply
