"""Lifts Flower's limit on the clients that run at once, for an app that the launcher did not start.
"""
import sys

from .._launcher.cap import lift_cap
from .._launcher.flower import doubts_about, release_in
from ._log import warn_once


def lift_concurrency_cap() -> bool:
    """Lets each of Flower's actors run a client at once. Call it at the top of client_app.py.

    Returns whether it did. If not, it logs why, and the run goes on with the cap.
    """
    if obstacle := lift_cap():
        warn_once(obstacle)
        return False
    for doubt in doubts_about(release_in(sys.modules["flwr"].__version__)):
        warn_once(f"{doubt} Its engine looks the same; check in a trace that more clients run "
                  "at once.")
    return True
