"""Makes a strategy's rounds train the clients that a plan drew.

The strategy still samples nodes and builds a message for each. The Grid here then sends those
messages to the planned clients instead, which works because Flower's strategies give each node the
same content.
"""
import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._classes import flower_class
from ._events import Plan, read_plan
from ._log import warn_once
from ._messages import phase_of
from ._nodes import nodes_of_plan
from ._ordered_grid import OrderedGrid


def follow_cohorts(grid: Any, plan: Plan, *, train_late: bool = False,
                   timeout: float | None = 3600) -> "CohortGrid":
    """Returns a Grid on which each round trains the clients of the plan's events.

    `plan` is run-plan's reply to `"events": true`, or the file that holds it. Dropouts and late
    clients get no message. With `train_late` the late ones train, and their replies are discarded.
    `timeout` bounds the wait, in seconds, for deployed nodes to connect and tell their numbers.
    """
    reply = read_plan(plan, is_async=False)
    return CohortGrid(grid, nodes_of_plan(grid, reply["clients"], timeout), reply, train_late)


class CohortGrid(OrderedGrid):
    """`rounds` is the plan's number of rounds, and `device_ms[r]` the end of round r on the device
    clock. Rounds count from 1 as Flower's do, so `device_ms[0]` is 0.
    """

    def __init__(self, grid: Any, nodes: Sequence[int], plan: Mapping[str, Any],
                 train_late: bool) -> None:
        super().__init__(grid, nodes)
        self._nodes = nodes
        self._next_round = 1
        # By phase and round: each client that gets a message, and whether its reply is used.
        self._cohorts: dict[tuple[str, int], dict[int, bool]] = collections.defaultdict(dict)
        # Events name their phase only in a plan that has an evaluation.
        self._plans_evaluation = "phase" in plan["events"][0]
        for event in plan["events"]:
            is_dropout = event.get("worker") is None
            if not event["dropped"] or (train_late and not is_dropout):
                cohort = self._cohorts[event.get("phase", "train"), event["round"] + 1]
                cohort[event["client"]] = not event["dropped"]
        self.device_ms = _round_ends_ms(plan)
        self.rounds = len(self.device_ms) - 1

    def begin_round(self, number: int) -> None:
        """Says which round comes next, for a loop whose messages have no `server-round`."""
        self._next_round = number

    def send_and_receive(self, messages: Iterable[Any], **options: Any) -> list[Any]:
        messages = list(messages)
        phase = phase_of(messages[0]) if messages else None
        if phase is None or (phase == "evaluate" and not self._plans_evaluation):
            return super().send_and_receive(messages, **options)
        _refuse_older_server(messages[0])
        number = self._round_of(messages[0], phase)
        if number > self.rounds:
            raise ValueError(f"The plan has {self.rounds} rounds, and the strategy began round "
                             f"{number}. Give it num_rounds={self.rounds}, or plan more rounds.")
        cohort = self._cohorts.get((phase, number), {})
        if not cohort:
            return []
        unused = {self._nodes[client] for client, is_used in cohort.items() if not is_used}
        replies = super().send_and_receive(self._address(messages, sorted(cohort)), **options)
        return [reply for reply in replies if reply.metadata.src_node_id not in unused]

    def _round_of(self, message: Any, phase: str) -> int:
        """Flower's strategies write the round into each message. Other loops' are counted."""
        number = self._next_round - (phase == "evaluate")
        for config in message.content.config_records.values():
            number = int(config.get("server-round", number))
        self._next_round = number + 1
        return number

    def _address(self, messages: list[Any], clients: list[int]) -> list[Any]:
        made_for = {message.metadata.dst_node_id: message for message in messages}
        first = messages[0]
        missing = [client for client in clients if self._nodes[client] not in made_for]
        if missing and any(message.content is not first.content and message.content != first.content
                           for message in messages):
            raise ValueError("The strategy gives each node its own content, and made none for "
                             f"client {missing[0]}, whom the plan draws. Let it sample every node, "
                             "as fraction_train=1.0 does. Only the planned ones are then sent.")
        for client in missing:
            made_for[self._nodes[client]] = flower_class("Message")(
                first.content, self._nodes[client], first.metadata.message_type,
                ttl=first.metadata.ttl, group_id=first.metadata.group_id)
        return [made_for[self._nodes[client]] for client in clients]


def _refuse_older_server(message: Any) -> None:
    """That server expects a reply from just the nodes that it sampled, and hides exceptions."""
    if "fitins.parameters" in message.content:
        complaint = ("follow_cohorts needs a strategy from flwr.serverapp.strategy, and this one "
                     "is from the older flwr.server.strategy.")
        warn_once(complaint)
        raise TypeError(complaint)


def _round_ends_ms(plan: Mapping[str, Any]) -> list[float]:
    """A round ends when the next starts."""
    starts_ms: dict[int, float] = {}
    for event in plan["events"]:
        starts_ms.setdefault(event["round"], event["device_start_ms"])
    end_ms = plan.get("first_trial", {}).get("device_ms")
    if end_ms is None:  # A reply of release 0.2 tells only when the last report was used.
        end_ms = max(event["device_start_ms" if event["dropped"] else "device_end_ms"]
                     for event in plan["events"])
    return [*starts_ms.values(), end_ms]
