"""openapi.yaml, and the check of a reply against it."""
import jsonschema
import yaml

from . import ROOT

SPEC = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)
OPERATIONS = {(method.upper(), path): operation
              for path, item in SPEC["paths"].items() for method, operation in item.items()}
Validator = jsonschema.validators.validator_for(
    {"$schema": "https://json-schema.org/draft/2020-12/schema"})
# The validator takes about a second for each megabyte.
LARGEST_VALIDATED_BYTES = 1 << 20


def resolve(node):
    if "$ref" not in node:
        return node
    target = SPEC
    for key in node["$ref"].split("/")[1:]:
        target = target[key]
    return resolve(target)


def body_content(operation):
    return operation.get("requestBody", {}).get("content", {}).get("application/json", {})


def validate(value, schema):
    """jsonschema's own exception would print all of the components."""
    error = jsonschema.exceptions.best_match(
        Validator({**schema, "components": SPEC["components"]}).iter_errors(value))
    assert not error, f"/{'/'.join(map(str, error.absolute_path))}: {error.message[:500]}"


def check_reply(method, target, reply):
    if method in ("HEAD", "OPTIONS") and not reply.body:
        return
    path = target.split("?")[0]
    path = "/dashboard/{file}" if path.startswith("/dashboard/") else path
    if reply.status == 200:
        response = OPERATIONS[method, path]["responses"]["200"]
    else:
        response = SPEC["components"]["responses"]["Problem"]
        assert reply.json["status"] == reply.status
        assert (reply.status == 503) == ("Retry-After" in reply.headers)
    media_type = reply.headers.get_content_type()
    content = resolve(response)["content"][media_type]
    if media_type.endswith("json") and len(reply.body) <= LARGEST_VALIDATED_BYTES:
        validate(reply.json, content["schema"])
