"""cluster-plan keeps within what real Slurm started, however its listings were pasted.

Each folder of cases/slurm/limits has one user's listings from Slurm 22.05.8. Its measured.json has
the largest job that started under each partition, account and QOS that the user may use.
"""
import json
import random
import re

import pytest

from harness.cases import FOLDER

SETS = sorted((FOLDER / "slurm/limits").iterdir())
TABLES = "qos", "associations", "user"
MINUTE_MS = 60000
each_set = pytest.mark.parametrize("folder", SETS, ids=lambda folder: folder.name)


def listings_in(folder):
    return {path.stem: path.read_text() for path in folder.glob("*.txt")}


def measured_in(folder):
    rows = json.loads((folder / "measured.json").read_text())["usable"]
    return {(row["partition"], row["account"], row["qos"]): row for row in rows}


def request_for(slurm, on_gpus, clients, job_ms, **more):
    return {"slurm": slurm, "gpu_memory": "40Gi", "uncapped": True,
            "client": {"memory": "1Gi", "num_gpus": int(on_gpus)},
            "run": {"clients": clients, "cost": {"overhead_ms": job_ms}, "trials": 1,
                    "training": {"rounds": 1}}, **more}


def named(folder):
    for (partition, account, qos), most in measured_in(folder).items():
        yield {**listings_in(folder), "partition": partition, "account": account,
               "use_qos": qos}, most


def assert_started(choice, measured):
    most = measured[choice["partition"], choice["account"], choice["qos"]]
    asked, nodes = choice["sbatch"], choice["machines_per_run"]
    memory = "per_node_at_max_nodes" if nodes == most["max_nodes"] else "one_node"
    assert nodes <= most["max_nodes"] and nodes * asked["cpus"] <= most["max_cpus"]
    assert most["min_gpus"] <= nodes * asked["gpus"] <= most["max_gpus"]
    assert asked["memory"] <= most[f"max_mem_mb_{memory}"] * 2**20
    assert asked["time_ms"] <= most["max_time_minutes"] * MINUTE_MS
    assert choice["side_by_side"] <= most["array_tasks_running"]


@each_set
def test_each_choice_is_a_job_that_started(server, folder):
    requests = [request_for(listings_in(folder), on_gpus, 40, 30000) for on_gpus in (False, True)]
    requests += [request_for(slurm, most["max_gpus"] > 0, 40, 10000, runs=12)
                 for slurm, most in named(folder)]
    for request in requests:
        reply = server.post("/v1/cluster-plan", request)
        assert reply.status == 200, reply.text
        assert reply.warning_codes <= {"pool_exceeds_clients"}
        assert "limits_unknown" not in reply.text
        for choice in reply.json["choices"]:
            assert_started(choice, measured_in(folder))


@each_set
def test_the_plan_uses_all_the_time_and_all_the_tasks_that_slurm_allowed(server, folder):
    for slurm, most in named(folder):
        request = request_for(slurm, most["max_gpus"] > 0, 1, MINUTE_MS, resume=True, runs=50)
        request["run"]["training"]["rounds"] = 3000
        script = server.post("/v1/cluster-plan?format=text", request).text
        days, hours, minutes = re.search(r"--time=(?:(\d+)-)?(\d+):(\d+)", script).groups(0)
        assert (int(days) * 24 + int(hours)) * 60 + int(minutes) == most["max_time_minutes"]
        parts = [range(int(first), int(last) + 1)
                 for first, last in re.findall(r"--array=(\d+)-(\d+)", script)]
        assert sorted(task for part in parts for task in part) == list(range(50))
        assert max(map(len, parts)) == min(most["array_tasks_submitted"], 50)


def shuffle_columns(text):
    rows = [line.split("|") for line in text.splitlines()]
    order = random.Random(0).sample(range(len(rows[0])), len(rows[0]))
    return "".join("|".join(row[column] for column in order) + "\n" for row in rows)


PASTES = {
    "columns in another order": shuffle_columns,
    "sacctmgr -p": lambda text: text.replace("\n", "|\n"),
    "saved on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "among prompts": lambda text: f"[me@login ~]$ sacctmgr -P show x | cat\n{text}\n[me@login ~]$ ",
    "indented by a web page": lambda text: re.sub(r"(?m)^|$", "\xa0 ", text),
    "through grep": lambda text: re.sub("User|cpu", "\033[01;31m\033[K\\g<0>\033[m\033[K", text),
    "after a warning": lambda text: "sacctmgr: warning: a | b is deprecated\n" + text,
}


@pytest.mark.parametrize("paste", [*PASTES, "all in one text"])
def test_a_pasted_listing_gives_the_plan_of_a_clean_one(server, paste):
    clean = listings_in(FOLDER / "slurm/limits/two-accounts")
    whole = "".join(clean[name] for name in TABLES)
    pasted = {name: PASTES[paste](clean[name]) if paste in PASTES else whole for name in TABLES}
    plans = [server.post("/v1/cluster-plan", request_for(slurm, False, 100, 3600000, runs=3)).json
             for slurm in (clean, {**clean, **pasted})]
    assert plans[0] == plans[1] and plans[0]["best"]["account"] == "project"


def random_node(draw, number):
    gpus = draw.choice(["a:1", "a:2", "a:4", "b:2"])
    return (f"NodeName=n{number} CPUTot={draw.choice([2, 4, 6, 12, 32])} State=IDLE Partitions=p "
            f"RealMemory={draw.choice([6000, 16000, 64000])} Gres=gpu:{gpus} "
            f"ThreadsPerCore={draw.choice([1, 2])}\n")


@pytest.mark.parametrize("seed", range(30))
def test_one_more_node_never_raises_the_price(server, seed):
    draw = random.Random(seed)
    option = draw.choice(["", "", "OverSubscribe=EXCLUSIVE", "MinNodes=2", "MaxMemPerCPU=4000"])
    limit = draw.choice(["", "", "cpu=21", "gres/gpu=3,node=3", "node=1"])
    slurm = {"nodes": "", "partitions": f"PartitionName=p MaxTime=UNLIMITED QoS=q {option}",
             "qos": f"Name|MaxTRESPU\nq|{limit}"}
    request = request_for(slurm, draw.random() < 0.5, draw.choice([1, 5, 24]), MINUTE_MS,
                          runs=draw.choice([1, 3]), uncapped=draw.random() < 0.5,
                          deadline_ms=draw.choice([1.1, 3.1, 100]) * MINUTE_MS)
    prices = []
    for number in range(8):
        slurm["nodes"] += random_node(draw, number)
        reply = server.post("/v1/cluster-plan", request)
        prices.append(reply.json["best"]["price"] if reply.status == 200 else float("inf"))
    assert prices == sorted(prices, reverse=True)


def test_a_site_with_many_accounts_and_qos_is_planned_and_not_refused(server):
    names = {letter: [f"{letter}{number}" for number in range(12)] for letter in "paq"}
    slurm = {"nodes": f"NodeName=n CPUTot=64 RealMemory=500000 State=IDLE "
                      f"Partitions={','.join(names['p'])}",
             "qos": "Name|MaxWall\n" + "".join(f"{name}|{12 - number}:00:00\n"
                                               for number, name in enumerate(names["q"])),
             "associations": "Account|User|QOS\n" + "".join(
                 f"{name}|me|{','.join(names['q'])}\n" for name in names["a"])}
    reply = server.post("/v1/cluster-plan", request_for(slurm, False, 64, 3600000,
                                                        deadline_ms="61 min"))
    assert reply.json["best"]["sbatch"]["cpus"] == 64
