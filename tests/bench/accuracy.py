"""How near forecasts come to real runs: the cases of a file that have `measured_ms`."""
import statistics
import sys
from pathlib import Path

from harness.cases import FOLDER, body_of, read_cases
from harness.server import Server

MOST_MEAN_MISS, MOST_MISS, LEAST_HELD, MOST_WIDTH = 0.05, 0.12, 0.75, 0.25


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
            pairs = [case for case in read_cases(file)
                     if "measured_ms" in case and "pilot" in case["body"]]
            misses, held, widths = zip(*(judge(server, case) for case in pairs))
            mean_miss, width = statistics.mean(misses), statistics.mean(widths)
            print(f"| {len(pairs)} in `{file.name}` | {mean_miss:.1%} | {max(misses):.1%} "
                  f"| {sum(held)} of {len(pairs)} | {width:.0%} |")
            passed &= (mean_miss <= MOST_MEAN_MISS and max(misses) <= MOST_MISS
                       and statistics.mean(held) >= LEAST_HELD and width < MOST_WIDTH)
    return not passed


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or [FOLDER / "pilot.jsonl"]))
