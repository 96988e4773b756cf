"""Recording never breaks, changes or stalls training."""
import os
import random
import resource
import socket
import subprocess
import sys
import weakref
from types import SimpleNamespace

import pytest

import fedplan
from fedplan.flower import _outbox, _process, flush, record_job, record_phases
from harness import ROOT
from harness.server import free_port, wait_until
from stand_in import Grid, instruction, read_trace, reply_to, train


def plain_result(rounds=1):
    return train(Grid(mods=()), rounds)


def test_the_strategy_sees_what_it_would_have_seen(trace_file):
    real = Grid()
    state = random.getstate()
    grid = record_phases(real, trace_file)
    assert train(grid, 2) == plain_result(2)
    assert [reply.content for reply in grid.pull_messages([0, 1])] == plain_result()
    assert (grid.run, grid.get_node_ids()) == (real.run, list(real.get_node_ids()))
    grid.send_and_receive(messages=[], timeout=7)
    assert real.timeouts == [None, None, 7]
    assert random.getstate() == state


@pytest.mark.skipif(sys.version_info < (3, 11), reason="older callers keep their arguments alive")
def test_messages_that_were_sent_can_be_freed(trace_file):
    class Freeing(Grid):
        def send_and_receive(self, messages, *, timeout=None):
            sent = weakref.ref(messages[0])
            del messages
            assert sent() is None
            return []

    grid = record_phases(Freeing(), trace_file)
    replies = grid.send_and_receive([instruction(0)])
    replies += grid.send_and_receive([instruction(0)], timeout=5)
    assert replies == []


def test_a_failed_client_is_missing_from_the_jobs(trace_file, caplog):
    results = train(record_phases(Grid(work=lambda client: 1 / client), trace_file))
    assert results == [False, plain_result()[1]]
    phase, = read_trace(trace_file)
    assert (phase["sent"], phase["failed"]) == (2, 1)
    assert [job["client"] for job in phase["jobs"]] == [1]
    assert caplog.text == ""


def test_the_apps_own_errors_pass_through(trace_file, caplog):
    message, context = instruction(0), SimpleNamespace(node_config={})
    with pytest.raises(ZeroDivisionError):
        record_job(message, context, lambda *_: 1 / 0)
    error = reply_to(message, None)
    assert record_job(message, context, lambda *_: error) is error
    broken = SimpleNamespace(send_and_receive=lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(record_phases(broken, trace_file))
    assert caplog.text == ""


def test_a_flower_with_other_messages(trace_file, caplog):
    assert record_job("message", "context", lambda *_: "reply") == "reply"
    strange = SimpleNamespace(send_and_receive=lambda messages: ["reply"])
    assert record_phases(strange, trace_file).send_and_receive(["message"]) == ["reply"]
    assert "Could not measure a job" in caplog.text and "Could not record a phase" in caplog.text


def test_no_proc_and_a_broken_gpu(trace_file, tmp_path, monkeypatch):
    monkeypatch.setattr(_process, "PROC", tmp_path / "missing")
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(_process, "usable_cpus", _process.usable_cpus.__wrapped__)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(
        cuda=SimpleNamespace(is_initialized=lambda: 1 / 0)))
    assert train(record_phases(Grid(), trace_file)) == plain_result()
    phase, = read_trace(trace_file)
    assert "server_memory" not in phase
    assert set(phase["jobs"][0]) == {
        "client", "rows", "host", "cores", "worker", "start_ms", "end_ms", "cpu_ms"}


@pytest.mark.parametrize("place, said", [
    ("/dev/full", "No space left"), ("/dev/null/pilot.jsonl", "Could not write"),
    ("ftp://127.0.0.1", "not an address"), ("http://127.0.0.1/stats?name=a", "takes ?run=NAME"),
    (None, "Could not record to None")])
def test_a_bad_destination_costs_only_its_own_trace(trace_file, caplog, place, said):
    assert train(record_phases(Grid(), place, trace_file), 3) == plain_result(3)
    wait_until(lambda: said in caplog.text)
    wait_until(lambda: trace_file.exists() and trace_file.read_text().count("\n") == 3)
    assert caplog.text.count(said) == 1


def test_a_disk_that_fills_and_is_freed_leaves_whole_lines(trace_file, caplog):
    grid = record_phases(Grid(), trace_file)
    train(grid, clients=[0, 1] * 2000)  # Longer than any other file that this process writes.
    assert flush(60)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (trace_file.stat().st_size + 50, limits[1]))
    try:
        assert train(grid, 2) == plain_result(2)
        wait_until(lambda: "File too large" in caplog.text)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [phase["round"] for phase in read_trace(trace_file)] == [1, 2, 3]


def test_a_disk_or_server_that_never_answers_holds_up_nothing(trace_file, caplog, monkeypatch):
    monkeypatch.setattr(_outbox, "_MAX_WAITING_BYTES", 5000)
    os.mkfifo(trace_file)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        grid = record_phases(Grid(), trace_file, f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert train(grid, 50) == plain_result(50)
        assert not flush(0.01)
    assert caplog.text.count("so new ones are lost") == 2
    assert caplog.text.count("phases are not written") == 2
    # The pipe's reader stays open, so that the writer can finish.
    assert os.read(os.open(trace_file, os.O_RDWR), 11) == b'{"round":1,'


def test_the_limit_is_on_what_waits_and_not_on_the_trace(trace_file, caplog, monkeypatch):
    monkeypatch.setattr(_outbox, "_MAX_WAITING_BYTES", 5000)
    grid = record_phases(Grid(), trace_file)
    for _ in range(10):
        train(grid, 5)
        assert flush(60)
    assert (len(read_trace(trace_file)), caplog.text) == (50, "")


def test_a_server_that_comes_late_gets_each_phase(start_server, caplog):
    port = free_port()
    assert train(record_phases(Grid(), f"127.0.0.1:{port}"), 3) == plain_result(3)
    wait_until(lambda: "kept for another try" in caplog.text)
    late = start_server(f"--port={port}")
    assert flush(60)
    assert [phase["round"] for phase in fedplan.Client(late.url).trace()] == [1, 2, 3]


@pytest.mark.parametrize("error", [
    fedplan.Unreachable("the reply was lost"), fedplan.Problem(503, {"code": "store_unavailable"})])
def test_a_report_whose_reply_is_lost_counts_once(server, monkeypatch, caplog, error):
    report, errors = fedplan.Client.report, [error]

    def report_and_fail_once(*arguments, **fields):
        report(*arguments, **fields)
        if errors:
            raise errors.pop()

    monkeypatch.setattr(fedplan.Client, "report", report_and_fail_once)
    train(record_phases(Grid(), f"{server.url}/stats?run=lost"), 2)
    assert flush(60)
    client = fedplan.Client(server.url)
    assert [phase["round"] for phase in client.trace("lost")] == [1, 2]
    assert client.stats("lost")["workers"] == 1
    assert "another try" in caplog.text and "earlier run" not in caplog.text
    client.reset("lost")


def test_a_refused_phase_is_not_tried_again(start_server, caplog):
    guarded = start_server(env={"FEDPLAN_TOKEN": "a-token-for-the-test"})
    assert train(record_phases(Grid(), guarded.url), 2) == plain_result(2)
    train(record_phases(Grid(), guarded.url, token="a-token-for-the-test"))
    assert flush(60)
    assert caplog.text.count("refused a phase") == 1 and "401" in caplog.text
    assert len(fedplan.Client(guarded.url, token="a-token-for-the-test").trace()) == 1


def test_the_process_exits_with_its_trace_written_though_the_server_is_down(trace_file):
    program = f"""
import sys, fedplan.flower, stand_in
assert not {{"flwr", "torch", "numpy"}} & set(sys.modules)
sys.modules["flwr.app"] = stand_in
grid = fedplan.flower.record_phases(stand_in.Grid(), sys.argv[1], "http://127.0.0.1:{free_port()}")
grid.send_and_receive([stand_in.instruction(0, "train", group_id="1")])
"""
    done = subprocess.run([sys.executable, "-c", program, trace_file], text=True, timeout=120,
                          env={"PYTHONPATH": f"{ROOT}/api/python:{ROOT}/tests/python"},
                          stderr=subprocess.PIPE, check=True)
    assert len(read_trace(trace_file)) == 1
    assert "not written to http" in done.stderr and "Traceback" not in done.stderr
