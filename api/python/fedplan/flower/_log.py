"""How the recorder says that something is wrong, without disturbing the run.

It logs, because a filter can turn a Python warning into an exception.
"""
import contextlib
import logging
from collections.abc import Iterator

log = logging.getLogger("fedplan")
_said: set[str] = set()


def warn_once(message: str) -> None:
    if message not in _said:
        _said.add(message)
        log.warning("fedplan: %s", message)


@contextlib.contextmanager
def never_failing(task: str) -> Iterator[None]:
    """Whatever goes wrong in the block costs a measurement, and never the training."""
    try:
        yield
    except Exception as error:
        warn_once(f"Could not {task}: {error!r}. Training goes on.")
