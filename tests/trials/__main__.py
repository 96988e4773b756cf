"""Each trial yields rows: what was measured, the figure, and whether that is within its bound."""
import sys

from . import load, packages, plans, store

TRIALS = {trial.__name__: trial for trial in (
    load.probes, load.memory, load.slow_clients, load.drain, load.listings, plans.abandoned,
    plans.long_plans, plans.stops, store.kills, packages.packages)}

print("| Trial | Result |\n|---|---|")
all_hold = True
for name in sys.argv[1:] or TRIALS:
    for what, figure, holds in TRIALS[name]():
        print(f"| {what} | {figure}{'' if holds else ' **MISSED**'} |", flush=True)
        all_hold &= holds
sys.exit(not all_hold)
