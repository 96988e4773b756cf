"""Starts Ray on each machine of a run."""
import os
import secrets
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .flower import free_ports, is_listening
from .processes import Child, Failure, Processes, tell
from .scratch import Scratch

# Machines that are started by hand must know the port beforehand.
BY_HAND_PORT = 6379
_PATIENCE_S = 300
_BY_HAND_PATIENCE_S = 1800
_LEAVING_S = 15
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray would refuse a large object store that /dev/shm cannot hold. Now it uses the disk.
    "RAY_OBJECT_STORE_ALLOW_SLOW_STORAGE": "1",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Releases before 2.52 have no tokens, and ignore this.
    "RAY_AUTH_MODE": "token",
}
_WAIT_FOR_NODES = """import ray, sys, time
ray.init()
while sum(node["Alive"] for node in ray.nodes()) < int(sys.argv[1]):
    time.sleep(0.5)
"""


@dataclass(frozen=True)
class Cluster:
    """A Ray that is started before Flower, which then uses all of it."""

    flags: Sequence[str]  # Of `ray start`, on each machine.
    machines: int = 1
    # Starts the other machines, given the first one's HOST:PORT. Without it, someone does by hand.
    spread: Sequence[str] = ()

    @property
    def is_joined_by_hand(self) -> bool:
        return self.machines > 1 and not self.spread


def environment(given: Mapping[str, str], scratch: Scratch) -> dict[str, str]:
    env = {**given, **_SETTINGS, "RAY_TMPDIR": str(scratch.ray.parent),
           "RAY_AUTH_TOKEN": given.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
           "FEDPLAN_APP_COPY": str(scratch.app_copy)}
    env.pop("RAY_ADDRESS", None)
    if "ROCR_VISIBLE_DEVICES" in env and "HIP_VISIBLE_DEVICES" not in env:
        # Slurm sets the first, and Ray insists on the second, which counts within the first.
        count = len([name for name in env["ROCR_VISIBLE_DEVICES"].split(",") if name])
        env["HIP_VISIBLE_DEVICES"] = ",".join(map(str, range(count)))
        if not os.path.exists("/dev/nvidiactl"):
            # Slurm sets these to the node's numbers too, and AMD's runtime would apply them again.
            env.pop("CUDA_VISIBLE_DEVICES", None)
            env.pop("GPU_DEVICE_ORDINAL", None)
    return env


def start_ray(processes: Processes, scratch: Scratch, flags: Sequence[str]) -> Child:
    """Left alone, Ray takes fixed ports, which another job on the machine may have."""
    return processes.start(
        "ray", ["ray", "start", "--block", f"--temp-dir={scratch.ray}", "--min-worker-port=0",
                "--max-worker-port=0", "--dashboard-agent-listen-port=0", *flags], is_server=True)


class Head:
    def __init__(self, processes: Processes, scratch: Scratch, cluster: Cluster) -> None:
        self._processes, self._cluster = processes, cluster
        self._others: Child | None = None
        port, client_port = free_ports(2)
        self._port = BY_HAND_PORT if cluster.is_joined_by_hand else port
        self.env = {"RAY_ADDRESS": f"127.0.0.1:{self._port}"}
        self._ray = start_ray(processes, scratch, [
            "--head", f"--port={self._port}", f"--ray-client-server-port={client_port}",
            "--include-dashboard=false", *cluster.flags])

    def gather(self, given_env: Mapping[str, str]) -> None:
        """Flower sizes its pool once, so each machine must have joined before it starts."""
        cluster = self._cluster
        if not self._processes.wait_until(lambda: is_listening("127.0.0.1", self._port),
                                          _PATIENCE_S):
            raise self._ray.failure(f"Ray did not start in {_PATIENCE_S} s.")
        if cluster.spread:
            # Each machine makes its own settings, and shares only the token.
            token = self._processes.env["RAY_AUTH_TOKEN"]
            self._others = self._processes.start(
                "other-nodes", [*cluster.spread, f"{os.uname().nodename}:{self._port}"],
                env={**given_env, "RAY_AUTH_TOKEN": token}, is_server=True)
        patience_s = _BY_HAND_PATIENCE_S if cluster.is_joined_by_hand else _PATIENCE_S
        count = self._processes.start(
            "ray-nodes", [sys.executable, "-c", _WAIT_FOR_NODES, str(cluster.machines)],
            env={**self._processes.env, **self.env}, cwd=Path("/"))
        if not self._processes.wait_until(count.has_ended, patience_s):
            raise (self._others or self._ray).failure(
                f"Not all {cluster.machines} machines joined Ray in {patience_s} s.")
        self._processes.finish(count, 0)

    def dismiss(self, keep_logs: bool) -> None:
        """srun answers SIGTERM by killing its tasks, so they are told on their input instead."""
        if self._others:
            tell(self._others.process, "keep" if keep_logs else "remove")
            deadline = time.monotonic() + _LEAVING_S
            while not self._others.has_ended() and time.monotonic() < deadline:
                time.sleep(0.1)


def wait_for_head(processes: Processes, host: str, port: int) -> None:
    if not processes.wait_until(lambda: is_listening(host, port), _BY_HAND_PATIENCE_S):
        raise Failure(f"No Ray answered at {host}:{port} in {_BY_HAND_PATIENCE_S} s.")
