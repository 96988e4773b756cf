"""Runs fedplan beside its peers, checks the answers, and prints ratios as medians."""
import argparse
import importlib
import json
import sys

import numpy as np

from . import growth, heavy, small

parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
parser.add_argument("--sizes", type=argparse.FileType(encoding="utf-8-sig"),
                    help="a JSON list of rows for each client; by default 204,088 drawn ones")
parser.add_argument("rows", nargs="*", metavar="ROW", help="the rows to run; by default all")
arguments = parser.parse_args()
sizes = (json.load(arguments.sizes) if arguments.sizes
         else (np.random.default_rng(0).lognormal(3, 1.6, 204_088).astype(int) + 1).tolist())

# Each yields one or more timing.Row. Only the rows that race flwr-datasets import it.
ROWS = {
    "requests": small.requests,
    "shuffle": heavy.shuffle,
    "schedule": lambda: heavy.schedule(sizes),
    "dirichlet": heavy.dirichlet,
    "labels": heavy.labels,
    "partitioner": lambda: importlib.import_module("bench.partitioner").all_partitions(),
    "minimum": lambda: importlib.import_module("bench.partitioner").minimums(),
    "forecast": lambda: heavy.forecast(sizes),
    "search": heavy.search,
    "growth": growth.growth,
    "idle": small.idle,
}
if not set(arguments.rows) <= set(ROWS):
    parser.error(f"the rows are {', '.join(ROWS)}")

print("| Work | Peer | fedplan | Target |\n|---|---|---|---|")
all_hold = True
for name in arguments.rows or ROWS:
    for row in ROWS[name]():
        print(f"| {row.work} | {row.peer} | {row.result}{'' if row.holds else ' **MISSED**'} "
              f"| {row.target} |", flush=True)
        all_hold &= row.holds
sys.exit(not all_hold)
