"""Where the commands keep traces, and the little that they read from one themselves."""
import contextlib
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from ._failures import Mistake

Phase = dict[str, Any]


def state_folder_of(app_folder: Path) -> Path:
    home = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(home):
        home = os.path.expanduser("~/.local/state")
    name = re.sub(r"[^\w.-]", "-", app_folder.name, flags=re.ASCII)[:60]
    return Path(home, "fedplan", f"{name}-{hashlib.sha256(bytes(app_folder)).hexdigest()[:10]}")


def last_pilot_of(app_folder: Path) -> Path:
    return state_folder_of(app_folder) / "pilot.jsonl"


def destination(out: str | None, default: Path) -> Path:
    """Finds out before a run, and not after it, that its trace could not be kept."""
    file = Path(os.path.expanduser(out)).absolute() if out else default
    if file.is_dir():
        raise Mistake(f"--out: {out} is a folder. Name a file, such as {Path(file, default.name)}.")
    nearest = next(place for place in (file, *file.parents) if os.path.exists(place))
    if not os.access(nearest, os.W_OK) or nearest != file and not nearest.is_dir():
        raise Mistake(f"Cannot write the trace to {file}. Name another file with --out.")
    return file


def show_path(path: Path) -> str:
    with contextlib.suppress(ValueError):
        return str("~" / path.relative_to(os.path.expanduser("~")))
    return str(path)


def last_member(trace: str, name: str) -> Any:
    """The member in the last phase that has it, or None. The engine judges broken lines."""
    for line in reversed(trace.split("\n")):
        if f'"{name}"' in line:
            with contextlib.suppress(ValueError, KeyError, TypeError):
                return json.loads(line)[name]
    return None


class GrowingTrace:
    """A trace that the recorder is still writing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read_bytes = 0

    def new_phases(self) -> list[Phase]:
        if not self.path.is_file():
            return []
        with self.path.open("rb") as file:
            file.seek(self._read_bytes)
            whole_lines = file.read().split(b"\n")[:-1]
        self._read_bytes += sum(len(line) + 1 for line in whole_lines)
        return [json.loads(line) for line in whole_lines]
