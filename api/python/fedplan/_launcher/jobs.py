"""Counts a run's jobs. Flower calls a run completed even if each of its clients raised."""
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import tracebacks

_COUNTS, _FIRST_ERROR = "jobs.txt", "first-error.txt"


def count_on(grid: Any, folder: Path) -> None:
    """Runs in the ServerApp's process. `send_and_receive` goes through both of these methods."""
    push, pull = grid.push_messages, grid.pull_messages

    def note(events: list[tuple[str, Any]]) -> None:
        counts = Counter((event, message.metadata.message_type.partition(".")[0])
                         for event, message in events)
        with (folder / _COUNTS).open("a") as file:
            file.write("".join(f"{event} {kind} {n}\n" for (event, kind), n in counts.items()))

    def push_messages(messages: Any, *args: Any, **kwargs: Any) -> Any:
        messages = list(messages)
        note([("sent", message) for message in messages])
        return push(messages, *args, **kwargs)

    def pull_messages(*args: Any, **kwargs: Any) -> Any:
        replies = list(pull(*args, **kwargs))
        errors = [reply.error.reason for reply in replies if reply.has_error()]
        if errors and not (folder / _FIRST_ERROR).exists():
            (folder / _FIRST_ERROR).write_text(str(errors[0]), "utf-8", "replace")
        if replies:
            note([("failed" if reply.has_error() else "succeeded", reply) for reply in replies])
        return replies

    note([])
    grid.push_messages, grid.pull_messages = push_messages, pull_messages


@dataclass
class Jobs:
    """Each counter is by kind of job: "train", "evaluate", "query" and so on."""

    folder: Path
    app: str
    sent: Counter[str] = field(default_factory=Counter)
    succeeded: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    first_error: str = ""
    are_counted: bool = False
    _read_bytes: int = 0

    def update(self) -> None:
        if not (self.folder / _COUNTS).exists():
            return
        self.are_counted = True
        for line in new_lines(self.folder / _COUNTS, self._read_bytes):
            self._read_bytes += len(line)
            event, kind, count = line.decode().split()
            getattr(self, event)[kind] += int(count)
        if self.failed and not self.first_error:
            reason = (self.folder / _FIRST_ERROR).read_text("utf-8")
            self.first_error = tracebacks.of_client(reason, self.app)

    def fatal_loss(self) -> str:
        """Why the run is worthless, or nothing. An app that trains is judged by its training."""
        kinds = ["train"] if self.sent["train"] else list(self.sent)
        sent, failed, succeeded = (sum(counts[kind] for kind in kinds)
                                   for counts in (self.sent, self.failed, self.succeeded))
        if succeeded or not sent:
            return ""
        return (f"No {'training ' * (kinds == ['train'])}job succeeded: of {sent}, {failed} failed "
                f"and {sent - failed} did not reply.{self.evidence()}")

    def lesser_losses(self) -> list[str]:
        if not self.are_counted:
            return ["The jobs could not be counted, so look for failed clients in the output."]
        if not self.sent:
            return ["The app sent no job to any client."]
        losses = [f"Of {sent} {kind} jobs, {self.failed[kind]} failed and "
                  f"{sent - self.succeeded[kind] - self.failed[kind]} did not reply."
                  for kind, sent in self.sent.items() if self.succeeded[kind] < sent]
        return [" ".join(losses) + self.evidence()] if losses else []

    def evidence(self) -> str:
        return f"\nThe clients' first error:\n{self.first_error}" if self.first_error else ""


def new_lines(path: Path, offset: int) -> list[bytes]:
    """The whole lines past `offset` of a file that another process is writing."""
    with path.open("rb") as file:
        file.seek(offset)
        return [line for line in file.read().splitlines(keepends=True) if line[-1] in b"\r\n"]
