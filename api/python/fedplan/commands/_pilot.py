"""`fedplan pilot`."""
import tempfile
from argparse import Namespace
from pathlib import Path

from .._client import Json
from .._launcher.run import Outcome
from ._app import App
from ._experiment import cap_holds_back, command_line, pool_on, settle_pool
from ._launching import require_flower
from ._machines import this_machine
from ._pilot_runs import PilotRuns
from ._planner import Planner
from ._report import show_remarks
from ._screen import Screen
from ._traces import Phase, destination, last_pilot_of, show_path
from ._units import count_of, show_bytes, show_time
from ._wording import Remark
from ._workplace import make_workplace


def carry_out(arguments: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="fedplan-pilot.", ignore_cleanup_errors=True) as folder:
        _pilot(arguments, Path(folder))


def _pilot(arguments: Namespace, scratch: Path) -> None:
    app, screen = App(arguments), Screen()
    assert app.folder
    runs = PilotRuns(arguments, app, scratch, screen)
    out = destination(arguments.out, last_pilot_of(app.folder))
    require_flower()
    clients, source = (arguments.clients, "") if arguments.clients else app.configured_clients()
    planner = Planner()
    machine = this_machine(planner)
    # A wrong flag is to be refused now, and not after the first run.
    planner.ask("flower-settings", **pool_on(machine, arguments), clients=clients)
    screen.say("Pilot", f"{app.folder.name}, with {count_of(clients, 'client')}"
               f"{source and f' ({source})'}, for up to {show_time(arguments.budget * 1000)}")
    screen.say("Machine", machine.description)

    workplace, linked = make_workplace(scratch, app.folder)
    with screen.progress_bar():
        runs.learn_memory(workplace, clients, machine.gpus > 0)
        _, settings = settle_pool(machine, arguments, planner,
                                  {"pilot": runs.trace(), "clients": clients})
        lifts_cap = cap_holds_back(settings)
        workers = settings["pool_size"] if lifts_cap else settings["at_once"]
        screen.say("Memory", f"{_needs(settings)}, and the pool has {count_of(workers, 'worker')}")
        seen, outcome = runs.time_rounds(workplace, settings["federation_config"], clients,
                                         workers, lifts_cap, planner)
    _keep(runs.trace(), out)

    rounds, jobs = runs.phases[-1]["round"], sum(len(phase["jobs"]) for phase in runs.phases)
    screen.say("Measured", f"{count_of(rounds, 'round')}, {seen['warm_rounds']} of "
               f"them warm, and {count_of(jobs, 'job')}, in {show_time(runs.spent_s() * 1000)}")
    screen.say("Trace", show_path(out))
    large = [path.name for path in linked if path.is_relative_to(app.folder)]
    show_remarks(screen, [*_doubts(seen, outcome), *_notes(runs.phases, large), *machine.remarks])
    screen.command("Next", command_line("plan", arguments, pilot=arguments.out, clients=None,
                                        rounds=app.rounds_in(app.config) or "N"))


def _needs(settings: Json) -> str:
    client = settings["workload"].get("client", {})
    if not client.get("memory"):
        return "unknown"
    on_gpu = f" and {show_bytes(client['gpu_memory'])} on a GPU" if client.get("gpu_memory") else ""
    return f"{show_bytes(client['memory'])}{on_gpu} for a client"


def _keep(trace: str, out: Path) -> None:
    """An earlier pilot stays until this one is whole. A pipe or a device cannot be replaced."""
    if out.exists() and not out.is_file():
        out.write_text(trace)
        return
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.new")
    draft.write_text(trace)
    draft.replace(out)


def _doubts(seen: Json, outcome: Outcome) -> list[Remark]:
    doubts = []
    if seen["jobs_missing"]:
        error = outcome.jobs.first_error.rpartition("\n")[2] if seen["jobs_failed"] else ""
        doubts.append(Remark(
            "Warning", f"{seen['jobs_missing']:,} of {seen['jobs_sent']:,} jobs were lost, so a "
            f"plan knows only the others.{error and f' The first error: {error}'}", "jobs_missing"))
    if not seen["enough"]:
        fix = "Give a larger --budget." if outcome.state == "stopped" else "Allow more rounds."
        doubts.append(Remark("Warning", "The pilot ended before it had enough warm rounds, so a "
                             f"plan is less sure. {fix}", "short_pilot"))
    return doubts


def _notes(phases: list[Phase], too_large: list[str]) -> list[Remark]:
    notes = []
    if sampled := [phase for phase in phases if "wanted" in phase]:
        last = ([phase for phase in sampled if phase["phase"] == "train"] or sampled)[-1]
        notes.append(Remark(
            "Note", "Whole rounds would have passed the budget, so a phase went to "
            f"{last['sent']:,} of its {last['wanted']:,} clients. Plans are for all of them."))
    if too_large:
        notes.append(Remark(
            "Note", f"The pilot worked on a copy of the app's folder, but {', '.join(too_large)} "
            "was too large to copy. What the app wrote there stays."))
    return notes
