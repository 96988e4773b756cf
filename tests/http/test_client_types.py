"""What generators of clients need from openapi.yaml. tests/real/typescript runs a real one."""
from harness.openapi import SPEC


def objects_in(value, place):
    if isinstance(value, dict):
        if value.get("type") == "object" or isinstance(value.get("type"), list) \
                and "object" in value["type"]:
            yield place, value
        for key, member in value.items():
            yield from objects_in(member, f"{place}/{key}")
    elif isinstance(value, list):
        for member in value:
            yield from objects_in(member, place)


def test_an_object_with_no_listed_fields_says_that_it_takes_any():
    """Otherwise openapi-typescript makes it a type that only {} has."""
    objects = dict(objects_in(SPEC["components"]["schemas"], ""))
    assert "/Kubernetes" in objects
    assert [place for place, schema in objects.items()
            if not {"properties", "additionalProperties"} & set(schema)] == []
