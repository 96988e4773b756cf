"""For drawn pilots and typed overrides, the three routes that plan a run agree with each other."""
import functools
import json
import random
import re

import pytest

MIB, GIB = 2**20, 2**30
SEEDS = range(50)
# cluster-plan has searched the pools, and knows of other kinds and sizes than its best choice.
ONLY_IN_RUN_PLAN = {"more_workers_do_not_help"}
ONLY_IN_CLUSTER_PLAN = {"speed_assumed", "flower_concurrency_cap"}


def draw_run(draw, first_ms):
    """Five rounds on two workers, as a trace's records."""
    clients = draw.choice([6, 10, 24])
    rows = [draw.choice([200, 200, 300, 2500]) for _ in range(clients)]
    cohorts = {"train": draw.choice([2, clients // 2, clients]),
               "evaluate": draw.choice([0, 2, clients])}
    job = {"cores": 2, "memory": draw.choice([200, 900, 3000]) * MIB}
    if draw.random() < 0.3:
        job.update(gpus=1, gpu_memory=draw.choice([1, 5]) * GIB)
    phase = {"clients": clients, "model_bytes": draw.choice([80_000, 20_000_000]),
             "server_memory": draw.choice([400, 3000]) * MIB}
    lost = draw.random() < 0.15
    now_ms = first_ms
    for number in range(1, 6):
        for kind, cohort in cohorts.items():
            free_ms, jobs = [now_ms + 50] * 2, []
            for client in sorted(draw.sample(range(clients), cohort)):
                worker = free_ms.index(min(free_ms))
                job_ms = (100 + rows[client]) / (1 if kind == "train" else 4)
                jobs.append({**job, "client": client, "rows": rows[client], "worker": str(worker),
                             "start_ms": free_ms[worker], "end_ms": free_ms[worker] + job_ms,
                             "cpu_ms": job_ms / 2})
                free_ms[worker] += job_ms + 6
            if cohort:
                yield {**phase, "round": number, "phase": kind, "sent": cohort, "start_ms": now_ms,
                       "end_ms": max(free_ms) + 60, "jobs": jobs[lost and number == 3:]}
                now_ms = max(free_ms) + 85


def some_of(draw, **choices):
    return {key: draw.choice(values) for key, values in choices.items() if draw.random() < 0.4}


@functools.cache
def draw_request(seed):
    """What flower-settings takes of the run, the same as a `run`, the hardware, and the kinds."""
    draw = random.Random(seed)
    earlier = list(draw_run(draw, 0)) if draw.random() < 0.3 else []
    shared = {"pilot": earlier + list(draw_run(draw, 10**6)),
              "scale": some_of(draw, rows=["total", "each"], cohort=["fraction", "count"]),
              **some_of(draw, clients=[5, 40, 300], model_bytes=[10**5, 45 * 10**6])}
    cohorts = some_of(draw, clients_per_round=[1, 5], evaluate_per_round=[0, 5])
    run = {**shared, "trials": 3, "training": {"rounds": 10},
           "cost": some_of(draw, gpu_share=[0.5]), **some_of(draw, work=[3])}
    if "clients_per_round" in cohorts:
        run["training"]["clients_per_round"] = cohorts["clients_per_round"]
    if "evaluate_per_round" in cohorts:
        run["evaluate"] = {"clients_per_round": cohorts["evaluate_per_round"],
                           "cost": {"overhead_ms": 50}}
    hardware = {"client": some_of(draw, memory=[GIB, 4 * GIB], num_cpus=[2]),
                "reserve": some_of(draw, memory=[2 * GIB]), "uncapped": draw.random() < 0.5}
    kinds = {f"{memory}Gi": {"num_cpus": draw.choice([2, 8, 12, 24]), "memory": memory * GIB,
                             "num_gpus": draw.choice([1, 2]), "gpu_memory": 24 * GIB}
             for memory in (8, 16, 64, 128)}
    return {**shared, **cohorts}, run, hardware, kinds


def ask(server, route, request):
    reply = server.post(f"/v1/{route}", request)
    assert reply.status == 200, reply.text
    return reply


def offer_of(seed):
    """Large machines are dear, so that several small ones often win."""
    _, run, hardware, kinds = draw_request(seed)
    machines = [{**kind, "name": name, "max_count": 3,
                 "price_per_hour": (kind["memory"] / GIB)**2}
                for name, kind in kinds.items()]
    return {**hardware, "run": run, "machines": machines}


def with_deadline(server, seed):
    """The best choice is then any of those listed, and not always a single small machine."""
    choices = ask(server, "cluster-plan", offer_of(seed)).json["choices"]
    return {**offer_of(seed), "deadline_ms": choices[seed % len(choices)]["total_ms"]["p95"]}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_routes_give_one_workload_and_the_same_warnings(server, seed):
    typed, run, hardware, kinds = draw_request(seed)
    cluster = ask(server, "cluster-plan", with_deadline(server, seed))
    best = cluster.json["best"]
    flower = {**hardware, "ray_overhead": True,
              "nodes": [{**kinds[best["machine"]], "count": best["machines_per_run"]}]}
    forecast = ask(server, "run-plan", {**run, "flower": flower})
    settings = ask(server, "flower-settings", {**typed, **flower}).json

    assert settings["workload"] == forecast.json["workload"] == cluster.json["workload"]
    for key in ("pool_size", "at_once", "overhead_memory"):
        assert settings[key] == forecast.json["flower"][key] == best[key]
    assert forecast.json["wall_clock"]["total_ms"] == best["run_ms"]
    assert forecast.warning_codes - cluster.warning_codes <= ONLY_IN_RUN_PLAN
    assert cluster.warning_codes - forecast.warning_codes <= ONLY_IN_CLUSTER_PLAN
    assert not cluster.warning_codes & ONLY_IN_RUN_PLAN
    for reply in (cluster.json, forecast.json, settings):
        assert all(remark.get("pointer") for remark in reply["warnings"] + reply["notes"])


def needs_of(seed, workload):
    """The bytes of a client, its GPU, the driver and the stored models, by the trace itself."""
    typed, _, hardware, _ = draw_request(seed)
    last = typed["pilot"][-1]
    model = typed.get("model_bytes", last["model_bytes"])
    growth = 6 * max(model - last["model_bytes"], 0)
    job = last["jobs"][0]
    held = max(workload["clients_per_round"], workload["evaluate_per_round"] / 2)
    return (hardware["client"].get("memory", job["memory"] + growth),
            job["gpu_memory"] + growth if "gpu_memory" in job else 0,
            2e8 + (2.1 * held + 30) * model, 2 * held * model)


def flag(script, name):
    return float(re.search(rf"{name}=([\d.]+)", script)[1])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("on_slurm", [False, True])
def test_all_that_a_script_starts_fits_on_its_machine(server, seed, on_slurm):
    _, _, hardware, kinds = draw_request(seed)
    request = with_deadline(server, seed)
    if on_slurm:
        del request["machines"], request["deadline_ms"]
        request.update(gpu_memory="24Gi", slurm={"nodes": "".join(
            f"NodeName=n{name} CPUTot={kind['num_cpus']} RealMemory={kind['memory'] // MIB} "
            f"Gres=gpu:{kind['num_gpus']} State=IDLE Partitions=p\n"
            for name, kind in kinds.items())})
        request["deadline_ms"] = ask(
            server, "cluster-plan", request).json["choices"][-1]["total_ms"]["p95"]
    plan = ask(server, "cluster-plan", request).json
    script = ask(server, "cluster-plan?format=text", request).text
    client, on_gpu, driver, models = needs_of(seed, plan["workload"])

    actors = flag(script, "--num-cpus") // flag(script, "client-resources-num-cpus")
    if fraction := flag(script, "client-resources-num-gpus"):
        actors = min(actors, flag(script, "--num-gpus") * int(1 / fraction))
        assert min(actors, int(1 / fraction)) * on_gpu <= 24 * GIB
    store = flag(script, "--object-store-memory")
    memory = flag(script, "#SBATCH --mem") * MIB if on_slurm else \
        kinds[plan["best"]["machine"]]["memory"]
    assert bool(fraction) == bool(on_gpu) and store >= models
    assert actors * client + driver + store + 1.5 * GIB + hardware["reserve"].get("memory", 0) \
        <= memory, json.dumps(plan["best"])
