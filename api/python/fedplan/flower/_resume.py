"""Runs a strategy's rounds as `Strategy.start` does, with a checkpoint after each.

Flower's own loop always counts from round 1, so this module has the loop. For a run that was cut
off to end as an uncut one does, it also removes what differs from one start to the next: the nodes
are listed, and their replies merged, in the order of their clients, and the draws that Flower's and
Ray's threads take from `random` do not shift the cohorts.
"""
import contextlib
import importlib
import json
import logging
import os
import random
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ._checkpoint import Checkpoint
from ._classes import flower_class
from ._log import warn_once
from ._nodes import simulated_nodes
from ._ordered_grid import OrderedGrid
from ._run_state import (first_difference, identify_run, random_state, restore_random,
                         restore_strategy, strategy_state)

_flower_log = logging.getLogger("flwr")  # `flwr run --stream` shows its INFO lines.


def start_resumable(strategy: Any, grid: Any, initial_arrays: Any, num_rounds: int = 3,
                    timeout: float = 3600, train_config: Any = None, evaluate_config: Any = None,
                    evaluate_fn: Callable[[int, Any], Any] | None = None, *,
                    folder: str | os.PathLike[str] | None = None, seed: int | None = None,
                    context: Any = None, leave_out: Collection[str] = ()) -> Any:
    """`strategy.start(grid, ...)`, which goes on after the last round of its checkpoint.

    `folder` defaults to FEDPLAN_CHECKPOINTS. With neither, nothing is kept. `seed` fixes the
    cohorts of Flower's strategies. With `context` the whole run config tells runs apart, and not
    only what `--run-config` gave. `leave_out` names attributes of the strategy that are not kept.
    Raises CheckpointError for a checkpoint that is another run's, or damaged.
    """
    strategies = importlib.import_module("flwr.serverapp.strategy")
    if isinstance(strategy, strategies.Strategy) and (type(strategy).start
                                                      is not strategies.Strategy.start):
        raise TypeError(f"{type(strategy).__name__} has a start() of its own, which cannot be "
                        "entered at a later round. Move its additions into the configure and "
                        "aggregate methods, or into evaluate_fn.")
    run = _Run(strategy, initial_arrays, strategies.Result(), seed,
               [leave_out] if isinstance(leave_out, str) else leave_out,
               {"train": train_config, "evaluate": evaluate_config})
    identity = identify_run(
        strategy, initial_arrays, context.run_config if context else _typed_run_config(grid),
        {"argument": {"seed": seed}, "train_config": run.configs["train"],
         "evaluate_config": run.configs["evaluate"]})
    strategy.summary()

    checkpoint = _choose_checkpoint(folder, grid)
    if checkpoint and (stored := checkpoint.read_header()):
        done = stored["round"]
        nodes = _check_same_run(checkpoint, stored, identity, num_rounds, grid)
        run.restore(*checkpoint.read_body(nodes))
        _flower_log.info("fedplan: Going on after round %d of %d", done, num_rounds)
        if done == num_rounds:
            warn_once(f"{checkpoint.path} is of a finished run, so nothing is trained. For a new "
                      "run, delete it or name another folder.")
    else:
        done, nodes = 0, simulated_nodes(grid)
        run.evaluate_on_server(0, evaluate_fn)

    ordered = OrderedGrid(grid, nodes)
    for number in range(done + 1, num_rounds + 1):
        _flower_log.info("[ROUND %d/%d]", number, num_rounds)
        if hasattr(grid, "begin_round"):  # The Grid of follow_cohorts
            grid.begin_round(number)
        run.play_round(number, ordered, timeout)
        run.evaluate_on_server(number, evaluate_fn)
        if checkpoint:
            header = {"run": identity, "rounds": num_rounds, "clients": len(nodes), "round": number}
            try:
                checkpoint.write(header, run.metric_lines, run.state(), nodes)
            except OSError as error:
                warn_once(f"Could not write {checkpoint.path}: {error.strerror}. Training goes on, "
                          "and the last checkpoint stays.")
    _flower_log.info("Final results:\n%s", run.result)
    return run.result


def _typed_run_config(grid: Any) -> Any:
    return getattr(getattr(grid, "run", None), "override_config", {})


def _choose_checkpoint(folder: str | os.PathLike[str] | None, grid: Any) -> Checkpoint | None:
    if getattr(grid, "_sampler", None):  # The real run must not go on from a recorder's sample.
        _flower_log.info("fedplan: No checkpoint is kept, since this is a pilot")
    elif folder := folder or os.environ.get("FEDPLAN_CHECKPOINTS"):
        checkpoint = Checkpoint(folder)
        _flower_log.info("fedplan: The checkpoint is %s", checkpoint.path)
        return checkpoint
    else:
        _flower_log.info("fedplan: No checkpoint is kept, since FEDPLAN_CHECKPOINTS is not set")
    return None


def _check_same_run(checkpoint: Checkpoint, stored: dict[str, Any], identity: dict[str, str],
                    rounds: int, grid: Any) -> list[int]:
    """Returns the simulated nodes, since their number is part of the check."""
    if difference := first_difference(stored["run"], stored["rounds"], identity, rounds):
        raise checkpoint.refusal(f"is another run's: {difference}")
    if stored["round"] > rounds:
        raise checkpoint.refusal(f"is at round {stored['round']}, past this run's {rounds}")
    nodes = simulated_nodes(grid, stored["clients"])
    if len(nodes) != stored["clients"]:
        raise checkpoint.refusal(f"is another run's: it has {stored['clients']} simulated clients, "
                                 f"and this run has {len(nodes)}")
    return nodes


class _Run:
    """All that changes from round to round."""

    def __init__(self, strategy: Any, arrays: Any, result: Any, seed: int | None,
                 leave_out: Collection[str], configs: dict[str, Any]) -> None:
        self.strategy, self.leave_out = strategy, leave_out
        self.arrays, self.result = arrays, result
        # A strategy may change these as it goes, as one that lowers the learning rate does.
        self.configs = {phase: flower_class("ConfigRecord")() if config is None else config
                        for phase, config in configs.items()}
        self.metric_lines: list[str] = []
        self.sampler = random.Random(seed)
        if seed is None:
            self.sampler.setstate(random.getstate())

    def play_round(self, number: int, grid: Any, timeout_s: float) -> None:
        strategy = self.strategy
        arrays, metrics = strategy.aggregate_train(
            number, self._send(strategy.configure_train, number, "train", grid, timeout_s))
        if arrays is not None:
            self.arrays = self.result.arrays = arrays
        self._keep("train_metrics_clientapp", number, metrics)
        self._keep("evaluate_metrics_clientapp", number, strategy.aggregate_evaluate(
            number, self._send(strategy.configure_evaluate, number, "evaluate", grid, timeout_s)))

    def evaluate_on_server(self, number: int, evaluate: Callable[[int, Any], Any] | None) -> None:
        if evaluate:
            self._keep("evaluate_metrics_serverapp", number, evaluate(number, self.arrays))

    def _send(self, configure: Callable[..., Any], number: int, phase: str, grid: Any,
              timeout_s: float) -> Any:
        with _sampling_from(self.sampler):
            messages = list(configure(number, self.arrays, self.configs[phase], grid))
        # Ray draws its ports from `random` while the first phase waits, and so once in each start.
        before = random.getstate()
        replies = grid.send_and_receive(messages, timeout=timeout_s)
        random.setstate(before)
        return replies

    def _keep(self, member: str, number: int, metrics: Any) -> None:
        if metrics is not None:
            getattr(self.result, member)[number] = metrics
            self.metric_lines.append(json.dumps([member, number, dict(metrics)], default=float))
            _flower_log.info("\t%s: %s", member, metrics)

    def state(self) -> dict[str, Any]:
        return {"arrays": self.arrays, "result_arrays": self.result.arrays, "configs": self.configs,
                "strategy": strategy_state(self.strategy, self.leave_out),
                "sampler": self.sampler.getstate(), "random": random_state()}

    def restore(self, metric_lines: list[str], state: dict[str, Any]) -> None:
        self.arrays, self.result.arrays = state["arrays"], state["result_arrays"]
        self.configs, self.metric_lines = state["configs"], metric_lines
        for member, number, values in map(json.loads, metric_lines):
            getattr(self.result, member)[number] = flower_class("MetricRecord")(values)
        restore_strategy(self.strategy, {name: value for name, value in state["strategy"].items()
                                         if name not in self.leave_out})
        self.sampler.setstate(state["sampler"])
        restore_random(state["random"])


@contextlib.contextmanager
def _sampling_from(sampler: random.Random) -> Iterator[None]:
    """Flower samples with the module `random`, which its heartbeat's thread draws from as well."""
    names = vars(importlib.import_module("flwr.serverapp.strategy.strategy_utils"))
    names["random"] = sampler
    try:
        yield
    finally:
        names["random"] = random
