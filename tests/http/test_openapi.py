"""openapi.yaml says what the route and field tables say, and its examples are true."""
import json
import subprocess

import pytest

from harness import BUILD, ROOT
from harness.cases import FILES, read_cases
from harness.openapi import OPERATIONS, SPEC, Validator, body_content, resolve, validate

ROUTES = json.loads(subprocess.check_output(BUILD / "tests/describe_routes"))["routes"]
SCHEMAS = SPEC["components"]["schemas"]


def nodes_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for member in value.values() if isinstance(value, dict) else value:
            yield from nodes_in(member)


def assert_same_choices(field, described):
    if "choices" in field:
        listed = {name for node in nodes_in(resolve(described)) for name in node.get("enum", [])}
        assert listed == set(field["choices"]), field["name"]


TABLES = {node["component"]: node for route in ROUTES for node in nodes_in(route.get("body"))
          if "component" in node and not node["open"]}
EXAMPLES = [pytest.param(method, path, name, id=f"{path} {name}")
            for (method, path), operation in OPERATIONS.items()
            for name in body_content(operation).get("examples", {})]


def test_the_operations_are_the_routes():
    assert set(OPERATIONS) == {(route["method"], route["path"]) for route in ROUTES}


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: f"{route['method']} {route['path']}")
def test_an_operation_has_its_routes_body_query_and_access(route):
    operation = OPERATIONS[route["method"], route["path"]]
    assert (operation.get("security") == []) == route["public"]
    content = body_content(operation)
    if "body" in route:
        assert content["schema"] == {"$ref": f"#/components/schemas/{route['body']['component']}"}
        assert content["examples"]
    else:
        assert not content
    parameters = {parameter["name"]: parameter["schema"]
                  for parameter in map(resolve, operation.get("parameters", []))
                  if parameter["in"] == "query"}
    fields = route.get("query", {}).get("fields", [])
    assert set(parameters) == {field["name"] for field in fields}
    for field in fields:
        assert_same_choices(field, parameters[field["name"]])


@pytest.mark.parametrize("name", TABLES)
def test_a_component_has_its_tables_fields(name):
    component, fields = SCHEMAS[name], TABLES[name]["fields"]
    names = {field[key] for field in fields for key in ("name", "alias") if field[key]}
    assert set(component["properties"]) == names
    assert component["additionalProperties"] is False
    assert set(component.get("required", [])) == {
        field["name"] for field in fields if field["required"] and not field["alias"]}
    for field in fields:
        assert_same_choices(field, component["properties"][field["name"]])


def test_the_schemas_are_sound_and_all_used():
    for schema in SCHEMAS.values():
        Validator.check_schema(schema)
    references = [node for node in nodes_in(SPEC) if "$ref" in node]
    assert all(resolve(node) for node in references)
    assert set(SCHEMAS) <= {node["$ref"].split("/")[3] for node in references}


def test_no_comma_has_split_a_description_into_keys():
    schemas = {name: {key: value for key, value in schema.items() if key != "examples"}
               for name, schema in SCHEMAS.items()}
    assert not [node for node in nodes_in([schemas, SPEC["paths"]])
                if "description" in node and None in node.values() and "const" not in node]


@pytest.mark.parametrize("method, path, name", EXAMPLES)
def test_an_example_gives_the_reply_shown(server, method, path, name):
    operation = OPERATIONS[method, path]
    request = body_content(operation)["examples"][name]["value"]
    validate(request, body_content(operation)["schema"])
    shown = operation["responses"]["200"]["content"]["application/json"]["examples"][name]["value"]
    assert server.request(method, path, request).json == shown


def test_each_post_has_a_worked_case():
    tried = {case["path"].split("?")[0] for file in FILES for case in read_cases(file)}
    assert tried >= {path for method, path in OPERATIONS if method == "POST"}


def test_the_server_hands_out_this_file_and_has_its_version(server):
    assert server.get("/openapi.yaml").body == (ROOT / "openapi.yaml").read_bytes()
    assert server.get("/version").json["version"] == SPEC["info"]["version"]
