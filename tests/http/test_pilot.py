"""A pilot reads the same however its file was saved."""
import json

import pytest

from harness.cases import FOLDER

TEXT = (FOLDER / "flower/sleep-4-evaluate.jsonl").read_text()
RECORDS = [json.loads(line) for line in TEXT.splitlines()]


def forecast(server, pilot):
    reply = server.post("/v1/run-plan", {"pilot": pilot, "training": {"rounds": 9}, "trials": 5})
    assert reply.status == 200, reply.text
    return reply.json


def with_jobs(change):
    return [{**phase, "jobs": change(phase["jobs"])} for phase in RECORDS]


SAME = {
    "a list": RECORDS,
    "a list as text": json.dumps(RECORDS),
    "Windows": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "blank lines": "\n" + TEXT.replace("\n", "\n\n"),
    "no last line end": TEXT.rstrip(),
    "indented by jq": "\n".join(json.dumps(phase, indent=2) for phase in RECORDS),
    "reported out of order": RECORDS[::-1],
    "fields of a later release": [{**phase, "loss": [0.5]} for phase in RECORDS],
    "workers as numbers": with_jobs(
        lambda jobs: [{**job, "worker": int(job["worker"])} for job in jobs]),
    "jobs in another order": with_jobs(lambda jobs: jobs[::-1]),
}


@pytest.mark.parametrize("name", SAME)
def test_a_saved_form_gives_the_same_forecast(server, name):
    assert forecast(server, SAME[name]) == forecast(server, TEXT)


@pytest.mark.parametrize("lost_bytes", [2, 9, 100, 5000])
def test_a_last_line_cut_short_is_left_out_and_reported(server, lost_bytes):
    cut, without = forecast(server, TEXT[:-lost_bytes]), forecast(server, RECORDS[:-1])
    assert cut["pilot"]["set_aside"]["cut_line"]
    assert cut["wall_clock"] == without["wall_clock"]
