"""Stand-ins for Ray, Flower and Slurm's commands, which note how a generated script calls them.

They take any flags, so they show what a script asks for. Only tests/flower shows that it works.
"""
import json
import os
import sys

STAND_IN = f"#!{sys.executable}" + """
import json, os, re, socket, sys, time
name, outcome = os.path.basename(sys.argv[0]), os.environ["OUTCOME"]
with open(os.environ["CALLS"], "a") as calls:
    print(json.dumps({"argv": [name, *sys.argv[1:]], "pid": os.getpid(), "env": dict(os.environ),
                      "ray": os.environ.get("RAY_ADDRESS"),
                      "node": os.environ.get("SLURMD_NODENAME"),
                      "gpus": os.environ.get("SLURM_GPUS_ON_NODE")}), file=calls)
if outcome == f"no {name}":
    sys.exit(f"{name} says why it cannot start")
if name == "srun":
    *command, head = sys.argv[sys.argv.index("bash"):]
    os.environ["SLURMD_NODENAME"] = "second"
    os.execvp("bash", [*command, "127.0.0.1:" + head.partition(":")[2]])
if name == "flower-superlink":
    port = re.search(r":(\\d+)", open(os.environ["FLWR_HOME"] + "/config.toml").read())
    held = socket.create_server(("127.0.0.1", int(port[1])))
if "--head" in sys.argv:
    port = re.search(r" --port=(\\d+)", " ".join(sys.argv))
    held = socket.create_server((os.environ["HEAD_HOST"], int(port[1])))
if sys.argv[1] == "run":
    print("the app's output", flush=True)
if name in ("ray", "flower-superlink") or (outcome, sys.argv[1]) == ("endless", "run"):
    time.sleep(60)
if sys.argv[1] == "list":
    print(json.dumps({"runs": [{"status": "finished:" + outcome}]}))
"""
# Each `ray start` is one node.
RAY_MODULE = """
import os
def init():
    pass
def nodes():
    return [{"Alive": True}] * open(os.environ["CALLS"]).read().count('"--block"')
"""


def install(folder, *more_programs, outcome="completed", release="1.42.0"):
    """Returns the variables for a script that runs in the folder.

    `outcome` is how the run ends, "endless", or "no PROGRAM".
    """
    (folder / "bin").mkdir()
    for name in ("ray", "flwr", "flower-superlink", *more_programs):
        (folder / "bin" / name).write_text(STAND_IN)
        (folder / "bin" / name).chmod(0o755)
    (folder / "bin/python3").symlink_to(sys.executable)
    (folder / "site/flwr-0.dist-info").mkdir(parents=True)
    (folder / "site/flwr-0.dist-info/METADATA").write_text(f"Name: flwr\nVersion: {release}\n")
    (folder / "site/ray.py").write_text(RAY_MODULE)
    (folder / "pyproject.toml").touch()
    (folder / "calls").touch()
    (folder / "tmp").mkdir()
    # With a real srun, which runs in a namespace of its own, the others come by the host's name.
    return {"PATH": f"{folder}/bin:{os.defpath}", "PYTHONPATH": str(folder / "site"),
            "OUTCOME": outcome, "CALLS": str(folder / "calls"), "TMPDIR": str(folder / "tmp"),
            "HEAD_HOST": "" if "SLURM_CONF" in os.environ else "127.0.0.1"}


def calls(folder):
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]
