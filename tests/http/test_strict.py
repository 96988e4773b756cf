"""?strict=true, the Fedplan-Warnings header, and bodies sent to routes that take none."""
import re

import pytest

from harness import ROOT
from harness.openapi import OPERATIONS, resolve

OVERCOUNTED = {"nodes": [{"num_cpus": 64, "num_gpus": 8}], "client": {"num_gpus": 0.3}}
WARNED = {
    "/v1/pool-size": OVERCOUNTED,
    "/v1/flower-settings": {"clients": 1, "nodes": [{"num_cpus": 4}]},
    "/v1/delay-schedule": {"clients": 2, "type": "exponential", "mean_ms": 5, "sigma": 1},
    "/v1/client-schedule": {"costs": [1], "workers": 2},
    "/v1/run-plan": {"pool": OVERCOUNTED, "rows": [1], "cost": {"per_row_ms": 1},
                     "training": {"rounds": 1}},
}
PLANS = [(method, path) for method, path in OPERATIONS if path.startswith("/v1/")]


def formats_of(method, path):
    parameters = map(resolve, OPERATIONS[method, path].get("parameters", []))
    return next((each["schema"]["enum"] for each in parameters if each["name"] == "format"),
                ["json"])


@pytest.mark.parametrize("method, path", PLANS)
def test_strict_refuses_a_plan_just_when_it_has_warnings(server, method, path):
    content = OPERATIONS[method, path].get("requestBody", {}).get("content", {})
    examples = content.get("application/json", {}).get("examples", {"": {"value": None}})
    bodies = [example["value"] for example in examples.values()]
    for body in bodies + ([WARNED[path]] if path in WARNED else []):
        warnings = server.request(method, path, body).json["warnings"]
        assert warnings or body != WARNED.get(path, "none")
        codes = ", ".join(dict.fromkeys(warning["code"] for warning in warnings)) or None
        for name in formats_of(method, path):
            lenient = server.request(method, f"{path}?format={name}&strict=false", body)
            strict = server.request(method, f"{path}?format={name}&strict=true", body)
            assert lenient.status == 200
            assert lenient.headers["Fedplan-Warnings"] == codes
            assert strict.headers["Fedplan-Warnings"] == codes
            if warnings:
                assert (strict.status, strict.json["code"]) == (422, "warned")
                assert strict.json["warnings"] == warnings and codes in strict.json["detail"]
            else:
                assert (strict.status, strict.body) == (200, lenient.body)


@pytest.mark.parametrize("query, code", [
    ("strict", "warned"), ("strict=1", "warned"), ("strict=True", "warned"),
    ("strict=0", None), ("strict=False", None), ("strict=maybe", "invalid_request"),
])
def test_strict_is_read_as_clients_spell_it(server, query, code):
    assert server.post(f"/v1/pool-size?{query}", OVERCOUNTED).json.get("code") == code


def test_the_header_has_room_for_the_whole_registry():
    codes = re.findall(r"FP_WARNING_(\w+),", (ROOT / "lib/include/fedplan/warnings.h").read_text())
    room = re.search(r"warning_codes\[(\d+)\]", (ROOT / "api/include/api/api.h").read_text())
    assert 0 < len(", ".join(codes)) < int(room[1])


def test_a_field_that_the_scheme_does_not_use_is_named(server):
    reply = server.post("/v1/delay-schedule", WARNED["/v1/delay-schedule"])
    assert reply.json["warnings"] == [{
        "code": "ignored_field", "message": '"sigma" has no effect when type is "exponential".',
        "pointer": "/sigma"}]


@pytest.mark.parametrize("body, says", [
    ({"run": "a b&c"}, "send DELETE /stats?run=a%20b%26c"),
    ({"run": None}, "/stats?run=VALUE"),
    ({"name": "a"}, "/stats?run=VALUE"),
    ({"workers": 1}, "the body of POST /stats"),
    ("run=a", "/stats?run=VALUE"),
    ('"a"', "/stats?run=VALUE"),
    ('{"run": "a"', "/stats?run=VALUE"),
    ('{"run": "a"}'.ljust(40_000), "/stats?run=a"),
], ids=lambda value: str(value)[:20])
def test_a_delete_with_a_body_wipes_nothing(server, body, says):
    server.post("/stats?run=kept", {"id": "once", "workers": 3})
    reply = server.request("DELETE", "/stats?run=kept", body)
    assert reply.status == 422 and says in reply.json["detail"]
    assert server.get("/stats?run=kept").json["workers"] == 3


def test_no_route_ignores_a_body(server):
    for (method, path), operation in OPERATIONS.items():
        if "requestBody" not in operation:
            reply = server.request(method, f"{path}?run=none" if path == "/stats" else path,
                                   {"colour": "red"})
            assert reply.status == 422, path
    reply = server.request("GET", "/v1/topology", {"topology": {"synthetic": "pu:2"}})
    assert reply.json["pointer"] == "/topology" and "POST /v1/topology" in reply.json["detail"]


@pytest.mark.parametrize("body", ["", " \r\n", "{}", "null", "[]", '""'])
def test_a_body_that_holds_nothing_counts_as_none(server, body):
    assert server.request("DELETE", "/stats?run=none", body).status == 200
