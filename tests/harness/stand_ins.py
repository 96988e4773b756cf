"""Stand-ins for Ray and Flower, which note how a generated script calls them."""
import json
import os
import sys

STAND_IN = f"""#!{sys.executable}
import json, os, socket, sys, time
name = os.path.basename(sys.argv[0])
server = name == "flower-superlink"
with open("calls", "a") as calls:
    print(json.dumps({{"argv": [name, *sys.argv[1:]], "pid": os.getpid(),
                      "ray": os.environ.get("RAY_ADDRESS"),
                      "node": os.environ.get("SLURMD_NODENAME"),
                      "gpus": os.environ.get("SLURM_GPUS_ON_NODE")}}), file=calls)
if server:
    held = socket.create_server(("127.0.0.1", int(os.environ["FLWR_LOCAL_CONTROL_API_PORT"])))
if os.environ["OUTCOME"] != "no ray" and (server or "--block" in sys.argv):
    time.sleep(60)
if sys.argv[1] == "list":
    print("finished:" + os.environ["OUTCOME"])
"""
# Each `ray start` is one node.
RAY_MODULE = """
import os
def init():
    assert os.environ["OUTCOME"] != "no ray"
def nodes():
    return [{"Alive": True}] * open("calls").read().count('"--block"')
"""


def install(folder, *more_programs, outcome="completed"):
    """Returns the variables for a script that runs in the folder."""
    (folder / "bin").mkdir()
    for name in ("ray", "flwr", "flower-superlink", *more_programs):
        (folder / "bin" / name).write_text(STAND_IN)
        (folder / "bin" / name).chmod(0o755)
    (folder / "bin/python3").symlink_to(sys.executable)
    (folder / "ray.py").write_text(RAY_MODULE)
    (folder / "calls").touch()
    return {"PATH": f"{folder}/bin:{os.defpath}", "OUTCOME": outcome, "RAY_TMPDIR": str(folder)}


def calls(folder):
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]
