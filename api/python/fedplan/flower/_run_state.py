"""What a server holds between rounds besides the model, and what tells one run from another."""
import collections
import functools
import importlib
import inspect
import json
import numbers
import random
import sys
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ._checkpoint import why_not_storable
from ._log import warn_once
from ._run_config import without_secrets

_RUN_CONFIG = "run config "


def _attributes(strategy: Any, prefix: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Yields each dotted name, owner and value. Flower's privacy strategies wrap another one."""
    for name, value in vars(strategy).items():
        if hasattr(type(value), "configure_train"):
            yield from _attributes(value, f"{prefix}{name}.")
        else:
            yield prefix + name, strategy, value


def strategy_state(strategy: Any, leave_out: Collection[str]) -> dict[str, Any]:
    """Functions are code and not state, so they stay as each start makes them."""
    state = {}
    for name, _, value in _attributes(strategy):
        if name in leave_out or inspect.isroutine(value) or isinstance(value, functools.partial):
            continue
        if isinstance(value, collections.defaultdict) and why_not_storable(value.default_factory):
            value = dict(value)
        if error := why_not_storable(value):
            warn_once(f"The checkpoint cannot keep the strategy's {name!r} "
                      f"({type(error).__name__}), so each start has it as it was made. "
                      "If that is right, name it in leave_out.")
        else:
            state[name] = value
    return state


def restore_strategy(strategy: Any, state: Mapping[str, Any]) -> None:
    for dotted_name, value in state.items():
        *owners, name = dotted_name.split(".")
        attributes = vars(functools.reduce(getattr, owners, strategy))
        made = attributes.get(name)
        if isinstance(made, collections.defaultdict) and type(value) is dict:
            value = collections.defaultdict(made.default_factory, value)
        attributes[name] = value


def random_state() -> dict[str, Any]:
    """The process's own generators, of the libraries that it has loaded."""
    state: dict[str, Any] = {"python": random.getstate()}
    if numpy := sys.modules.get("numpy"):
        name, key, *rest = numpy.random.get_state()
        state["numpy"] = (name, key.tolist(), *rest)
    if torch := sys.modules.get("torch"):
        on_gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
        state["torch"] = [bytes(each.tolist()) for each in (torch.get_rng_state(), *on_gpus)]
    return state


def restore_random(state: Mapping[str, Any]) -> None:
    if "numpy" in state:
        importlib.import_module("numpy").random.set_state(state["numpy"])
    if "torch" in state:
        torch = importlib.import_module("torch")
        on_cpu, *on_gpus = (torch.tensor(list(each), dtype=torch.uint8) for each in state["torch"])
        torch.set_rng_state(on_cpu)
        torch.cuda.set_rng_state_all(on_gpus[:torch.cuda.device_count()])
    random.setstate(state["python"])


def identify_run(strategy: Any, arrays: Any, run_config: Mapping[str, Any],
                 settings: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """What must be the same at each start of one run, under names for a refusal to use.

    The model's values are left out, since most apps draw their first weights anew at each start.
    Of the strategy only the numbers that it was constructed with count: other attributes may hold
    the time, or a folder that is named after it.
    """
    facts: dict[str, Any] = {"strategy": type(strategy).__name__}
    for name, owner, value in _attributes(strategy):
        wrapped, _, own_name = name.rpartition(".")
        if wrapped:
            facts[f"strategy's {wrapped}"] = type(owner).__name__
        if own_name in _constructor_parameters(type(owner)):
            if value is None or isinstance(value, bool):
                facts[f"strategy's {name}"] = value
            elif isinstance(value, numbers.Real):
                facts[f"strategy's {name}"] = float(value)
    facts.update({f"array {name}": f"{array.dtype}{list(array.shape)}"
                  for name, array in arrays.items()})
    facts.update({_RUN_CONFIG + key: value for key, value in without_secrets(run_config).items()})
    for group, values in settings.items():
        facts.update({f"{group} {key}": value for key, value in values.items()})
    return {name: json.dumps(value, default=repr) for name, value in facts.items()}


def _constructor_parameters(kind: type) -> set[str]:
    return {name for base in kind.__mro__ if inspect.isfunction(vars(base).get("__init__"))
            for name in inspect.signature(vars(base)["__init__"]).parameters}


def first_difference(stored: Mapping[str, str], stored_rounds: int, own: Mapping[str, str],
                     own_rounds: int) -> str | None:
    """A run may be given more rounds, so the run config's key for those may differ."""
    for name in {**stored, **own}:
        there, here = stored.get(name), own.get(name)
        counts_rounds = (name.startswith(_RUN_CONFIG) and stored_rounds != own_rounds
                         and there in (None, str(stored_rounds))
                         and here in (None, str(own_rounds)))
        # Another release of Flower may give a strategy other parameters.
        is_new_parameter = name.startswith("strategy's ") and None in (there, here)
        if there != here and not counts_rounds and not is_new_parameter:
            return f"its {name} is {there or 'not set'}, and this run's is {here or 'not set'}"
    return None
