"""One request to fedplan, and its reply or its error."""
import contextlib
import http.client
import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from ._errors import Problem, Unreachable

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_QUOTED_BYTES = 200
_REFUSAL_TIMEOUT_S = 2


class Reply(NamedTuple):
    body: bytes
    warning_codes: str


class Transport(Protocol):
    """A way to reach fedplan: a `Connection` to a server, or the engine."""

    url: str

    def send(self, method: str, path: str, query: Mapping[str, Any] | None = None,
             body: bytes | None = None) -> Reply:
        """Raises `Problem` for a refusal, and `Unreachable` if no reply comes."""


class Connection:
    """Holds no socket between requests, so threads may share it."""

    def __init__(self, url: str, token: str | None, timeout_s: float) -> None:
        self.url = (url if "://" in url else f"http://{url}").strip().rstrip("/")
        parts = urllib.parse.urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
            raise ValueError(f"{url!r} is not an address such as http://localhost:8080")
        # A token that was read from a file ends with a newline.
        self._token = token and token.strip()
        self._timeout_s = timeout_s
        # Clusters often set http_proxy, and a proxy cannot reach this machine's loopback.
        self._proxies: dict[str, str] | None = {} if parts.hostname in _LOOPBACK else None

    def send(self, method: str, path: str, query: Mapping[str, Any] | None = None,
             body: bytes | None = None) -> Reply:
        request = urllib.request.Request(self.url + target_of(path, query), body, method=method)
        if body is not None:
            request.add_header("Content-Type", "application/json")
        if self._token:
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            return self._exchange(request, self._timeout_s)
        except (OSError, http.client.HTTPException) as error:
            reason = getattr(error, "reason", error)
            if body and isinstance(reason, (BrokenPipeError, ConnectionResetError)):
                self._raise_if_too_large(request, len(body))
            raise Unreachable(f"No reply from fedplan at {self.url}: {reason}") from error

    def _raise_if_too_large(self, request: urllib.request.Request, body_bytes: int) -> None:
        """The server hangs up on a body far past its limit, and its refusal is then lost.

        It gives the same refusal to the headers alone, and waits in vain if the size is fine.
        """
        request.data = b""
        request.add_header("Content-Length", str(body_bytes))
        request.add_header("Expect", "100-continue")
        with contextlib.suppress(OSError, http.client.HTTPException):
            self._exchange(request, min(self._timeout_s, _REFUSAL_TIMEOUT_S))

    def _exchange(self, request: urllib.request.Request, timeout_s: float) -> Reply:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler(self._proxies))
        try:
            with opener.open(request, timeout=timeout_s) as response:
                return Reply(response.read(), response.headers.get("Fedplan-Warnings", ""))
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise problem_from(refusal.code, refusal.read()) from None


def target_of(path: str, query: Mapping[str, Any] | None) -> str:
    given = {name: value for name, value in (query or {}).items() if value is not None}
    if not given:
        return path
    return f"{path}?{urllib.parse.urlencode(given, quote_via=urllib.parse.quote)}"


def parse(reply: Reply, url: str) -> dict[str, Any]:
    parsed = _json_object(reply.body)
    if parsed is None:
        raise Unreachable(f"What answers at {url} is not fedplan: {_quote(reply.body)}")
    return parsed


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(body)
    except ValueError:
        return None
    return parsed if isinstance(parsed, dict) else None


def problem_from(status: int, body: bytes) -> Problem:
    parsed = _json_object(body)
    if parsed is None or "code" not in parsed:
        parsed = {"code": "http_error",
                  "detail": f"A proxy or another server answered, not fedplan: {_quote(body)}"}
    return Problem(status, parsed)


def _quote(body: bytes) -> str:
    return repr(body[:_QUOTED_BYTES].decode(errors="replace"))
