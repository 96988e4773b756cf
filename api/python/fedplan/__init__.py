"""A client for fedplan's HTTP API. `fedplan.flower` records Flower runs for it."""
from ._client import Client
from ._errors import Error, PlanWarning, Problem, Unreachable

__all__ = ["Client", "Error", "PlanWarning", "Problem", "Unreachable"]
__version__ = "0.3.0"
