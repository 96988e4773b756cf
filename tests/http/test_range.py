"""A made-up run's first rounds forecast the rest of it, whatever makes it slow or restless."""
import random
import statistics

import pytest

from harness.made_up_runs import made_up_run

LATER_ROUNDS = 100


def forecast(server, pilot, query=""):
    reply = server.post(f"/v1/run-plan{query}", {
        "pilot": pilot, "training": {"rounds": LATER_ROUNDS, "startup_ms": 0}, "trials": 10,
        "scaling_workers": [1]})
    assert reply.status == 200, reply.text
    return reply


class Pairs:
    """A forecast for each seed. `recipe(seed)` gives made_up_run's options."""

    def __init__(self, server, recipe, seeds=12, pilot_rounds=5):
        self.pilots, self.misses, self.widths, self.held = [], [], [], 0
        for seed in range(seeds):
            run = made_up_run(seed, pilot_rounds + LATER_ROUNDS, **recipe(seed))
            true_ms = run[-1]["end_ms"] - run[pilot_rounds - 1]["end_ms"]
            reply = forecast(server, run[:pilot_rounds]).json
            total = reply["wall_clock"]["total_ms"]
            self.pilots.append(reply["pilot"])
            self.misses.append(total["p50"] / true_ms - 1)
            self.widths.append((total["p95"] - total["p05"]) / total["p50"])
            self.held += total["p05"] <= true_ms <= total["p95"]
        self.held /= seeds

    def warmups(self):
        return [pilot["set_aside"]["warmup_rounds"] for pilot in self.pilots]


def wandering(seed):
    """Half of the speed's variance lasts for the pilot, or for the run, and half for a round."""
    draw = random.Random(seed)
    of_pilot, of_run = draw.lognormvariate(0, 0.08), draw.lognormvariate(0, 0.08)
    return {"round_factor": lambda number: ((of_pilot if number <= 5 else of_run)
                                            * draw.lognormvariate(0, 0.13))}


def test_a_steady_machine_gets_a_narrow_range(server):
    pairs = Pairs(server, lambda seed: {"clients": 20})
    assert pairs.held > 0.85 and max(pairs.widths) < 0.25 and set(pairs.warmups()) == {1}
    assert not any(pilot["drift_widens_range"] or pilot["drift"] > 0.02 for pilot in pairs.pilots)


def test_a_wandering_machine_gets_a_range_that_holds_it(server):
    pairs = Pairs(server, wandering, seeds=30)
    assert pairs.held >= 0.8 and statistics.mean(pairs.widths) < 0.6
    drifts = [pilot["drift"] for pilot in pairs.pilots]
    assert statistics.mean(drifts) == pytest.approx(0.12, abs=0.03)
    assert pairs.warmups().count(1) >= 26


def test_clients_that_differ_are_not_taken_for_drift(server):
    paces = [random.Random(client).lognormvariate(0, 0.25) for client in range(1000)]
    pairs = Pairs(server, lambda seed: {"clients": 1000, "client_factor": paces.__getitem__})
    assert statistics.median(pilot["drift"] for pilot in pairs.pilots) < 0.04


@pytest.mark.parametrize("factors", [[2] * 5, [1.5] * 6, [3, 2.5, 2, 1.6, 1.3], [1.6]])
def test_a_longer_pilot_allows_for_a_longer_warm_up(server, factors):
    by_round = dict(enumerate(factors, 2))
    recipe = {"clients": 10, "round_factor": lambda number: by_round.get(number, 1)}
    pairs = Pairs(server, lambda seed: recipe, seeds=4, pilot_rounds=10)
    assert set(pairs.warmups()) == {1 + len(factors)}
    assert max(map(abs, pairs.misses)) < 0.03


@pytest.mark.parametrize("one_in, factor", [(20, 10), (50, 20), (6, 3)])
def test_rare_slow_clients_are_in_the_forecast(server, one_in, factor):
    pairs = Pairs(server, lambda seed: {
        "clients": 1000, "cohort": 30, "workers": 4,
        "client_factor": lambda client: factor if client % one_in == 0 else 1}, seeds=20)
    assert abs(statistics.mean(pairs.misses)) < 0.12 and pairs.held >= 0.75


@pytest.mark.parametrize("cohort", [10, 6])
def test_each_round_waits_for_a_client_that_is_always_slow(server, cohort):
    pairs = Pairs(server, lambda seed: {"clients": 10, "cohort": cohort, "workers": cohort,
                                        "client_factor": lambda client: 8 if client == 3 else 1})
    assert statistics.median(map(abs, pairs.misses)) < (0.03 if cohort == 10 else 0.15)


def test_the_range_allows_for_clients_that_the_pilot_did_not_see(server):
    def recipe(seed):
        draw = random.Random(f"rows {seed}")
        return {"clients": 300, "cohort": 5,
                "rows": [round(500 * draw.lognormvariate(0, 0.7)) for _ in range(300)]}

    assert Pairs(server, recipe, seeds=20).held >= 0.75


def test_sizes_that_hardly_differ_give_a_cost_in_proportion_to_rows(server):
    pairs = Pairs(server, lambda seed: {"rows": [119, 120] * 20, "job_noise": 0.1})
    for pilot in pairs.pilots:
        assert pilot["train"]["cost"]["per_row_ms"] == pytest.approx(78 / 120, rel=0.15)


def test_a_lone_stall_is_left_out_aloud(server):
    jobs = iter(range(1000))
    pilot = made_up_run(0, 5, client_factor=lambda client: 90 if next(jobs) == 33 else 1)
    reply = forecast(server, pilot)
    assert "stall_left_out" in reply.warning_codes
    assert reply.json["wall_clock"]["total_ms"] == pytest.approx(
        forecast(server, made_up_run(0, 5)).json["wall_clock"]["total_ms"], rel=0.04)


def test_the_text_says_when_drift_makes_the_range_wide(server):
    restless = made_up_run(0, 5, round_factor=lambda number: [1, 1.3][number % 2])
    assert "drifted" in forecast(server, restless, "?format=text").text
    assert "drifted" not in forecast(server, made_up_run(0, 5), "?format=text").text


def test_a_restless_pilot_gets_a_longer_job_and_misses_a_tight_deadline(server):
    def choose(factors, **fields):
        pilot = made_up_run(0, 5, clients=10, round_factor=lambda number: factors[number % 2])
        return server.post("/v1/cluster-plan", {
            "machines": [{"num_cpus": 2, "memory": "64Gi", "max_count": 1}], **fields,
            "run": {"pilot": pilot, "training": {"rounds": 1000}, "trials": 5}})

    steady_ms = choose([1, 1]).json["best"]["run_ms"]["p50"]
    assert choose([1, 1], deadline_ms=1.15 * steady_ms).status == 200
    assert choose([0.85, 1.15], deadline_ms=1.15 * steady_ms).json["code"] == "deadline_unreachable"


def test_a_sample_forecasts_the_cohort_that_was_wanted(server):
    whole = made_up_run(0, 5, clients=200, cohort=100)
    sampled = [{**phase, "wanted": 100} for phase in made_up_run(0, 5, clients=200, cohort=16)]
    reply = forecast(server, sampled).json
    assert reply["clients_per_round"] == 100 and reply["pilot"]["jobs_missing"] == 0
    assert reply["overheads"]["server_ms"] == pytest.approx(25 * 100 / 16)
    assert reply["wall_clock"]["total_ms"]["p50"] == pytest.approx(
        forecast(server, whole).json["wall_clock"]["total_ms"]["p50"], rel=0.06)
