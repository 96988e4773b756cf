"""
What a client costs on a real GPU: its memory beside what the recorder sees, and its speed when it
shares the card. It needs PyTorch, torchvision and an idle NVIDIA card:

    PYTHONPATH=api/python python3 tests/real/gpu_costs.py

It fails if a client takes more of the card than the planner would keep for it.
"""
import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from fedplan.flower import _process

MIB = 2**20
POOLS = (1, 2, 4, 8)
TIMED_S = 4
HEADER = (Path(__file__).parents[2] / "lib/include/fedplan/flower.h").read_text()
CONTEXT_BYTES = int(re.search(r"FP_CUDA_CONTEXT_BYTES (\d+)", HEADER)[1])
HEADROOM = 1 + int(re.search(r"FP_PILOT_HEADROOM_PERCENT (\d+)", HEADER)[1]) / 100


def small_cnn():
    from torch import nn
    return nn.Sequential(nn.Conv2d(3, 6, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5),
                         nn.ReLU(), nn.Flatten(), nn.Linear(1600, 10)), (32, 3, 32, 32)


def resnet18():
    from torchvision import models
    return models.resnet18(num_classes=10), (64, 3, 32, 32)


def resnet50():
    from torchvision import models
    return models.resnet50(num_classes=10), (32, 3, 224, 224)


def work(make_model, all_here, results):
    import torch
    torch.set_num_threads(1)
    model, shape = make_model()
    model.cuda()
    optimizer = torch.optim.SGD(model.parameters(), 0.001, momentum=0.9)
    images = torch.randn(shape, device="cuda")
    labels = torch.randint(10, shape[:1], device="cuda")

    def timed_job_s():
        start_s = time.monotonic()
        for _ in range(5):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
            loss.item()
        return time.monotonic() - start_s

    timed_job_s()
    _process.reset_peak_gpu_memory()
    all_here.wait()
    end_s, times_s = time.monotonic() + TIMED_S, []
    while time.monotonic() < end_s:
        times_s.append(timed_job_s())
    results.put((statistics.mean(times_s), max(_process.peak_gpu_memory_bytes().values()),
                 _process.peak_memory_bytes()))
    all_here.wait()


def ask_card(column):
    return float(subprocess.check_output(
        ["nvidia-smi", "-i", "0", f"--query-gpu={column}", "--format=csv,noheader,nounits"]))


def measure(make_model, pool):
    """The mean job, the card's busy share, and a worker's recorded, real and host memory."""
    spawn = multiprocessing.get_context("spawn")
    all_here, results = spawn.Barrier(pool + 1, timeout=120), spawn.Queue()
    idle_mib = ask_card("memory.used")
    workers = [spawn.Process(target=work, args=(make_model, all_here, results))
               for _ in range(pool)]
    for worker in workers:
        worker.start()
    all_here.wait()
    time.sleep(TIMED_S / 2)
    busy = ask_card("utilization.gpu") / 100
    times_s, recorded, host = zip(*(results.get(timeout=120) for _ in workers))
    real_bytes = (ask_card("memory.used") - idle_mib) * MIB / pool
    all_here.wait()
    for worker in workers:
        worker.join()
    return statistics.mean(times_s), busy, max(recorded), real_bytes, max(host)


def main():
    print("model      pool  job ms  slower  busy  recorded MiB  on the card  planned  host MiB")
    all_fit = True
    for make_model in (small_cnn, resnet18, resnet50):
        for pool in POOLS:
            job_s, busy, recorded, real, host = measure(make_model, pool)
            if pool == 1:
                alone_s = job_s
            planned = recorded * HEADROOM + CONTEXT_BYTES
            all_fit &= real <= planned
            print(f"{make_model.__name__:10} {pool:4} {job_s * 1000:7.1f} {job_s / alone_s:7.2f} "
                  f"{busy:5.2f} {recorded / MIB:13.0f} {real / MIB:12.0f} {planned / MIB:8.0f} "
                  f"{host / MIB:9.0f}", flush=True)
    return 0 if all_fit else "A client took more GPU memory than the planner keeps for it."


if __name__ == "__main__":
    sys.exit(main())
