"""The command line through which a generated script starts a run, or joins one."""
import argparse
import atexit
import contextlib
import os
import select
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from . import flower, nodes
from .processes import Failure, Interrupted, Processes
from .run import Run, launch
from .scratch import Scratch

_HEAD_CHECK_S = 2


def main(unpacked_in: str) -> int:
    atexit.register(shutil.rmtree, unpacked_in, ignore_errors=True)
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--ray", type=str.split, default=[], help="the flags of `ray start`")
    parser.add_argument("--app", default=".")
    parser.add_argument("--run-config", default="")
    parser.add_argument("--federation-config")
    parser.add_argument("--lift-cap", action="store_true")
    parser.add_argument("--machines", type=int, default=1)
    parser.add_argument("--log", default="flower", help="how the name of the log starts")
    parser.add_argument("--join", metavar="HOST[:PORT]")
    parser.add_argument("--spread", nargs=argparse.REMAINDER, default=[],
                        help="the command that starts the other machines")
    arguments = parser.parse_args()
    _warn_of_small_shared_memory(arguments.ray)
    try:
        return _join(arguments) if arguments.join else _lead(arguments)
    except OSError as error:  # Such as a temporary folder that is full, or not ours.
        print(f"fedplan: {error}", file=sys.stderr)
        return 1


def _warn_of_small_shared_memory(ray_flags: list[str]) -> None:
    store = dict(flag.split("=", 1) for flag in ray_flags).get("--object-store-memory", 0)
    with contextlib.suppress(OSError):
        if int(store) > (free := shutil.disk_usage("/dev/shm").free):
            print(f"fedplan: /dev/shm has {free >> 20} MiB free, and Ray's object store needs "
                  f"{int(store) >> 20}. It goes on disk, which is slower.", flush=True)


def _open_log(name: str) -> tuple[Path, Callable[[str], None]]:
    """Output that goes to a file, as a Slurm job's does, is the log. Other output is copied."""
    log = Path(os.path.realpath("/proc/self/fd/1"))
    outputs = [sys.stdout.buffer]
    if not log.is_file():
        log = Path(f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log").absolute()
        with contextlib.suppress(OSError):
            outputs.append(log.open("ab"))

    def show(line: str) -> None:
        for output in outputs:
            with contextlib.suppress(OSError):  # A closed pipe or a full disk ends no run.
                output.write(f"{line}\n".encode(errors="replace"))
                output.flush()

    return log, show


def _lead(arguments: argparse.Namespace) -> int:
    log, show = _open_log(arguments.log)
    logs = log.with_suffix(".logs")
    outcome = launch(Run(arguments.app, arguments.federation_config, [arguments.run_config],
                         env={"FEDPLAN_LOGS": str(logs)}, lift_cap=arguments.lift_cap, logs=logs,
                         cluster=nodes.Cluster(arguments.ray, arguments.machines,
                                               arguments.spread)), show)
    ending = {"completed": f"The run is complete, and {outcome.jobs.succeeded.total()} jobs "
                           "succeeded." if outcome.jobs.are_counted else "The run is complete.",
              "interrupted": f"Signal {outcome.signal} stopped the run."}
    for line in (*outcome.remarks, ending.get(outcome.state, outcome.cause)):
        show(f"fedplan: {line}")
    if outcome.logs:
        show(f"fedplan: Ray's and Flower's logs are in {outcome.logs}.")
    return 128 + outcome.signal if outcome.signal else int(outcome.state != "completed")


def _join(arguments: argparse.Namespace) -> int:
    """Lends this machine to the first one. Given a port, it was started by that machine."""
    host, _, port = arguments.join.partition(":")
    if not os.environ.get("RAY_AUTH_TOKEN"):
        print("fedplan: Set RAY_AUTH_TOKEN, as the first machine's output shows.", file=sys.stderr)
        return 2
    scratch = Scratch()
    env = nodes.environment(flower.environment(os.environ, scratch.path / "flwr"), scratch)
    processes = Processes(scratch.logs, env, None)
    status, keep_logs = 0, True
    with processes.supervised():
        try:
            head = host, int(port or nodes.BY_HAND_PORT)
            nodes.wait_for_head(processes, *head)
            nodes.start_ray(processes, scratch, ["--address=%s:%d" % head, *arguments.ray])
            if port:
                processes.wait_until(lambda: select.select([sys.stdin], [], [], 0)[0])
                keep_logs = sys.stdin.readline() != "remove\n"
            else:
                while flower.is_listening(*head):
                    processes.wait_until(lambda: False, _HEAD_CHECK_S)
        except Failure as failure:
            print(f"fedplan: {failure}", file=sys.stderr)
            status = 1
        except Interrupted:
            status = 128 + processes.signal
    logs = os.environ.get("FEDPLAN_LOGS")
    if kept := scratch.close(keep_logs, Path(logs) if logs else None):
        print(f"fedplan: Ray's logs of this machine are in {kept}.")
    return status
