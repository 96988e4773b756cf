"""Turns the values that Python programs hold into a JSON request."""
import json
import os
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any


def encode(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(_with_plain_keys(fields), default=_plain, allow_nan=False,
                      separators=(",", ":")).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        # A trace that was cut short may end within a character.
        return Path(value).expanduser().read_text(encoding="utf-8-sig", errors="replace")
    if isinstance(value, timedelta):
        return value / timedelta(milliseconds=1)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):  # NumPy, pandas and PyTorch
        return value.tolist()
    raise TypeError(f"A request cannot hold a {type(value).__name__}. Give a number, text, "
                    "a list, a dict, an array, a Path or a timedelta.")


def _with_plain_keys(value: Any) -> Any:
    """A Counter of an array's labels has NumPy's integers as keys, which json refuses."""
    if not isinstance(value, Mapping):
        return value
    return {key.tolist() if hasattr(key, "tolist") else key: _with_plain_keys(member)
            for key, member in value.items()}
