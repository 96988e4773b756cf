"""Times two pieces of work in turns, so that a busy moment hits both, and words the result."""
import statistics
import time
import typing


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


def ask(server, path, body):
    """Reads the reply without keeping it, so that the client's own memory does not count."""
    connection, block = server.connect(), bytearray(1 << 18)
    connection.request("POST", f"/v1/{path}", body)
    response = connection.getresponse()
    assert response.status == 200, response.read()
    while response.readinto(block):
        pass
    connection.close()


def share_of_time(ratio, times_ms):
    return f"{ratio:.2f} of the time ({times_ms[0]:.0f} ms against {times_ms[1]:.0f})"


class Row(typing.NamedTuple):
    """A line of the table. A row with no target always holds."""
    work: str
    peer: str
    result: str
    target: str = "None"
    holds: bool = True


def at_most(ratio, most):
    return f"At most {most}", ratio <= most


def at_least(ratio, least):
    return f"At least {least}", ratio >= least
