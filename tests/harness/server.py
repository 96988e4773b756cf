"""A real fedplan process, and requests to it."""
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from . import PROGRAM

PATIENCE_S = 120


def wait_until(condition):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def environment(**settings):
    """Ours, without settings of the person who runs the tests."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith("FEDPLAN_")}
    return {**kept, **settings}


def as_bytes(body):
    if body is None or isinstance(body, bytes):
        return body
    return (body if isinstance(body, str) else json.dumps(body)).encode()


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.body = response.read()

    @classmethod
    def read_from(cls, connection):
        response = http.client.HTTPResponse(connection)
        response.begin()
        return cls(response)

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def warning_codes(self):
        if self.headers.get_content_type().endswith("json"):
            return {warning["code"] for warning in self.json.get("warnings", [])}
        return set(re.findall(r"\w+", self.headers.get("Fedplan-Warnings", "")))


class Server:
    def __init__(self, *flags, env=None, launcher=(), program=PROGRAM, check_reply=None):
        self.check_reply = check_reply
        self.log_file = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen([*launcher, program, "--port=0", *map(str, flags)],
                                        stderr=self.log_file, env=environment(**env or {}))
        self.url, self.port = wait_until(self.find_address)

    def find_address(self):
        assert self.process.poll() is None, self.log
        found = re.search(r"url=(http://\S+:(\d+)) ", self.log)
        return found and (found[1], int(found[2]))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return Path(self.log_file.name).read_text()

    def stop(self):
        """A sanitizer's finding, a leak included, shows in the exit status."""
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(PATIENCE_S) == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def send(self, data):
        """Opens a socket, and sends it bytes that need not be a whole request."""
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)
        connection.sendall(data)
        return connection

    def send_post(self, path, body, withhold_bytes=0):
        body = as_bytes(body)
        head = f"POST {path} HTTP/1.1\r\nHost: fedplan\r\nContent-Length: {len(body)}\r\n\r\n"
        return self.send(head.encode() + body[:len(body) - withhold_bytes])

    def request(self, method, path, body=None, headers=None, connection=None):
        used = connection or self.connect()
        try:
            used.request(method, path, as_bytes(body), headers or {})
            reply = Reply(used.getresponse())
        finally:
            if not connection:
                used.close()
        if self.check_reply:
            self.check_reply(method, path, reply)
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body, **options):
        return self.request("POST", path, body, **options)

    def metric(self, series):
        text = self.get("/metrics").text
        return float(re.search(rf"^fedplan_{re.escape(series)} (\S+)$", text, re.M)[1])

    def memory_mib(self, kind="VmHWM"):
        """VmHWM is the peak resident size, and VmRSS the present one."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{kind}:\s*(\d+)", status)[1]) / 1024
