"""Asks the engine, and turns its refusals into the commands' failures."""
import warnings
from typing import Any

from .._client import Json, planning_client
from .._engine import Engine
from .._errors import PlanWarning, Problem
from ._failures import Failure, Mistake
from ._wording import refusal_of


class Planner:
    def __init__(self) -> None:
        try:
            self._client = planning_client()
        except ValueError as error:
            raise Mistake(f"FEDPLAN_URL: {error}.") from None
        self.is_local = isinstance(self._client._connection, Engine)
        # The commands show each warning of a reply in their own words.
        warnings.simplefilter("ignore", PlanWarning)

    def ask(self, route: str, /, **fields: Any) -> Json:
        """A field that is None is left out. A refusal's `__cause__` is its Problem."""
        return dict(self._call(self._client, route, fields))

    def script(self, **fields: Any) -> str:
        return str(self._call(self._client.text, "cluster-plan", fields))

    def _call(self, routes: Any, route: str, fields: Json) -> Any:
        try:
            return getattr(routes, route.replace("-", "_"))(**without_none(fields))
        except Problem as problem:
            if problem.status == 404 or "is not known here" in problem.detail and (
                    not problem.pointer.startswith("/machines")):
                raise Failure(f"The fedplan at {self._client._connection.url} does not know this "
                              f"request ({problem.detail.partition(': the names')[0]}). If it is "
                              "older than this package, run deploy/install.") from problem
            raise refusal_of(problem) from problem


def without_none(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
