"""Records an app that has no line of fedplan in it. This runs in Flower's processes.

The launcher calls `prelude` where the ServerApp will run. Both kinds of app are called as plain
functions, so one wrapper around each class serves the message API and `server_fn` apps alike.
"""
import importlib
import json
import os
import sys
import threading
import time
from dataclasses import asdict, dataclass
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from ..flower import flush, record_job, record_phases
from ..flower._wrapped import WrappedGrid

_VARIABLE = "FEDPLAN_RECORDING"
_PATIENCE_S = 300
PRELUDE = f"{__name__}:prelude"


@dataclass
class Recording:
    """What a command tells Flower's processes."""

    destinations: list[str]
    rounds_key: str
    clients: int
    samples_file: str | None = None  # A JSON object of the most jobs for each kind of phase.
    pause_file: str | None = None  # Is created when the app stands still, after one round.
    pauses_before_replies: bool = False  # The strategy is then never shown a sample's replies.

    def environment(self) -> dict[str, str]:
        return {_VARIABLE: json.dumps(asdict(self))}


def _pause(recording: Recording) -> None:
    flush()
    Path(str(recording.pause_file)).touch()
    threading.Event().wait()


class _Sampler:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._rounds = 0

    def __call__(self, phase: str, wanted: int) -> int:
        self._rounds += phase == "train"
        if self._recording.pause_file and self._rounds > 1:
            _pause(self._recording)
        most = json.loads(Path(str(self._recording.samples_file)).read_text())
        return int(most.get(phase, wanted))


class _PausingGrid(WrappedGrid):
    def __init__(self, grid: Any, recording: Recording) -> None:
        super().__init__(grid)
        self._recording = recording

    def send_and_receive(self, messages: Any, *args: Any, **kwargs: Any) -> Any:
        messages = list(messages)
        sent = len(messages)
        replies = list(self.__wrapped__.send_and_receive(messages, *args, **kwargs))
        if len(replies) < sent:
            _pause(self._recording)
        return replies


def _wait_for_clients(grid: Any, clients: int) -> None:
    """Flower starts the ServerApp while it still adds clients, and round 1 would miss the rest."""
    deadline = time.monotonic() + _PATIENCE_S
    while len(list(grid.get_node_ids())) < clients and time.monotonic() < deadline:
        time.sleep(0.2)


def prelude() -> None:
    recording = Recording(**json.loads(os.environ[_VARIABLE]))
    server_app = importlib.import_module("flwr.serverapp").ServerApp
    serve = server_app.__call__
    is_outermost = threading.Lock()  # An app may call another ServerApp.

    def serve_recorded(app: Any, grid: Any, context: Any) -> Any:
        if not is_outermost.acquire(blocking=False):
            return serve(app, grid, context)
        _wait_for_clients(grid, recording.clients)
        grid = record_phases(grid, *recording.destinations, context=context,
                             rounds_key=recording.rounds_key,
                             sample=_Sampler(recording) if recording.samples_file else None)
        try:
            return serve(app, _PausingGrid(grid, recording) if recording.pauses_before_replies
                         else grid, context)
        finally:
            flush()

    server_app.__call__ = serve_recorded
    ray = importlib.import_module("ray")
    connect = ray.init

    def connect_recorded(*args: Any, **kwargs: Any) -> Any:
        kwargs["runtime_env"] = {**(kwargs.get("runtime_env") or {}),
                                 "worker_process_setup_hook": f"{__name__}.record_jobs"}
        return connect(*args, **kwargs)

    setattr(ray, "init", connect_recorded)


def record_jobs() -> None:
    """Ray calls this in each worker, before it sets the worker's OMP_NUM_THREADS and GPUs.

    To import Flower now would load NumPy, with a thread for each of the machine's CPUs. So the
    ClientApp is wrapped when Ray comes to import it.
    """
    sys.meta_path.insert(0, _ClientAppFinder())


class _ClientAppFinder(MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "flwr.clientapp" else None
        if spec and spec.loader:
            sys.meta_path.remove(self)
            execute = spec.loader.exec_module

            def execute_and_wrap(module: Any) -> None:
                execute(module)
                _wrap_client_app(module.ClientApp)

            setattr(spec.loader, "exec_module", execute_and_wrap)
        return spec


def _wrap_client_app(client_app: Any) -> None:
    handle = client_app.__call__

    def handle_recorded(app: Any, message: Any, context: Any) -> Any:
        return record_job(message, context, lambda *job: handle(app, *job))

    client_app.__call__ = handle_recorded
