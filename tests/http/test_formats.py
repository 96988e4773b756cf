"""Slurm's and KubeRay's files, as people save and paste them, and at their limits."""
import json
import re

import pytest
import yaml

from harness.cases import FOLDER

NODES = (FOLDER / "slurm/scontrol-nodes.txt").read_text()
ONE_LINE_NODES = (FOLDER / "slurm/scontrol-nodes-o.txt").read_text()
PARTITIONS = (FOLDER / "slurm/scontrol-partitions.txt").read_text()
MANIFEST = (FOLDER / "kuberay/two-groups.yaml").read_text()
CLIENT = {"num_cpus": 2, "num_gpus": 0.25, "memory": "9Gi"}

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "padded lines": lambda text: text.replace("\n", "     \n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
}
PASTED = {
    **SAVED,
    "prompts": lambda text: f"[me@login ~]$ TZ=UTC scontrol show nodes\n{text}[me@login ~]$ ",
    "colored prompts": lambda text: f"\x1b[32mme\x1b[0m$ scontrol show nodes\n{text}\x1b[32mme$ ",
    "colored by grep": lambda text: re.sub("DRAIN|Node", "\x1b[01;31m\x1b[K\\g<0>\x1b[m", text),
    "code fence": lambda text: f"```\n{text}```\n",
    "quoted in a mail": lambda text: re.sub(r"(?m)^", "> ", text),
    "no indentation": lambda text: re.sub(r"(?m)^ +", "", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: text.replace("   ", "\t"),
    "one line": lambda text: " ".join(text.split()),
}


def plan(server, **cluster):
    reply = server.post("/v1/pool-size", {**cluster, "client": CLIENT})
    assert reply.status == 200, reply.text
    return reply.json


def slurm_plan(server, nodes, partitions):
    return plan(server, slurm={"nodes": nodes, "partitions": partitions, "partition": "long"})


@pytest.mark.parametrize("nodes", [NODES, ONE_LINE_NODES], ids=["lines", "-o"])
@pytest.mark.parametrize("change", PASTED.values(), ids=PASTED)
def test_a_pasted_listing_reads_as_the_clean_one(server, nodes, change):
    assert (slurm_plan(server, change(nodes), change(PARTITIONS))
            == slurm_plan(server, NODES, PARTITIONS))


def test_one_text_may_hold_both_listings(server):
    both = NODES + PARTITIONS
    assert slurm_plan(server, both, both) == slurm_plan(server, NODES, PARTITIONS)


@pytest.mark.parametrize("columns", range(60, 200, 7))
def test_a_listing_that_a_terminal_wrapped_is_refused(server, columns):
    wrapped = re.sub(rf"(.{{{columns}}})(?=.)", "\\1\n", ONE_LINE_NODES)
    reply = server.post("/v1/pool-size", {"slurm": {"nodes": wrapped}})
    assert reply.status == 422 and "wraps" in reply.json["detail"]


@pytest.mark.parametrize("change", SAVED.values(), ids=SAVED)
def test_a_saved_manifest_reads_as_the_clean_one(server, change):
    assert plan(server, kuberay=change(MANIFEST)) == plan(server, kuberay=MANIFEST)


def test_a_manifest_reads_the_same_as_yaml_json_and_json_text(server):
    cluster = list(yaml.safe_load_all(MANIFEST))[1]
    assert (plan(server, kuberay=cluster) == plan(server, kuberay=json.dumps(cluster, indent="\t"))
            == plan(server, kuberay=MANIFEST))


def test_the_limit_on_slurm_nodes_can_be_reached(server):
    def ask(count):
        nodes = "".join(f"NodeName=n{i} CPUTot=2 RealMemory=9 State=IDLE\n" for i in range(count))
        return server.post("/v1/pool-size?format=csv", {"slurm": {"nodes": nodes}})

    assert ask(100_000).text.count(",1,2,num_cpus,") == 100_000
    assert ask(100_001).json["code"] == "over_limit"
