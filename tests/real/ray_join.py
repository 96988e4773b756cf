"""Stands in for `ray start --address`, which refuses while Ray is kept to one computer.

It adds a real node, with the same flags, through Ray's own `cluster_utils`.
"""
import argparse
import signal
import sys
from pathlib import Path
from types import SimpleNamespace


def install(folder):
    """Returns a folder for the front of the PATH: Flower's environment, but with this as `ray`."""
    programs = folder / "bin"
    programs.mkdir(parents=True)
    for name in ("lib", "pyvenv.cfg"):
        (folder / name).symlink_to(Path(sys.prefix, name))
    (programs / "python3").symlink_to(sys.executable)
    (programs / "ray").write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    (programs / "ray").chmod(0o755)
    return programs


def main():
    from ray.cluster_utils import Cluster

    parser = argparse.ArgumentParser()
    for flag in ("--address", "--temp-dir"):
        parser.add_argument(flag, required=True)
    for flag in ("--num-cpus", "--num-gpus", "--memory", "--object-store-memory"):
        parser.add_argument(flag, type=int)
    flags = vars(parser.parse_known_args()[0])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    cluster = Cluster()
    cluster.head_node = SimpleNamespace(gcs_address=flags.pop("address"))
    cluster.add_node(wait=False, node_ip_address="127.0.0.2", **flags)
    signal.pause()


if __name__ == "__main__":
    main()
