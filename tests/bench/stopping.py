"""How long plans at their limits go without a look at their stop flag."""
import json
import subprocess
import sys

from harness import BUILD

from .samples import drawn

MOST_GAP_MS = 50
CLIENTS, CELLS = 2_000_000, 20_000_000


def split(scheme, **fields):
    return "partition-split", {"clients": CLIENTS, "scheme": scheme, "indices": True,
                               "class_counts": [CELLS // 10] * 10, **fields}


def split_labels(scheme, labels, clients=1000, **fields):
    return "partition-split", {"clients": clients, "scheme": scheme, "labels": labels,
                               "indices": True, "label_counts": False, **fields}


def balance(scheme, rows):
    return "partition-balance", {"scheme": scheme, "rows": rows, "indices": True, "batch_size": 9}


def schedule(costs, workers, effort=1):
    return "client-schedule", {"costs": costs, "workers": workers, "effort": effort}


def as_csv(plan):
    return plan[0] + "?format=csv", plan[1]


def forecast(**fields):
    return "run-plan", {"workers": 1000, "rows": drawn(CLIENTS, 5000), "cost": {"per_row_ms": 1},
                        **fields}


PLANS = {
    "split: iid": lambda: split("iid"),
    "split: iid, counts alone": lambda: split("iid", class_counts=[10**12] * 10, indices=False),
    "split: stratified, as CSV": lambda: as_csv(split("stratified")),
    "split: one client": lambda: split("iid", clients=1),
    "split: dirichlet": lambda: split("dirichlet", alpha=1, equal_sizes=True),
    "split: shards": lambda: split("shards", shards_per_client=10),
    "split: sizes": lambda: split("sizes", sigma=1),
    "split: classes-per-client": lambda: split(
        "classes-per-client", classes=9, size_sigma=1, min_rows=500, indices=False,
        class_counts=drawn(20, 10**9), label_counts=False),
    "split: 16 million labels": lambda: split_labels("round-robin", drawn(16_000_000, 10)),
    "split: numbers far apart": lambda: split_labels("iid", drawn(CLIENTS, 2 * 10**9)),
    "split: labels as text": lambda: split_labels("iid", [f"c{n}" for n in drawn(CLIENTS, 10**9)]),
    "split: bins": lambda: split_labels("iid", [n / 8 for n in drawn(4_000_000, 10**7)], bins=999),
    "balance: shuffle": lambda: balance("shuffle", [CELLS]),
    "balance: sparse sample": lambda: balance("subsample-to-min", [CELLS // 2, 10**15]),
    "balance: dense sample": lambda: balance("subsample-to-min", [CELLS // 2, 3 * CELLS]),
    "balance: many workers": lambda: balance("balance-to-avg", drawn(CLIENTS, 19)),
    "delays: lognormal": lambda: ("delay-schedule", {"clients": CLIENTS, "type": "lognormal",
                                                     "median_ms": 9, "sigma": 1}),
    "delays: tiny groups": lambda: ("delay-schedule", {
        "clients": CLIENTS, "type": "delay-groups", "shuffle": True,
        "groups": [{"fraction": 1, "delay_ms": 1.234567890123456e-308}]}),
    "schedule: equal workers": lambda: schedule([n / 7 for n in drawn(CLIENTS * 3 // 4, 9999)],
                                                65_536),
    "schedule: unequal workers": lambda: schedule(drawn(CLIENTS, 10**9),
                                                  [{"speed": n} for n in drawn(65_536, 999)]),
    "schedule: a long search": lambda: schedule(drawn(200, 10**12), 40, effort=20),
    "allocation: many groups": lambda: ("allocation-plan", {
        "cores": 4, "groups": [{"iterations": 99}] * 1_000_000}),
    "allocation: many shares": lambda: ("allocation-plan", {
        "strategy": "proportional",
        "groups": [{"iterations": 10**9, "shares": [n / 100 for n in drawn(65_536, 99)]}] * 90}),
    "forecast: whole cohorts": lambda: forecast(
        training={"rounds": 5, "order": "largest-first"}, trials=2),
    "forecast: async": lambda: forecast(
        training={"mode": "async", "updates": 5_000_000, "concurrency": 1_000_000}, trials=1),
    "forecast: events": lambda: forecast(training={"rounds": 1}, trials=1, events=True),
}


def main(word=""):
    print("| Plan | CPU time | Longest gap |\n|---|---|---|")
    all_hold = True
    for name in (name for name in PLANS if word in name):
        path, request = PLANS[name]()
        status, total_ms, gap_ms = subprocess.check_output(
            [BUILD / "stop_gaps", f"/v1/{path}"], text=True,
            input=json.dumps(request, separators=(",", ":"))).split()
        assert status == "200", (name, status)
        holds = float(gap_ms) <= MOST_GAP_MS
        print(f"| {name} | {total_ms} ms | {gap_ms} ms{'' if holds else ' **MISSED**'} |",
              flush=True)
        all_hold &= holds
    return not all_hold


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
