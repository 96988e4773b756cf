"""Two pieces of work, timed in turns so that a busy moment hits both."""
import statistics
import time


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(ours, peers, turns=9):
    """Returns the median of our time over the peer's, both median times in ms, and both results."""
    ours(), peers()
    times_s = []
    for _ in range(turns):
        (our_s, our_result), (peer_s, peer_result) = timed(ours), timed(peers)
        times_s.append((our_s, peer_s))
    medians_ms = [statistics.median(side) * 1000 for side in zip(*times_s)]
    return statistics.median(a / b for a, b in times_s), medians_ms, our_result, peer_result
