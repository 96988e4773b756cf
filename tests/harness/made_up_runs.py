"""Traces of runs that are simulated here, apart from fedplan, so their true length is known."""
import heapq
import random

MESSAGE_MS, PHASE_MS, SERVER_MS, STARTUP_MS = 6, 110, 25, 9000


def made_up_run(seed, rounds, *, clients=40, cohort=10, workers=2, job_noise=0.03, rows=None,
                round_factor=lambda number: 1, client_factor=lambda client: 1):
    """Each job computes, on a core of its own. The factors slow a round's jobs, or a client's."""
    draw = random.Random(seed)
    rows = rows or [round(500 * draw.lognormvariate(0, 0.4)) for _ in range(clients)]
    phases, now_ms = [], 0
    for number in range(1, rounds + 1):
        start_ms, jobs, factor = now_ms, [], round_factor(number)
        free = [(now_ms + (STARTUP_MS if number == 1 else 0), worker) for worker in range(workers)]
        for client in sorted(draw.sample(range(clients), cohort)):
            free_ms, worker = heapq.heappop(free)
            job_ms = ((30 + 0.4 * rows[client]) * factor * client_factor(client)
                      * draw.lognormvariate(0, job_noise))
            jobs.append({"client": client, "rows": rows[client], "worker": worker, "cores": 64,
                         "start_ms": free_ms + MESSAGE_MS, "end_ms": free_ms + MESSAGE_MS + job_ms,
                         "cpu_ms": job_ms})
            heapq.heappush(free, (jobs[-1]["end_ms"], worker))
        now_ms = max(free)[0] + PHASE_MS
        phases.append({"round": number, "phase": "train", "clients": clients, "sent": cohort,
                       "start_ms": start_ms, "end_ms": now_ms, "jobs": jobs})
        now_ms += SERVER_MS
    return phases
