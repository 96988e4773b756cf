"""The pointer of each warning and note leads to a field of the request, over all worked cases."""
import pytest

from harness.cases import FILES, body_of, read_cases
from harness.openapi import OPERATIONS, body_content, resolve


def members_named(schema, name):
    """The schemas that the member may have. A document of another tool may hold anything."""
    schema = resolve(schema)
    for option in schema.get("oneOf", []) + schema.get("anyOf", []):
        yield from members_named(option, name)
    others = schema.get("additionalProperties", False)
    if name in schema.get("properties", {}):
        yield schema["properties"][name]
    elif name.isdecimal() and "items" in schema:
        yield schema["items"]
    elif others:
        yield {"additionalProperties": True} if others is True else others


def leads_somewhere(pointer, body, schema):
    """A field may be one to add, but an entry of a list must be there."""
    schemas = [schema]
    for name in pointer.split("/")[1:]:
        name = name.replace("~1", "/").replace("~0", "~")
        schemas = [member for one in schemas for member in members_named(one, name)]
        if name.isdecimal() and not isinstance(body, dict):
            if not isinstance(body, list) or int(name) >= len(body):
                return False
            body = body[int(name)]
        else:
            body = body.get(name) if isinstance(body, dict) else None
    return bool(schemas)


def test_a_false_pointer_is_found():
    schema = body_content(OPERATIONS["POST", "/v1/pool-size"])["schema"]
    body = {"nodes": [{"num_cpus": 1}]}
    assert leads_somewhere("/nodes/0/gpu_memory", body, schema)
    assert not leads_somewhere("/nodes/1", body, schema)
    assert not leads_somewhere("/client/clients", body, schema)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_pointer_leads_to_a_field(server, file):
    lost = []
    for case in read_cases(file):
        path = case["path"].split("?")[0]
        if case["status"] != 200 or not path.startswith("/v1/") or "body" not in case:
            continue
        schema = body_content(OPERATIONS["POST", path])["schema"]
        reply = server.request("POST", path, body_of(case)).json
        assert "warnings" in reply, (case["name"], reply)
        lost += [(case["name"], remark["code"], remark["pointer"])
                 for remark in reply["warnings"] + reply["notes"]
                 if not leads_somewhere(remark.get("pointer", ""), case["body"], schema)]
    assert lost == []
