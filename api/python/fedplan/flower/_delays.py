"""Makes clients as slow as a delay schedule says."""
import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._messages import client_of, phase_of

Mod = Callable[[Any, Any, Callable[[Any, Any], Any]], Any]


def delay_mod(schedule: Mapping[str, Any] | Iterable[float]) -> Mod:
    """Returns a mod in which each client sleeps for its delay before each training job.

    `schedule` is a reply of delay-schedule, or its `delays_ms`. A client that is not in it fails
    its job, since running it with no delay would change the experiment unnoticed.
    """
    listed = schedule["delays_ms"] if isinstance(schedule, Mapping) else schedule
    delays_ms = [float(delay) for delay in listed]
    if not all(0 <= delay < math.inf for delay in delays_ms):
        raise ValueError("Each delay must be a number of milliseconds, from 0 up.")

    def delay(message: Any, context: Any, call_next: Callable[[Any, Any], Any]) -> Any:
        if phase_of(message) == "train":
            client = client_of(context)
            if client is None or client >= len(delays_ms):
                raise ValueError(f"The delay schedule has {len(delays_ms)} clients, and this "
                                 f"node's partition-id is {client}.")
            time.sleep(delays_ms[client] / 1000)
        return call_next(message, context)

    return delay
