"""Asks the engine, and turns its refusals into the commands' failures."""
import contextlib
import re
import warnings
from typing import Any

from .. import __version__
from .._client import Json, planning_client
from .._engine import HOW_TO_INSTALL, Engine
from .._errors import Error, PlanWarning, Problem, Unreachable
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
            if problem.status == 404 or self._is_older():
                raise Failure(f"The fedplan at {self._client._connection.url} is older than this "
                              f"package. {HOW_TO_INSTALL}.") from problem
            raise refusal_of(problem) from problem
        except Unreachable as error:
            fix = HOW_TO_INSTALL if self.is_local else "Start that server, or correct FEDPLAN_URL"
            raise Failure(f"{error}. {fix}.") from error

    def _is_older(self) -> bool:
        def release(version: str) -> list[int]:
            return list(map(int, re.findall(r"\d+", version)[:2]))

        with contextlib.suppress(Error, KeyError):
            return release(self._client.version()["version"]) < release(__version__)
        return False


def without_none(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
