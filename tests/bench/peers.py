"""The same work as fedplan's, as a skilled user would write it in Python."""
import heapq
import random


def longest_first(costs, workers):
    """Returns the assignment and its makespan."""
    free = [(0, worker) for worker in range(workers)]
    assignment = [0] * len(costs)
    for client in sorted(range(len(costs)), key=costs.__getitem__, reverse=True):
        load, worker = free[0]
        assignment[client] = worker
        heapq.heapreplace(free, (load + costs[client], worker))
    return assignment, max(free)[0]


def simulate_rounds(costs_ms, workers, rounds, cohort, trials):
    """Returns each trial's wall clock and device clock."""
    draw, clients, totals = random.Random(0), range(len(costs_ms)), []
    for _ in range(trials):
        wall_ms = device_ms = 0
        for _ in range(rounds):
            jobs = [costs_ms[client] for client in sorted(draw.sample(clients, cohort))]
            free = [0.0] * workers
            for job in jobs:
                heapq.heapreplace(free, free[0] + job)
            wall_ms += max(free)
            device_ms += max(jobs)
        totals.append((wall_ms, device_ms))
    return totals
