"""Reports and phases for /stats."""
import json

KIB, MIB = 1 << 10, 1 << 20


def post_many(server, targets_and_bodies):
    server.check_reply = None
    connection = server.connect()
    return [server.post(*each, connection=connection) for each in targets_and_bodies]


def line_of(record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def phase(number, line_bytes=0):
    """Round `number` of a run whose rounds take a second. Its job's note pads it to that size."""
    times = {"start_ms": (number - 1) * 1000, "end_ms": number * 1000}
    job = {"client": 0, "note": "", **times}
    record = {"round": number, "phase": "train", **times, "jobs": [job]}
    job["note"] = "n" * (line_bytes - len(line_of(record)))
    return record


def trace_of(server, query=""):
    reply = server.get("/stats/trace" + query)
    assert reply.status == 200, reply.text
    return [json.loads(line) for line in reply.body.splitlines()]
