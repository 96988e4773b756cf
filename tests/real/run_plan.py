"""Fits the cost from a pilot on a real Ray actor pool, asks fedplan, and times the full run."""
import hashlib
import sys
import time

import ray

from harness.server import Server

ROW = bytes(200_000)
DATA = {"class_counts": [600] * 10, "clients": 24}
DIRICHLET = {**DATA, "scheme": "dirichlet", "alpha": 0.1}
RUNS = {
    "1 worker, equal clients": {
        "workers": 1, "split": {**DATA, "scheme": "iid"}, "training": {"rounds": 12}},
    "2 workers, Dirichlet 0.1": {"workers": 2, "split": DIRICHLET, "training": {"rounds": 20}},
    "2 workers, log-normal sizes, largest first, 30% sleep 100 ms": {
        "workers": 2, "split": {**DATA, "scheme": "sizes", "sigma": 1.2},
        "delays": {"type": "delay-groups", "shuffle": True, "groups": [
            {"fraction": 0.7, "delay_ms": 0}, {"fraction": 0.3, "delay_ms": 100}]},
        "training": {"rounds": 16, "order": "largest-first"}},
    "4 workers, Dirichlet 0.1, log-normal sleeps, 12 of 24 a round": {
        "workers": 4, "split": DIRICHLET,
        "delays": {"type": "lognormal", "median_ms": 300, "sigma": 0.6},
        "training": {"rounds": 20, "clients_per_round": 12, "server_ms": 50}},
}


@ray.remote(num_cpus=1)
class Worker:
    def train(self, rows, delay_ms):
        # Each step of MD5 waits for the last, so a busy neighbour on the core barely slows it.
        digest = hashlib.md5()
        for _ in range(rows):
            digest.update(ROW)
        time.sleep(delay_ms / 1000)


def run_round(workers, jobs):
    """Each free worker takes the next job. Returns each job's rows and time, without its delay."""
    waiting, running, samples = list(reversed(jobs)), {}, []
    free = list(workers)
    while waiting or running:
        while waiting and free:
            worker, job = free.pop(), waiting.pop()
            start = time.perf_counter()
            running[worker.train.remote(*job)] = worker, job, start
        (done,), _ = ray.wait(list(running))
        worker, (rows, delay_ms), start = running.pop(done)
        samples.append({"rows": rows, "ms": (time.perf_counter() - start) * 1000 - delay_ms})
        free.append(worker)
    return samples


def jobs_of(server, run):
    rows = server.post("/v1/partition-split", run["split"]).json["rows"]
    delays = {**run.get("delays", {"type": "none"}), "clients": len(rows)}
    return list(zip(rows, server.post("/v1/delay-schedule", delays).json["delays_ms"]))


def compare(server, run):
    jobs, training = jobs_of(server, run), run["training"]
    workers = [Worker.remote() for _ in range(run["workers"])]
    ray.get([worker.train.remote(500, 0) for worker in workers])
    # Two rounds on the same pool, so that the samples feel the same contention as the run.
    samples = run_round(workers, (jobs + [(1, 0)] * len(workers)) * 2)
    request = {**run, "cost": {"samples": samples}, "events": True}
    if "delays" in run:
        request["delays"] = {**run["delays"], "sleep": True}
    reply = server.post("/v1/run-plan", request)
    assert reply.status == 200, reply.text

    # The run takes its cohorts and their order from the first trial, and nothing else.
    rounds = [[jobs[event["client"]] for event in reply.json["events"] if event["round"] == number]
              for number in range(training["rounds"])]
    start = time.perf_counter()
    for cohort in rounds:
        run_round(workers, cohort)
        time.sleep(training.get("server_ms", 0) / 1000)
    return reply.json["wall_clock"]["total_ms"]["p50"] / 1000, time.perf_counter() - start


def main():
    ray.init(num_cpus=8, include_dashboard=False, log_to_driver=False,
             object_store_memory=100 << 20)
    print(f"| Run, on Ray {ray.__version__} | Forecast | Measured | Miss |\n|---|---|---|---|")
    misses = []
    with Server() as server:
        for name, run in RUNS.items():
            forecast_s, measured_s = compare(server, run)
            misses.append(forecast_s / measured_s - 1)
            print(f"| {name} | {forecast_s:.1f} s | {measured_s:.1f} s | {misses[-1]:+.1%} |",
                  flush=True)
    ray.shutdown()
    sys.exit(max(map(abs, misses)) > 0.1)


if __name__ == "__main__":
    main()
