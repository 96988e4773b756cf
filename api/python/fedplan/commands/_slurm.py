"""Gathers what Slurm lists of its nodes, its partitions and the user's limits."""
import getpass
import re
import shutil
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from .._client import Json
from ._failures import Failure
from ._machines import output_of
from ._planner import without_none
from ._wording import Remark

_ASSOCIATION_COLUMNS = (
    "Cluster,Account,User,Partition,ParentName,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,"
    "GrpTRESRunMins,MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS")
_LIMITS = ("qos", "associations", "user")


def _commands() -> dict[str, list[str]]:
    return {
        "nodes": ["scontrol", "show", "nodes"],
        "partitions": ["scontrol", "show", "partitions"],
        "config": ["scontrol", "show", "config"],
        "qos": ["sacctmgr", "-P", "show", "qos"],
        "associations": ["sacctmgr", "-P", "show", "assoc", f"format={_ASSOCIATION_COLUMNS}"],
        "user": ["sacctmgr", "-P", "show", "user", getpass.getuser()],
    }


def _setting(config: str, name: str) -> str | None:
    found = re.search(rf"^{name}\s*=\s*(\S+)", config, re.MULTILINE)
    return found[1] if found else None


def gather(arguments: Namespace) -> tuple[Json, list[Remark]]:
    """cluster-plan's fields for this cluster, and what could not be learned of it."""
    if not shutil.which("scontrol"):
        raise Failure("--slurm needs Slurm's scontrol, which is not on the PATH. Run this on the "
                      "cluster's login node.")
    with ThreadPoolExecutor(len(_commands())) as threads:
        asked = {name: threads.submit(output_of, *command) for name, command in _commands().items()}
    try:
        slurm = {name: asked[name].result() for name in ("nodes", "partitions")}
    except Failure as failure:
        raise Failure(f"{failure}. Try again once `scontrol show nodes` works.") from None
    config = "" if asked["config"].exception() else asked["config"].result()
    remarks = []
    # Slurm without accounting enforces no limits, whatever sacctmgr may list.
    if _setting(config, "AccountingStorageEnforce") == "none":
        remarks.append(Remark("Note", "This cluster enforces no limits of accounts or QOS.",
                              "limits_unknown"))
    elif why_not := next(filter(None, (asked[name].exception() for name in _LIMITS)), None) or (
            len(asked["user"].result().strip().splitlines()) < 2
            and f"sacctmgr knows no user {getpass.getuser()}"):
        remarks.append(Remark(
            "Note", f"The limits of your account and QOS are unknown, as {why_not}. A job over one "
            "of them would wait for ever, so see that it starts.", "limits_unknown"))
    else:
        slurm.update({name: asked[name].result() for name in _LIMITS})
        if cluster := _setting(config, "ClusterName"):
            slurm["cluster"] = cluster
    named = {"partition": arguments.partition, "account": arguments.account,
             "use_qos": arguments.qos}
    slurm.update({name: value for name, value in named.items() if value})
    speeds = arguments.speed
    if isinstance(speeds, float):
        names = re.findall(r"PartitionName=(\S+)", slurm["partitions"])
        speeds = dict.fromkeys(names, speeds)
    fields = {"slurm": slurm, "gpu_memory": arguments.gpu_memory, "speeds": speeds}
    return without_none(fields), remarks
