"""Runs an asynchronous plan at the speed of its computation.

The plan fixes each update's place in the order of arrival, and the version that it starts from. So
a job need not run when its device would: it can run at any time after its version exists. The jobs
of the next `ahead` arrivals are sent as soon as they can be, which keeps the workers busy, and
their replies are handed out in the plan's order. A version is kept until its last update is out.
"""
import collections
import dataclasses
import operator
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._classes import flower_class
from ._events import Plan, read_plan
from ._nodes import nodes_of_plan

_POLL_S = 0.01
# Flower looks for new messages ten times a second, so each worker needs several in stock.
_JOBS_AHEAD_PER_WORKER = 4
_LEAST_JOBS_AHEAD = 32


@dataclasses.dataclass(frozen=True)
class Update:
    """One client's result, at the moment that it arrives."""

    arrival: int  # how many updates arrived before it
    client: int
    version: int  # that it was trained from
    staleness: int
    device_ms: float  # when it arrives, on the device clock
    ends_version: bool  # the buffer is full: change the model before you take the next update
    base: Any = dataclasses.field(repr=False)  # the ArrayRecord that it was trained from
    reply: Any = dataclasses.field(repr=False)  # the client's Message

    @property
    def arrays(self) -> Any:
        """The ArrayRecord that the client sent back."""
        (record,) = self.reply.content.array_records.values()
        return record

    @property
    def metrics(self) -> dict[str, Any]:
        return {name: value for record in self.reply.content.metric_records.values()
                for name, value in record.items()}


def replay_updates(grid: Any, plan: Plan, model: Callable[[], Any],
                   train_config: Mapping[str, Any] | None = None, *, ahead: int | None = None,
                   timeout: float | None = 3600, arrayrecord_key: str = "arrays",
                   configrecord_key: str = "config") -> Iterator[Update]:
    """Yields an async plan's updates in their order of arrival.

    `plan` is run-plan's reply to `"events": true`, or the file that holds it. `model()` returns
    the current model as an ArrayRecord. It is called at the start, and after an update whose
    `ends_version` is true. At most `ahead` replies are held. A client that fails raises
    RuntimeError, and `timeout` seconds with no reply raise TimeoutError.
    """
    reply = read_plan(plan, is_async=True)
    if not callable(model):
        raise TypeError("model must be a function that returns the current ArrayRecord, such as "
                        "lambda: ArrayRecord(net.state_dict()).")
    if ahead is None:
        ahead = max(_LEAST_JOBS_AHEAD, _JOBS_AHEAD_PER_WORKER * reply.get("workers", 1))
    if ahead < 1:
        raise ValueError(f"ahead is {ahead}, and must be at least 1.")
    nodes = nodes_of_plan(grid, reply["clients"], timeout)

    def make_message(event: Mapping[str, Any], arrays: Any) -> Any:
        config = {**(train_config or {}), "server-round": event["version"] + 1,
                  "arrival": event["arrival"]}
        content = flower_class("RecordDict")({
            arrayrecord_key: arrays, configrecord_key: flower_class("ConfigRecord")(config)})
        return flower_class("Message")(content, nodes[event["client"]], "train")

    events = sorted((event for event in reply["events"] if not event["dropped"]),
                    key=operator.itemgetter("arrival"))
    if any(event["arrival"] != place for place, event in enumerate(events)):
        raise ValueError('The plan lacks some of its updates. Ask again without "max_events".')
    buffer = reply.get("first_trial", {}).get("buffer") or _count_first_version(events)
    return _updates(_Jobs(grid, events, make_message, ahead, timeout), model, buffer)


def _count_first_version(events: Sequence[Mapping[str, Any]]) -> int:
    """A reply of release 0.2 does not give the buffer."""
    return sum(event["version"] + event["staleness"] == 0 for event in events)


def _updates(jobs: "_Jobs", model: Callable[[], Any], buffer: int) -> Iterator[Update]:
    last_arrival_from = {event["version"]: event["arrival"] for event in jobs.events}
    versions: dict[int, Any] = {}
    for arrival, event in enumerate(jobs.events):
        if arrival % buffer == 0 and arrival // buffer in last_arrival_from:
            versions[arrival // buffer] = _snapshot(model())
        yield Update(arrival, event["client"], event["version"], event["staleness"],
                     device_ms=event["device_end_ms"], ends_version=(arrival + 1) % buffer == 0,
                     base=_snapshot(versions[event["version"]]),
                     reply=jobs.take_reply(arrival, versions))
        if last_arrival_from[event["version"]] == arrival:
            del versions[event["version"]]


def _snapshot(arrays: Any) -> Any:
    """The caller may change or empty a record that it holds. The arrays in it stay shared."""
    record_class = flower_class("ArrayRecord")
    return record_class(dict(arrays) if isinstance(arrays, record_class) else arrays)


class _Jobs:
    """The jobs of the next arrivals: those not yet sent, those that run, and their replies."""

    def __init__(self, grid: Any, events: Sequence[Mapping[str, Any]],
                 make_message: Callable[[Mapping[str, Any], Any], Any], ahead: int,
                 timeout_s: float | None) -> None:
        self.events = events
        self._grid, self._make_message = grid, make_message
        self._ahead, self._timeout_s = ahead, timeout_s
        self._unsent = collections.deque(events[:ahead - 1])
        self._running: dict[str, Mapping[str, Any]] = {}  # by message id
        self._replies: dict[int, Any] = {}  # by arrival

    def take_reply(self, arrival: int, versions: Mapping[int, Any]) -> Any:
        self._unsent.extend(self.events[arrival + self._ahead - 1:arrival + self._ahead])
        self._send_what_can_start(versions)
        heard_at = time.monotonic()
        while arrival not in self._replies:
            if self._collect():
                heard_at = time.monotonic()
                self._send_what_can_start(versions)
            elif self._timeout_s is not None and time.monotonic() - heard_at > self._timeout_s:
                raise TimeoutError(f"No reply came in {self._timeout_s:g} s, and update {arrival} "
                                   f"of client {self.events[arrival]['client']} is due.")
            else:
                time.sleep(_POLL_S)
        return self._replies.pop(arrival)

    def _send_what_can_start(self, versions: Mapping[int, Any]) -> None:
        """A client's jobs run one after another, so each finds the last one's Context.state."""
        busy = {event["client"] for event in self._running.values()}
        ready = []
        for _ in range(len(self._unsent)):
            event = self._unsent.popleft()
            if event["version"] in versions and event["client"] not in busy:
                ready.append(event)
            else:
                self._unsent.append(event)
            busy.add(event["client"])
        if ready:
            message_ids = list(self._grid.push_messages(
                [self._make_message(event, versions[event["version"]]) for event in ready]))
            if len(message_ids) != len(ready) or not all(message_ids):
                raise RuntimeError("Flower did not accept a message. Has a node left?")
            self._running.update(zip(message_ids, ready))

    def _collect(self) -> bool:
        replies = list(self._grid.pull_messages(list(self._running)))
        for reply in replies:
            event = self._running.pop(reply.metadata.reply_to_message_id)
            if reply.has_error():
                raise RuntimeError(f"Client {event['client']} failed in update {event['arrival']}, "
                                   f"so the run cannot follow its plan: {reply.error.reason}")
            self._replies[event["arrival"]] = reply
        return bool(replies)
