"""Picks the app's own error out of what Flower and Ray wrap around it."""
import re

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
# The copy of the app that ran is temporary, so a frame gets the path in the app's own folder.
_APP_FRAME = re.compile(r'^  File "[^"]*/flower\.\w+/(flwr/apps/[^/]+|app)/', re.M)
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n(?:  .*\n)+.*", re.M)


def of_client(reason: str, app: str) -> str:
    """`reason` is from a reply. It has the client's traceback, and then two that wrap it."""
    reason = re.sub(r"^<class '[^']*'>:<'|'>$", "", _COLOURS.sub("", reason))
    own = reason.rpartition("\nThe above exception was the direct cause of")[0] or reason
    return _from_app_on(re.sub(r"(?m)^ray::.*\n", "", own), app)


def last_of_app(output: str, app: str) -> str:
    """The last traceback in a run's output that passes through the app, or nothing."""
    own = [text for text in _TRACEBACK.findall(_COLOURS.sub("", output)) if _APP_FRAME.search(text)]
    return _from_app_on(own[-1], app) if own else ""


def _from_app_on(traceback: str, app: str) -> str:
    first = _APP_FRAME.search(traceback)
    traceback = _APP_FRAME.sub(lambda _: f'  File "{app}/',
                               traceback[first.start() if first else 0:])
    return re.sub(r"(?m)^ *[~^]+\n", "", traceback).rstrip()
