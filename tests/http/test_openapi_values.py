"""
The types, bounds and defaults that openapi.yaml gives for requests are the real server's.

Each test takes good requests, changes the value at one place, and looks at the reply. A new field
is covered once openapi.yaml has it, and a new object once a known request holds one.
"""
import itertools
import re

import pytest

from harness.places import LEFT_OUT, find_places
from harness.server import Server

PLACES = find_places()
VALUES = {"boolean": [True], "integer": [1], "number": [0.5, 1.5], "string": ["1", "1s", "a"],
          "array": [[], [1]], "object": [{}]}
WRONG_TYPE = re.compile(r"must be (?!at |above |below |from ).*, not ")
OUT_OF_RANGE = re.compile(
    r"((must be|needs) (at least|at most|above|below|from)|the limit is) -?\d")
ANY_COUNT = 2**53 - 1  # as a maximum, it says that no other is stated
# These may change nothing: a route has one format or never warns, and a forecast uses only the
# sizes of a split.
INERT = (".format", ".strict", "RunSplit.label_counts", "RunSplit.indices",
         "RunSplit.shards_per_client")
ADVICE = "add one to tests/api/probed-requests.txt"


@pytest.fixture(scope="module")
def server():
    """Its replies are not checked against openapi.yaml, which would take most of the time."""
    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def impatient():
    """A request at a limit need only pass the checks, so this server soon gives up on its plan."""
    with Server("--max-plan-seconds=0.1", "--memory-budget=64Mi") as running:
        yield running


def kinds_of(value):
    kind = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array",
            dict: "object"}.get(type(value))
    return {"integer" if kind == "number" and value.is_integer() else kind}


def stated_kinds(place):
    kinds = set()
    for form in place.forms:
        listed = form.get("enum", [form["const"]] if "const" in form else [])
        stated = form.get("type", [] if listed else list(VALUES))
        kinds.update([stated] if isinstance(stated, str) else stated, *map(kinds_of, listed))
    return kinds | {"integer"} if "number" in kinds else kinds


def is_ignored(use, reply):
    return "ignored_field" in reply.warning_codes and (
        reply.headers.get_content_type() != "application/json"
        or any(warning["code"] == "ignored_field" and f'"{use.keys[-1]}"' in warning["message"]
               for warning in reply.json["warnings"]))


def likeliest_uses(place):
    """Those that give the place a value come first, since there it is sure to apply."""
    return sorted(place.uses, key=lambda use: use.value is LEFT_OUT)


def good_uses(server, place):
    for use in likeliest_uses(place):
        if "reply" not in use.request:
            use.request["reply"] = use.send(server, use.value)
        if use.request["reply"].status == 200:
            yield use


def complaint(use, reply):
    """What the reply says against the value at this place, or "" if nothing."""
    assert reply.status != 500, reply.text
    if reply.status != 422 or reply.json["code"] not in ("invalid_request", "over_limit"):
        return ""
    pointer, detail = reply.json["pointer"], reply.json["detail"]
    if use.keys[0] == "query":
        return detail if f'"{use.keys[-1]}"' in detail else ""
    return detail if pointer == use.pointer else ""


def is_taken(use, reply):
    """A fault inside a list or an object shows that the server took it for one."""
    return reply.status == 200 or reply.json["pointer"].startswith(use.pointer + "/")


@pytest.mark.parametrize("name", [name for name in PLACES if " " not in name])
def test_a_place_takes_just_the_stated_types(server, name):
    place = PLACES[name]
    use, stated = next(good_uses(server, place), None), stated_kinds(place)
    assert use, f"no good request reaches this place: {ADVICE}"
    for kind, values in VALUES.items():
        given = [each for each in place.uses if kind in kinds_of(each.value)][:3]
        tries = [(each, each.value) for each in given] + [(use, value) for value in values]
        if kind == "number" and kinds_of(use.value) == {"integer"}:
            tries.append((use, use.value + 0.5))
        if kind in stated:
            assert not all(WRONG_TYPE.search(complaint(each, each.send(server, value)))
                           for each, value in tries), f"the server takes no {kind}"
        else:
            assert not any(is_taken(each, each.send(server, value)) for each, value in tries), (
                f"the server also takes {kind}")


def range_fault(reply):
    """It may be at another place, since the server names an alias by its field."""
    detail = reply.json["detail"] if reply.status == 422 else ""
    return detail if OUT_OF_RANGE.search(detail) else ""


def sized(keyword, use, size):
    if keyword.endswith("Length"):
        return "a" * size
    if keyword.endswith("Properties"):
        return {f"name{i}": next(iter(use.value.values())) for i in range(size)}
    return list(itertools.islice(itertools.cycle(use.value), size))


def inside_and_outside(keyword, bound, whole, use):
    """The two values on either side of a bound."""
    outward = -1 if "min" in keyword.lower() else 1
    if not keyword.endswith("imum"):
        return sized(keyword, use, bound), sized(keyword, use, bound + outward)
    step = outward * (1 if whole else max(abs(bound) * 1e-3, 1e-3 * (bound == 0)))
    return (bound - step, bound) if keyword.startswith("exclusive") else (bound, bound + step)


BOUNDS = [pytest.param(name, keyword, bound, id=f"{name} {keyword}")
          for name, place in PLACES.items() for form in place.forms
          for keyword, bound in form.items()
          if re.fullmatch(r"(exclusiveM|m)(in|ax)(imum|Items|Length|Properties)", keyword)
          and f"exclusive{keyword.title()}" not in form
          and (bound > 0 or not keyword.startswith("min") or keyword == "minimum")]


@pytest.mark.parametrize("name, keyword, bound", BOUNDS)
def test_a_bound_is_where_the_server_starts_to_refuse(server, impatient, name, keyword, bound):
    """One request that shows it is enough, since in others the rest may set a tighter bound."""
    place = PLACES[name]
    whole = "number" not in stated_kinds(place)
    faults, given = [], False
    for use in good_uses(server, place):
        # Added to a request that lacks it, a field may be refused for clashing with another.
        if use.value is LEFT_OUT and (given or keyword.endswith(("Items", "Properties"))):
            break
        inside, outside = inside_and_outside(keyword, bound, whole, use)
        reply = use.send(server, outside)
        if is_ignored(use, reply):
            continue
        given = use.value is not LEFT_OUT
        if not complaint(use, reply) and not range_fault(reply):
            faults.append(f"past it, the reply is {reply.status} {reply.text:.300}")
        elif bound != ANY_COUNT and range_fault(within := use.send(impatient, inside)) and (
                within.json["pointer"] == reply.json["pointer"]):
            faults.append(f"within it, the reply is {range_fault(within)}")
        else:
            return
        if len(faults) == 8:
            break
    pytest.fail(faults[0] if faults else f"no good request uses this place: {ADVICE}")


def other_values(place, default):
    listed = [value for form in place.forms for value in form.get("enum", [])]
    if isinstance(default, bool):
        return [not default]
    if listed:
        return [value for value in listed if value != default]
    if isinstance(default, str):
        return [default + "x"]
    return [default + 1, default + 0.5, default * 100, default / 2]


DEFAULTS = [pytest.param(name, place.forms[0]["default"], id=name)
            for name, place in PLACES.items() if "default" in place.forms[0]]


@pytest.mark.parametrize("name, default", DEFAULTS)
def test_leaving_a_field_out_is_giving_its_default(server, name, default):
    def answer(use, value):
        reply = use.send(server, value)
        # /stats ends with this process's own counters, which each request moves.
        body = reply.body.partition(b'"service":')[0]
        return None if is_ignored(use, reply) else (reply.status, body)

    place, shown = PLACES[name], 0
    uses = good_uses(server, place)
    if name.endswith(".strict"):
        uses = (use for use in itertools.islice(uses, 40) if use.request["reply"].warning_codes)
    for use in itertools.islice(uses, 3 if name.endswith(INERT) else None):
        given = answer(use, default)
        if not given or (left_out := answer(use, LEFT_OUT))[0] != 200:
            continue
        assert given == left_out, f"it is not in {use.request['body']}"
        others = (answer(use, value) for value in other_values(place, default))
        # A number that is refused shows nothing, while another choice may need other fields.
        shown += any(other and other != given and (other[0] == 200 or isinstance(default, str))
                     for other in others)
        if shown == 3:
            break
    assert shown or name.endswith(INERT), (
        f"in no request does another value change the reply: {ADVICE}")
