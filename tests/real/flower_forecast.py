"""Holds forecasts against a run of a real model: a pilot's, and the live ones of /stats.

`forecast [ACTORS...]` pilots on the pool that is named first, and forecasts and runs each other.
With no arguments, it pilots on one actor and runs on the pool that flower-settings chooses.
The traces stay in build/traces, to explain a miss.
"""
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import flwr
from sklearn.datasets import load_digits

import fedplan
from harness import ROOT
from harness.flower import line_for
from harness.server import Server

from .flower_run import duration_ms, most_at_once, run_flower, save_trace

CLIENTS = 20
PILOT_ROUNDS = 5
ROUNDS = 30
COLD_ROUNDS = 2
SHOWN_ROUNDS = (3, 5, 10, 15, 20, 25)
WORST_MISS = 0.12
TRACES = ROOT / "build/traces"
APP = {"model": "digits", "fraction_train": 0.5, "fraction_evaluate": 0.5}


def watch(client, run, finished):
    """The last forecast that /stats gave at each count of rounds done."""
    forecasts = {}
    while not finished():
        forecast = client.forecast(run, rounds=ROUNDS)
        forecasts[forecast["rounds_done"]] = forecast
        time.sleep(0.4)
    return forecasts


def show(name, total_ms, measured_ms):
    miss = total_ms["p50"] / measured_ms - 1
    print(f"| {name} | {total_ms['p50'] / 1000:.1f} s | {total_ms['p05'] / 1000:.1f} to "
          f"{total_ms['p95'] / 1000:.1f} s | {measured_ms / 1000:.1f} s | {miss:+.1%} |",
          flush=True)
    return abs(miss)


def forecast_and_run(server, split, pilot, line, workers):
    """Returns the miss of the pilot's forecast, and that of the last live one."""
    client, run = fedplan.Client(server.url), f"{workers}-actors"
    whole_ms, warm_ms = (
        client.run_plan(pilot=pilot, rows=split["rows"], workers=workers,
                        training=training)["wall_clock"]["total_ms"]
        for training in ({"rounds": ROUNDS}, {"rounds": ROUNDS - COLD_ROUNDS, "startup_ms": 0}))
    with ThreadPoolExecutor() as threads:
        running = threads.submit(run_flower, line, split, **APP, rounds=ROUNDS,
                                 also_to=f"{server.url}/stats?run={run}")
        live = watch(client, run, running.done)
    phases, _ = running.result()
    save_trace(TRACES / f"run-{workers}.jsonl", phases)
    assert most_at_once(phases) == workers
    assert client.trace(run) == phases
    assert client.forecast(run, rounds=ROUNDS)["remaining_ms"]["p95"] == 0

    measured_ms = duration_ms(phases)
    misses = [show(f"{workers} actors, by the pilot", whole_ms, measured_ms)]
    show(f"the same, without the first {COLD_ROUNDS} rounds", warm_ms,
         duration_ms([phase for phase in phases if phase["round"] > COLD_ROUNDS]))
    for done in SHOWN_ROUNDS:
        if done in live and live[done]["remaining_ms"]:
            total_ms = {name: live[done]["elapsed_ms"] + remaining_ms
                        for name, remaining_ms in live[done]["remaining_ms"].items()}
            misses.append(show(f"live, after {done} rounds", total_ms, measured_ms))
    assert len(misses) > 1, "/stats gave no forecast"
    return misses[0], misses[-1]


def main():
    warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)
    pilot_actors, *pools = map(int, sys.argv[1:] or [1])
    with Server() as server:
        client = fedplan.Client(server.url)
        split = client.partition_split(labels=load_digits().target, clients=CLIENTS,
                                       scheme="dirichlet", alpha=0.5, min_rows=16, indices=True)
        pilot, _ = run_flower(line_for(pilot_actors, CLIENTS), split, **APP, rounds=PILOT_ROUNDS)
        save_trace(TRACES / f"pilot-{pilot_actors}.jsonl", pilot)
        line = client.text.flower_settings(pilot=pilot).strip()
        print(f"The pilot on {pilot_actors} actors gives `{line}`.\n")
        lines = ({actors: line_for(actors, CLIENTS) for actors in pools}
                 or {client.flower_settings(pilot=pilot)["at_once"]: line})
        print(f"| {ROUNDS} rounds on Flower {flwr.__version__} | Forecast | p05 to p95 | Measured "
              "| Miss |\n|---|---|---|---|---|")
        misses = [miss for workers, line in lines.items()
                  for miss in forecast_and_run(server, split, pilot, line, workers)]
    sys.exit(max(misses) > WORST_MISS)


if __name__ == "__main__":
    main()
