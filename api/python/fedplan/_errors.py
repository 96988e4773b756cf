"""What a request can raise, or warn of."""
from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """A request failed."""


class Unreachable(Error):
    """No reply came from fedplan. A report may have been counted all the same."""


class Problem(Error):
    """The request was refused.

    `code` is stable, `pointer` names the value at fault (or is empty), and `detail` says what to
    change. `body` is the whole problem, with any further members.
    """

    def __init__(self, status: int, body: Mapping[str, Any]) -> None:
        super().__init__(status, body)
        self.status = status
        self.body = body
        self.code: str = body["code"]
        self.pointer: str = body.get("pointer", "")
        self.detail: str = body.get("detail", "")

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.code})"


class PlanWarning(UserWarning):
    """A plan came with a warning, so it may be unsafe or rest on an assumption."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
