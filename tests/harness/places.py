"""
Each place in a request that openapi.yaml describes, with good requests in which to vary it.

A place is a property of a schema, the items of a list, the values of a map, or a query's parameter.
The good requests are openapi.yaml's examples, the worked cases and the lines of tests/api/*.txt.
"""
import contextlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from . import ROOT
from .cases import FILES, read_cases
from .openapi import OPERATIONS, body_content, resolve

LEFT_OUT = object()


def with_value(tree, keys, value):
    if not keys:
        return value
    copy = tree.copy()
    if len(keys) > 1:
        copy[keys[0]] = with_value(tree[keys[0]], keys[1:], value)
    elif value is LEFT_OUT:
        copy.pop(keys[0], None)
    else:
        copy[keys[0]] = value
    return copy


@dataclass
class Use:
    """One place in one request. `keys` lead from {"body": ..., "query": ...} to the place."""
    method: str
    path: str
    request: dict
    keys: tuple
    value: object

    @property
    def pointer(self):
        keys = self.keys[1:] if self.keys[0] == "body" else ()
        return "".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in keys)

    def send(self, server, value):
        request = with_value(self.request, self.keys, value)
        query = urlencode({name: each if isinstance(each, str) else json.dumps(each)
                           for name, each in request["query"].items()})
        return server.request(self.method, f"{self.path}?{query}", request["body"])


@dataclass
class Place:
    forms: list  # its schema, or each alternative of it, with references filled in
    uses: list = field(default_factory=list)


def forms_of(schema):
    if "$ref" in schema:
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        name = schema["$ref"].rsplit("/", 1)[1]
        target = resolve({"$ref": schema["$ref"]})
        return [{"component": name, **form, **beside} for form in forms_of(target)]
    beside = {key: value for key, value in schema.items() if key not in ("oneOf", "anyOf")}
    alternatives = schema.get("oneOf") or schema.get("anyOf")
    if not alternatives:
        return [schema]
    return [{**beside, **form} for each in alternatives for form in forms_of(each)]


def parts_of(name, forms):
    """Yields a name, a schema, and a function that lists its keys in a value, for each part."""
    for form in forms:
        owner = form.get("component", name)
        known = form.get("properties", {})
        for key, schema in known.items():
            yield f"{owner}.{key}", schema, lambda value, key=key: [key] * isinstance(value, dict)
        if "items" in form:
            yield f"{name}[]", form["items"], lambda value: (
                list(range(min(len(value), 3))) if isinstance(value, list) else [])
        if isinstance(form.get("additionalProperties"), dict):
            yield f"{owner}.*", form["additionalProperties"], lambda value, known=known: (
                [key for key in value if key not in known][:1] if isinstance(value, dict) else [])


def add_place(places, name, schema, uses):
    place = places.setdefault(name, Place(forms_of(schema)))
    place.uses += uses
    add_parts(places, name, place.forms, uses)


def add_parts(places, name, forms, uses):
    def member(value, key):
        return value[key] if isinstance(value, list) else value.get(key, LEFT_OUT)

    for part, schema, keys_in in parts_of(name, forms):
        add_place(places, part, schema, [
            Use(use.method, use.path, use.request, (*use.keys, key), member(use.value, key))
            for use in uses for key in keys_in(use.value)])


def known_requests():
    """Yields a method, a target and a body. Some from requests.txt are meant to be refused."""
    for (method, path), operation in OPERATIONS.items():
        for example in body_content(operation).get("examples", {}).values():
            yield method, path, example["value"]
    for case in (case for file in FILES for case in read_cases(file)):
        if case["status"] == 200:
            yield case["method"], case["path"], case.get("body")
    for line in "".join(map(Path.read_text, sorted(ROOT.glob("tests/api/*.txt")))).splitlines():
        method, target, body, *_ = *line.split(" ", 2), "null"
        with contextlib.suppress(ValueError):
            yield method, target, json.loads(body)


def with_inner_requests(known):
    """One route's request is often part of another's, where openapi.yaml describes it again."""
    run = {"cost": {"per_row_ms": 1}, "training": {"rounds": 2}, "trials": 2}
    for method, target, body in known:
        yield method, target, body
        path = target.partition("?")[0]
        if not isinstance(body, dict):
            continue
        inner = {key: value for key, value in body.items() if key != "clients"}
        if path == "/v1/partition-split":
            yield method, "/v1/run-plan", {**run, "workers": 2, "split": body}
        elif path == "/v1/delay-schedule":
            yield method, "/v1/run-plan", {**run, "workers": 2, "clients": 10, "delays": inner}
        elif path == "/v1/pool-size":
            yield method, "/v1/flower-settings", {**inner, "clients": 10}
            yield method, "/v1/run-plan", {**run, "clients": 10, "flower": inner}


def likely_cost(request):
    """Long requests and large numbers take longest, so they are tried last."""
    text = json.dumps(request[2])
    return len(text) + sum(min(int(digits), 10**5) for digits in re.findall(r"\d+", text)) / 10


def find_places():
    requests = {operation: [] for operation in OPERATIONS}
    for method, target, body in sorted(with_inner_requests(known_requests()), key=likely_cost):
        path, _, query = target.partition("?")
        requests.get((method, path), []).append({"query": dict(parse_qsl(query)), "body": body})
    places = {}
    for (method, path), operation in OPERATIONS.items():
        parameters = {each["name"]: each["schema"]
                      for each in map(resolve, operation.get("parameters", []))
                      if each["in"] == "query"}
        for part, schema in (("query", {"properties": parameters}),
                             ("body", body_content(operation).get("schema", {}))):
            add_parts(places, f"{method} {path}", forms_of(schema), [
                Use(method, path, request, (part,), request[part])
                for request in requests[method, path]])
    return places
