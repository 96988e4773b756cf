"""`fedplan pilot`: two short runs of the app.

The first has one worker, which any machine can hold, and learns a client's memory from a few jobs.
The second has the pool that fits, so that its times include the sharing of cores and GPUs. It goes
on until the engine has seen enough, and only its trace is kept.
"""
import json
import os
import shutil
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from .._client import Json
from .._launcher.run import Outcome, Progress, Run
from ._app import App, config_text
from ._experiment import cap_holds_back, command_line, pool_on, settle_pool
from ._failures import Failure, Mistake
from ._inside import Recording
from ._launching import launch_recorded, raise_unless_well, require_flower
from ._machines import this_machine
from ._planner import Planner
from ._report import show_remarks
from ._sampling import Sampling
from ._screen import Screen
from ._traces import GrowingTrace, Phase, destination, last_pilot_of, show_path
from ._units import count_of, show_bytes, show_time
from ._wording import Remark, remarks_of
from ._workplace import make_workplace

_JOBS_FOR_MEMORY = 3
# More than the engine ever waits for. The app is stopped, so it saves no final model.
_LEAST_ROUNDS = 30
_STOPPING_S = 3
_NO_TRACE = "No trace was kept."


def carry_out(arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="fedplan-pilot.", ignore_cleanup_errors=True) as folder:
        _Pilot(arguments, Path(folder)).carry_out()


class _Pilot:
    def __init__(self, arguments: Namespace, scratch: Path) -> None:
        self._start = time.monotonic()
        self._arguments, self._scratch, self._screen = arguments, scratch, Screen()
        self._app = app = App(arguments)
        assert app.folder
        self._folder = app.folder
        self._remarks: list[Remark] = []
        self._overrides = dict(app.overrides)
        if app.can_set_rounds():
            self._overrides[app.rounds_key] = max(app.rounds_in(app.config) or 0, _LEAST_ROUNDS)
        self._clients, self._clients_source = (
            (arguments.clients, "") if arguments.clients else app.configured_clients())
        require_flower()
        self._planner = Planner()
        self._machine = this_machine(self._planner)
        # A wrong flag is to be refused now, and not after the first run.
        self._planner.ask("flower-settings", **pool_on(self._machine, arguments),
                          clients=self._clients)
        self._out = destination(arguments.out, last_pilot_of(app.folder))
        self._workplace, linked = make_workplace(scratch, app.folder)
        if large := [path.name for path in linked if path.is_relative_to(app.folder)]:
            self._remarks.append(Remark(
                "Note", f"The pilot worked on a copy of the app's folder, but {', '.join(large)} "
                "was too large to copy. What the app wrote there stays."))
        self._samples_file = scratch / "samples.json"
        self._sampling = Sampling()
        self._phases: list[Phase] = []

    def carry_out(self) -> None:
        screen = self._screen
        source = f" ({self._clients_source})" * bool(self._clients_source)
        screen.say("Pilot", f"{self._folder.name}, with {count_of(self._clients, 'client')}{source}"
                   f", for up to {show_time(self._arguments.budget * 1000)}")
        screen.say("Machine", self._machine.description)
        with screen.progress_bar():
            settings = self._learn_memory()
            lifts_cap = cap_holds_back(settings)
            client = settings["workload"].get("client", {})
            needs = [f"{show_bytes(client[name])} {where}" for name, where in
                     (("memory", "for a client"), ("gpu_memory", "on a GPU")) if client.get(name)]
            workers = settings["pool_size"] if lifts_cap else settings["at_once"]
            screen.say("Memory", f"{' and '.join(needs) or 'unknown'}, so the pool has "
                       f"{count_of(workers, 'worker')}")
            progress = self._time_rounds(settings["federation_config"], workers, lifts_cap)
        self._keep_trace()
        self._summarize(progress)

    def _left_s(self) -> float:
        return float(self._arguments.budget - _STOPPING_S - (time.monotonic() - self._start))

    def _trace(self) -> str:
        return "".join(json.dumps(phase, separators=(",", ":")) + "\n" for phase in self._phases)

    def _limit_jobs(self, most_jobs: dict[str, int]) -> None:
        """The app may read the file at any moment, so it is replaced whole."""
        draft = self._samples_file.with_suffix(".new")
        draft.write_text(json.dumps(most_jobs))
        draft.replace(self._samples_file)

    def _launch(self, federation_config: str, recording: Recording, workers: int, lifts_cap: bool,
                is_done: Callable[[Progress, bool], bool]) -> Outcome:
        """`is_done` is also told whether a phase has ended since it was last asked."""
        trace, self._phases = GrowingTrace(Path(recording.destinations[0])), []
        loss = ""

        def read_phases() -> bool:
            for phase in (new := trace.new_phases()):
                self._phases.append(phase)
                self._sampling.learn(phase, workers)
            return bool(new)

        def watch(progress: Progress) -> bool:
            nonlocal loss
            has_paused = bool(recording.pause_file and os.path.exists(recording.pause_file))
            has_news = read_phases()
            if has_news and not self._has_trained() and progress.jobs.failed["train"]:
                loss = progress.jobs.fatal_loss()
            return is_done(progress, has_news) or has_paused or bool(loss) or self._left_s() <= 0

        # What the app writes beside its code goes to FLWR_HOME, and is not to be kept either.
        run = Run(self._folder, federation_config, [config_text(self._overrides)],
                  cwd=self._workplace, env={"FLWR_HOME": str(self._scratch / "flwr")},
                  lift_cap=lifts_cap)
        outcome = launch_recorded(run, recording, lambda line: None, watch)
        if loss:
            outcome.state, outcome.cause = "failed", loss
        elif outcome.state != "stopped":  # Stopping makes the jobs fail that were running.
            read_phases()
        return outcome

    def _has_trained(self) -> bool:
        return any(phase["jobs"] for phase in self._phases if phase["phase"] == "train")

    def _show_progress(self, step: str, details: str = "") -> None:
        spent_s = time.monotonic() - self._start
        self._screen.progress(spent_s / self._arguments.budget, step,
                              f"{details}{', ' * bool(details)}{spent_s:.0f} s so far")

    def _refuse_budget(self, lacking: str) -> Failure:
        budget_s, is_whole = self._arguments.budget, self._arguments.whole_rounds
        return Failure(f"The budget of {show_time(budget_s * 1000)} ended before {lacking}. Give a "
                       f"larger one, such as --budget {max(2, round(budget_s * 3 / 60))}min"
                       f"{', or leave out --whole-rounds' * is_whole}. {_NO_TRACE}")

    def _learn_memory(self) -> Json:
        paused = self._scratch / "paused"
        self._limit_jobs({"train": _JOBS_FOR_MEMORY, "evaluate": _JOBS_FOR_MEMORY})
        recording = Recording([str(self._scratch / "memory.jsonl")], self._app.rounds_key,
                              str(self._samples_file), str(paused), self._arguments.whole_rounds)
        cpus = self._arguments.client_cpus or 1

        def is_done(progress: Progress, has_news: bool) -> bool:
            self._show_progress("Learning a client's memory on one worker")
            return False

        outcome = self._launch(
            f"num-supernodes={self._clients} client-resources-num-cpus={cpus} "
            f"client-resources-num-gpus={min(self._machine.gpus, 1)} init-args-num-cpus={cpus}",
            recording, 1, False, is_done)
        has_trained = self._has_trained()
        # A strategy may fail on so few replies. One that is broken fails in the next run too.
        if outcome.state == "failed" and has_trained and any("wanted" in p for p in self._phases):
            shutil.rmtree(outcome.logs or self._scratch / "logs", ignore_errors=True)
        else:
            raise_unless_well(outcome, self._folder, _NO_TRACE)
        if not has_trained and outcome.state == "stopped":
            raise self._refuse_budget(f"{_JOBS_FOR_MEMORY} clients had trained")
        if not has_trained:
            raise Failure("The app ended with no round of training that fedplan could see. It "
                          "records the jobs of type train that send_and_receive sends.")
        return settle_pool(self._machine, self._arguments, self._planner,
                           {"pilot": self._trace()})[1]

    def _time_rounds(self, federation_config: str, workers: int, lifts_cap: bool) -> Json:
        """Returns run-progress's reply for the rounds that ended."""
        samples = not self._arguments.whole_rounds
        recording = Recording([str(self._scratch / "rounds.jsonl")], self._app.rounds_key,
                              str(self._samples_file) if samples else None)
        # Flower takes about as long to start as it did before.
        busy_ms = sum(job["end_ms"] - job["start_ms"] for phase in self._phases
                      for job in phase["jobs"][1:])
        starting_ms = (time.monotonic() - self._start) * 1000 - busy_ms
        self._limit_jobs(self._sampling.most_jobs(workers, 0, self._left_s() * 1000 - starting_ms))
        seen: Json = {"rounds_done": 0, "enough": False}

        def is_done(progress: Progress, has_news: bool) -> bool:
            if has_news:
                seen.update(self._planner.ask("run-progress", trace=self._trace()))
                self._limit_jobs(self._sampling.most_jobs(workers, seen["rounds_done"],
                                                          self._left_s() * 1000))
            done = progress.jobs.succeeded.total()
            self._show_progress(f"Timing round {seen['rounds_done'] + 1}", count_of(done, "job"))
            return bool(seen["enough"])

        outcome = self._launch(federation_config, recording, workers, lifts_cap, is_done)
        aftermath = _NO_TRACE
        if outcome.state == "failed" and any("wanted" in phase for phase in self._phases):
            aftermath += " If the strategy needs each client's reply, add --whole-rounds."
        raise_unless_well(outcome, self._folder, aftermath)
        seen.update(self._planner.ask("run-progress", trace=self._trace()))
        if not seen["warm_rounds"] and outcome.state == "stopped":
            raise self._refuse_budget("a warm round had been timed")
        if not seen["warm_rounds"]:
            raise Mistake(f"The app ended after {count_of(seen['rounds_done'], 'round')}, and a "
                          "pilot needs several. Name the key of its rounds with --rounds-key.")
        if seen["jobs_failed"]:
            error = outcome.jobs.first_error.rpartition("\n")[2]
            self._remarks.append(Remark(
                "Warning", f"{count_of(seen['jobs_failed'], 'job')} failed, so a plan knows only "
                f"the others. The first error: {error}", "jobs_missing"))
        if not seen["enough"]:
            fix = "Give a larger --budget." if outcome.state == "stopped" else "Allow more rounds."
            self._remarks.append(Remark(
                "Warning", "The pilot ended before it had enough warm rounds, so a plan is less "
                f"sure. {fix}", "short_pilot"))
        return seen

    def _keep_trace(self) -> None:
        """An earlier pilot stays until this one is whole."""
        if self._out.exists() and not self._out.is_file():
            self._out.write_text(self._trace())
            return
        out = self._out.resolve()
        draft = out.with_name(f".{out.name}.new")
        draft.write_text(self._trace())
        draft.replace(out)

    def _summarize(self, progress: Json) -> None:
        screen, arguments = self._screen, self._arguments
        screen.say("Measured", f"{count_of(progress['rounds_done'], 'round')}, "
                   f"{progress['warm_rounds']} of them warm, and "
                   f"{count_of(sum(len(phase['jobs']) for phase in self._phases), 'job')}, in "
                   f"{show_time((time.monotonic() - self._start) * 1000)}")
        if sampled := [phase for phase in self._phases if "wanted" in phase]:
            last = max(reversed(sampled), key=lambda phase: bool(phase["phase"] == "train"))
            self._remarks.append(Remark(
                "Note", f"Whole rounds would have passed the budget, so a phase went to "
                f"{last['sent']:,} of its {last['wanted']:,} clients. Plans are for all of them."))
        screen.say("Trace", show_path(self._out))
        said = {"pace_changed", *(remark.code for remark in self._remarks)}
        show_remarks(screen, [*self._remarks, *self._machine.remarks, *(
            remark for remark in remarks_of(progress) if remark.code not in said)])
        screen.command("Next", command_line("plan", arguments, pilot=arguments.out, clients=None,
                                            rounds=self._app.rounds_in(self._app.config) or "N"))
