"""Measures this process. What the system does not tell is None."""
import contextlib
import functools
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

PROC = Path("/proc/self")
_CGROUPS = Path("/sys/fs/cgroup")
_RESET_PEAK = b"5"  # See clear_refs in proc(5).


def now_ms() -> float:
    """All processes of a host share this clock, and setting the date does not move it."""
    return round(time.monotonic() * 1000, 1)


def own_cpu_ms() -> float:
    return time.process_time() * 1000


def children_cpu_ms() -> float:
    """Of child processes that have ended, such as a DataLoader's."""
    times = os.times()
    return (times.children_user + times.children_system) * 1000


@functools.cache
def usable_cpus() -> float:
    """Read once, since a job may pin itself later."""
    if hasattr(os, "sched_getaffinity"):
        cpus = len(os.sched_getaffinity(0))
    else:
        cpus = os.cpu_count() or 1
    return min([cpus, *_cpu_quotas()])


def _cpu_quotas() -> list[float]:
    """A control group's quota also binds the groups below it, so each ancestor counts."""
    quotas = []
    for line in read_text(PROC / "cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        for ancestor in (group, *group.parents):
            folder = _CGROUPS / controllers / ancestor
            words = read_text(folder / "cpu.max").split() or [
                read_text(folder / "cpu.cfs_quota_us"), read_text(folder / "cpu.cfs_period_us")]
            if all(word.strip().isdecimal() for word in words):
                quotas.append(int(words[0]) / int(words[1]))
    return quotas


def reset_peak_memory() -> None:
    """Where this fails the peak is that of the process's whole life, which errs high."""
    with contextlib.suppress(OSError):
        (PROC / "clear_refs").write_bytes(_RESET_PEAK)


def peak_memory_bytes() -> int | None:
    """The peak resident size, less shared memory, which is where Ray keeps its objects."""
    kib = memory_kib(PROC / "status")
    if "VmHWM" not in kib:
        return None
    return (kib["VmHWM"] - kib.get("RssShmem", 0)) * 1024


def memory_kib(path: Path) -> dict[str, int]:
    """The amounts that a file of /proc lists, by their names."""
    amounts = re.findall(r"^(\w+):\s*(\d+) kB", read_text(path), re.M)
    return {name: int(kib) for name, kib in amounts}


def reset_peak_gpu_memory() -> None:
    if cuda := _cuda_in_use():
        for device in range(cuda.device_count()):
            cuda.reset_peak_memory_stats(device)


def peak_gpu_memory_bytes() -> dict[str, int]:
    """What PyTorch reserved on each GPU that it used. The CUDA context comes on top."""
    if not (cuda := _cuda_in_use()):
        return {}
    # Ray shows a worker only its own GPUs, so PyTorch's numbers are not the host's.
    host_ids = dict(enumerate(_visible_gpus().split(",")))
    return {host_ids.get(device) or str(device): peak for device in range(cuda.device_count())
            if (peak := int(cuda.max_memory_reserved(device)))}


def _visible_gpus() -> str:
    """PyTorch calls AMD's cards `cuda` too. Slurm sets each maker's variable on any node."""
    names = ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"]
    if getattr(getattr(sys.modules["torch"], "version", None), "hip", None):
        names.insert(0, "HIP_VISIBLE_DEVICES")
    return next(filter(None, map(os.environ.get, names)), "")


def _cuda_in_use() -> Any:
    """Importing PyTorch or starting CUDA would cost seconds and memory, so this does neither."""
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    return cuda if cuda and cuda.is_initialized() else None


def read_text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
