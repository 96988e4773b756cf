"""How near /v1/client-schedule comes to known optima."""
import argparse
import json
import random
import statistics
import time

from harness.server import Server

from .peers import longest_first


def perfect_packings():
    """Each worker's load is cut at random into 3 to 7 clients, so the optimum is that load."""
    draw = random.Random(0)
    for workers in (3, 5, 10, 25, 50, 100):
        for each in range(3, 8):
            for load in (100, 1000, 10_000, 1_000_000):
                for _ in range(2):
                    costs = []
                    for _ in range(workers):
                        cuts = [0, *sorted(draw.sample(range(1, load), each - 1)), load]
                        costs += [end - begin for begin, end in zip(cuts, cuts[1:])]
                    draw.shuffle(costs)
                    yield {"m": workers, "p": costs, "opt": load}


def checked_makespan(plan, instance):
    loads = [0] * instance["m"]
    for cost, worker in zip(instance["p"], plan["assignment"], strict=True):
        loads[worker] += cost
    assert plan["lower_bound"] <= instance["opt"] <= max(loads) == plan["makespan"], instance
    return max(loads)


def print_row(name, makespans, instances, times):
    gaps = [found / instance["opt"] - 1 for found, instance in zip(makespans, instances)]
    print(f"| {name} | {gaps.count(0) / len(gaps):.1%} | {statistics.mean(gaps):.4%} "
          f"| {max(gaps):.2%} | {times} |")


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/makespan", description=__doc__)
    parser.add_argument("file", nargs="?", type=argparse.FileType(encoding="utf-8-sig"),
                        help='a JSON list of {"m": workers, "p": costs, "opt": optimum}; '
                        "without it, generated perfect packings")
    file = parser.parse_args().file
    instances = json.load(file) if file else list(perfect_packings())
    makespans, times_ms = [], []
    with Server() as server:
        for instance in instances:
            start = time.perf_counter()
            reply = server.post("/v1/client-schedule",
                                {"costs": instance["p"], "workers": instance["m"]})
            times_ms.append((time.perf_counter() - start) * 1000)
            makespans.append(checked_makespan(reply.json, instance))
    print(f"| {len(instances)} instances | Optimal | Mean gap | Worst gap | Median, worst time |")
    print("|---|---|---|---|---|")
    print_row("Longest first", [longest_first(each["p"], each["m"])[1] for each in instances],
              instances, "")
    print_row("fedplan", makespans, instances,
              f"{statistics.median(times_ms):.1f} ms, {max(times_ms):.0f} ms")


if __name__ == "__main__":
    main()
