"""The run config, samples, and a recording Grid that is used in ways that it does not know."""
import math
import random
import threading
from types import SimpleNamespace

import pytest

from fedplan.flower import record_job, record_phases
from fedplan.flower._wrapped import WrappedGrid
from harness.server import wait_until
from stand_in import Grid, read_trace, rows_of, run_phase, train

KEPT = {"num-server-rounds": 50, "max-tokens": 512, "tokenizer": "bert", "pin-memory": True,
        "keyword": "cat", "author": "lab", "data": "https://data.example/a?part=1", "passes": 2}
SECRETS = {name: "hidden" for name in (
    "wandb-api-key", "HF_TOKEN", "hftoken", "apiKey", "APIKEY", "db.password", "dbPasswd", "auth",
    "aws_secret_access_key", "api-keys", "access-tokens", "gcp-credentials", "slack-webhook")}
SECRETS |= {"password": 1234, "store": "redis://me:pw@host", "data2": "https://a.example/?sig=x"}


def test_the_run_config_is_kept_without_its_secrets(trace_file):
    context = SimpleNamespace(run_config={**KEPT, **SECRETS, "clip": math.inf})
    train(record_phases(Grid(), trace_file, context=context), rounds=2)
    for phase in read_trace(trace_file):
        assert (phase["rounds"], phase["run_config"]) == (50, {**KEPT, "clip": "inf"})


@pytest.mark.parametrize("value, rounds", [(7, 7), ("7", 7), (0, None), (True, None), ("", None)])
def test_rounds_under_another_key(trace_file, value, rounds):
    context = SimpleNamespace(run_config={"steps": value})
    train(record_phases(Grid(), trace_file, context=context, rounds_key="steps"))
    assert read_trace(trace_file)[0].get("rounds") == rounds


def test_a_sample_is_drawn_from_the_whole_cohort(trace_file):
    state = random.getstate()
    grid = record_phases(Grid(clients=30), trace_file,
                         sample=lambda phase, most: 5 if phase == "train" else most)
    for _ in range(10):
        assert len(run_phase(grid, range(20))) == 5
        assert len(run_phase(grid, range(8), "evaluate")) == 8
    trace = read_trace(trace_file)
    assert {(each["sent"], len(each["jobs"]), each.get("wanted"), each["clients"])
            for each in trace} == {(5, 5, 20, 30), (8, 8, None, 30)}
    assert len({job["client"] for phase in trace[::2] for job in phase["jobs"]}) > 10
    assert random.getstate() == state


def test_recording_twice_records_once_to_each_place(trace_file, tmp_path, caplog):
    outer = WrappedGrid(record_phases(Grid(mods=[record_job] * 2, rows_key="n"), trace_file))
    assert record_phases(outer, tmp_path / "own", trace_file, rows_key="n") is outer
    train(outer)
    phase, = read_trace(trace_file)
    assert [phase] == read_trace(tmp_path / "own") and phase["jobs"][1]["rows"] == rows_of(1)
    assert caplog.text == ""


def test_what_the_grid_does_not_know_is_passed_on(trace_file):
    class Newer(Grid):
        pull_interval = 0.1

        def send_and_receive(self, messages, priority, *, retries):
            return [] if (priority, retries) == (1, 2) else None

        def pull_messages(self, *, reply_to_message_ids):
            return super().pull_messages(reply_to_message_ids)

        def get_node_ids(self, online=True):
            return [online]

    real = Newer()
    grid = record_phases(real, trace_file)
    assert grid.send_and_receive([], 1, retries=2) == [] and grid.get_node_ids(False) == [False]
    assert "fedplan.job" not in grid.pull_messages(reply_to_message_ids=[0])[0].content
    grid.pull_interval = 5
    assert isinstance(grid, Newer) and real.pull_interval == 5 and grid.answer == real.answer


def test_a_server_that_ends_with_no_phase_is_told(trace_file, caplog):
    def serve():
        real = Grid()
        record_phases(real, trace_file)
        train(real)

    threading.Thread(target=serve).start()
    wait_until(lambda: "no phase was recorded" in caplog.text)
