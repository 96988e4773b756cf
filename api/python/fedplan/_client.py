"""A method for each route. Fields pass through unchecked, since the rules are the server's."""
import json
import os
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ._encode import encode
from ._engine import HOW_TO_INSTALL, Engine, find_engine, packaged_engine
from ._errors import PlanWarning, Unreachable
from ._http import Connection, Reply, Transport, parse

Json = dict[str, Any]
Result = TypeVar("Result")


class _Routes(ABC, Generic[Result]):
    """The routes that answer in several formats. Keyword arguments are the request's fields."""

    _format: str | None = None

    def __init__(self, connection: Transport, strict: bool) -> None:
        self._connection = connection
        self._strict = strict

    @abstractmethod
    def _read(self, reply: Reply) -> tuple[Result, list[PlanWarning]]:
        """The result, and the warnings that came with it."""

    def _ask(self, path: str, fields: Mapping[str, Any] | None, **query: Any) -> Result:
        query["format"] = self._format
        if self._strict and path != "/stats":
            query["strict"] = "true"
        if fields is None:
            reply = self._connection.send("GET", path, query)
        else:
            reply = self._connection.send("POST", path, query, encode(fields))
        result, plan_warnings = self._read(reply)
        for warning in plan_warnings:
            warnings.warn(warning, stacklevel=3)
        return result

    def pool_size(self, **fields: Any) -> Result:
        """How many clients fit on a cluster."""
        return self._ask("/v1/pool-size", fields)

    def flower_settings(self, **fields: Any) -> Result:
        """The settings for `flwr run` that do not run out of memory."""
        return self._ask("/v1/flower-settings", fields)

    def topology(self, **fields: Any) -> Result:
        """The machine that the fields describe. With no fields, the server's own."""
        return self._ask("/v1/topology", fields or None)

    def cpu_pinning(self, **fields: Any) -> Result:
        """Which CPUs each worker is pinned to."""
        return self._ask("/v1/cpu-pinning", fields)

    def delay_schedule(self, **fields: Any) -> Result:
        """A delay for each client."""
        return self._ask("/v1/delay-schedule", fields)

    def partition_balance(self, **fields: Any) -> Result:
        """How to even out partitions of unequal sizes."""
        return self._ask("/v1/partition-balance", fields)

    def partition_split(self, **fields: Any) -> Result:
        """One data set divided among clients."""
        return self._ask("/v1/partition-split", fields)

    def allocation_plan(self, **fields: Any) -> Result:
        """Which core runs which iterations."""
        return self._ask("/v1/allocation-plan", fields)

    def client_schedule(self, **fields: Any) -> Result:
        """Which worker runs which clients."""
        return self._ask("/v1/client-schedule", fields)

    def run_plan(self, **fields: Any) -> Result:
        """How long a run will take."""
        return self._ask("/v1/run-plan", fields)

    def cluster_plan(self, **fields: Any) -> Result:
        """What to rent or ask for. As text, the script that starts it."""
        return self._ask("/v1/cluster-plan", fields)

    def run_progress(self, **fields: Any) -> Result:
        """What a trace has done so far, and the time that remains."""
        return self._ask("/v1/run-progress", fields)

    def stats(self, run: str | None = None, *, view: str | None = None) -> Result:
        """A run's totals. Here and below, None is the default run."""
        return self._ask("/stats", None, run=run, view=view)

    def forecast(self, run: str | None = None, *, rounds: int | None = None) -> Result:
        """The time that remains until a recorded run has done that many rounds, or its own."""
        return self._ask("/stats/forecast", None, run=run, rounds=rounds)


class _TextRoutes(_Routes[str]):
    def __init__(self, connection: Transport, strict: bool, text_format: str) -> None:
        super().__init__(connection, strict)
        self._format = text_format

    def _read(self, reply: Reply) -> tuple[str, list[PlanWarning]]:
        codes = re.findall(r"\w+", reply.warning_codes)
        return reply.body.decode(), [
            PlanWarning(code, "The same request as JSON explains this.") for code in codes]


class Client(_Routes[Json]):
    """Calls a fedplan server, and returns its replies as dicts.

    `client.text` and `client.csv` have the same plans, and return those formats as strings.
    A refusal raises `Problem`, and no reply raises `Unreachable`. A plan's warnings are also
    given as `PlanWarning`; with `strict`, such a plan is refused. `url` and `token` default to
    FEDPLAN_URL and FEDPLAN_TOKEN. The default timeout outlasts the server's limit on a plan.
    """

    def __init__(self, url: str | None = None, *, token: str | None = None,
                 strict: bool = False, timeout_s: float = 150) -> None:
        connection = Connection(url or os.environ.get("FEDPLAN_URL") or "http://localhost:8080",
                                token or os.environ.get("FEDPLAN_TOKEN"), timeout_s)
        self._attach(connection, strict)

    @classmethod
    def local(cls, *, strict: bool = False, timeout_s: float = 150) -> "Client":
        """A client that plans with no server, by running fedplan's engine for each request.

        It raises `Unreachable` if the engine is not installed. Reports need a server.
        """
        program = find_engine()
        if program is None:
            raise Unreachable(f"fedplan's engine is not installed. {HOW_TO_INSTALL}.")
        client = cls.__new__(cls)
        client._attach(Engine(program, timeout_s), strict)
        return client

    def _attach(self, connection: Transport, strict: bool) -> None:
        super().__init__(connection, strict)
        self.text: _Routes[str] = _TextRoutes(connection, strict, "text")
        self.csv: _Routes[str] = _TextRoutes(connection, strict, "csv")

    def _read(self, reply: Reply) -> tuple[Json, list[PlanWarning]]:
        result = parse(reply, self._connection.url)
        return result, [PlanWarning(warning["code"], warning["message"])
                        for warning in result.get("warnings", [])]

    def _json(self, method: str, path: str, run: str | None = None,
              body: bytes | None = None) -> Json:
        return parse(self._connection.send(method, path, {"run": run}, body), self._connection.url)

    def report(self, run: str | None = None, **fields: Any) -> Json:
        """Adds a report to a run. With an `id`, it is safe to send again."""
        return self._json("POST", "/stats", run, encode(fields))

    def reset(self, run: str | None = None) -> Json:
        """Forgets a run's totals, ids and trace."""
        return self._json("DELETE", "/stats", run)

    def runs(self) -> list[str]:
        """The names of the runs that have reported."""
        return list(self._json("GET", "/stats/runs")["runs"])

    def trace(self, run: str | None = None) -> list[Json]:
        """A run's phases, which a plan takes as its `pilot`."""
        reply = self._connection.send("GET", "/stats/trace", {"run": run})
        return [json.loads(line) for line in reply.body.splitlines()]

    def healthz(self) -> Json:
        """Raises unless the server is alive."""
        return self._json("GET", "/healthz")

    def readyz(self) -> Json:
        """Raises unless the server takes requests."""
        return self._json("GET", "/readyz")

    def version(self) -> Json:
        """The server's version."""
        return self._json("GET", "/version")

    def metrics(self) -> str:
        """The server's metrics, as Prometheus reads them."""
        return self._connection.send("GET", "/metrics").body.decode()

    def openapi(self) -> str:
        """The server's openapi.yaml, which lists each field."""
        return self._connection.send("GET", "/openapi.yaml").body.decode()


def planning_client() -> Client:
    """The packaged engine, else the server at FEDPLAN_URL, else a `fedplan` on the PATH."""
    if packaged_engine() is None and os.environ.get("FEDPLAN_URL"):
        return Client()
    if find_engine() is None:
        raise Unreachable(f"fedplan's engine is not installed. {HOW_TO_INSTALL}, or set "
                          "FEDPLAN_URL to a running server.")
    return Client.local()
