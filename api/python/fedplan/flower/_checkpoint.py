"""The checkpoint's file, which every later release must open.

It is a zip archive, whose checksums show any damage:

    run.json       the format's number, the last finished round, and what identifies the run
    metrics.jsonl  a line for each of the Result's records: its member, its round, its values
    state.pickle   the model, the strategy's attributes and the random generators

The pickle names none of Flower's classes, since those move between its releases. A node id in it is
stored as the client's number, since the next start gives each client another id.
"""
import contextlib
import json
import os
import pickle
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from .._errors import Error
from ._classes import flower_class

_FORMAT = 1
_NAME = "checkpoint.zip"
_PARTIAL_PREFIX = ".checkpoint-partial-"
_RECORD_CLASSES = ("ArrayRecord", "ConfigRecord", "MetricRecord", "RecordDict")


class CheckpointError(Error):
    """The folder holds a checkpoint that this run cannot go on from. It was left as it is."""


def rebuild(class_name: str, *arguments: Any) -> Any:
    """Checkpoints call this function by its name and module, so neither may change."""
    return flower_class(class_name)(*arguments)


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], nodes: Sequence[int] = ()) -> None:
        super().__init__(file, protocol=5)
        self._client_of_node = {node: client for client, node in enumerate(nodes)}
        self._array_class = flower_class("Array")
        self._record_classes = tuple(map(flower_class, _RECORD_CLASSES))

    def persistent_id(self, value: Any) -> str | None:
        is_node = type(value) is int and value in self._client_of_node
        return str(self._client_of_node[value]) if is_node else None

    def reducer_override(self, value: Any) -> Any:
        if type(value) is self._array_class:
            return rebuild, ("Array", value.dtype, tuple(value.shape), value.stype, value.data)
        if type(value) in self._record_classes:
            return rebuild, (type(value).__name__, dict(value))
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], nodes: Sequence[int]) -> None:
        super().__init__(file)
        self._nodes = nodes

    def persistent_load(self, client: str) -> int:
        return self._nodes[int(client)]


def why_not_storable(value: Any) -> Exception | None:
    with open(os.devnull, "wb") as nowhere:
        try:
            _Pickler(nowhere).dump(value)
        except Exception as error:
            return error
    return None


class Checkpoint:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        """Raises OSError for a folder that cannot be written, before any round is spent."""
        self.path = Path(folder).expanduser().absolute() / _NAME
        self.path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self.path.parent).close()

    def refusal(self, reason: str) -> CheckpointError:
        return CheckpointError(f"The checkpoint {self.path} {reason}. Give this run a folder of "
                               "its own, or delete that file to start from round 1.")

    def read_header(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        with self._reading() as archive:
            header: dict[str, Any] = json.loads(archive.read("run.json"))
            is_newer = header["format"] > _FORMAT
        if is_newer:
            raise self.refusal("was written by a later release of fedplan")
        return header

    def read_body(self, nodes: Sequence[int]) -> tuple[list[str], dict[str, Any]]:
        """Returns the lines of metrics, and the state."""
        with self._reading() as archive:
            if damaged := archive.testzip():  # Loading a damaged pickle could do anything.
                raise zipfile.BadZipFile(f"{damaged} is damaged")
            with archive.open("state.pickle") as file:
                state = _Unpickler(file, nodes).load()
            return archive.read("metrics.jsonl").decode().splitlines(), state

    @contextlib.contextmanager
    def _reading(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except Exception as error:
            raise self.refusal(f"cannot be read ({error!r})") from error

    def write(self, header: dict[str, Any], metric_lines: list[str], state: dict[str, Any],
              nodes: Sequence[int]) -> None:
        """The last checkpoint stays in place until this one is whole and on the disk."""
        folder = self.path.parent
        for left_by_a_kill in folder.glob(f"{_PARTIAL_PREFIX}*"):
            left_by_a_kill.unlink(missing_ok=True)
        descriptor, partial = tempfile.mkstemp(prefix=_PARTIAL_PREFIX, dir=folder)
        try:
            with open(descriptor, "wb") as file:
                with zipfile.ZipFile(file, "w") as archive:
                    archive.writestr("run.json", json.dumps({"format": _FORMAT, **header}))
                    archive.writestr("metrics.jsonl", "\n".join(metric_lines))
                    with archive.open("state.pickle", "w", force_zip64=True) as member:
                        _Pickler(member, nodes).dump(state)
                file.flush()
                os.fsync(descriptor)
            os.replace(partial, self.path)
        finally:
            Path(partial).unlink(missing_ok=True)
