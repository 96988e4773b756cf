"""What a trace holds."""
import mmap
import os
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import fedplan
from fedplan.flower import _children, _process, flush, record_phases
from stand_in import MODEL_BYTES, Grid, instruction, read_trace, rows_of, run_phase, train

MIB = 1 << 20


def jobs_of(trace_file, clients=(0, 1), **options):
    train(record_phases(Grid(**options), trace_file), clients=clients)
    return read_trace(trace_file)[0]["jobs"]


def test_each_phase_of_each_round_is_a_record(trace_file, caplog):
    trace_file.write_text("an older and longer trace\n" * 1000)
    grid = record_phases(Grid(clients=9), trace_file)
    for _ in range(2):
        run_phase(grid, [5, 2], "train.finetune")
        run_phase(grid, [1], "query")
        run_phase(grid, [])
        run_phase(grid, [0, 1, 2], "evaluate")
    trace = read_trace(trace_file)
    assert [(each["round"], each["phase"], each["sent"], each["clients"]) for each in trace] == [
        (1, "train", 2, 9), (1, "evaluate", 3, 9), (2, "train", 2, 9), (2, "evaluate", 3, 9)]
    assert [(job["client"], job["rows"]) for job in trace[0]["jobs"]] == [(5, 150), (2, 120)]
    for phase in trace:
        assert phase["model_bytes"] == MODEL_BYTES and phase["server_memory"] > MIB
        for job in phase["jobs"]:
            assert phase["start_ms"] <= job["start_ms"] <= job["end_ms"] <= phase["end_ms"]
            assert (job["host"], job["worker"]) == (socket.gethostname(), str(os.getpid()))
    assert caplog.text == ""


def test_a_job_that_sleeps_takes_time_and_no_cpu(trace_file):
    def work(client):
        until = time.process_time() + 0.05
        while client == 0 and time.process_time() < until:
            pass
        time.sleep(0.1 * client)

    busy, asleep = jobs_of(trace_file, work=work)
    assert busy["cpu_ms"] >= 50 > asleep["cpu_ms"]
    assert asleep["end_ms"] - asleep["start_ms"] >= 99.9


def test_memory_is_each_jobs_own_peak_without_shared_memory(trace_file):
    shared = mmap.mmap(-1, 64 * MIB)

    def work(client):
        if client == 0:
            b"x" * (128 * MIB)
        for page in range(0, len(shared) if client == 2 else 0, mmap.PAGESIZE):
            shared[page] = 1

    large, idle, sharing = (job["memory"] for job in jobs_of(trace_file, range(3), work=work))
    assert large - idle == pytest.approx(128 * MIB, abs=16 * MIB)
    assert sharing == pytest.approx(idle, abs=16 * MIB)


def test_the_servers_memory_is_the_peak_since_the_last_phase(trace_file):
    grid = record_phases(Grid(mods=()), trace_file)
    for aggregated_bytes in (0, 128 * MIB, 0):
        b"x" * aggregated_bytes
        train(grid)
    _, large, idle = (phase["server_memory"] for phase in read_trace(trace_file))
    assert large - idle == pytest.approx(128 * MIB, abs=16 * MIB)


def test_the_clients_are_those_that_the_strategy_last_saw(trace_file):
    real = Grid()
    grid = record_phases(real, trace_file)
    for real.clients in (3, 8):
        train(grid, clients=range(len(grid.get_node_ids()) // 2))
    assert [phase["clients"] for phase in read_trace(trace_file)] == [3, 8]


def test_child_processes_count_as_cpu_and_earn_a_warning_if_not_measured(trace_file, caplog,
                                                                         monkeypatch):
    monkeypatch.setattr(_children, "_descendants", list)
    spin = "import time\nwhile time.process_time() < 0.15: pass"
    job, = jobs_of(trace_file, [0], work=lambda _: os.spawnl(
        os.P_WAIT, sys.executable, sys.executable, "-c", spin))
    assert job["cpu_ms"] >= 120
    assert "leaves out their memory" in caplog.text


def test_childrens_memory_is_what_they_add_to_the_worker(trace_file, caplog):
    inherited = b"x" * (256 * MIB)

    def work(client):
        time.sleep(0.2)
        for _ in range(2 * client):
            if os.fork() == 0:
                own = b"y" * (64 * MIB)
                time.sleep(1.5)
                os._exit(not own or not inherited)
        for _ in range(2 * client):
            os.wait()

    # The tests' own servers are children of this process too.
    alone, with_two = (job.get("children_memory", 0) for job in jobs_of(trace_file, work=work))
    assert with_two - alone == pytest.approx(128 * MIB, abs=24 * MIB)
    assert caplog.text == ""


@pytest.mark.parametrize("groups, files, cores", [
    ("0::/pod/box", {"pod/cpu.max": "250000 100000\n", "pod/box/cpu.max": "max 100000\n"}, 2.5),
    ("0::/", {"cpu.max": "900000 100000\n"}, 4),
    ("3:memory:/a\n2:cpu,cpuacct:/a", {"cpu,cpuacct/cpu.cfs_quota_us": "150000\n",
                                       "cpu,cpuacct/cpu.cfs_period_us": "50000\n",
                                       "cpu,cpuacct/a/cpu.cfs_quota_us": "-1\n",
                                       "cpu,cpuacct/a/cpu.cfs_period_us": "50000\n"}, 3),
])
def test_cores_follow_affinity_and_quota(tmp_path, monkeypatch, groups, files, cores):
    for name, text in {"cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(_process, "PROC", tmp_path)
    monkeypatch.setattr(_process, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6})
    assert _process.usable_cpus.__wrapped__() == cores


@pytest.mark.parametrize("hip, variable, set_by_slurm", [
    (None, "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"),
    ("6.2", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")])
def test_gpu_memory_is_each_jobs_own_peak(trace_file, monkeypatch, hip, variable, set_by_slurm):
    peak = {}
    monkeypatch.setenv(set_by_slurm, "0,1")
    version = SimpleNamespace(hip=hip)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(version=version, cuda=SimpleNamespace(
        is_initialized=lambda: bool(peak), device_count=lambda: 1,
        max_memory_reserved=peak.__getitem__,
        reset_peak_memory_stats=lambda device: peak.update({device: 0}))))

    def work(client):
        monkeypatch.setenv(variable, "3" if client == 3 else "5")
        if client > 0:
            peak[0] = max(peak.get(0, 0), 1000 - client)

    jobs = jobs_of(trace_file, range(4), work=work)
    assert [(job.get("gpu_memory"), job.get("gpus")) for job in jobs] == [
        (None, None), (999, 2), (998, 2), (997, 2)]


def test_rows_under_other_names(trace_file, caplog):
    assert jobs_of(trace_file, rows_key="num_examples")[1]["rows"] == rows_of(1)
    train(record_phases(Grid(rows_key="tokens"), trace_file, rows_key="tokens"))
    assert read_trace(trace_file)[0]["jobs"][1]["rows"] == rows_of(1)
    assert caplog.text == ""
    assert "rows" not in jobs_of(trace_file, rows_key="tokens")[1]
    assert "rows_key" in caplog.text


@pytest.mark.parametrize("node_config, clients", [
    (lambda client: {"partition-id": str(client)}, [3, 1, 3]), (lambda client: {}, [0, 1, 0])])
def test_deployed_nodes_get_numbers(trace_file, node_config, clients):
    jobs = jobs_of(trace_file, [3, 1, 3], node_config=node_config)
    assert [job["client"] for job in jobs] == clients


def test_calls_for_one_client_each_make_one_phase(trace_file):
    grid = record_phases(Grid(), trace_file)
    # The last two share their group id, and are told apart because a client comes again.
    for group_id, clients in ("1", [0, 1]), ("2", [2, 3]), ("2", [3]):
        with ThreadPoolExecutor(2) as threads:
            for client in clients:
                threads.submit(grid.send_and_receive, [instruction(client, "train", group_id)])
    trace = read_trace(trace_file)
    assert [(each["round"], each["sent"], len(each["jobs"])) for each in trace] == [
        (1, 2, 2), (2, 2, 2), (3, 1, 1)]
    assert all(phase["start_ms"] <= job["start_ms"] and job["end_ms"] <= phase["end_ms"]
               for phase in trace for job in phase["jobs"])


def test_a_forgotten_mod_is_named_once(trace_file, caplog):
    train(record_phases(Grid(mods=()), trace_file), rounds=3)
    assert [phase["jobs"] for phase in read_trace(trace_file)] == [[], [], []]
    assert caplog.text.count("mods=[fedplan.flower.record_job]") == 1


def test_paths_as_people_type_them(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    grid = record_phases(Grid(), "~/new/folder/a.jsonl", "b.jsonl")
    monkeypatch.chdir("/")
    train(grid)
    assert read_trace(tmp_path / "new/folder/a.jsonl") == read_trace(tmp_path / "b.jsonl") != []
    assert f"goes to {tmp_path}/b.jsonl" in caplog.text and "a.jsonl" not in caplog.text


def test_stats_gets_the_trace_and_the_timers(server, trace_file, caplog):
    client, url = fedplan.Client(server.url), f"{server.url}/stats?run=my%20run"
    grid = record_phases(Grid(work=lambda _: time.sleep(0.003)), trace_file, url)
    for _ in range(3):
        time.sleep(0.002)
        run_phase(grid, [0, 1])
        run_phase(grid, [2], "evaluate")
    trace, stats = read_trace(trace_file), client.stats("my run")
    assert client.trace("my run") == trace
    assert stats["workers"] == 1
    timers = stats["timings_ms"]
    for timer, phases in ("gradient_compute", trace[::2]), ("validation", trace[1::2]):
        assert timers[timer] == pytest.approx(
            sum(job["end_ms"] - job["start_ms"] for phase in phases for job in phase["jobs"]))
    assert timers["setup"] >= 1.9
    assert timers["execution"] - timers["setup"] == pytest.approx(
        trace[-1]["end_ms"] - trace[0]["start_ms"])
    assert timers["aggregation"] == pytest.approx(
        sum(later["start_ms"] - earlier["end_ms"] for earlier, later in zip(trace, trace[1:])))
    assert caplog.text == ""

    train(record_phases(Grid(), url))
    assert flush(60) and len(client.trace("my run")) == 7
    assert "phases of an earlier run" in caplog.text
    client.reset("my run")


@pytest.mark.filterwarnings("ignore::fedplan.PlanWarning")
def test_the_planners_read_what_was_recorded(server, trace_file):
    client = fedplan.Client(server.url)
    train(record_phases(Grid(work=lambda _: time.sleep(0.01)), trace_file), rounds=8)
    trace = read_trace(trace_file)
    rounds_ms = [phase["end_ms"] - phase["start_ms"] for phase in trace]
    plan = client.run_plan(pilot=trace_file, training={"rounds": 100, "startup_ms": 0})
    assert min(rounds_ms) / 2 < plan["wall_clock"]["total_ms"]["p50"] / 100 < max(rounds_ms) * 2
    line = client.text.flower_settings(pilot=trace, nodes=[{"num_cpus": 2, "memory": "64Gi"}])
    assert line.startswith("num-supernodes=4 ")
