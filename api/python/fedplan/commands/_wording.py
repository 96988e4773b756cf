"""Puts the engine's warnings and refusals in the words of the commands' flags.

The engine says what is wrong, with the figures, and then what to change in its request. The first
part is kept. The second is replaced, by the message's code and the field that it points at.
"""
import re
from typing import NamedTuple

from .._client import Json
from .._errors import Problem
from ._failures import Failure, Mistake
from ._units import show_bytes


class Remark(NamedTuple):
    kind: str  # "Warning" or "Note"
    text: str
    code: str = ""


# A pointer, without the part that says which of a request's halves it is in, and its flag.
_FLAGS = {
    "pilot": "--pilot", "clients": "--clients", "training/rounds": "--rounds", "work": "--work",
    "deadline_ms": "--deadline", "runs": "--sweep", "run_configs": "--run-config",
    "nodes/0/num_cpus": "--cpus", "nodes/0/memory": "--memory", "nodes/0/num_gpus": "--gpus",
    "nodes/0/gpu_memory": "--gpu-memory", "gpu_memory": "--gpu-memory", "machines": "--machines",
    "client/num_cpus": "--client-cpus", "client/memory": "--client-memory",
    "client/gpu_memory": "--client-gpu-memory",
    "slurm/partition": "--partition", "slurm/account": "--account", "slurm/use_qos": "--qos",
    "max_time_ms": "--max-time", "max_side_by_side": "--max-side-by-side", "setup": "--setup",
    "sbatch": "--sbatch", "resume": "--resume", "speed": "--speed", "speeds": "--speed",
}
_LISTINGS = {
    "slurm/nodes": "scontrol show nodes", "slurm/partitions": "scontrol show partitions",
    "slurm/qos": "sacctmgr show qos", "slurm/associations": "sacctmgr show assoc",
    "slurm/user": "sacctmgr show user", "nvidia_smi": "nvidia-smi",
    "nodes/0/nvidia_smi": "nvidia-smi",
}
_PILOT_THERE = "Run fedplan pilot on such a machine."
# By code, or by code and flag.
_ADVICE = {
    "short_pilot": "Run fedplan pilot with a larger --budget.",
    "jobs_missing": "Mend the cause, and run fedplan pilot again.",
    "stall_left_out": "Run fedplan pilot again to find out.",
    "cost_extrapolated": "Run fedplan pilot with these --clients.",
    "memory_extrapolated": "Run fedplan pilot with these --clients, or give --client-memory.",
    "memory_extrapolated --client-memory": "Run fedplan pilot with a larger --budget, or give the "
                                           "largest client's --client-memory.",
    "memory_not_counted --machines": "Add it to each machine of --machines.",
    "memory_not_counted --client-memory": "Give --client-memory.",
    "memory_not_counted --client-gpu-memory": "Give --client-gpu-memory.",
    "gpu_memory_unknown": "Give --gpu-memory.",
    "gpu_sharing_unmeasured": _PILOT_THERE,
    "core_sharing_unmeasured": _PILOT_THERE,
    "speed_assumed": "Run fedplan pilot there, or give --speed.",
    "gpus_unused": "If the app can use one, run fedplan pilot on a GPU, or give "
                   "--client-gpu-memory.",
    "ignored_field --work": "Run fedplan pilot with the longer jobs instead.",
}
_ADVISES = re.compile(r"(Give|Record|Add|Leave|Call|Say|Set|Find|Mend|Time|To lift|If the app)\b")
_VERB = re.compile(r"(is|has|must|makes|counts|needs|lists|asks|cannot|reads|holds)\b")
# The request's fields where they stand in a sentence. A phrase that is not here stays as it is.
_PHRASES = {
    r"[Aa]dd gpu_memory for (it|each node)": "Give --gpu-memory",
    r"(the client's |client\.)gpu_memory": "--client-gpu-memory",
    r"the client's \"memory\"|The client's \"memory\"|client\.memory": "--client-memory",
    r"The client's \"gpu_memory\"": "--client-gpu-memory",
    r"a lower clients_per_round": "a smaller cohort",
    r"lower clients_per_round": "train fewer clients in a round",
    r"\"?\b(slurm\.)?use_qos\b\"?": "--qos",
    r"\bslurm\.(account|partition)\b|\"(account|partition)\"": r"--\1\2",
    r"\"?\bmax_time_ms\b\"?": "--max-time",
    r"\"?\bmax_side_by_side\b\"?": "--max-side-by-side",
    r"\"?\bdeadline_ms\b\"?": "--deadline",
    r"(set|send) \"resume\"(: true)?": "give --resume",
    r"\"(resume|setup|sbatch|clients)\"": r"--\1",
    r"^\"work\"": "--work",  # Elsewhere it is likely a partition's name.
    r"give \"prices\"": "choose with --partition",
    r"Give sacctmgr's whole listings .*": "See that it starts.",
    r"\"gpu_memory\"": "--gpu-memory",
    r"\"speeds\"": "--speed",
    r" or \"time_margin\"": "",
    r"\btime_margin\b": "a margin",
    r" that --max-plan-seconds allows: .*": " that a plan may. Plan fewer --rounds, and multiply.",
    r"\"(\S+) in (\S+)\"": r"the \1 nodes of \2",
    r", whose \"speed\" is left at 1": ", which are taken to be as fast",
    r"\bnode \"this-machine\"": "this machine",
    r"\bnode \"machine\"": "the machine",
    r"\b[Nn]ame a partition": "give --partition",
    r"add fedplan's mod to the ClientApp, and record it again|record five rounds":
        "run fedplan pilot",
    r": give the trace of a run of about five rounds": "",
    r"is no JSON string .* --rawfile": "is not text",
    r"\bactor(s?)\b": r"worker\1",
    r"\b(\d+(?:\.\d+)?)([KMGT]i)\b(?![\"B])": r"\1 \2B",
}


def in_own_words(message: str) -> str:
    for phrase, own in _PHRASES.items():
        message = re.sub(phrase, own, message)
    return message


def _place_of(pointer: str, places: dict[str, str]) -> tuple[str, str]:
    """The name of the place that the pointer is at or in, and the rest of the pointer."""
    path = re.sub(r"^/(run/|flower/)?", "", pointer)
    for start, name in places.items():
        if f"{path}/".startswith(f"{start}/"):
            return name, path[len(start) + 1:]
    return "", path


def _reword(remark: Json) -> str:
    code, message = remark["code"], remark["message"]
    flag, _ = _place_of(remark.get("pointer", ""), _FLAGS)
    advice = _ADVICE.get(f"{code} {flag}") or _ADVICE.get(code)
    if advice and "is typed as" not in message:  # A flag that is too low is to be left out.
        first, *rest = re.split(r"(?<=\.) (?=[A-Z])", message)
        message = " ".join([first, *(each for each in rest if not _ADVISES.match(each)), advice])
    return _capital(in_own_words(message))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def remarks_of(reply: Json) -> list[Remark]:
    return [Remark(kind, _reword(remark), remark["code"])
            for kind, member in (("Warning", "warnings"), ("Note", "notes"))
            for remark in reply.get(member, [])]


def _why_none_fits(detail: str) -> str | None:
    """The engine compares the nodes of a cluster, where the commands have one machine."""
    if "no node has a GPU" in detail:
        return ("A client needs a GPU, and the machine has none to use. Plan for one that has, or "
                "give --client-gpu-memory 0 if the app also runs on CPUs.")
    short = re.search(r"where (\w+) is .*? short \((.+?) needed, (.+?) free", detail)
    if not short:
        return None
    needed, free = (show_bytes(float(amount)) if re.fullmatch(r"\d{7,}", amount) else amount
                    for amount in short.groups()[1:])
    what = {"num_cpus": "CPUs", "num_gpus": "GPUs", "gpu_memory": "of GPU memory"}
    kept = re.search(r"includes (.+?) for (Ray and the driver)", detail)
    beside = f", beside {kept[1]} for {kept[2]}" if kept and short[1] == "memory" else ""
    return (f"A client needs {needed} {what.get(short[1], 'of memory')}, and the machine has "
            f"{free} free{beside}. Use a larger machine, or make the client smaller.")


def refusal_of(problem: Problem) -> Failure:
    detail = in_own_words(problem.detail.removeprefix(f"{problem.pointer}: "))
    detail += "." * (not detail.endswith((".", "?")))
    if "no usable node lists any gpu_memory" in detail:
        fix = ("Give --gpu-memory 80Gi, or one by type, as in a100=80Gi,v100=32Gi."
               if problem.pointer == "/slurm" else "Give each its gpu_memory."
               if problem.pointer == "/machines" else "Give --gpu-memory beside --gpus.")
        return Failure(f"A client uses a GPU, and the memory of the GPUs is not known. {fix}")
    if "/client/" in problem.pointer and (reason := _why_none_fits(detail)):
        return Failure(reason)
    if listing := _place_of(problem.pointer, _LISTINGS)[0]:
        return Failure(f"The output of `{listing}`: {detail}")
    flag, rest = _place_of(problem.pointer, _FLAGS)
    is_mistake = problem.code in ("invalid_request", "ambiguous_unit")
    if flag == "--pilot":
        fix = "" if "fedplan pilot" in detail else " Use a trace that fedplan pilot wrote."
        return Failure(f"The pilot{' ' if _VERB.match(detail) else ', '}{detail}{fix}")
    if flag == "--machines" and (kind := re.match(r"(\d+)/?(.*)", rest)):
        flag = f"--machines, machine {int(kind[1]) + 1}" + (f", {kind[2]}" if kind[2] else "")
    if "is not known here" in detail and not flag:  # Only that file can add fields to a request.
        return Mistake(f"--machines: {rest} {detail}")
    if not flag:
        subject = {"slurm": "The cluster ", "nodes": "The machine "}.get(rest, "")
        return Failure(_capital(subject + detail))
    if _VERB.match(detail):
        return (Mistake if is_mistake else Failure)(f"{flag} {detail}")
    return (Mistake if is_mistake else Failure)(f"{flag}: {detail}")
