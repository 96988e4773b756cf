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


def time_round(jobs, workers):
    if workers == 1:
        return sum(jobs)
    if workers >= len(jobs):
        return max(jobs)
    free = sorted(jobs[:workers])
    for job in jobs[workers:]:
        heapq.heapreplace(free, free[0] + job)
    return max(free)


def simulate_rounds(costs_ms, workers, other_pools, rounds, cohort, trials):
    """Returns each trial's wall and device clocks, and the first one's time on the other pools."""
    draw, clients = random.Random(0), range(len(costs_ms))
    totals, scaling = [], dict.fromkeys(other_pools, 0)
    for trial in range(trials):
        wall_ms = device_ms = 0
        for _ in range(rounds):
            jobs = [costs_ms[client] for client in sorted(draw.sample(clients, cohort))]
            wall_ms += time_round(jobs, workers)
            device_ms += max(jobs)
            if trial == 0:
                for pool in scaling:
                    scaling[pool] += time_round(jobs, pool)
        totals.append((wall_ms, device_ms))
    return totals, scaling
