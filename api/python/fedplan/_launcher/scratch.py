"""The temporary folder of one run on one machine."""
import shutil
import socket
import tempfile
from os import environ, fsencode
from pathlib import Path

# Ray puts sockets about 75 bytes below its folder, and a socket's path has at most 107.
_LONGEST_RAY_FOLDER_BYTES = 29


class Scratch:
    def __init__(self) -> None:
        parent = Path(environ.get("RAY_TMPDIR") or tempfile.gettempdir()).absolute()
        parent.mkdir(parents=True, exist_ok=True)
        self.path = Path(tempfile.mkdtemp(prefix="flower.", dir=parent))
        self.logs, self.app_copy, self.ray = (self.path / name for name in ("logs", "app", "ray"))
        for folder in (self.logs, self.app_copy, self.ray):
            folder.mkdir()
        self._shortcut = None
        if len(fsencode(self.ray)) > _LONGEST_RAY_FOLDER_BYTES:
            # Ray's files stay on the disk that the user chose. Only the way to them is shorter.
            self._shortcut = Path(tempfile.mkdtemp(prefix="flower.", dir="/tmp"))
            self.ray = self._shortcut / "ray"
            self.ray.symlink_to(self.path / "ray")

    def close(self, keep_logs: bool, logs_parent: Path | None) -> Path | None:
        """Removes all but the logs that are to be kept, and returns their folder."""
        if keep_logs:
            for ray_logs in self.ray.glob("session_2*/logs"):
                ray_logs.rename(self.logs / ray_logs.parent.name.replace("session", "ray"))
        if self._shortcut:
            shutil.rmtree(self._shortcut, ignore_errors=True)
        kept = None
        if keep_logs:
            kept = self._move_logs(logs_parent)
        shutil.rmtree(self.path, ignore_errors=True)
        return kept

    def _move_logs(self, parent: Path | None) -> Path:
        """A job's nodes and restarts share `parent`, which a node may be unable to write to."""
        if parent:
            try:
                parent.mkdir(parents=True, exist_ok=True)
                name = f"{socket.gethostname()}{self.path.suffix}"
                return Path(shutil.move(self.logs, parent / name))
            except OSError:
                pass
        return self.logs.rename(f"{self.path}.logs")
