"""Records real runs on which to judge the fit of a pilot: `record FOLDER [FAMILY-VARIANT...]`.

The runs of a family differ only in their pool and cohort. Each trace goes to FAMILY-VARIANT.jsonl,
and each client's rows to FAMILY.rows.json.
"""
import json
import sys
from pathlib import Path

import fedplan
from harness.flower import line_for
from harness.server import Server

from .flower_run import duration_ms, run_flower, save_trace

SLEEPERS = {"rows": 20000, "clients": 40, "scheme": "sizes", "sigma": 0.8}
DIGITS = {"rows": 1797, "clients": 20, "scheme": "sizes", "sigma": 0.6, "min_rows": 16}
# The split, and the app's settings.
FAMILIES = {
    "sleep": (SLEEPERS, {"model": "sleep"}),
    "evaluate": ({**SLEEPERS, "seed": 1}, {"model": "sleep", "fraction_evaluate": 0.5}),
    "large": ({**SLEEPERS, "seed": 2}, {"model": "sleep", "model_bytes": 20_000_000}),
    "digits": (DIGITS, {"model": "digits"}),
    "scored": ({**DIGITS, "seed": 1}, {"model": "digits", "fraction_evaluate": 1.0}),
}
# The actors, the share of the clients that trains in each round, and the rounds.
RUNS = {
    "sleep-1": (1, 0.25, 18), "sleep-3": (3, 0.25, 38), "sleep-6-half": (6, 0.5, 38),
    "evaluate-2": (2, 0.25, 18), "evaluate-4": (4, 0.25, 28),
    "large-2": (2, 0.25, 22), "large-4": (4, 0.25, 26),
    "digits-1": (1, 0.5, 20), "digits-2": (2, 0.5, 30), "digits-4": (4, 0.5, 30),
    "scored-2": (2, 0.5, 22), "scored-3": (3, 0.5, 22),
}


def record(client, folder, name):
    family = name.partition("-")[0]
    (request, config), (actors, fraction, rounds) = FAMILIES[family], RUNS[name]
    split = client.partition_split(**request, indices=True)
    phases, _ = run_flower(line_for(actors, request["clients"]), split, **config,
                           fraction_train=fraction, rounds=rounds)
    (folder / f"{family}.rows.json").write_text(json.dumps(split["rows"]))
    save_trace(folder / f"{name}.jsonl", phases)
    print(f"{name}: {rounds} rounds in {duration_ms(phases) / 1000:.1f} s", flush=True)


def main():
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(RUNS):
        sys.exit(f"Give a folder, and any of: {' '.join(RUNS)}")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    with Server() as server:
        for name in sys.argv[2:] or RUNS:
            record(fedplan.Client(server.url), folder, name)


if __name__ == "__main__":
    main()
