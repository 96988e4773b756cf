"""Sends a phase to only a sample of its cohort, so that a pilot of a large run stays short."""
import random
import threading
from collections.abc import Callable
from typing import Any

from ._classes import flower_class
from ._phases import Call

# Given "train" or "evaluate" and the most jobs that the phase can have, says how many to send.
SampleSize = Callable[[str, int], int]


class Sampler:
    def __init__(self, size: SampleSize, end_phase: Callable[[], None]) -> None:
        self._size, self._end_phase = size, end_phase
        self._random = random.Random()  # The app's own draws stay as they would be.
        self._lock = threading.Lock()
        self._phase: Call | None = None
        self._places = 0

    def choose(self, call: Call, messages: list[Any], clients: int) -> list[Any]:
        """Flower's older server makes one call for each client, so its cohort is not known yet.
        It draws them in a random order, so the first calls are a fair sample.
        """
        with self._lock:
            if not (self._phase and call.group_id and call.continues(self._phase)):
                self._end_phase()
                self._phase = Call(call.phase, call.group_id, set(), 0, 0, 0)
                most = max(clients, 1) if call.group_id else len(messages)
                self._places = max(1, self._size(call.phase, most))
            self._phase.nodes |= call.nodes
            count = min(self._places, len(messages))
            self._places -= count
        return [messages[i] for i in sorted(self._random.sample(range(len(messages)), count))]


def refusal_of(message: Any) -> Any:
    """The older server needs a reply to each call, and goes on without those that are errors."""
    error = flower_class("Error")(0, "fedplan's pilot left this client out of its sample")
    return flower_class("Message")(error, reply_to=message)
