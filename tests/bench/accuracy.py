"""
How near forecasts come to real runs. It takes files of cases, of which it reads those with a pilot
and `measured_ms`, and folders of whole traces, as `tests/real/with-flower record` saves them.
"""
import json
import statistics
import sys
from pathlib import Path

from harness.cases import FOLDER, body_of, read_cases
from harness.server import Server

PILOT_ROUNDS = 5
MOST_MEAN_MISS, MOST_MISS, LEAST_HELD, MOST_WIDTH = 0.05, 0.12, 0.75, 0.25


def pairs_in(folder):
    """Each run's first rounds forecast the later ones of each run of its family, itself too."""
    traces = {file.stem: [json.loads(line) for line in file.read_text().splitlines()]
              for file in sorted(folder.glob("*.jsonl"))}
    for name, run in traces.items():
        family, actors = name.split("-")[:2]
        start_ms = max(phase["end_ms"] for phase in run if phase["round"] == PILOT_ROUNDS)
        request = {"rows": json.loads((folder / f"{family}.rows.json").read_text()),
                   "workers": int(actors),
                   "training": {"rounds": run[-1]["round"] - PILOT_ROUNDS, "startup_ms": 0,
                                "clients_per_round": run[0]["sent"]}}
        for other in (other for other in traces if other.startswith(f"{family}-")):
            pilot = [phase for phase in traces[other] if phase["round"] <= PILOT_ROUNDS]
            yield {"name": f"{name} from {other}", "path": "/v1/run-plan",
                   "body": {**request, "pilot": pilot}, "measured_ms": run[-1]["end_ms"] - start_ms}


def judge(server, case):
    """The miss, whether the range holds the real time, and the range's width."""
    reply = server.post(case["path"], body_of(case))
    assert reply.status == 200, reply.text
    total, measured = reply.json["wall_clock"]["total_ms"], case["measured_ms"]
    miss = total["p50"] / measured - 1
    print(f"{miss:+7.1%}  {case['name']}", file=sys.stderr)
    return (abs(miss), total["p05"] <= measured <= total["p95"],
            (total["p95"] - total["p05"]) / total["p50"])


def main(files):
    print("| Pairs of a pilot and a run | Mean miss | Worst | In the range | Its width |")
    print("|---|---|---|---|---|")
    passed = True
    with Server() as server:
        for file in files:
            cases = pairs_in(file) if file.is_dir() else read_cases(file)
            pairs = [case for case in cases if "measured_ms" in case and "pilot" in case["body"]]
            misses, held, widths = zip(*(judge(server, case) for case in pairs))
            mean_miss, width = statistics.mean(misses), statistics.mean(widths)
            print(f"| {len(pairs)} in `{file.name}` | {mean_miss:.1%} | {max(misses):.1%} "
                  f"| {sum(held)} of {len(pairs)} | {width:.0%} |")
            passed &= (mean_miss <= MOST_MEAN_MISS and max(misses) <= MOST_MISS
                       and statistics.mean(held) >= LEAST_HELD and width < MOST_WIDTH)
    return not passed


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or [FOLDER / "pilot.jsonl"]))
