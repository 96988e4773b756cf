"""
How near forecasts come to real runs. It takes files of cases, of which it reads those with a pilot
and `measured_ms`, and folders of whole traces, as `tests/real/with-flower record` saves them.

Beside each forecast stands the plainest rival: the mean of the pilot's rounds after its first.
"""
import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.cases import FOLDER, body_of, read_cases
from harness.server import Server

PILOT_ROUNDS = 5


@dataclass
class Target:
    least_held: float
    most_width: float = float("inf")
    most_miss: float = float("inf")


STEADY, WANDERING, LIVE = Target(0.85, 0.25, 0.05), Target(0.8, 0.6, 0.15), Target(0.7)


@dataclass
class Outcome:
    name: str
    measured_ms: float
    forecast_ms: dict[str, float]
    plain_ms: float | None  # only for a run on the pilot's own pool

    def miss(self, ms):
        return ms / self.measured_ms - 1

    @property
    def held(self):
        return self.forecast_ms["p05"] <= self.measured_ms <= self.forecast_ms["p95"]

    @property
    def width(self):
        return (self.forecast_ms["p95"] - self.forecast_ms["p05"]) / self.forecast_ms["p50"]


def records_of(text):
    return [json.loads(line) for line in text.splitlines()]


def end_ms(trace, number):
    return max(phase["end_ms"] for phase in trace if phase["round"] == number)


def up_to(trace, number):
    return [phase for phase in trace if phase["round"] <= number]


def plain_ms(trace, rounds):
    last = trace[-1]["round"]
    return rounds * (end_ms(trace, last) - end_ms(trace, 1)) / (last - 1)


def judge_pair(server, name, body, measured_ms, own_pool):
    reply = server.post("/v1/run-plan", body)
    assert reply.status == 200, reply.text
    pilot = records_of(body["pilot"]) if isinstance(body["pilot"], str) else body["pilot"]
    return Outcome(name, measured_ms, reply.json["wall_clock"]["total_ms"],
                   plain_ms(pilot, body["training"]["rounds"]) if own_pool else None)


def pairs_of_cases(server, file):
    for case in read_cases(file):
        if "measured_ms" in case and "pilot" in case["body"]:
            yield judge_pair(server, case["name"], json.loads(body_of(case)), case["measured_ms"],
                             case["name"].endswith("its own pilot"))


def pairs_of_runs(server, folder):
    """Each run's first rounds forecast the later ones of each run of its family, itself too."""
    traces = {file.stem: records_of(file.read_text()) for file in sorted(folder.glob("*.jsonl"))}
    for name, run in traces.items():
        family, actors = name.split("-")[:2]
        last = run[-1]["round"]
        request = {"rows": json.loads((folder / f"{family}.rows.json").read_text()),
                   "workers": int(actors),
                   "training": {"rounds": last - PILOT_ROUNDS, "startup_ms": 0,
                                "clients_per_round": run[0]["sent"]}}
        for other in (other for other in traces if other.startswith(f"{family}-")):
            yield judge_pair(server, f"{name} from {other}",
                             {**request, "pilot": up_to(traces[other], PILOT_ROUNDS)},
                             end_ms(run, last) - end_ms(run, PILOT_ROUNDS), other == name)


def half_way(server, files):
    """The live forecast of each run's second half, as /stats gives it."""
    for file in sorted(files):
        run = records_of(file.read_text())
        last = run[-1]["round"]
        done = up_to(run, last // 2)
        server.request("DELETE", "/stats")
        assert server.post("/stats", {"phases": done}).status == 200
        yield Outcome(f"{file.stem} at half-way", end_ms(run, last) - end_ms(run, last // 2),
                      server.get(f"/stats/forecast?rounds={last}").json["remaining_ms"],
                      plain_ms(done, last - last // 2))


def report(label, outcomes, target):
    """Prints a row, and returns whether it meets its target."""
    outcomes = list(outcomes)
    for one in outcomes:
        plain = f"{one.miss(one.plain_ms):+7.1%}" if one.plain_ms else " " * 7
        print(f"{one.miss(one.forecast_ms['p50']):+7.1%} {plain} {one.width:4.0%} "
              f"{'held' if one.held else 'OUT '}  {one.name}", file=sys.stderr)
    misses = [abs(one.miss(one.forecast_ms["p50"])) for one in outcomes]
    held, width = sum(one.held for one in outcomes), statistics.mean(one.width for one in outcomes)
    own = [one for one in outcomes if one.plain_ms]
    own_miss = statistics.mean(abs(one.miss(one.forecast_ms["p50"])) for one in own)
    plain_miss = statistics.mean(abs(one.miss(one.plain_ms)) for one in own)
    met = (held >= target.least_held * len(outcomes) and width <= target.most_width
           and statistics.mean(misses) <= target.most_miss)
    print(f"| {label} | {held} of {len(outcomes)} | {width:.0%} | {statistics.mean(misses):.1%} "
          f"| {max(misses):.1%} | {own_miss:.1%} | {plain_miss:.1%} | {'yes' if met else 'no'} |")
    return met


def rows_of(server, places):
    if not places:
        yield "A steady machine", pairs_of_cases(server, FOLDER / "pilot.jsonl"), STEADY
        yield "A wandering one", pairs_of_cases(server, FOLDER / "range.jsonl"), WANDERING
        yield "Live, at half-way", half_way(server, FOLDER.glob("flower/*-whole.jsonl")), LIVE
    for place in places:
        if place.is_dir():
            yield f"`{place.name}`", pairs_of_runs(server, place), WANDERING
            yield f"`{place.name}`, live", half_way(server, place.glob("*.jsonl")), LIVE
        else:
            yield f"`{place.name}`", pairs_of_cases(server, place), WANDERING


def main(places):
    print("| Runs | The range holds | Mean width | Mean miss | Worst | Miss on its own pool "
          "| The plain mean's | Meets its target |")
    print("|---" * 8 + "|")
    with Server() as server:
        return not all([report(*row) for row in rows_of(server, places)])


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]))
