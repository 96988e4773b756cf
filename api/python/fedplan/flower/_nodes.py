"""Finds which of Flower's nodes is which client.

A server sees only node ids, which are drawn anew for each run. A client's number is the
`partition-id` in its own node's configuration. Flower's simulation registers its nodes in the order
of that number, in a table that its Grid holds, so there nothing has to be asked. Any other node is
sent a query, which `tell_partition` answers.
"""
import time
from typing import Any

from ._classes import flower_class
from ._log import warn_once
from ._messages import client_of

_ACTION = "fedplan_partition"
_RECORD = "fedplan.partition"
_POLL_S = 0.05
# A simulation registers all of its nodes in one burst, while the server is already running.
_BURST_PAUSE_S = 0.5
_LONGEST_BURST_PAUSE_S = 10.0


def tell_partition(app: Any) -> None:
    """Makes a ClientApp on a deployed SuperNode answer the server's query for its partition-id."""
    def answer(message: Any, context: Any) -> Any:
        record = flower_class("ConfigRecord")({"client": -1})
        if (client := client_of(context)) is not None:
            record["client"] = client
        return flower_class("Message")(flower_class("RecordDict")({_RECORD: record}),
                                       reply_to=message)

    app.query(_ACTION)(answer)


def _is_simulated(grid: Any) -> bool:
    return isinstance(getattr(getattr(grid, "state", None), "nodes", None), dict)


def simulated_nodes(grid: Any, expected: int = 0) -> list[int]:
    """Each client's node id, once `expected` are registered or no more come.

    The list is empty for a Grid that is no simulation's.
    """
    if not _is_simulated(grid):
        return []
    patience_s = _LONGEST_BURST_PAUSE_S if expected else _BURST_PAUSE_S
    count, grew_at = 0, time.monotonic()
    while True:
        online = set(grid.get_node_ids())
        if len(online) > count or not online:
            count, grew_at = len(online), time.monotonic()
        elif 0 < expected <= count or time.monotonic() - grew_at > patience_s:
            return [node for node in list(grid.state.nodes) if node in online]
        time.sleep(_POLL_S)


def nodes_of_plan(grid: Any, clients: int, timeout_s: float | None) -> list[int]:
    """The node id of each of a plan's clients."""
    if not _is_simulated(grid):
        return _ask_nodes(grid, clients, timeout_s)
    nodes = simulated_nodes(grid, clients)
    if len(nodes) != clients:
        raise ValueError(f"The plan has {clients} clients, and the simulation has {len(nodes)}. "
                         f"Run it with num-supernodes={clients}, or make the plan again.")
    return nodes


def _ask_nodes(grid: Any, clients: int, timeout_s: float | None) -> list[int]:
    began = time.monotonic()
    while len(nodes := list(grid.get_node_ids())) < clients:
        if timeout_s is not None and time.monotonic() - began > timeout_s:
            raise TimeoutError(f"The plan has {clients} clients, and only {len(nodes)} nodes "
                               f"connected in {timeout_s:g} s.")
        warn_once(f"Waiting for the plan's {clients} nodes to connect.")
        time.sleep(1)
    queries = [flower_class("Message")(flower_class("RecordDict")(), node, f"query.{_ACTION}")
               for node in nodes]
    node_of: dict[int, int] = {}
    for reply in grid.send_and_receive(queries, timeout=timeout_s):
        node = reply.metadata.src_node_id
        if not reply.has_content() or _RECORD not in reply.content:
            raise ValueError(f"Node {node} did not tell its partition-id. In client_app.py, call "
                             "fedplan.flower.tell_partition(app).")
        client = reply.content[_RECORD]["client"]
        if client >= 0 and node_of.setdefault(client, node) != node:
            raise ValueError(f"Two nodes have the partition-id {client}. Give each its own.")
    for client in range(clients):
        if client not in node_of:
            raise ValueError(f"No node answered with the partition-id {client}. Start a SuperNode "
                             f"with --node-config 'partition-id={client}'.")
    return [node_of[client] for client in range(clients)]
