"""Lays out a plan."""
import re
import shlex
from collections.abc import Iterable

from .._client import Json
from ._experiment import Experiment, MachinePlan
from ._screen import Screen
from ._units import count_of, show_bytes, show_range, show_time
from ._wording import Remark, in_own_words

_MOST_LISTED = 6
# How each value of the workload is shown, and the flag that types it.
_VALUES = {
    "clients": ("{count:,} client{s}", "--clients"),
    "clients_per_round": ("{count:,} in training each round", ""),
    "evaluate_per_round": ("{count:,} in evaluation each round", ""),
    "total_rows": ("{count:,} row{s} in all", ""),
    "model_bytes": ("{size} of model", ""),
    "client/memory": ("{size} for a client", "--client-memory"),
    "client/gpu_memory": ("{size} on a GPU for a client", "--client-gpu-memory"),
    "driver_memory": ("{size} for the driver", ""),
}
_SOURCES = {"pilot": "the pilot", "scaled": "scaled from the pilot", "default": "a default"}
_LIMITS = {"num_cpus": "more CPUs", "memory": "more memory", "num_gpus": "more GPUs",
           "gpu_memory": "more GPU memory"}


def show_workload(screen: Screen, experiment: Experiment, workload: Json) -> None:
    """What the run was taken to be, and where each value came from."""
    values = {**workload, **{f"client/{name}": amount
                             for name, amount in workload.get("client", {}).items()}}
    rows = [[count_of(experiment.rounds or 0, "round"), experiment.rounds_source]]
    for name, (text, flag) in _VALUES.items():
        if value := values.get(name):
            source = workload["sources"][name]
            rows.append([text.format(count=round(value), size=show_bytes(value),
                                     s="s" * (value != 1)), _SOURCES.get(source, flag or source)])
    if isinstance(speed := experiment.arguments.speed, float):
        rows.append([f"{speed:g} times the pilot's speed", "--speed"])
    if work := experiment.arguments.work:
        rows.append([f"{work:g} times the pilot's training", "--work"])
    screen.table("Run", rows)


def show_sweep(screen: Screen, experiment: Experiment) -> None:
    if not experiment.sweep[0]:
        return
    screen.say("Sweep", f"{count_of(len(experiment.sweep), 'run')}, each taken to be as long as "
               "the others")
    for swept in experiment.sweep[:_MOST_LISTED]:
        screen.say("", experiment.run_config(swept), "dim")
    if (more := len(experiment.sweep) - _MOST_LISTED) > 0:
        screen.say("", f"and {more:,} more", "dim")


def planned_memory(workload: Json, workers: int, overhead_bytes: float) -> float:
    return float(workers * workload.get("client", {}).get("memory", 0) + overhead_bytes)


def _show_memory(screen: Screen, workload: Json, workers: int, overhead_bytes: float) -> None:
    client, server = workload.get("client", {}), workload.get("driver_memory", 0)
    if client.get("memory"):
        screen.say("Memory", f"{show_bytes(planned_memory(workload, workers, overhead_bytes))}: "
                   f"{count_of(workers, 'worker')} of {show_bytes(client['memory'])}, "
                   f"{show_bytes(server)} for the driver and {show_bytes(overhead_bytes - server)} "
                   "for Ray")
    if client.get("gpu_memory"):
        screen.say("", f"{show_bytes(workers * client['gpu_memory'])} on GPUs")


def show_time_and_memory(screen: Screen, experiment: Experiment, plan: MachinePlan) -> None:
    total_ms, flower = plan.forecast["wall_clock"]["total_ms"], plan.forecast["flower"]
    runs = len(experiment.sweep)
    if runs > 1:
        screen.say("Time", f"{show_range(total_ms, runs)}, one run after another", "bold")
        screen.say("", f"{show_range(total_ms)}, for each")
    elif experiment.rounds:
        screen.say("Time", show_range(total_ms), "bold")
    if experiment.rounds and (pilot := plan.forecast["pilot"])["drift_widens_range"]:
        screen.say("", "The range is wide because the machine's speed drifted by "
                   f"{pilot['drift']:.0%} during the pilot.", "dim")
    _show_memory(screen, plan.forecast["workload"], flower["pool_size"], flower["overhead_memory"])


def show_pools(screen: Screen, plan: MachinePlan) -> None:
    workers, points = plan.forecast["workers"], plan.forecast["scaling"]
    lacking = _LIMITS.get(plan.settings["nodes"][0].get("limited_by"), "a larger machine")

    def remark(count: int) -> str:
        if count == workers:
            return "chosen"
        if plan.lifts_cap and count == plan.settings["at_once"]:
            return "under Flower's cap"
        return f"needs {lacking}" if count > workers else ""

    sizes = [point["workers"] for point in points]
    screen.table("Pools", [[count_of(point["workers"], "worker"), show_time(point["total_ms"]),
                            remark(point["workers"])] for point in points],
                 sizes.index(workers) if workers in sizes else None)


def flower_command(experiment: Experiment, federation_config: str) -> str:
    run_config = experiment.run_config(experiment.sweep[0])
    return shlex.join(["flwr", "run", experiment.app.name, "--stream",
                       *(["--run-config", run_config] if run_config else []),
                       "--federation-config", federation_config])


def _place(choice: Json) -> str:
    if "sbatch" not in choice:
        return f"{choice['machines_per_run']} x {choice['machine']}"
    job = choice["sbatch"]
    gpus = f", {job['gpus']} {job.get('gpu_type', 'GPU')}" if job["gpus"] else ""
    return (f"{choice['partition']}: {choice['machines_per_run']} x "
            f"({count_of(job['cpus'], 'CPU')}{gpus})")


def _price(choice: Json, unit: str) -> str:
    amount = f"{choice['price']:,.2f}" if choice["price"] >= 0.1 else f"{choice['price']:.2g}"
    return amount if unit == "price" else f"{amount} {unit[:3].upper()}{unit[3:]}"


def _names(choice: Json) -> str:
    labels = {"partition": "partition", "account": "account", "qos": "QOS"}
    return ", ".join(f"{label} {choice[name]}" for name, label in labels.items() if name in choice)


def _show_job(screen: Screen, best: Json) -> None:
    job = best["sbatch"]
    gpus = f", {count_of(job['gpus'], 'GPU')}" if job["gpus"] else ""
    kind = f" ({job['gpu_type']})" if "gpu_type" in job else ""
    screen.say("Job", f"{count_of(best['machines_per_run'], 'node')} with "
               f"{count_of(job['cpus'], 'CPU')}, {show_bytes(job['memory'])}{gpus}{kind}, for up "
               f"to {show_time(job['time_ms'])}, in {_names(best)}")
    if best.get("jobs_per_run", 1) > 1:
        screen.say("", f"A run is a chain of {best['jobs_per_run']} such jobs, each of which goes "
                   "on from the last checkpoint.")


def show_choice(screen: Screen, reply: Json) -> None:
    best, runs = reply["best"], reply["runs"]
    if "sbatch" in best:
        _show_job(screen, best)
    else:
        screen.say("Machines", _place(best) + " for each run" * (runs > 1))
    queue = ", plus the wait in the queue" * ("sbatch" in best)
    screen.say("Time", show_range(best["total_ms"]) + queue, "bold")
    if runs > 1:
        screen.say("", f"{show_range(best['run_ms'])}, for each run, with "
                   f"{best['side_by_side']:,} at a time")
    if "overhead_memory" in best:
        _show_memory(screen, reply["workload"], best["pool_size"], best["overhead_memory"])
    screen.say("Price", _price(best, reply["price_unit"]))
    _show_runners_up(screen, reply)


def _show_runners_up(screen: Screen, reply: Json) -> None:
    def identity(choice: Json) -> tuple[object, ...]:
        return _place(choice), choice["side_by_side"], choice.get("account"), choice.get("qos")

    best = reply["best"]
    others = [choice for choice in reply["choices"] if identity(choice) != identity(best)]
    slower = [choice for choice in others if choice["total_ms"]["p50"] > best["total_ms"]["p50"]]
    faster = [choice for choice in others if choice not in slower]
    if len(faster) > _MOST_LISTED - 2:
        faster = [*faster[:_MOST_LISTED - 3], faster[-1]]
    listed = [*slower[-1:], best, *faster]
    if len(listed) > 1:
        screen.table("Choices", [
            [_place(choice), f"{choice['side_by_side']:,} at a time" * (reply["runs"] > 1),
             count_of(choice["at_once"], "worker"), show_time(choice["total_ms"]["p50"]),
             _price(choice, reply["price_unit"]),
             "chosen" if choice is best else "" if choice["meets_deadline"] else "too late"]
            for choice in listed], len(slower[-1:]))
    if faster and "deadline_ms" not in reply:
        screen.say("", "The cheapest is chosen. For a faster one, give --deadline.", "dim")


def show_rejected(screen: Screen, rejected: list[Json]) -> None:
    """Only what cannot be used. What another choice merely beats is no news."""
    reasons = []
    for each in rejected:
        if not re.match("at each size, another|another account or QOS", each["reason"]):
            name = each["machine"]
            if "partition" in each:
                name = f"{name} nodes in {_names(each)}"
            reasons.append(f"{name}: {in_own_words(each['reason'])}")
    for index, reason in enumerate(reasons[:_MOST_LISTED]):
        screen.say("" if index else "Left out", reason, "dim")
    if len(reasons) > _MOST_LISTED:
        screen.say("", f"and {len(reasons) - _MOST_LISTED:,} more, which --json lists", "dim")


def show_remarks(screen: Screen, remarks: Iterable[Remark]) -> None:
    for remark in sorted(remarks, key=lambda remark: remark.kind != "Warning"):
        screen.say(remark.kind, remark.text + (f" [{remark.code}]" if remark.code else ""))
