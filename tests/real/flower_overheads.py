"""Measures what Flower takes beside its clients, next to what fedplan assumes without a pilot.

`overheads [COHORT:MB...]` runs clients that sleep for 20 ms, on one actor, so that the gap between
two jobs is the cost of a message. It fails if the plan keeps too little memory in all.
"""
import contextlib
import os
import re
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import flwr

import fedplan
from harness.flower import line_for
from harness.server import Server

from .flower_run import duration_ms, run_flower

SHAPES = ["10:0.01", "200:0.01", "10:8", "12:30", "60:30", "4:197"]
ROUNDS, COLD_ROUNDS = 7, 3
JOB_MS = 20


def memory_in_use(ignored):
    """Bytes in Ray's store, and in the processes that are neither the driver nor an actor."""
    store = others = 0
    for process in set(Path("/proc").glob("[0-9]*")) - ignored:
        with contextlib.suppress(OSError, KeyError):
            kib = dict(re.findall(r"(\w+): +(\d+) kB", (process / "status").read_text()
                                  .replace("\t", " ")))
            store = max(store, int(kib["RssShmem"]) * 1024)
            if not re.search("flwr-simulation|ClientAppActor", (process / "cmdline").read_text()):
                others += int(kib["RssAnon"]) * 1024
    return store, others


def run_watched(cohort, model_bytes):
    ignored, peaks, start_s = set(Path("/proc").glob("[0-9]*")), (0, 0), time.monotonic()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(run_flower, line_for(1, cohort), {"indices": [[0]] * cohort},
                                 model="sleep", job_ms=float(JOB_MS), row_ms=0.0,
                                 model_bytes=model_bytes, rounds=ROUNDS)
        while not running.done():
            peaks = tuple(map(max, peaks, memory_in_use(ignored)))
            time.sleep(0.5)
    return running.result()[0], (time.monotonic() - start_s) * 1000, *peaks


def measure(client, cohort, model_bytes):
    phases, whole_ms, store, others = run_watched(cohort, model_bytes)
    warm = phases[COLD_ROUNDS:]
    spans = [sorted((job["start_ms"], job["end_ms"]) for job in phase["jobs"]) for phase in warm]
    message_ms = mean(later[0] - earlier[1] for jobs in spans
                      for earlier, later in zip(jobs, jobs[1:]))
    phase_ms = mean(duration_ms([phase]) - (jobs[-1][1] - jobs[0][0]) - message_ms
                    for phase, jobs in zip(warm, spans))
    server_ms = mean(later["start_ms"] - earlier["end_ms"]
                     for earlier, later in zip(warm, warm[1:]))
    round_ms = mean(duration_ms([phase]) for phase in warm) + server_ms
    job_ms = mean(end - start for jobs in spans for start, end in jobs)
    driver = max(phase["server_memory"] for phase in phases)

    plan = client.run_plan(
        clients=cohort, model_bytes=model_bytes, cost={"overhead_ms": job_ms},
        training={"rounds": 1}, flower={"nodes": [{"num_cpus": 1, "memory": "1Ti"}],
                                        "client": {"memory": "1Gi"}, "ray_overhead": True})
    planned_ms, kept = plan["wall_clock"]["total_ms"]["p50"], plan["workload"]["driver_memory"]
    settings = client.flower_settings(clients=cohort, model_bytes=model_bytes, ray_overhead=True,
                                      nodes=[{"num_cpus": 1, "memory": "1Ti"}])
    kept_store = settings["object_store_memory"]
    kept_others = settings["overhead_memory"] - kept - kept_store
    memory = [(driver, kept), (store, kept_store), (others, kept_others)]
    print(f"| {cohort} of {model_bytes / 1e6:g} MB | {message_ms:.1f} ms | {phase_ms:.0f} ms "
          f"| {server_ms:.0f} ms | {round_ms:.0f} ms ({planned_ms:.0f}) "
          f"| {(whole_ms - ROUNDS * round_ms) / 1000:.0f} s | "
          + " | ".join(f"{used / 1e9:.2f} GB ({room / 1e9:.2f})" for used, room in memory) + " |",
          flush=True)
    return driver + store + others <= settings["overhead_memory"]


def main():
    warnings.simplefilter("ignore", fedplan.PlanWarning)
    print(f"| Cohort, on Flower {flwr.__version__} and {os.cpu_count()} CPUs | Message | Phase "
          "| Server | Round (planned) | Start and exit | Driver (planned) | Store (planned) "
          f"| Other processes (planned) |\n{'|---' * 9}|")
    with Server() as server:
        fits = [measure(fedplan.Client(server.url), int(cohort), round(float(megabytes) * 1e6))
                for cohort, megabytes in (shape.split(":") for shape in sys.argv[1:] or SHAPES)]
    sys.exit(not all(fits))


if __name__ == "__main__":
    main()
