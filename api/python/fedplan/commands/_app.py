"""A Flower app's folder, and the run config that the flags give it."""
import contextlib
import difflib
import importlib
import itertools
import json
import math
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ._failures import Failure, Mistake

Config = dict[str, Any]
USUAL_ROUNDS_KEY = "num-server-rounds"
_MOST_SWEPT_RUNS = 100_000
_QUOTED = r"""'[^']*'|"[^"]*\""""


def _parse_toml(text: str) -> Config:
    """Raises ValueError."""
    try:
        toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")
    except ImportError:
        raise Failure("Reading an app on Python 3.10 needs tomli: pip install tomli") from None
    return dict(toml.loads(text))


def _read_toml(file: Path) -> Config:
    try:
        return _parse_toml(file.read_text("utf-8-sig"))
    except OSError as error:
        raise Mistake(f"Cannot read {file}: {error.strerror}.") from None
    except ValueError as error:
        raise Mistake(f"{file} is not valid TOML. Correct this: {error}.") from None


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def spell(value: Any) -> str:
    """A value as `flwr run --run-config` reads it, which ends a text at its first quote."""
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace('\\"', "\\u0022")


def config_text(config: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={spell(value)}" for key, value in config.items())


class App:
    """`folder` is None for a plan that has only a trace. Any key is then taken on trust."""

    def __init__(self, arguments: Namespace, may_be_absent: bool = False) -> None:
        self.name: str = arguments.app or "."
        self.rounds_key: str = arguments.rounds_key or USUAL_ROUNDS_KEY
        self.folder: Path | None = None
        self._project: Config = {}
        try:
            self.folder = self._open()
        except Mistake:
            if arguments.app or not may_be_absent:
                raise
        self._defaults = {key.removeprefix("tool.flwr.app.config."): value
                          for key, value in self._project.items()
                          if key.startswith("tool.flwr.app.config.")}
        if arguments.rounds_key:
            self._check_key(self.rounds_key, "--rounds-key")
        self.overrides: Config = {}
        for text in arguments.run_config:
            self.overrides.update(self._read_overrides(text))
        self.config = {**self._defaults, **self.overrides}

    def _open(self) -> Path:
        folder = Path(os.path.expanduser(self.name))
        if folder.name == "pyproject.toml":
            folder = folder.parent
            self.name = str(folder)
        fix = "Name the folder of a Flower app, which holds its pyproject.toml."
        if not folder.is_dir():
            raise Mistake(f"There is no folder {self.name}. {fix}")
        where = "This folder" if self.name == "." else self.name
        if not (folder / "pyproject.toml").is_file():
            raise Mistake(f"{where} is no Flower app. {fix}")
        self._project = dict(_flat(_read_toml(folder / "pyproject.toml")))
        for part in ("serverapp", "clientapp"):
            if f"tool.flwr.app.components.{part}" not in self._project:
                raise Mistake(f"{where} is no Flower app: its pyproject.toml needs a {part} under "
                              "[tool.flwr.app.components].")
        return folder.resolve()

    def _check_key(self, key: str, flag: str) -> None:
        if self.folder and key not in self._defaults:
            meant = difflib.get_close_matches(key, self._defaults, 1)
            raise Mistake(f"{flag}: the app's run config has no key {key!r}. " + (
                f"Did you mean {meant[0]}?" if meant else
                f"It has {', '.join(self._defaults)}." if self._defaults else
                "Add it under [tool.flwr.app.config] in pyproject.toml."))

    def _read_value(self, key: str, text: str, flag: str) -> Any:
        """A text may come without its quotes, which the shell tends to eat."""
        self._check_key(key, flag)
        default = self._defaults.get(key, "")
        with contextlib.suppress(ValueError):
            if isinstance(value := _parse_toml(f"value = {text}")["value"], (str, int, float)):
                return value
        if isinstance(default, str):
            return text
        raise Mistake(f"{flag}: cannot read {key}={text}. Give a value such as {spell(default)}.")

    def _read_overrides(self, text: str) -> Config:
        flag, pair = "--run-config", rf"([^\s=]+)\s*=\s*({_QUOTED}|\S+)"
        if text.endswith(".toml") and "=" not in text:
            overrides = dict(_flat(_read_toml(Path(os.path.expanduser(text)))))
            return {key: self._read_value(key, str(value) if not isinstance(value, (str, bool))
                                          else spell(value), flag)
                    for key, value in overrides.items()}
        if stray := re.sub(pair, "", text).split():
            raise Mistake(f"{flag}: {stray[0]!r} has no value. Write pairs between spaces, as in "
                          "'lr=0.1 batch-size=32'.")
        return {key: self._read_value(key, value, flag) for key, value in re.findall(pair, text)}

    def sweep(self, items: list[str]) -> list[Config]:
        """What each run of a sweep overrides. With no items, that is one run and nothing."""
        values: dict[str, list[Any]] = {}
        for item in items:
            key, _, listed = (part.strip() for part in item.partition("="))
            words = [word.strip() for word in re.findall(rf"(?:{_QUOTED}|[^,])+", listed)]
            if not words:
                raise Mistake(f"--sweep: {item!r} has no values. Write it as in lr=0.01,0.1.")
            if key in values:
                raise Mistake(f"--sweep names {key} twice. List all of its values once.")
            values[key] = [self._read_value(key, word, "--sweep") for word in words]
        if (runs := math.prod(map(len, values.values()))) > _MOST_SWEPT_RUNS:
            raise Mistake(f"--sweep makes {runs:,} runs. Keep it to {_MOST_SWEPT_RUNS:,}.")
        return [dict(zip(values, chosen)) for chosen in itertools.product(*values.values())]

    def rounds_in(self, config: Config) -> int | None:
        rounds = config.get(self.rounds_key)
        if rounds is None:
            return None
        if not (count := re.fullmatch(r"([1-9]\d{0,14})(\.0)?", str(rounds))):
            raise Mistake(f"{self.rounds_key} is {spell(rounds)}. Make it a whole number above 0.")
        return int(count[1])

    def can_set_rounds(self) -> bool:
        """An app that seems to have another key for them is a mistake, not one without a key."""
        if not self.folder or self.rounds_key in self._defaults:
            return True
        for key, value in self._defaults.items():
            if type(value) is int and re.search(r"(^|[-_.])rounds$", key, re.IGNORECASE):
                raise Mistake(f"The app's run config has no {self.rounds_key}. If {key} sets its "
                              f"rounds, add: --rounds-key {key}")
        return False

    def configured_clients(self) -> tuple[int, str]:
        """The clients that `flwr run` would have, and where that number is from."""
        home = Path(os.environ.get("FLWR_HOME") or os.path.expanduser("~/.flwr")) / "config.toml"
        own = dict(_flat(_read_toml(home))) if home.is_file() else {}
        for settings, table, file in ((self._project, "tool.flwr.federations", "pyproject.toml"),
                                      (own, "superlink", str(home))):
            clients = settings.get(
                f"{table}.{settings.get(f'{table}.default')}.options.num-supernodes")
            if type(clients) is int and clients > 0:
                return clients, file
        with contextlib.suppress(ImportError, AttributeError):
            usual = importlib.import_module("flwr.supercore.constant").DEFAULT_SIMULATION_CONFIG
            return usual.num_supernodes, "Flower's default, as there is no --clients"
        raise Mistake("Flower's configuration does not say how many clients. Give --clients.")
