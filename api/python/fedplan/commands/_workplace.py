"""A stand-in for the current folder, in which a pilot reads and writes.

An app may read `data/` and save `model.pt`, both from where it was started. A pilot must find the
first, and must not overwrite the second, which may be a finished run's. So it works on a copy. What
is too large to copy is linked.
"""
import contextlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

_MOST_BYTES = 1 << 30
_MOST_FILES = 5000


def _sizes_in(entry: Path) -> Iterator[int]:
    status = entry.lstat()
    is_folder = stat.S_ISDIR(status.st_mode)
    yield 0 if is_folder else status.st_size
    if is_folder:
        with os.scandir(entry) as children:
            for child in children:
                yield from _sizes_in(Path(child))


def _holds_tools(entry: Path) -> bool:
    """No app writes its results into a hidden folder such as .git, or into an environment."""
    return os.path.isdir(entry) and (entry.name.startswith(".") or any(
        os.path.exists(entry / sign) for sign in ("pyvenv.cfg", "conda-meta")))


class _Copier:
    def __init__(self, app: Path, scratch: Path) -> None:
        self.linked: list[Path] = []
        self._app, self._scratch = app, scratch
        self._bytes_left, self._files_left = _MOST_BYTES, _MOST_FILES

    def fill(self, copy: Path, folder: Path) -> None:
        """The app comes first, then loose files, then other folders."""
        copy.mkdir()
        for entry in sorted(folder.iterdir(), key=lambda entry: (
                not self._app.is_relative_to(entry), os.path.isdir(entry), entry.name)):
            if self._app.is_relative_to(entry) and not entry.is_symlink():
                self.fill(copy / entry.name, entry)
            elif entry.is_symlink() or _holds_tools(entry) or self._scratch.is_relative_to(entry):
                (copy / entry.name).symlink_to(entry)
            elif not self._copy(entry, copy / entry.name):
                (copy / entry.name).symlink_to(entry)
                self.linked.append(entry)

    def _copy(self, entry: Path, copy: Path) -> bool:
        # No entry takes all that is left. Outside the app, as in a home folder, it takes little.
        parts = 2 if entry.is_relative_to(self._app) else 16
        with contextlib.suppress(OSError):
            total_bytes = files = 0
            for files, size in enumerate(_sizes_in(entry), 1):
                total_bytes += size
                if parts * total_bytes > self._bytes_left or parts * files > self._files_left:
                    return False
            self._bytes_left -= total_bytes
            self._files_left -= files
            _copy_tree(entry, copy)
            return True
        shutil.rmtree(copy, ignore_errors=True)
        copy.unlink(missing_ok=True)
        return False


def _copy_tree(entry: Path, copy: Path) -> None:
    """A link still leads where it did, and so does a pipe or a socket."""
    if entry.is_symlink() or not (entry.is_dir() or entry.is_file()):
        copy.symlink_to(entry)
    elif entry.is_file():
        shutil.copy2(entry, copy)
    else:
        copy.mkdir()
        for child in entry.iterdir():
            _copy_tree(child, copy / child.name)


def make_workplace(scratch: Path, app: Path) -> tuple[Path, list[Path]]:
    """Returns the stand-in, and what was too large to copy into it.

    It lies as deep as the current folder, among links, so that `../data` leads to the same place.
    """
    here, parent = Path.cwd(), scratch / "root"
    for folder, step in zip(reversed(here.parents), here.parts[1:]):
        parent.mkdir()
        with contextlib.suppress(OSError):
            for entry in folder.iterdir():
                if entry.name != step:
                    (parent / entry.name).symlink_to(entry)
        parent /= step
    copier = _Copier(app, scratch.resolve())
    copier.fill(parent, here)
    return parent, copier.linked
