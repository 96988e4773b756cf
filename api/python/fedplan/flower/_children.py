"""Measures the memory of a job's child processes, such as a DataLoader's.

Linux keeps no peak for them together, and they often end with the job, so a thread samples them.
"""
import functools
import os
import threading
import time
from pathlib import Path

from . import _process
from ._log import never_failing
from ._process import memory_kib, read_text

_PAUSE_S = 0.025
# A sample walks each process's page tables, so large processes are sampled less often.
_PAUSE_PER_SAMPLE_TIME = 20


class ChildrenMeter:
    """Each worker has one, since starting a thread for each job would slow short jobs."""

    def __init__(self) -> None:
        self._latest_bytes = self._peak_bytes = 0
        self._in_job = threading.Event()
        threading.Thread(target=self._watch, name="fedplan", daemon=True).start()

    def start(self) -> None:
        # Children that outlive their job count for the next, however short it is.
        self._peak_bytes = self._latest_bytes if _has_children() else 0
        self._in_job.set()

    def stop(self) -> None:
        self._in_job.clear()

    def peak_bytes(self) -> int:
        return self._peak_bytes

    def _watch(self) -> None:
        with never_failing("measure child processes"):
            while self._in_job.wait():
                start_s = time.thread_time()
                self._latest_bytes = _children_bytes()
                self._peak_bytes = max(self._peak_bytes, self._latest_bytes)
                time.sleep(max(_PAUSE_S, _PAUSE_PER_SAMPLE_TIME * (time.thread_time() - start_s)))


@functools.cache
def meter_of_process(_pid: int) -> ChildrenMeter:
    """The key gives a forked worker its own, as threads do not survive a fork."""
    return ChildrenMeter()


def _children_bytes() -> int:
    """What they add to this process's own memory.

    A forked child shares most of its pages, and PSS divides each page among those that share it.
    This process's share is counted whole in `memory`, so the children's part of that is taken off.
    """
    if not _has_children() or not (children := _descendants()):
        return 0
    own = memory_kib(_process.PROC / "smaps_rollup")
    counted_already = own["Anonymous"] - own["Pss_Anon"] if "Pss_Anon" in own else 0
    theirs = sum(memory_kib(child / "smaps_rollup").get("Pss", 0) for child in children)
    return max(0, theirs - counted_already) * 1024


def _has_children() -> bool:
    """One system call answers for the usual job, which has none. It collects no child's status."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (ChildProcessError, AttributeError):  # macOS has no waitid.
        return False
    return True


def _descendants() -> list[Path]:
    found = [_process.PROC]
    for process in found:
        try:
            threads = list((process / "task").iterdir())
        except OSError:  # It has ended.
            continue
        found += [process.with_name(pid) for thread in threads
                  for pid in read_text(thread / "children").split()]
    return found[1:]
