"""Files, as users would drop them."""
import json

from harness.cases import FOLDER

CNN_TRACE = (FOLDER / "flower/cnn-2.jsonl").read_text()
GPU_NODES = (FOLDER / "slurm/scontrol-nodes.txt").read_text()
GPU_PARTITIONS = (FOLDER / "slurm/scontrol-partitions.txt").read_text()
NVIDIA_SMI = "index, name, memory.free [MiB]\n0, NVIDIA L4, 22000 MiB\n1, NVIDIA L4, 8000 MiB\n"
# The example's 200 rounds take seconds under the sanitizers.
SHORT_RUN = {"forecast/training/rounds": "4"}
SLURM_NODES = "".join(
    f"NodeName={name} CPUTot={cpus} CPUEfctv={cpus} ThreadsPerCore=1 RealMemory=64000 Gres=(null) "
    f"State=IDLE Partitions={partition}\r\n"
    for name, cpus, partition in [("a1", 8, "short"), ("b1", 12, "long")])
ROUND_MS = 24_200


def phase_of(round_number):
    """8 clients on 2 workers, at 1 s a job and 10 ms a row."""
    start_ms = (round_number - 1) * ROUND_MS
    free_ms, jobs = [start_ms, start_ms], []
    for client in range(8):
        rows, worker = 100 * (client + 1), client % 2
        job_start_ms = free_ms[worker]
        free_ms[worker] += 1000 + 10 * rows
        jobs.append({"client": client, "rows": rows, "host": "box", "cores": 8,
                     "worker": str(worker), "start_ms": job_start_ms, "end_ms": free_ms[worker]})
    return {"round": round_number, "phase": "train", "clients": 8, "sent": 8,
            "start_ms": start_ms, "end_ms": start_ms + ROUND_MS, "jobs": jobs}


def steady_trace(rounds):
    return "".join(json.dumps(phase_of(number)) + "\n" for number in range(1, rounds + 1))
