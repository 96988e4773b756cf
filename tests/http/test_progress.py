"""The live forecast: a pace that changes, jobs that fail, and a run that starts again."""
import random

import pytest

from harness.stats import KIB


def rounds_of(lengths_ms, now_ms=0, line_bytes=0, **members):
    phases = []
    for number, length_ms in enumerate(lengths_ms, 1):
        times = {"start_ms": now_ms, "end_ms": now_ms + length_ms}
        phases.append({"round": number, "phase": "train", **times, "sent": 1, **members,
                       "jobs": [{"client": 0, "rows": 9, "note": "n" * line_bytes, **times}]})
        now_ms += length_ms
    return phases


def progress(server, trace, **fields):
    reply = server.post("/v1/run-progress", {"trace": trace, **fields})
    assert reply.status == 200, reply.text
    return reply


def noisy(lengths_ms, seed, noise=0.08):
    draw = random.Random(seed)
    return [round(length_ms * draw.lognormvariate(0, noise)) for length_ms in lengths_ms]


@pytest.mark.parametrize("earlier", [[1000] * 20, [1000] * 400, [1000] * 90 + [4000] * 30])
@pytest.mark.parametrize("now_ms", [500, 1400, 2000])
def test_a_new_pace_is_followed_within_20_rounds(server, earlier, now_ms):
    for seed in range(3):
        lengths_ms = noisy(earlier + [now_ms] * 20, seed)
        reply = progress(server, rounds_of(lengths_ms), rounds=len(lengths_ms) + 100)
        assert reply.json["remaining_ms"]["p50"] == pytest.approx(100 * now_ms, rel=0.08)
        assert reply.warning_codes == {"pace_changed"}


def test_a_pace_that_slides_is_followed(server):
    reply = progress(server, rounds_of(range(1000, 3000, 10)))
    assert reply.json["round_ms"] > 2650 and reply.warning_codes == {"pace_changed"}


@pytest.mark.parametrize("lengths_ms, round_ms", [
    *((noisy([1000] * 150, seed, 0.2), 1000) for seed in range(8)),
    ([1000] * 97 + [60000] + [1000] * 2, 1000),
    ([1000] * 7 + ([1000] * 9 + [9000]) * 10, 1750),
    ([9000, 3000, 2600, 2200, 1900, 1600, 1300] + [1000] * 8, 1000),
], ids=[*(f"noise {seed}" for seed in range(8)), "a stall", "checkpoints", "a long warm-up"])
def test_what_is_no_change_of_pace_gets_no_warning(server, lengths_ms, round_ms):
    reply = progress(server, rounds_of(lengths_ms))
    assert reply.json["round_ms"] == pytest.approx(round_ms, rel=0.06)
    assert not reply.warning_codes


def test_a_slower_evaluation_is_a_change_of_pace(server):
    phases = rounds_of([1000, 200] * 60 + [1000, 1200] * 15)
    for index, phase in enumerate(phases):
        phase.update(round=index // 2 + 1, phase=["train", "evaluate"][index % 2])
    reply = progress(server, phases)
    assert reply.json["round_ms"] == 2200
    assert "Since round 61 a round takes 2.2 s, against 1.2 s" in reply.text


def test_a_wandering_pace_gets_a_wider_range_than_luck_of_the_same_size(server):
    def width(lengths_ms):
        left = progress(server, rounds_of([9000] + lengths_ms), rounds=999).json["remaining_ms"]
        return (left["p95"] - left["p05"]) / left["p50"]

    assert width(([850] * 4 + [1150] * 4) * 10) > 1.8 * width([850, 1150] * 40)


def test_the_store_counts_missing_jobs_and_takes_the_runs_own_rounds(store):
    phases = rounds_of([1000] * 4, sent=3, failed=1, rounds=50, run_config={"jobs": [1], "a": "}"})
    store.post("/stats", {"phases": phases + rounds_of([1000] * 5, line_bytes=1100 * KIB)[4:]})
    reply = store.get("/stats/forecast")
    assert (reply.json["jobs_sent"], reply.json["jobs_missing"]) == (13, 8)
    assert (reply.json["rounds"], reply.json["remaining_ms"]["p50"]) == (50, 45000)
    assert "Warning: 8 of the 13 jobs" in store.get("/stats/forecast?format=text").text
    assert store.get("/stats/forecast?rounds=6").json["remaining_ms"]["p50"] == 1000
    assert store.get("/stats/forecast?strict=true").status == 422


@pytest.mark.parametrize("clock_ms", [0, 10**7], ids=["a new clock", "the same clock"])
@pytest.mark.parametrize("earlier", [8, 60])
def test_a_run_that_starts_again_is_forecast_from_its_new_rounds(store, earlier, clock_ms):
    """The store keeps about 40 of these phases, so it drops the start of a longer second run."""
    store.post("/stats", {"phases": rounds_of([1000] * earlier, line_bytes=50 * KIB, sent=2)})
    phases = rounds_of([3000] * 90, clock_ms, 50 * KIB)
    for start, done in [(0, 4), (4, 24), (24, 35), (35, 41), (41, 90)]:
        store.post("/stats", {"phases": phases[start:done]})
        reply = store.get("/stats/forecast?rounds=100").json
        assert (reply["rounds_done"], reply["elapsed_ms"]) == (done, done * 3000)
        assert reply["remaining_ms"]["p50"] == (100 - done) * 3000
        assert reply["warnings"] == []


@pytest.mark.parametrize("lengths_ms, rounds", [
    ([9000] + [1000] * 11, 5),
    ([9000, 4000, 3000, 2200, 1600] + [1000] * 7, 9),
    ([9000] + [900, 1200, 1100, 800] * 3, 8),
    ([20000 * 0.7 ** number for number in range(14)], 12),
], ids=["steady", "a long warm-up", "restless", "never warm"])
def test_a_pilot_has_enough_once_its_warm_rounds_tell_the_pace(server, lengths_ms, rounds):
    phases = rounds_of(lengths_ms)
    enough = [progress(server, phases[:count]).json["enough"] for count in range(rounds + 1)]
    assert enough == [False] * rounds + [True]
