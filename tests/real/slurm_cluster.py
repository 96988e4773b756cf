"""A private Slurm cluster of made-up nodes, in the home folder that with-slurm provides."""
import os
import re
import subprocess
from pathlib import Path

from harness import ROOT
from harness.server import wait_until

from . import slurm_database

FOLDER = Path.home()
NODES = ["cpu01", "cpu02", "v100-1", "v100-2", "v100-3", "a100-1", "a100-2", "a100-3", "mix1"]
ODD_PARTITION = "a'b$(c)`d`;e"
MORE_PARTITIONS = f"""
PartitionName=capped Nodes=cpu[01-02] MaxCPUsPerNode=13 MaxMemPerNode=20000 MaxTime=2-00:00:00
PartitionName=wide Nodes=v100-[1-3] MinNodes=2 OverSubscribe=EXCLUSIVE MaxTime=01:00:00
PartitionName={ODD_PARTITION} Nodes=mix1 MaxTime=01:00:00
"""


def run(*command, **options):
    return subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          cwd=FOLDER, **options)


def output_of(*command):
    return run(*command, check=True).stdout


def start(with_database=False):
    """The daemons end with the process namespace. Returns the `slurm` member of a request."""
    for folder in ("dev", "run/state"):
        (FOLDER / folder).mkdir(parents=True)
    for gpu in range(4):
        (FOLDER / f"dev/gpu{gpu}").touch()
    settings = MORE_PARTITIONS + slurm_database.SETTINGS * with_database
    for name, more in (("slurm.conf", settings), ("gres.conf", "")):
        text = (ROOT / "tests/cases/slurm" / name).read_text()
        (FOLDER / name).write_text(text.replace("@DIR@", str(FOLDER)) + more)
    os.environ["SLURM_CONF"] = str(FOLDER / "slurm.conf")
    (FOLDER / "munge.key").touch(0o600)
    (FOLDER / "munge.key").write_bytes(os.urandom(128))
    output_of("munged", "--force", f"--key-file={FOLDER}/munge.key",
              f"--socket={FOLDER}/run/munge.sock",
              *(f"--{kind}-file={FOLDER}/run/munge.{kind}" for kind in ("pid", "log", "seed")))
    if with_database:
        slurm_database.start()
    for daemon in (["slurmctld"], *(["slurmd", "-N", node] for node in NODES)):
        subprocess.run(daemon, check=True)
    wait_until(lambda: run("scontrol", "show", "nodes").stdout.count("State=IDLE ") == len(NODES))
    output_of("scontrol", "update", "NodeName=a100-3", "State=DRAIN",
              "Reason=was State=IDLE\nMemSpecLimit=1")
    return listings()


def listings():
    return {"nodes": output_of("scontrol", "show", "nodes"),
            "partitions": output_of("scontrol", "show", "partitions")}


def submit(*arguments, **options):
    """Returns the job's id, or None if sbatch refuses it."""
    done = run("sbatch", "--parsable", *arguments, **options)
    return done.stdout.split()[-1] if done.returncode == 0 else None


def fields_of(job):
    words = run("scontrol", "-o", "show", "job", job).stdout.split()
    return dict(word.split("=", 1) for word in words if "=" in word)


def accepts(*arguments):
    """Both are asked: --test-only passes too much memory, and sbatch queues for a drained node."""
    if run("sbatch", "--test-only", *arguments).returncode != 0:
        return False
    job = submit(*arguments)
    if job:
        run("scancel", job)
    return job is not None


def run_recipe(page, server):
    """Runs the page's commands that start from scontrol, with each job held."""
    recipe = re.search(r"```sh\n(jq -n.*?)```", (ROOT / "docs" / page).read_text(), re.S)[1]
    recipe = recipe.replace("localhost:8080", server.url).replace("sbatch ", "sbatch --hold ")
    output = output_of("bash", "-eo", "pipefail", "-c", recipe)
    print(f"The recipe in {page} gives: {output}")
    return output


def run_to_end(script, **options):
    """Fails unless each job of the script ends well. Returns what scontrol says of one."""
    done = run("sbatch", "--parsable", "--wait", script, **options)
    assert done.returncode == 0, [done.stdout, *map(Path.read_text, FOLDER.glob("flower-*.log"))]
    return fields_of(done.stdout.split()[-1])
