"""A real Redis that syncs each write, as deploy/ ships it, or with sync="no" writes no file."""
import contextlib
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

from .server import environment, free_port, wait_until


class Redis:
    def __init__(self, password="", sync="always", flags=()):
        self.password = password
        self.sync = sync
        self.flags = flags
        self.port = free_port()
        self.folder = tempfile.TemporaryDirectory()
        credentials = f":{quote(password, safe='')}@" if password else ""
        self.url = f"redis://{credentials}127.0.0.1:{self.port}"
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.folder.cleanup()

    def start(self):
        self.process = subprocess.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "",
             "--dir", self.folder.name, "--appendfsync", self.sync,
             "--appendonly", "no" if self.sync == "no" else "yes",
             "--requirepass", self.password, *self.flags], stdout=subprocess.DEVNULL)
        wait_until(lambda: self.process.poll() is not None or self.run("DBSIZE").isdigit())
        assert self.process.poll() is None, "redis-server did not start"

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def paused(self):
        """Commands that are sent meanwhile wait in their sockets, and run afterwards."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def unread_commands(self):
        """How many of its connections hold bytes that it has not read."""
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        established = "01"
        return sum(local.endswith(f":{self.port:04X}") and state == established
                   and not queues.endswith(":00000000")
                   for _, local, _, state, queues, *_ in sockets)

    def info(self, name):
        return int(re.search(rf"^{name}:(\d+)", self.run("INFO"), re.M)[1])

    def run(self, commands):
        secret = {"REDISCLI_AUTH": self.password} if self.password else {}
        return subprocess.run(["redis-cli", "-h", "127.0.0.1", "-p", str(self.port)], text=True,
                              input=commands, capture_output=True,
                              env=environment(**secret)).stdout.strip()
