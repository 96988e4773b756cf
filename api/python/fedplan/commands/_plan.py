"""`fedplan plan`."""
import json
import os
import shlex
from argparse import Namespace
from pathlib import Path

from .._client import Json
from .._errors import Problem
from . import _report, _slurm
from ._app import App
from ._experiment import Experiment, MachinePlan, client_of, command_line, plan_on
from ._failures import Failure, Mistake
from ._machines import Machine, kinds_in, this_machine, typed_machine
from ._planner import Planner, without_none
from ._screen import Screen, complain
from ._units import count_of, show_time
from ._wording import Remark, remarks_of


def carry_out(arguments: Namespace) -> None:
    _check_flags(arguments)
    app = App(arguments, may_be_absent=bool(arguments.pilot))
    experiment = Experiment(arguments, app, app.sweep(arguments.sweep))
    if not experiment.rounds:
        raise Mistake(f"No run config has {app.rounds_key}. Say how many rounds with --rounds.")
    if arguments.script:
        experiment.require_rounds_key()
    if arguments.slurm or arguments.machines:
        _choose_cluster(experiment, Planner(), Screen())
    else:
        _plan_one_machine(experiment, Planner(), Screen())


def _given(arguments: Namespace, *names: str) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name in names
            if getattr(arguments, name) is not None and getattr(arguments, name) is not False]


def _check_flags(arguments: Namespace) -> None:
    typed = _given(arguments, "cpus", "memory", "gpus", *["gpu_memory"] * (not arguments.slurm))
    if len(places := [*typed[:1], *_given(arguments, "machines", "slurm")]) > 1:
        raise Mistake(f"{places[0]} and {places[1]} each say where the run goes. Give only one.")
    if not arguments.slurm and (flags := _given(arguments, "partition", "account", "qos", "sbatch",
                                                "max_time", "resume")):
        raise Mistake(f"{flags[0]} is for a Slurm job. Add --slurm.")
    for flag, value in (("--speed", arguments.speed), ("--gpu-memory", arguments.gpu_memory)):
        if isinstance(value, dict) and not arguments.slurm:
            raise Mistake(f"{flag} by name is for --slurm. Give one value.")
    if not arguments.slurm and not arguments.machines:
        if arguments.max_side_by_side:
            raise Mistake("One machine takes one run at a time. Leave out --max-side-by-side.")
        if arguments.setup and not arguments.script:
            raise Mistake("--setup is a line of the job. Add --script FILE.")
    if arguments.script:
        file = Path(os.path.expanduser(arguments.script))
        if file.is_dir() or not file.parent.is_dir():
            raise Mistake(f"--script: cannot write {file}. Name a file in a folder that exists.")


def _job_fields(experiment: Experiment) -> Json:
    """Of cluster-plan, without the offer."""
    arguments, app = experiment.arguments, experiment.app
    run_configs = [experiment.run_config(swept) for swept in experiment.sweep]
    return without_none({
        "run": experiment.run_fields(), "runs": len(run_configs), "client": client_of(arguments),
        "run_configs": run_configs if any(run_configs) else None,
        "app": str(app.folder) if app.folder else None,
        "deadline_ms": arguments.deadline and arguments.deadline * 1000,
        "max_time_ms": arguments.max_time and arguments.max_time * 1000,
        "max_side_by_side": arguments.max_side_by_side, "resume": arguments.resume or None,
        "setup": arguments.setup, "sbatch": arguments.sbatch})


def _refuse_if_strict(arguments: Namespace, remarks: list[Remark]) -> None:
    warnings = [f"{remark.text} [{remark.code}]" for remark in remarks if remark.kind == "Warning"]
    if arguments.strict and warnings:
        raise Failure("\n".join(["--strict refuses this plan, for "
                                 f"{count_of(len(warnings), 'warning')}:", *warnings]))


def _write_script(arguments: Namespace, script: str) -> str:
    """Returns the file's name for a command line."""
    file = Path(os.path.expanduser(arguments.script))
    file.write_text(script, "utf-8")
    return shlex.quote(str(file))


def _print_json(reply: Json, remarks: list[Remark]) -> None:
    """What the commands have to add is no part of the reply."""
    print(json.dumps(reply, indent=2))
    in_reply = remarks_of(reply)
    for remark in remarks:
        if remark not in in_reply:
            complain(f"{remark.kind}: {remark.text}")


def _as_kind(machine: Machine, plan: MachinePlan, speed: float | None) -> Json:
    kind = {"name": "this machine", "num_cpus": machine.cpus, "memory": machine.memory,
            "max_count": 1, "speed": speed or 1}
    if places := plan.settings["nodes"][0].get("gpu_places"):
        client_bytes = plan.settings["client"].get("gpu_memory")
        kind["num_gpus"] = len(places)
        if client_bytes:  # The reply gives each GPU's memory as the clients that it holds.
            kind["gpu_memory"] = [count * client_bytes for count in places]
    return kind


def _check_deadline(experiment: Experiment, plan: MachinePlan) -> None:
    deadline_s = experiment.arguments.deadline
    latest_ms = plan.forecast["wall_clock"]["total_ms"]["p95"] * len(experiment.sweep)
    if deadline_s and latest_ms > deadline_s * 1000:
        raise Failure(f"--deadline is {show_time(deadline_s * 1000)}, and on this machine it may "
                      f"take {show_time(latest_ms)}. Lower --rounds, or look for a larger one with "
                      "--cpus, --machines or --slurm.")


def _plan_one_machine(experiment: Experiment, planner: Planner, screen: Screen) -> None:
    arguments = experiment.arguments
    is_typed = _given(arguments, "cpus", "memory", "gpus", "gpu_memory")
    machine = typed_machine(arguments, planner) if is_typed else this_machine(planner)
    plan = plan_on(machine, experiment, planner)
    if plan.lifts_cap:
        plan.remarks.append(Remark(
            "Note", f"Flower runs at most {plan.settings['at_once']} clients at once there. "
            "fedplan run and --script lift that cap. Under flwr run, call "
            "fedplan.flower.lift_concurrency_cap() at the top of client_app.py."))
    _check_deadline(experiment, plan)
    _refuse_if_strict(arguments, plan.remarks)
    script = arguments.script and _write_script(arguments, planner.script(
        **{**_job_fields(experiment), "deadline_ms": None},
        machines=[_as_kind(machine, plan, arguments.speed)], uncapped=plan.lifts_cap))
    if arguments.json:
        return _print_json(plan.forecast, plan.remarks)
    _report.show_workload(screen, experiment, plan.forecast["workload"])
    _report.show_sweep(screen, experiment)
    screen.say("Machine", machine.description)
    screen.gap()
    _report.show_time_and_memory(screen, experiment, plan)
    _report.show_pools(screen, plan)
    screen.command("Flower", _report.flower_command(experiment,
                                                    plan.forecast["flower"]["federation_config"]))
    _report.show_remarks(screen, plan.remarks)
    runs = len(experiment.sweep)
    if script:
        screen.command("Next", f"bash {script}" if runs == 1 else
                       f"for run in $(seq 0 {runs - 1}); do bash {script} $run; done")
    elif runs > 1:
        screen.say("Next", "Add --script FILE for a job that starts these runs.")
    elif machine.is_this_one and experiment.app.folder:
        screen.command("Next", command_line(
            "run", arguments, rounds=arguments.rounds if experiment.sets_rounds else None))


def _ask_lifting_cap(planner: Planner, fields: Json) -> Json:
    """Sets `uncapped` in `fields` if Flower's cap limits the choice. The script then lifts it."""
    try:
        reply = planner.ask("cluster-plan", **fields)
        if all(warning["code"] != "flower_concurrency_cap" for warning in reply["warnings"]):
            return reply
    except Failure as failure:
        problem = failure.__cause__
        if not isinstance(problem, Problem) or problem.code != "deadline_unreachable":
            raise
    fields["uncapped"] = True
    return planner.ask("cluster-plan", **fields)


def _choose_cluster(experiment: Experiment, planner: Planner, screen: Screen) -> None:
    arguments = experiment.arguments
    offer, own = (_slurm.gather(arguments) if arguments.slurm
                  else (kinds_in(arguments.machines, arguments.speed), []))
    fields = {**offer, **_job_fields(experiment)}
    reply = _ask_lifting_cap(planner, fields)
    said = {remark.code for remark in own}
    # One --speed went to each partition, also to those that a client cannot use.
    remarks = [*experiment.remarks, *own, *(
        remark for remark in remarks_of(reply) if remark.code not in said
        and not (remark.text.startswith("--speed has") and isinstance(arguments.speed, float)))]
    _refuse_if_strict(arguments, remarks)
    script = arguments.script and _write_script(arguments, planner.script(**fields))
    if arguments.json:
        return _print_json(reply, remarks)
    _report.show_workload(screen, experiment, reply["workload"])
    _report.show_sweep(screen, experiment)
    screen.gap()
    _report.show_choice(screen, reply)
    _report.show_rejected(screen, reply["rejected"])
    screen.command("Flower", reply["best"]["federation_config"])
    _report.show_remarks(screen, remarks)
    if not script:
        screen.say("Next", "Add --script FILE for the job, which starts Ray and Flower so.")
    elif arguments.slurm:
        screen.command("Next", f"sbatch {script}")
    elif reply["best"]["machines_per_run"] > 1 or reply["runs"] > 1:
        screen.say("Next", f"The top of {script} says how to start it on each machine.")
    else:
        screen.command("Next", f"bash {script}")
