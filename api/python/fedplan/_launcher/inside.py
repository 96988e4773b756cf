"""What the launcher does inside Flower's own processes, so that the app needs no edit.

The SuperLink starts the simulation's process, and passes its environment on. So `install` puts a
sitecustomize module on the PYTHONPATH. Python imports that at its start, and it calls `enter`.
"""
import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import pkgutil
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import jobs
from .cap import lift_cap

# In the scratch folder: a link to the simulation's process, and a file as old as the app's start.
PROCESS_LINK, STARTED_FILE = "simulation", "started"


def install(scratch: Path, env: Mapping[str, str], **options: object) -> dict[str, str]:
    """Returns the variables for the SuperLink. `options` are those of `enter`."""
    hook = scratch / "hook"
    (hook / "fedplan_launcher").mkdir(parents=True)
    for source in Path(__file__).parent.glob("*.py"):
        shutil.copyfile(source, hook / "fedplan_launcher" / source.name)
    (hook / "sitecustomize.py").write_text(
        f"from fedplan_launcher.inside import enter\nenter(__file__, **{options})\n")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(hook), env.get("PYTHONPATH")]))}


def enter(hook_file: str, lifts_cap: bool, shares_app: bool, prelude: str) -> None:
    hook = Path(hook_file).parent
    sys.path.remove(str(hook))
    if spec := importlib.machinery.PathFinder.find_spec("sitecustomize"):
        assert spec.loader  # The environment's own, which this one hides.
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    program = os.path.basename(sys.argv[0])
    if program == "flwr":
        _leave_project_unedited()
    if program != "flwr-simulation":
        return
    os.environ["PYTHONPATH"] = os.environ["PYTHONPATH"].partition(os.pathsep)[2]
    (hook.parent / PROCESS_LINK).symlink_to(f"/proc/{os.getpid()}")
    if prelude:
        pkgutil.resolve_name(prelude)()
    obstacle = lift_cap() if lifts_cap else ""
    if shares_app:
        _share_app_with_other_nodes()
    server_app = importlib.import_module("flwr.serverapp").ServerApp
    serve = server_app.__call__

    def serve_counted(app: Any, grid: Any, context: Any) -> Any:
        server_app.__call__ = serve  # The app may be a wrapper that calls another ServerApp.
        if obstacle:
            print(f"fedplan: {obstacle}")
        (hook.parent / STARTED_FILE).touch()
        jobs.count_on(grid, hook.parent)
        return serve(app, grid, context)

    server_app.__call__ = serve_counted


def _leave_project_unedited() -> None:
    """`flwr run` would move an old app's federations from its pyproject.toml to Flower's home,
    which here is temporary, and make one of them the default in place of our SuperLink.
    """
    with contextlib.suppress(ImportError):
        setattr(importlib.import_module("flwr.cli.config_migration"), "migrate",
                lambda *_, **__: None)


def _share_app_with_other_nodes() -> None:
    """Flower unpacks the app on this machine alone. Ray carries it to the others, as they may share
    no disk. Each has its own FEDPLAN_APP_COPY, which Ray fills in when it starts a worker there.
    """
    ray = importlib.import_module("ray")
    strategies = importlib.import_module("ray.util.scheduling_strategies")
    connect = ray.init

    def unpack(files: dict[str, bytes]) -> None:
        for name, content in files.items():
            path = Path(os.environ["FEDPLAN_APP_COPY"], name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def connect_and_share(*args: Any, **kwargs: Any) -> Any:
        app = next(Path(os.environ["FLWR_HOME"]).resolve().glob("apps/*"))
        variables = kwargs.setdefault("runtime_env", {}).setdefault("env_vars", {})
        paths = variables.get("PYTHONPATH", "").split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(
            ["${FEDPLAN_APP_COPY}", *(path for path in paths if path)])
        connection = connect(*args, **kwargs)
        files = ray.put({str(file.relative_to(app)): file.read_bytes() for file in app.rglob("*")
                         if file.is_file() and "__pycache__" not in file.parts})
        # A worker that has looked in the empty folder may remember it so. It is not used again.
        task = ray.remote(num_cpus=0, max_calls=1)(unpack)
        here = ray.get_runtime_context().get_node_id()
        ray.get([task.options(scheduling_strategy=strategies.NodeAffinitySchedulingStrategy(
                    node["NodeID"], soft=False)).remote(files)
                 for node in ray.nodes() if node["Alive"] and node["NodeID"] != here])
        return connection

    setattr(ray, "init", connect_and_share)
