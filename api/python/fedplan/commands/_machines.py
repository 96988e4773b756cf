"""Where a run is to go, in the fields that the engine takes."""
import contextlib
import json
import os
import re
import shutil
import subprocess
from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._client import Json
from ._failures import Failure, Mistake
from ._planner import Planner
from ._units import count_of, show_bytes
from ._wording import Remark

_GPU_COLUMNS = "index,name,memory.free,compute_mode,mig.mode.current"
_PATIENCE_S = 60
# Memory in use is rounded up to this, so that a plan does not change from one minute to the next.
_IN_USE_STEP_BYTES = 256 << 20


@dataclass
class Machine:
    fields: Json  # of a flower-settings request
    description: str
    cpus: float
    memory: float | str  # that the run may use
    gpus: int
    remarks: list[Remark] = field(default_factory=list)
    is_this_one: bool = True


def output_of(*command: str) -> str:
    """Raises Failure with the program's own complaint."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=_PATIENCE_S)
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} did not answer in {_PATIENCE_S} s") from None
    except FileNotFoundError:
        raise Failure(f"{command[0]} is not on the PATH") from None
    except OSError as error:
        raise Failure(f"{command[0]} did not start: {error.strerror}") from None
    if done.returncode != 0:
        said = (done.stderr.strip() or done.stdout.strip()).partition("\n")[0].rstrip(".")
        raise Failure(f"{command[0]} failed: {said or f'exit status {done.returncode}'}")
    return done.stdout


def _list_gpus(*only: str) -> str:
    listing = output_of("nvidia-smi", *only, f"--query-gpu={_GPU_COLUMNS}", "--format=csv")
    # Only the short listing has the slices of a GPU in MIG mode.
    return listing + output_of("nvidia-smi", "-L") if "Enabled" in listing else listing


def _available_bytes() -> float:
    with contextlib.suppress(OSError):
        if found := re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text()):
            return int(found[1]) * 1024
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _seen_by_engine(planner: Planner) -> Machine:
    """The engine keeps to this process's affinity, cgroup and CUDA_VISIBLE_DEVICES."""
    node = planner.ask("topology")["node"]
    in_use = max(0, node["memory"] - _available_bytes())
    in_use += -in_use % _IN_USE_STEP_BYTES
    free = node["memory"] - in_use
    return Machine({"reserve": {"memory": in_use}} if in_use else {},
                   f"{show_bytes(free)} free of {show_bytes(node['memory'])}",
                   node["num_cpus"], free, 0)


def _told_to_server() -> Machine:
    host_cpus = os.cpu_count() or 1
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else host_cpus
    free = _available_bytes()
    with contextlib.suppress(OSError, ValueError):
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    fields = {"nodes": [{"name": "this-machine", "num_cpus": host_cpus, "memory": free}],
              "reserve": {"num_cpus": host_cpus - cpus}}
    return Machine(fields, f"{show_bytes(free)} free", cpus, free, 0, [Remark(
        "Note", "The server at FEDPLAN_URL cannot see a CPU quota or a batch job's memory limit on "
        "this machine. Install fedplan's engine if it has one.")])


def _add_gpus(machine: Machine, planner: Planner) -> None:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if planner.is_local:
        machine.fields["nvidia_smi"] = _list_gpus()
    elif visible not in ("", "-1"):
        only = [f"--id={visible}"] if visible else []
        machine.fields["nodes"][0]["nvidia_smi"] = _list_gpus(*only)
    idle = planner.ask("pool-size", **machine.fields)["nodes"][0]["idle"]
    machine.gpus = int(idle.get("num_gpus", 0))


def this_machine(planner: Planner) -> Machine:
    machine = _seen_by_engine(planner) if planner.is_local else _told_to_server()
    if shutil.which("nvidia-smi"):
        try:
            _add_gpus(machine, planner)
        except Failure as failure:
            for place in (machine.fields, *machine.fields.get("nodes", [])):
                place.pop("nvidia_smi", None)
            machine.remarks.append(Remark(
                "Note", f"No GPU is counted. {str(failure).rstrip('.')}. Mend that to use one."))
    gpus = count_of(machine.gpus, "GPU") if machine.gpus else "no GPU"
    machine.description = (f"this one: {count_of(machine.cpus, 'CPU')}, {machine.description}, "
                           f"{gpus}")
    return machine


def typed_machine(arguments: Namespace, planner: Planner) -> Machine:
    """CPUs or memory that are left out are this machine's."""
    if arguments.gpu_memory and not arguments.gpus:
        raise Mistake("--gpu-memory is that of each GPU. Add their number with --gpus.")
    cpus, memory, gpus = arguments.cpus, arguments.memory, arguments.gpus or 0
    shown_cpus, shown_memory = cpus and count_of(cpus, "CPU"), memory
    if not cpus or not memory:
        here = this_machine(planner)
        shown_cpus = shown_cpus or f"{count_of(here.cpus, 'CPU')} as here"
        shown_memory = memory or f"{show_bytes(float(here.memory))} as here"
        cpus, memory = cpus or here.cpus, memory or here.memory
    node = {"name": "machine", "num_cpus": cpus, "memory": memory, "num_gpus": gpus}
    shown_gpus = count_of(gpus, "GPU") if gpus else "no GPU"
    if arguments.gpu_memory:
        node["gpu_memory"] = arguments.gpu_memory
        shown_gpus += f" of {arguments.gpu_memory}"
    return Machine({"nodes": [node]}, f"as typed: {shown_cpus}, {shown_memory}, {shown_gpus}",
                   cpus, memory, gpus, is_this_one=False)


def kinds_in(file: str, speed: float | None) -> Json:
    """The file has cluster-plan's `machines`, alone or in an object with more of its fields."""
    example = '[{"name": "small", "num_cpus": 8, "memory": "32Gi", "price_per_hour": 0.4}]'
    try:
        listed: Any = json.loads(Path(os.path.expanduser(file)).read_bytes(), parse_constant=str)
    except OSError as error:
        raise Mistake(f"--machines: cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Mistake(f"--machines: {file} is not JSON ({error}). Write it as: {example}") from None
    fields: Json = listed if isinstance(listed, dict) else {"machines": listed}
    if not isinstance(fields.get("machines"), list):
        raise Mistake(f"--machines: {file} holds no list of machines. Write it as: {example}")
    for kind in fields["machines"]:
        if speed and isinstance(kind, dict):
            kind.setdefault("speed", speed)
    return fields
