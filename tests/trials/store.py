"""Two replicas and retrying reporters, with a replica and then the store killed."""
import http.client
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from harness.redis import Redis
from harness.server import PATIENCE_S, Server, wait_until
from harness.stats import phase, trace_of

REPORTERS, REPORTS = 8, 500


def kills():
    acknowledged, retries = [], []

    def is_acknowledged(replica, report):
        try:
            reply = replica.post("/stats", report)
        except (OSError, http.client.HTTPException):
            return False
        if reply.status == 200:
            acknowledged.append(reply.json["duplicate"])
        return reply.status == 200

    def report_all(reporter):
        turns = itertools.cycle(replicas if reporter % 2 else reversed(replicas))
        replica = next(turns)
        for number in range(reporter * REPORTS, (reporter + 1) * REPORTS):
            # Each has its own time, so that a lost report cannot hide behind a doubled one.
            report = {"id": number, "workers": 1, "timings_ms": {"setup": number},
                      "phases": [phase(number + 1)]}
            while not is_acknowledged(replica, report):
                assert time.monotonic() < deadline, "the store never came back"
                retries.append(number)
                replica = next(turns)
                time.sleep(0.005)

    total, deadline = REPORTERS * REPORTS, time.monotonic() + PATIENCE_S
    with Redis() as redis, Server("--stats-store", redis.url) as first, \
            Server("--stats-store", redis.url) as second, ThreadPoolExecutor(REPORTERS) as pool:
        replicas = first, second
        reporting = pool.map(report_all, range(REPORTERS))
        wait_until(lambda: len(acknowledged) > total / 3)
        # The replica dies while its reports wait for Redis. Redis then applies them with
        # nobody left to acknowledge them, so their retries are duplicates.
        with redis.paused():
            time.sleep(0.3)
            first.kill()
        wait_until(lambda: len(acknowledged) > total * 2 / 3)
        redis.kill()
        start = time.perf_counter()
        down = second.get("/stats").status, second.post("/v1/pool-size", {}).status
        down_ms = (time.perf_counter() - start) * 1000
        time.sleep(1)
        redis.start()
        list(reporting)
        totals = second.get("/stats").json
        rounds = sorted(record["round"] for record in trace_of(second))
    yield ("`/stats` and then a plan, while the store is down",
           f"{down[0]} and {down[1]} in {down_ms:.0f} ms", down == (503, 200) and down_ms < 1500)
    yield (f"{total:,} reports through two replicas, with one and then the store killed",
           f"{totals['workers']:,} counted; {len(retries):,} retries, of which "
           f"{sum(acknowledged)} had been applied",
           (totals["workers"], totals["timings_ms"]["setup"]) == (total, sum(range(total)))
           and rounds == list(range(1, total + 1)) and sum(acknowledged) > 0)
