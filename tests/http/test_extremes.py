"""Any one or two values of a sound request, replaced by extreme ones, give a plan or a refusal."""
import copy
import json
import random

import pytest

from harness import ROOT

LINES = [line.split(" ", 2) for line in (ROOT / "tests/api/requests.txt").read_text().splitlines()]
REQUESTS = [(line[1], json.loads(line[2])) for line in LINES
            if line[0] == "POST" and line[2].endswith("}") and not line[2].endswith(",}")]
EXTREMES = [0, 1, -1, 0.5, 1e-300, 1e300, 2**53 - 1, 2**63, 999, "", "8Ei", None, True, [], {}]


def places_in(value):
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def parent_at(body, pointer):
    for key in pointer.split("/")[1:-1]:
        key = key.replace("~1", "/").replace("~0", "~")
        body = body[int(key)] if isinstance(body, list) else body.get(key) or {}
    return body


@pytest.mark.parametrize("number", range(len(REQUESTS)))
def test_the_reply_is_a_plan_or_points_into_the_request(server, number):
    target, sound = REQUESTS[number]
    draw, connection = random.Random(number), server.connect()
    for _ in range(150):
        body = copy.deepcopy(sound)
        for parent, key in draw.choices(list(places_in(body)), k=draw.choice([1, 1, 2])):
            parent[key] = copy.deepcopy(draw.choice(EXTREMES))
        reply = server.post(target, body, connection=connection)
        assert reply.status in (200, 422), body
        if reply.status == 422:
            assert isinstance(parent_at(body, reply.json["pointer"]), (dict, list)), body
