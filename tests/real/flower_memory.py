"""
A pilot with a tiny model plans a run with a large one. All that its script starts must stay within
the planned memory: Ray, its store, the SuperLink, the driver and the clients.
"""
import contextlib
import os
import re
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness.flower import COUNTING_APP, line_for, run_app, start_script
from harness.server import Server

MIB = 2**20
ACTORS, ROUNDS = 2, 6
RUNS = [(4, 80_000_000), (24, 20_000_000)]  # clients, who all train in each round, and the model


def used_bytes(others):
    """Of the sandbox's processes but `others`. Pages that several share count once."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            found = re.search(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.M)
            total += int(found[1]) * 1024 if found and int(process.name) not in others else 0
    return total


def peak_of(script, others):
    output = []
    reader = threading.Thread(target=lambda: output.append(script.communicate()[0]))
    reader.start()
    peak = 0
    while reader.is_alive():
        peak = max(peak, used_bytes(others))
        time.sleep(0.1)
    assert script.returncode == 0, output[0]
    return peak


def check(server, trace, folder, clients, model_bytes):
    app = shutil.copytree(COUNTING_APP, folder / "app")
    source = app / "counting/server_app.py"
    source.write_text(source.read_text().replace("zeros(1000)", f"zeros({model_bytes // 8})"))
    request = {"machines": [{"num_cpus": ACTORS, "memory": "16Gi", "max_count": 1}],
               "run": {"pilot": trace, "clients": clients, "model_bytes": model_bytes,
                       "scale": {"rows": "each", "cohort": "fraction"},
                       "training": {"rounds": ROUNDS}},
               "app": str(app), "run_configs": [f"num-server-rounds={ROUNDS}"]}
    plan = server.post("/v1/cluster-plan", request).json
    best = plan["best"]
    planned = best["overhead_memory"] + best["pool_size"] * plan["workload"]["client"]["memory"]
    peak = peak_of(start_script(server, request, folder), {os.getpid(), server.process.pid})
    print(f"| {clients} clients, {model_bytes / 1e6:.0f} MB | {planned / MIB:,.0f} MiB "
          f"| {peak / MIB:,.0f} MiB |", flush=True)
    return peak <= planned


def main():
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        trace = Path(scratch, "trace")
        run_app(COUNTING_APP, line_for(ACTORS, 4), cwd=scratch, env={"RECORD_TO": str(trace)})
        print("| Run | Planned | Peak of all processes |\n|---|---|---|")
        held = [check(server, trace.read_text(), Path(scratch, str(number)), *run)
                for number, run in enumerate(RUNS)]
    sys.exit(not all(held))


main()
