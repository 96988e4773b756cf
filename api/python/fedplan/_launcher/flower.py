"""How each release of Flower is started, and asked how its run ended."""
import contextlib
import importlib.metadata
import json
import os
import re
import shutil
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

from .processes import Child, Failure, Processes

PATIENCE_S = 300
_CONNECTION = "fedplan"
_OLDEST_TRIED, _NEWEST_TRIED = (1, 30), (1, 43)
_SETTINGS = {
    # From 1.32 each run would install the app's dependencies anew, over the network.
    "FLWR_DISABLE_RUNTIME_DEPENDENCY_INSTALLATION": "1",
    "FLWR_DISABLE_UPDATE_CHECK": "1",
    "FLWR_TELEMETRY_ENABLED": "0",
    "PYTHONUNBUFFERED": "1",
}


def release_in(version: str) -> tuple[int, int]:
    """A build from source may have no number, and is taken to be new."""
    numbers = re.match(r"(\d+)\.(\d+)", version)
    return (int(numbers[1]), int(numbers[2])) if numbers else _NEWEST_TRIED


def installed_release() -> tuple[int, int]:
    for name in ("flwr", "flwr-nightly"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            return release_in(importlib.metadata.version(name))
    raise Failure(f"Flower is not installed for {sys.executable}. Activate its environment, or "
                  "run: pip install 'flwr[simulation]'")


def doubts_about(release: tuple[int, int]) -> list[str]:
    if _OLDEST_TRIED <= release <= _NEWEST_TRIED:
        return []
    return ["This is Flower %d.%d, and fedplan was tried on %d.%d to %d.%d."
            % (*release, *_OLDEST_TRIED, *_NEWEST_TRIED)]


def environment(given: Mapping[str, str], home: Path) -> dict[str, str]:
    # Flower starts its programs by name, also where the environment was never activated.
    path, own_flwr = given.get("PATH", os.defpath), Path(sys.executable).with_name("flwr")
    if own_flwr.exists() and shutil.which("flwr", path=path) != str(own_flwr):
        path = f"{own_flwr.parent}{os.pathsep}{path}"
    # The app may need the proxy for its data, but Flower would send its own calls there too.
    direct = given.get("no_proxy") or given.get("NO_PROXY") or ""
    if direct != "*":
        direct = f"{direct},127.0.0.1,localhost".lstrip(",")
    return {**given, **_SETTINGS, "FLWR_HOME": str(home), "PATH": path,
            "no_proxy": direct, "NO_PROXY": direct, "no_grpc_proxy": direct}


def free_ports(count: int) -> list[int]:
    held = [socket.create_server(("", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in held]
    for listener in held:
        listener.close()
    return ports


def is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=10).close()
    except OSError:
        return False
    return True


def superlink_flags(release: tuple[int, int], port: int, spare_port: int) -> list[str]:
    """`port` is where the command `flwr` connects."""
    if release >= (1, 37):
        return ["--host=127.0.0.1", f"--port={port}"]
    control = f"--control-api-address=127.0.0.1:{port}"
    if release >= (1, 35):
        return [control, "--host=127.0.0.1", f"--port={spare_port}"]
    return [control, "--serverappio-api-address=127.0.0.1:0"]


class SuperLink:
    """The one that `flwr run` would start outlives the run, and keeps its first environment."""

    def __init__(self, processes: Processes, home: Path, release: tuple[int, int],
                 env: Mapping[str, str]) -> None:
        self._processes, self._home = processes, home
        self._env = {**processes.env, **env}
        self._port, spare_port = free_ports(2)
        home.mkdir()
        (home / "config.toml").write_text(
            f'[superlink]\ndefault = "{_CONNECTION}"\n\n[superlink.{_CONNECTION}]\n'
            f'address = "127.0.0.1:{self._port}"\ninsecure = true\n')
        self.child = processes.start(
            "flower-superlink",
            ["flower-superlink", "--insecure", "--simulation", "--isolation=subprocess",
             *superlink_flags(release, self._port, spare_port)],
            env=self._env, is_server=True)

    def submit(self, app: str, options: list[str]) -> Child:
        """The child's log is the app's output."""
        if not self._processes.wait_until(lambda: is_listening("127.0.0.1", self._port),
                                          PATIENCE_S):
            raise self.child.failure(f"Flower's SuperLink did not start in {PATIENCE_S} s.")
        # `flwr run` imports the app's package to check it, which would leave a __pycache__ there.
        return self._processes.start("flwr-run", ["flwr", "run", app, "--stream", *options],
                                     env={**self._env, "PYTHONDONTWRITEBYTECODE": "1"})

    def status(self) -> tuple[str, str]:
        """The run's status and its details. `flwr run` exits with 0 even when it has failed."""
        child = self._processes.start("flwr-list", ["flwr", "list", "--format", "json"],
                                      cwd=self._home)
        listing = self._processes.finish(child, PATIENCE_S)
        try:
            run, = json.JSONDecoder().raw_decode(listing, listing.index("{"))[0]["runs"]
            return run["status"], run.get("status-details", "")
        except (ValueError, KeyError) as error:
            raise child.failure("Flower did not say how the run ended.") from error


def rescue_written_files(home: Path, since_s: float, usual_home: Path) -> list[str]:
    """Flower runs a copy of the app in its home, so what the app wrote beside its code is there.

    This moves such files to where they would be without the launcher, and returns a remark on it.
    """
    written = [file.relative_to(home) for file in home.glob("apps/**/*")
               if file.is_file() and "__pycache__" not in file.parts
               and file.stat().st_mtime >= since_s]
    if not written:
        return []
    folder = Path(*written[0].parts[:2])
    try:
        for name in written:
            (usual_home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(home / name, usual_home / name)
    except OSError as error:
        aside = (home / folder).rename(f"{home.parent}.files")
        return [f"Files that the app wrote beside its code stay in {aside}: {error}."]
    return [f"The files that the app wrote beside its code are in {usual_home / folder}."]
