"""A pilot reads the same however its file was saved."""
import json
import random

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


def wild_trace(draw):
    """A valid trace in which some times and sizes are as far off as the format allows."""
    def time_ms(usual):
        return draw.choice([0, 1e-300, 1e-9, 1e12]) if draw.random() < chance else usual

    chance, now_ms, phases = draw.choice([0.1, 1]), 0, []
    for number in range(1, 7):
        for kind in ["train", "evaluate"][:draw.randint(1, 2)]:
            length_ms = time_ms(500)
            jobs = [{"client": client, "rows": draw.choice([0, 5, 90, 2 ** 53 - 1]), "cores": 2,
                     "worker": draw.randint(0, 3), "start_ms": (start_ms := time_ms(client)),
                     "end_ms": start_ms + time_ms(100), "cpu_ms": time_ms(90)}
                    for client in range(draw.randint(0, 6))]
            phases.append({"round": number, "phase": kind, "start_ms": now_ms,
                           "end_ms": now_ms + length_ms, "jobs": jobs})
            now_ms += length_ms + time_ms(10)
    return phases


def test_a_trace_of_extremes_is_forecast_or_refused(server):
    statuses = [server.post("/v1/run-plan", {"pilot": wild_trace(random.Random(seed)), "trials": 2,
                                             "workers": 5, "training": {"rounds": 3}}).status
                for seed in range(120)]
    assert set(statuses) <= {200, 422} and statuses.count(200) > 60
