"""A Grid that does not depend on the node ids that Flower drew, or on which worker was faster."""
from collections.abc import Iterable, Sequence
from typing import Any

from ._wrapped import WrappedGrid


class OrderedGrid(WrappedGrid):
    """Lists nodes and replies in the order of `nodes`. Any other node follows, by its id.

    A strategy adds up the replies in the order that it gets them, so that order decides the last
    bits of the model.
    """

    def __init__(self, grid: Any, nodes: Sequence[int]) -> None:
        super().__init__(grid)
        self._client_of_node = {node: client for client, node in enumerate(nodes)}

    def get_node_ids(self) -> list[int]:
        return sorted(self.__wrapped__.get_node_ids(), key=self._place_of)

    def send_and_receive(self, messages: Iterable[Any], **options: Any) -> list[Any]:
        return sorted(self.__wrapped__.send_and_receive(messages, **options),
                      key=lambda reply: self._place_of(reply.metadata.src_node_id))

    def _place_of(self, node: int) -> tuple[int, int]:
        return self._client_of_node.get(node, len(self._client_of_node)), node
