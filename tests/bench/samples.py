"""Made-up requests of any size. Ten times the scale is ten times as large."""
import json
import random

CLIENT = {"memory": "3Gi", "gpu_memory": "5Gi"}
RUN = {"clients": 1000, "cost": {"overhead_ms": "30s"},
       "delays": {"type": "lognormal", "median_ms": "5s", "sigma": 1, "sleep": True},
       "training": {"rounds": 200, "clients_per_round": 100}}


def drawn(count, most):
    return random.Random(0).choices(range(1, most), k=count)


def nodes(count):
    return [{"num_cpus": 8 << i % 4, "num_gpus": 1 + i % 3, "memory": f"{memory + 60}Gi",
             "gpu_memory": "24Gi"} for i, memory in enumerate(drawn(count, 200))]


def slurm(scale):
    lines = [f"NodeName=n{i} CoresPerSocket=16\n   CPUAlloc=0 CPUTot=64 CPULoad=0.01\n"
             f"   Gres=gpu:a100:4(S:0-1)\n   OS=Linux 6.1.0 #1 SMP\n   RealMemory={memory}0000\n"
             f"   State=IDLE ThreadsPerCore=2\n   Partitions=all,rack{i // 500}\n"
             for i, memory in enumerate(drawn(5000 * scale, 200))]
    return {"slurm": {"nodes": "\n".join(lines)}, "gpu_memory": "40Gi", "client": CLIENT}


def kuberay(scale):
    template = ("    template:\n      spec:\n        containers:\n        - resources:\n"
                "            limits: {{cpu: 16, memory: {}Gi, nvidia.com/gpu: 2}}\n")
    groups = [f"  - groupName: g{i}\n    replicas: 2\n" + template.format(memory + 60)
              for i, memory in enumerate(drawn(2000 * scale, 200))]
    text = ("kind: RayCluster\nspec:\n  headGroupSpec:\n" + template.format(64) +
            "  workerGroupSpecs:\n" + "".join(groups))
    return {"kuberay": text, "gpu_memory": "24Gi", "client": CLIENT}


def nvidia_smi(scale):
    def listing(used_mib):
        return "index, name, memory.total [MiB], memory.used [MiB]\n" + "".join(
            f"{card}, NVIDIA L40S, 46068 MiB, {used_mib + card} MiB\n" for card in range(8))
    return {"nodes": [{"num_cpus": 64, "memory": "512Gi", "nvidia_smi": listing(used_mib)}
                      for used_mib in drawn(2000 * scale, 9000)], "client": CLIENT}


def kubernetes(scale):
    """At a scale of 10 it has 1,000 nodes and 30,000 pods, of which a tenth repel others."""
    def avoiding(app):
        return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            {"topologyKey": "host", "labelSelector": {"matchLabels": {"app": app}}}]}}

    def pod(app, **spec):
        return {"metadata": {"namespace": "default", "labels": {"app": app}},
                "spec": {"containers": [{"resources": {"requests": {"cpu": "250m"}}}], **spec}}

    count = 100 * scale
    spread = {"maxSkew": 2, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule",
              "labelSelector": {"matchLabels": {"app": "client"}}}
    return {"kubernetes": {
        "nodes": [{"metadata": {"name": f"n{i}",
                                "labels": {"host": f"n{i}", "zone": f"z{i // 20}"}},
                   "status": {"allocatable": {"cpu": 64, "memory": "256Gi", "pods": 110}}}
                  for i in range(count)],
        "pods": [pod(f"app{app}", nodeName=f"n{i % count}",
                     affinity=avoiding(f"app{app}") if i % 10 == 0 else {})
                 for i, app in enumerate(drawn(30 * count, 10 * count))],
        "pod": pod("client", affinity=avoiding("app1"), topologySpreadConstraints=[spread])}}


def trace(rounds, cohort=40, workers=4):
    draw, rows, now_ms, lines = random.Random(0), drawn(1000, 2000), 0, []
    for number in range(1, rounds + 1):
        free_ms, jobs = [now_ms + 50] * workers, []
        for client in sorted(draw.sample(range(len(rows)), cohort)):
            worker = free_ms.index(min(free_ms))
            job_ms = round((20 + 0.2 * rows[client]) * draw.uniform(0.9, 1.1), 1)
            jobs.append({"client": client, "rows": rows[client], "worker": str(worker), "cores": 8,
                         "start_ms": round(free_ms[worker], 1), "cpu_ms": job_ms,
                         "end_ms": round(free_ms[worker] + job_ms, 1)})
            free_ms[worker] += job_ms + 6
        lines.append(json.dumps({"round": number, "phase": "train", "clients": len(rows),
                                 "sent": cohort, "start_ms": now_ms,
                                 "end_ms": round(max(free_ms)) + 60, "jobs": jobs}))
        now_ms = round(max(free_ms)) + 85
    return "\n".join(lines)


def offer(kinds):
    draw = random.Random(0)
    return {"client": CLIENT, "run": RUN, "runs": 12, "machines": [
        {"name": f"kind{i}", "num_cpus": 4 << draw.randrange(6), "num_gpus": 1 << draw.randrange(4),
         "memory": f"{16 << draw.randrange(6)}Gi",
         "gpu_memory": f"{draw.choice([16, 24, 40, 80])}Gi",
         "price_per_hour": round(draw.uniform(0.3, 30), 2), "max_count": 16}
        for i in range(kinds)]}
