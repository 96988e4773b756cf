"""`fedplan run`."""
import contextlib
import os
import re
import time
from argparse import Namespace
from pathlib import Path

from .._client import Json
from .._launcher.run import Outcome, Progress, Run
from ..flower._destinations import StatsRun
from . import _report
from ._app import App
from ._experiment import Experiment, MachinePlan, plan_on
from ._failures import Failure, Mistake
from ._inside import Recording
from ._launching import launch_recorded, own_error, raise_unless_well, require_flower
from ._machines import this_machine
from ._planner import Planner
from ._screen import Screen
from ._traces import GrowingTrace, Phase, destination, show_path, state_folder_of
from ._units import count_of, show_bytes, show_range, show_time

_TIMES = ("round", "phase", "start_ms", "end_ms", "sent", "failed")
_LOOK_EVERY_S = 2
# Watching takes at most one part in this many of a core, however long the run grows.
_PAUSE_PER_LOOK = 100


def carry_out(arguments: Namespace) -> None:
    app = App(arguments)
    assert app.folder
    stats = [_stats_address(arguments.stats)] if arguments.stats else []
    experiment = Experiment(arguments, app, [{}])
    experiment.require_rounds_key()
    require_flower()
    out = destination(arguments.out, state_folder_of(app.folder)
                      / f"run-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl")
    if out.exists() and out.samefile(experiment.trace_file):
        raise Mistake(f"--out would overwrite the pilot, {out}. Name another file.")
    planner, screen = Planner(), Screen()
    machine = this_machine(planner)
    plan = plan_on(machine, experiment, planner)
    _show_plan(screen, experiment, plan, machine.description)

    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(b"")  # An earlier run's phases are not this one's.
    watcher = _Watcher(screen, planner, out, experiment.rounds,
                       plan.forecast["wall_clock"]["total_ms"]["p50"])
    run = Run(app.folder, plan.forecast["flower"]["federation_config"], [experiment.run_config({})],
              lift_cap=plan.lifts_cap)
    recording = Recording([str(out), *stats], app.rounds_key, plan.forecast["clients"])
    with screen.progress_bar():
        outcome = launch_recorded(run, recording, screen.pass_on, watcher.look)
    watcher.read_phases()
    if not watcher.phases and out.is_file():
        out.unlink()
    kept = f"The trace of its {count_of(watcher.rounds_done, 'round')} is in {out}."
    raise_unless_well(outcome, kept if watcher.phases else "")
    _show_ending(screen, experiment, plan, watcher, outcome)


def _stats_address(typed: str) -> str:
    address = typed if "://" in typed else f"http://{typed}"
    try:
        StatsRun(address, None)
    except ValueError as error:
        raise Mistake(f"--stats: {error}.") from None
    return address


def _show_plan(screen: Screen, experiment: Experiment, plan: MachinePlan, machine: str) -> None:
    forecast, rounds = plan.forecast, experiment.rounds
    screen.say("Run", f"{count_of(rounds, 'round') if rounds else 'Rounds'} of "
               f"{forecast['clients_per_round']:,} out of {count_of(forecast['clients'], 'client')}"
               f", on {count_of(forecast['workers'], 'worker')}"
               + f", with Flower's cap of {plan.settings['at_once']} lifted" * plan.lifts_cap)
    screen.say("Machine", machine)
    _report.show_time_and_memory(screen, experiment, plan)
    screen.command("Flower", forecast["flower"]["federation_config"])
    _report.show_remarks(screen, plan.remarks)
    screen.gap()


def _memory_of(pid: int) -> int:
    """Its share of each page, so that Ray's shared store counts once among the processes."""
    with contextlib.suppress(OSError):
        if found := re.search(r"^Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(),
                              re.MULTILINE):
            return int(found[1]) * 1024
    return 0


class _Watcher:
    def __init__(self, screen: Screen, planner: Planner, trace: Path, rounds: int | None,
                 planned_ms: float) -> None:
        self.start = time.monotonic()
        self.trace = GrowingTrace(trace)
        self.phases: list[Phase] = []  # without their jobs
        self.peak_bytes = dict.fromkeys(("all", "memory", "gpu_memory", "server_memory"), 0)
        self.rounds_done = 0
        self._screen, self._planner, self._rounds = screen, planner, rounds
        self._next_look = 0.0
        self._phases_forecast = 0
        self._end: float | None = None  # on the monotonic clock
        self._planned_ms = planned_ms

    def read_phases(self) -> None:
        for phase in self.trace.new_phases():
            jobs, peaks = phase["jobs"], self.peak_bytes
            for job in jobs:
                peaks["memory"] = max(peaks["memory"],
                                      job.get("memory", 0) + job.get("children_memory", 0))
                peaks["gpu_memory"] = max(peaks["gpu_memory"], job.get("gpu_memory", 0))
            peaks["server_memory"] = max(peaks["server_memory"], phase.get("server_memory", 0))
            self.phases.append({**{name: phase[name] for name in _TIMES if name in phase},
                                "jobs_left_out": len(jobs)})
            self.rounds_done = phase["round"]

    def look(self, progress: Progress) -> bool:
        self.read_phases()
        now = time.monotonic()
        if self._end is None and progress.jobs.sent:  # The plan's clock starts with round 1.
            self._end = now + self._planned_ms / 1000
        if now >= self._next_look:
            self.peak_bytes["all"] = max(self.peak_bytes["all"],
                                         sum(map(_memory_of, progress.pids())))
            self._forecast()
            self._next_look = now + max(_LOOK_EVERY_S,
                                        min(_PAUSE_PER_LOOK * (time.monotonic() - now), 30))
        self._show(progress.jobs.failed.total())
        return False

    def _forecast(self) -> None:
        if not self._rounds or len(self.phases) == self._phases_forecast:
            return
        self._phases_forecast = len(self.phases)
        with contextlib.suppress(Failure):  # The run matters more than its forecast.
            reply = self._planner.ask("run-progress", trace=self.phases, rounds=self._rounds)
            if reply["remaining_ms"]:
                last_end = self.trace.path.stat().st_mtime - time.time() + time.monotonic()
                self._end = last_end + reply["remaining_ms"]["p50"] / 1000

    def _show(self, failed: int) -> None:
        if self._end is None:
            return self._screen.progress(0, "Starting Flower")
        details = [count_of(failed, "failed job") if failed else "no failed job"]
        if not self._rounds:
            return self._screen.progress(0, f"{count_of(self.rounds_done, 'round')} done", *details)
        if (left_s := round(self._end - time.monotonic())) > 0 and self.rounds_done < self._rounds:
            details.insert(0, f"about {show_time(left_s * 1000)} left")
        self._screen.progress(self.rounds_done / self._rounds,
                              f"{self.rounds_done:,} of {count_of(self._rounds, 'round')}",
                              ", ".join(details))


def _compare(what: str, planned_bytes: float | None, used_bytes: float) -> list[list[str]]:
    if not planned_bytes or not used_bytes:
        return []
    share = used_bytes / planned_bytes
    return [[what, f"{show_bytes(used_bytes)} used", f"{show_bytes(planned_bytes)} planned",
             f"{share:.0%}" + ", over the plan" * (share > 1)]]


def _show_ending(screen: Screen, experiment: Experiment, plan: MachinePlan, watcher: _Watcher,
                 outcome: Outcome) -> None:
    jobs, peaks, phases = outcome.jobs, watcher.peak_bytes, watcher.phases
    workload: Json = plan.forecast["workload"]
    flower, client = plan.forecast["flower"], workload.get("client", {})
    screen.gap()
    screen.say("Done", f"{count_of(watcher.rounds_done, 'round')} and "
               f"{count_of(jobs.sent.total(), 'job')}, of which {jobs.failed.total() or 'none'} "
               "failed", "bold")
    whole_ms = (time.monotonic() - watcher.start) * 1000
    used_ms = phases[-1]["end_ms"] - phases[0]["start_ms"] if phases else whole_ms
    planned = (f", against a planned {show_range(plan.forecast['wall_clock']['total_ms'])}"
               if experiment.rounds else "")
    screen.say("Time", f"{show_time(used_ms)} used{planned}")
    screen.say("", f"{show_time(max(0, whole_ms - used_ms))} more before the first round and after "
               "the last", "dim")
    screen.table("Memory", [
        *_compare("in all", _report.planned_memory(workload, flower["pool_size"],
                                                   flower["overhead_memory"]), peaks["all"]),
        *_compare("a client", client.get("memory"), peaks["memory"]),
        *_compare("on a GPU", client.get("gpu_memory"), peaks["gpu_memory"]),
        *_compare("the driver", workload.get("driver_memory"), peaks["server_memory"])])
    if phases:
        screen.say("Trace", show_path(watcher.trace.path))
    for remark in outcome.remarks:
        first, *evidence = own_error(remark).splitlines()
        screen.say("Warning" if "failed" in first else "Note", first)
        for line in evidence:
            screen.pass_on(line)
