"""Finds the C program, and answers requests with it where there is no server."""
import importlib.util
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import Unreachable
from ._http import Reply, problem_from, target_of

HOW_TO_INSTALL = "Run deploy/install in fedplan's source, or install its wheel fedplan-engine"
# The programs that this process was handed over through. A wrapper on the PATH, such as a shim of
# pyenv, may lead back to the Python command, which must then look further.
HANDED_TO_VARIABLE = "FEDPLAN_HANDED_TO"
# A server's limits protect its other callers. This process has one, whose trace may be large.
_LIMITS = {"FEDPLAN_MAX_BODY": "1Gi", "FEDPLAN_MEMORY_BUDGET": "8Gi"}


def packaged_engine() -> Path | None:
    """The program of the distribution fedplan-engine, if that is installed."""
    spec = importlib.util.find_spec("fedplan_engine")
    program = spec and spec.origin and Path(spec.origin).with_name("fedplan")
    return program if program and program.is_file() else None


def find_engine() -> Path | None:
    """The packaged program, or else the first `fedplan` on the PATH that is not this package's."""
    if program := packaged_engine():
        return program
    handed_to = os.environ.get(HANDED_TO_VARIABLE, "").split(os.pathsep)
    for folder in os.get_exec_path():
        program = Path(folder, "fedplan").absolute()
        if (os.path.isfile(program) and os.access(program, os.R_OK | os.X_OK)
                and str(program) not in handed_to and not _is_python_command(program)):
            return program
    return None


def _is_python_command(program: Path) -> bool:
    with program.open("rb") as file:
        start = file.read(4096)
    return start.startswith(b"#!") and b"fedplan.commands" in start


class Engine:
    """Stands in for a connection: each request is one run of `fedplan call`."""

    def __init__(self, program: Path, timeout_s: float) -> None:
        self.url = str(program)
        self._timeout_s = timeout_s

    def send(self, method: str, path: str, query: Mapping[str, Any] | None = None,
             body: bytes | None = None) -> Reply:
        try:
            call = subprocess.run([self.url, "call", method, target_of(path, query)],
                                  input=body or b"", capture_output=True, timeout=self._timeout_s,
                                  env={**_LIMITS, **os.environ})
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Unreachable(f"No reply from {self.url}: {error}") from error
        said = call.stderr.decode(errors="replace")
        if refusal := re.search(r"^fedplan: refused with (\d+)", said, re.MULTILINE):
            raise problem_from(int(refusal[1]), call.stdout)
        if call.returncode != 0:
            reason = said.strip().removeprefix("fedplan: ") or f"exit status {call.returncode}"
            raise Unreachable(f"No reply from {self.url}: {reason}")
        warned = re.search(r"^fedplan: warnings: (.*)", said, re.MULTILINE)
        return Reply(call.stdout, warned[1] if warned else "")
