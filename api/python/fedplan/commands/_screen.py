"""What the commands print: with colour and a progress bar on a terminal, and plain lines elsewhere.

rich comes with Flower. It is imported only for a terminal, and planning works without it.
"""
import contextlib
import importlib
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Iterator, Sequence
from typing import Any

_LABEL_COLUMNS = 10
_LABEL_STYLES = {"Warning": "bold yellow", "Note": "bold cyan"}
_PLAIN_PROGRESS_EVERY_S = 10
_ESCAPE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def _inert(text: str) -> str:
    """A name from a listing or a run config must not start a line, or drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def complain(message: str) -> None:
    """Further lines are evidence, such as the app's own traceback."""
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    with contextlib.suppress(OSError):  # After SIGHUP, the terminal is gone.
        print("fedplan:", "\n".join(map(_inert, _ESCAPE.sub("", message).splitlines())),
              file=sys.stderr)


class Screen:
    def __init__(self) -> None:
        getattr(sys.stdout, "reconfigure")(errors="backslashreplace", line_buffering=True)
        self._console: Any = None
        self._bar: Any = None
        self._last_progress = "", -float(_PLAIN_PROGRESS_EVERY_S)
        if sys.stdout.isatty():
            with contextlib.suppress(ImportError):
                console = importlib.import_module("rich.console").Console(soft_wrap=True)
                self._console = None if console.is_dumb_terminal else console

    def _print(self, *parts: tuple[str, str]) -> None:
        """Each part is a text and its style."""
        if self._console:
            self._console.print(importlib.import_module("rich.text").Text.assemble(*parts))
        else:
            print("".join(text for text, _ in parts).rstrip())

    def _row(self, label: str, *parts: tuple[str, str]) -> None:
        self._print((label.ljust(_LABEL_COLUMNS), _LABEL_STYLES.get(label, "bold")),
                    *((_inert(text), style) for text, style in parts))

    def gap(self) -> None:
        self._print()

    def say(self, label: str, text: str, style: str = "") -> None:
        """On a terminal, a long text wraps beside its label."""
        room = max(30, shutil.get_terminal_size().columns - _LABEL_COLUMNS)
        for line in textwrap.wrap(text, room, break_on_hyphens=False,
                                  break_long_words=False) if self._console else [text]:
            self._row(label, (line, style))
            label = ""

    def command(self, label: str, line: str) -> None:
        """A line to paste, which is never broken."""
        self._row(label, (line, "green"))

    def table(self, label: str, rows: Sequence[Sequence[str]], chosen: int | None = None) -> None:
        """The last column is a remark on its row."""
        widths = [max(map(len, column)) + 2 for column in zip(*rows)]
        for index, (*cells, remark) in enumerate(rows):
            text = "".join(cell.ljust(width) for cell, width in zip(cells, widths) if width > 2)
            self._row("" if index else label, (text, "bold" * (index == chosen)), (remark, "dim"))

    def pass_on(self, line: str) -> None:
        """A line of the app's output. A closed pipe or terminal must not end a long run."""
        with contextlib.suppress(OSError):
            if self._console:
                self._console.print(importlib.import_module("rich.text").Text.from_ansi(line))
            else:
                print(_ESCAPE.sub("", line))

    @contextlib.contextmanager
    def progress_bar(self) -> Iterator[None]:
        """While it lasts, `progress` draws below the other output."""
        if not self._console:
            yield
            return
        progress = importlib.import_module("rich.progress")
        self._bar = progress.Progress(
            progress.SpinnerColumn(), progress.BarColumn(bar_width=16),
            progress.TextColumn("{task.description}", markup=False),
            console=self._console, transient=True, refresh_per_second=4)
        self._bar.add_task("", total=1)
        try:
            with self._bar:
                yield
        finally:
            self._bar = None

    def progress(self, fraction: float, step: str, details: str = "") -> None:
        """Plain output gets a line for a new `step`, but few enough to suit a log."""
        text = f"{step}, {details}" if details else step
        if self._bar:
            # At 1 the spinner would stop, though Flower has yet to.
            self._bar.update(0, completed=min(fraction, 0.999), description=text)
            return
        last_step, last_time = self._last_progress
        if step != last_step and time.monotonic() - last_time >= _PLAIN_PROGRESS_EVERY_S:
            self._last_progress = step, time.monotonic()
            self.pass_on("Progress".ljust(_LABEL_COLUMNS) + text)
