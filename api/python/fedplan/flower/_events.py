"""Reads the events of a run-plan reply, for a run that follows them."""
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Plan = Mapping[str, Any] | str | os.PathLike[str]


def read_plan(plan: Plan, *, is_async: bool) -> Mapping[str, Any]:
    """Takes the reply, or the file that holds it. Raises ValueError unless it can be followed."""
    reply: Any = plan
    if isinstance(plan, (str, os.PathLike)):
        try:
            reply = json.loads(Path(plan).expanduser().read_bytes())
        except ValueError as error:
            raise ValueError(f"{plan} is not JSON ({error}). Save run-plan's reply with no "
                             "format.") from error
    if not isinstance(reply, Mapping) or not isinstance(reply.get("events"), list):
        raise ValueError('The plan lists no events. Give the reply of run-plan to a request with '
                         '"events": true.')
    if not reply.get("first_trial", {}).get("complete", True):
        raise ValueError('The plan lists only its first events. Ask again without "max_events".')
    if is_async != any("version" in event for event in reply["events"][:1]):
        raise ValueError("The plan has synchronous rounds, which follow_cohorts runs." if is_async
                         else "The plan is asynchronous, so replay_updates runs it.")
    return reply
