"""What `plan` and `run` are asked for: an app, its pilot, and how the run differs from that."""
import os
import shlex
import socket
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from .._client import Json
from ..flower._run_config import without_secrets
from ._app import App, Config, config_text, spell
from ._failures import Failure, Mistake
from ._machines import Machine
from ._planner import Planner, without_none
from ._traces import last_member, last_pilot_of
from ._wording import Remark, remarks_of


def client_of(arguments: Namespace) -> Json | None:
    return without_none({"num_cpus": arguments.client_cpus, "memory": arguments.client_memory,
                         "gpu_memory": arguments.client_gpu_memory}) or None


def command_line(command: str, arguments: Namespace, **changed: object) -> str:
    """The next command to type, with the flags of this one that it shares."""
    given = {**vars(arguments), **changed}
    words = ["fedplan", command, *filter(None, [given["app"]])]
    for name in ("pilot", "rounds", "clients", "run_config", "rounds_key", "work", "client_cpus",
                 "client_memory", "client_gpu_memory"):
        values = given.get(name)
        for value in values if isinstance(values, list) else filter(None, [values]):
            words += [f"--{name.replace('_', '-')}",
                      f"{value:g}" if isinstance(value, float) else str(value)]
    return shlex.join(words)


def _shown(config: Config, key: str) -> str:
    return spell(config[key]) if key in config else "not set"


class Experiment:
    def __init__(self, arguments: Namespace, app: App, sweep: list[Config]) -> None:
        self.arguments, self.app, self.sweep = arguments, app, sweep
        self.remarks: list[Remark] = []
        self.sets_rounds = bool(arguments.rounds) and app.can_set_rounds()
        self.rounds, self.rounds_source = self._settle_rounds()
        self.trace_file, self.trace = self._read_pilot()
        self._compare_run_configs()
        piloted = last_member(self.trace, "clients")
        if arguments.clients and isinstance(piloted, int) and arguments.clients != piloted:
            self.remarks.append(Remark(
                "Note", f"The pilot had {piloted:,} clients. These {arguments.clients:,} share the "
                "same total rows, and the same fractions of them train and evaluate. If your app "
                f"does otherwise, run fedplan pilot with --clients {arguments.clients}."))

    def _settle_rounds(self) -> tuple[int | None, str]:
        app, typed = self.app, self.arguments.rounds
        if app.rounds_key in self.sweep[0]:
            if typed:
                raise Mistake(f"--sweep sets {app.rounds_key}, so leave out --rounds.")
            return max(app.rounds_in(run) or 0 for run in self.sweep), "the most of --sweep"
        if typed and app.overrides.get(app.rounds_key, typed) != typed:
            raise Mistake(f"--rounds and {app.rounds_key} in --run-config differ. Give only one.")
        if typed:
            return typed, "--rounds"
        app.can_set_rounds()
        return app.rounds_in(app.config), ("--run-config" if app.rounds_key in app.overrides
                                           else f"the app's {app.rounds_key}")

    def _read_pilot(self) -> tuple[Path, str]:
        if self.arguments.pilot:
            file = Path(os.path.expanduser(self.arguments.pilot))
        else:
            assert self.app.folder
            file = last_pilot_of(self.app.folder)
            if not file.exists():
                first = command_line("pilot", self.arguments, rounds=None, work=None,
                                     clients=self.arguments.clients or "N")
                raise Failure(f"This app has no pilot yet. Name a trace with --pilot, or first "
                              f"run: {first}")
        try:
            return file, file.read_text("utf-8-sig", "replace")
        except OSError as error:
            raise Mistake(f"--pilot: cannot read {file}: {error.strerror}. Name a trace that "
                          "fedplan pilot wrote.") from None

    def _compare_run_configs(self) -> None:
        piloted = last_member(self.trace, "run_config")
        if not isinstance(piloted, dict):
            return
        now = without_secrets(self.app.config)
        if not self.app.folder:
            now = {**piloted, **now}
        changes = [f"{key} is {_shown(now, key)}, and was {_shown(piloted, key)}"
                   for key in {**piloted, **now} if now.get(key) != piloted.get(key)
                   and key != self.app.rounds_key and key not in self.sweep[0]]
        if not changes:
            return
        said = f"The run config is no longer the pilot's: {'; '.join(changes)}."
        if self.arguments.work:
            self.remarks.append(Remark("Note", f"{said} Only --work allows for that.",
                                       "run_config_changed"))
        else:
            self.remarks.append(Remark(
                "Warning", f"{said} If that changes a job's time or memory, run fedplan pilot "
                "again. For more local epochs, --work is enough.", "run_config_changed"))

    def require_rounds_key(self) -> None:
        """A forecast can be for any rounds, but a real run must be told of them."""
        if self.arguments.rounds and not self.sets_rounds:
            raise Mistake(f"The app's run config has no {self.app.rounds_key}, so --rounds cannot "
                          "reach it. Name the key with --rounds-key, or leave out --rounds.")

    def run_config(self, swept: Config) -> str:
        rounds = {self.app.rounds_key: self.rounds} if self.sets_rounds else {}
        return config_text({**self.app.overrides, **rounds, **swept})

    def population(self) -> Json:
        clients = self.arguments.clients
        scale = {"rows": "total", "cohort": "fraction"}
        return {"pilot": self.trace, **({"clients": clients, "scale": scale} if clients else {})}

    def run_fields(self) -> Json:
        """Of run-plan, without the pool. An app with unknown rounds gets the plan of one."""
        return without_none({**self.population(), "work": self.arguments.work,
                             "training": {"rounds": self.rounds or 1}})


@dataclass
class MachinePlan:
    settings: Json  # flower-settings' reply
    forecast: Json  # run-plan's
    lifts_cap: bool
    remarks: list[Remark]


def pool_on(machine: Machine, arguments: Namespace) -> Json:
    return without_none({**machine.fields, "client": client_of(arguments), "ray_overhead": True})


def settle_pool(machine: Machine, arguments: Namespace, planner: Planner,
                population: Json) -> tuple[Json, Json]:
    """The request for the pool, and flower-settings' reply to it while Flower's cap holds."""
    pool = pool_on(machine, arguments)
    settings = planner.ask("flower-settings", **pool, **population)
    clients = settings["workload"]["clients"]
    if machine.is_this_one and settings["pool_size"] > clients:
        # Ray is offered no CPUs that would only start idle workers.
        reserve = pool.get("reserve", {})
        spare_cpus = int(machine.cpus) - clients * (arguments.client_cpus or 1)
        pool["reserve"] = {**reserve, "num_cpus": reserve.get("num_cpus", 0) + spare_cpus}
        settings = planner.ask("flower-settings", **pool, **population)
    return pool, settings


def cap_holds_back(settings: Json) -> bool:
    workload = settings["workload"]
    cohort = max(workload["clients_per_round"], workload.get("evaluate_per_round", 0))
    return bool(settings["at_once"] < min(cohort, settings["pool_size"]))


def plan_on(machine: Machine, experiment: Experiment, planner: Planner) -> MachinePlan:
    pool, settings = settle_pool(machine, experiment.arguments, planner, experiment.population())
    workers = settings["pool_size"]
    if settings["at_once"] < workers:
        pool["uncapped"] = True
    most = min(int(machine.cpus // (experiment.arguments.client_cpus or 1)),
               settings["workload"]["clients"])
    others = {workers // 4, workers // 2, workers, max(workers, min(2 * workers, most)),
              settings["at_once"]} - {0}
    speed = getattr(experiment.arguments, "speed", None)
    forecast = planner.ask("run-plan", **experiment.run_fields(), flower=pool,
                           scaling_workers=sorted(others), speed=speed)
    remarks = [*experiment.remarks, *remarks_of(forecast), *machine.remarks]
    jobs = last_member(experiment.trace, "jobs") or [{}]
    host = jobs[0].get("host")
    if machine.is_this_one and not speed and host not in (None, socket.gethostname()):
        remarks.append(Remark("Note", f"The pilot ran on {host}, and this machine is taken to be "
                              "as fast. If it is not, run fedplan pilot here."))
    return MachinePlan(settings, forecast, cap_holds_back(settings), remarks)
