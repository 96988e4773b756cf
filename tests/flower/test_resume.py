"""start_resumable, with Flower's own strategies."""
import collections
import errno
import json
import os
import random
import shutil
import signal
import threading
import zipfile

import numpy as np
import pytest
from flwr.app import ArrayRecord, ConfigRecord, MetricRecord
from flwr.serverapp import strategy as strategies
from flwr.serverapp.strategy import FedAdam, FedAvg
from following_app.server_app import first_model, values_of
from in_process import CutOff, Grid, unseeded

from fedplan.flower import CheckpointError, _log, _nodes, flush, record_phases, start_resumable
from harness import ROOT

SAMPLING = {"fraction_train": 0.4, "fraction_evaluate": 0.3}


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch, no_waiting_for_nodes):
    monkeypatch.setattr(_log, "_said", set())
    monkeypatch.delenv("FEDPLAN_CHECKPOINTS", raising=False)


def run(folder, strategy=None, grid=None, arrays=None, **arguments):
    arguments = {"num_rounds": 6, "seed": 1, "train_config": ConfigRecord({"rate": 0.2}),
                 "evaluate_fn": lambda _, arrays: MetricRecord({"first": values_of(arrays)[0]}),
                 **arguments}
    return start_resumable(strategy or FedAdam(**SAMPLING), grid or Grid(), arrays or first_model(),
                           folder=folder, **arguments)


def cut_off(folder, rounds_done, strategy=None, **arguments):
    with pytest.raises(CutOff):
        run(folder, strategy, Grid(cut_at=rounds_done + 1), **arguments)


def all_of(result):
    return {**vars(result), "arrays": values_of(result.arrays)}


def seed_process(seed):
    random.seed(seed)
    np.random.seed(seed)


class Remembering(FedAvg):
    """It has state of each kind that a user's strategy may have."""

    def __init__(self, **arguments):
        super().__init__(train_metrics_aggr_fn=lambda contents, key: MetricRecord(), **arguments)
        self.turns_by_node = collections.defaultdict(lambda: 0)
        self.generator = np.random.default_rng(5)
        self.lock = threading.Lock()

    def configure_train(self, server_round, arrays, config, grid):
        config["rate"] *= 0.9
        return super().configure_train(server_round, arrays, config, grid)

    def aggregate_train(self, server_round, replies):
        with self.lock:
            for reply in replies:
                self.turns_by_node[reply.metadata.src_node_id] += 1
                reply.content["metrics"]["num-examples"] *= (
                    self.turns_by_node[reply.metadata.src_node_id] + self.generator.random()
                    + random.random() + np.random.random())
        return super().aggregate_train(server_round, replies)


STRATEGIES = {
    "FedAdam": lambda: FedAdam(**SAMPLING),
    "FedYogi": lambda: strategies.FedYogi(**SAMPLING),
    "FedAvgM": lambda: strategies.FedAvgM(server_momentum=0.9, **SAMPLING),
    "adaptive clipping": lambda: strategies.DifferentialPrivacyServerSideAdaptiveClipping(
        FedAdam(**SAMPLING), noise_multiplier=0.1, num_sampled_clients=4),
    "a user's own": lambda: Remembering(**SAMPLING),
}


@pytest.mark.parametrize("make", STRATEGIES.values(), ids=STRATEGIES)
def test_a_run_that_is_cut_off_twice_ends_as_an_uncut_one(tmp_path, make):
    seed_process(1)
    whole_grid, last_grid = Grid(), Grid()
    whole = run(None, make(), whole_grid)
    seed_process(1)
    cut_off(tmp_path, 2, make())
    seed_process(2)
    cut_off(tmp_path, 1, make())
    seed_process(3)
    other_first_weights = ArrayRecord([array + 1 for array in first_model().to_numpy_ndarrays()])
    assert all_of(run(tmp_path, make(), last_grid, other_first_weights)) == all_of(whole)
    assert last_grid.sent == {phase: sent[3:] for phase, sent in whole_grid.sent.items()}


def test_the_result_is_that_of_start():
    stock = FedAdam().start(Grid(), first_model(), 6, train_config=ConfigRecord({"rate": 0.2}),
                            evaluate_fn=lambda number, _: MetricRecord({"round": number}))
    ours = run(None, FedAdam(), evaluate_fn=lambda number, _: MetricRecord({"round": number}))
    assert values_of(ours.arrays) == pytest.approx(values_of(stock.arrays), rel=1e-4)
    assert ours.evaluate_metrics_serverapp == stock.evaluate_metrics_serverapp
    for member in ("train_metrics_clientapp", "evaluate_metrics_clientapp"):
        assert list(vars(ours)[member]) == list(vars(stock)[member])
        for number, metrics in vars(stock)[member].items():
            assert dict(vars(ours)[member][number]) == pytest.approx(dict(metrics))


def test_the_cohorts_follow_the_seed_or_else_the_process():
    def cohorts(seed, process_seed):
        random.seed(process_seed)
        run(None, grid=(grid := Grid()), seed=seed)
        return grid.sent

    assert cohorts(1, 1) == cohorts(1, 2) != cohorts(2, 2)
    assert cohorts(None, 1) == cohorts(None, 1) != cohorts(None, 2)


def test_the_variable_names_the_folder_and_a_finished_run_trains_no_more(tmp_path, monkeypatch):
    monkeypatch.setenv("FEDPLAN_CHECKPOINTS", str(tmp_path / "new" / "run 1"))
    first, again = run(None), run(None, grid=(grid := Grid()))
    assert all_of(again) == all_of(first) and grid.sent["train"] == []
    assert os.listdir(tmp_path / "new" / "run 1") == ["checkpoint.zip"]


def test_a_pilot_leaves_nothing_for_the_real_run_to_go_on_from(tmp_path):
    run(tmp_path / "run", grid=record_phases(Grid(), tmp_path / "trace", sample=lambda *_: 2))
    assert flush(60) and os.listdir(tmp_path) == ["trace"]


def test_a_secret_is_not_stored_and_may_change(tmp_path):
    run(tmp_path, grid=Grid(run_config={"api-key": "first-secret"}))
    assert b"first-secret" not in (tmp_path / "checkpoint.zip").read_bytes()
    run(tmp_path, grid=(grid := Grid(run_config={"api-key": "second"})))
    assert grid.sent["train"] == []


def test_a_run_can_be_given_more_rounds(tmp_path):
    run(tmp_path, grid=Grid(run_config={"num-server-rounds": 4}), num_rounds=4)
    longer = run(tmp_path, grid=Grid(run_config={"num-server-rounds": 6}))
    assert all_of(longer) == all_of(run(None))


OTHER_RUNS = {
    'strategy is "FedAdam", and this run\'s is "FedAvg"': lambda: {"strategy": FedAvg(**SAMPLING)},
    "strategy's eta is 0.1, and this run's is 0.2": lambda: {
        "strategy": FedAdam(eta=0.2, **SAMPLING)},
    r'array 0 is "float64\[3\]"': lambda: {"arrays": ArrayRecord([np.zeros(4)])},
    "train_config rate is 0.2": lambda: {"train_config": ConfigRecord({"rate": 0.1})},
    "seed is 1, and this run's is 2": lambda: {"seed": 2},
    "run config lr is not set": lambda: {"grid": Grid(run_config={"lr": 6})},
    "10 simulated clients, and this run has 9": lambda: {"grid": Grid(9)},
    "10 simulated clients, and this run has 11": lambda: {"grid": Grid(11)},
    "is at round 2, past this run's 1": lambda: {"num_rounds": 1},
}


@pytest.mark.parametrize("reason", OTHER_RUNS)
def test_another_runs_checkpoint_is_refused_and_left_alone(tmp_path, reason):
    cut_off(tmp_path, 2)
    before = (tmp_path / "checkpoint.zip").read_bytes()
    with pytest.raises(CheckpointError, match=reason):
        run(tmp_path, **OTHER_RUNS[reason]())
    assert (tmp_path / "checkpoint.zip").read_bytes() == before


@pytest.mark.parametrize("damage", [
    lambda data: b"", lambda data: data[:len(data) // 2],
    lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:]])
def test_a_damaged_checkpoint_is_refused(tmp_path, damage):
    cut_off(tmp_path, 2)
    path = tmp_path / "checkpoint.zip"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(CheckpointError, match="cannot be read"):
        run(tmp_path)


def test_a_later_format_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "checkpoint.zip", "w") as archive:
        archive.writestr("run.json", json.dumps({"format": 2}))
    with pytest.raises(CheckpointError, match="later release"):
        run(tmp_path)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_while_it_writes_leaves_the_last_checkpoint(tmp_path):
    class KillsItsWriter:
        def __reduce__(self):
            if len(os.listdir(tmp_path)) == 2:  # the last checkpoint, and the unfinished one
                os.kill(os.getpid(), signal.SIGKILL)
            return int, ()

    if (child := os.fork()) == 0:
        try:
            strategy = FedAdam(**SAMPLING)
            strategy.killer = KillsItsWriter()
            run(tmp_path, strategy)
        finally:
            os._exit(0)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL and len(os.listdir(tmp_path)) == 2
    assert all_of(run(tmp_path, grid=(grid := Grid()))) == all_of(run(None))
    assert len(grid.sent["train"]) == 5 and os.listdir(tmp_path) == ["checkpoint.zip"]


def test_a_full_disk_costs_the_checkpoint_and_not_the_run(tmp_path, monkeypatch, caplog):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    cut_off(tmp_path, 2)
    before = (tmp_path / "checkpoint.zip").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    assert all_of(run(tmp_path)) == all_of(run(None))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
    assert "No space left on device" in caplog.text


def test_a_folder_that_cannot_be_made_fails_before_any_round(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        run(tmp_path / "file" / "run", grid=Grid(cut_at=1))


def test_what_cannot_be_kept_is_named_unless_it_is_left_out(tmp_path, caplog):
    cut_off(tmp_path / "a", 1, Remembering(), leave_out=["lock"])
    assert "cannot keep" not in caplog.text
    cut_off(tmp_path / "b", 1, Remembering())
    assert caplog.text.count("cannot keep") == 1 and "'lock'" in caplog.text


def test_nodes_that_register_late_are_waited_for(tmp_path, monkeypatch):
    cut_off(tmp_path, 2)
    grid, sizes = Grid(), [0, 3, 3, 7]
    grid.get_node_ids = lambda: list(grid.client_of)[:sizes.pop(0) if sizes else None]
    monkeypatch.setattr(_nodes, "_LONGEST_BURST_PAUSE_S", 60)
    assert all_of(run(tmp_path, grid=grid)) == all_of(run(None))


def test_deployed_nodes_keep_their_ids_and_need_no_numbers(tmp_path):
    def deployment(**options):
        grid = Grid(simulated=False, **options)
        grid.client_of = nodes
        return grid

    nodes = {unseeded.getrandbits(64): client for client in range(10)}
    with pytest.raises(CutOff):
        run(tmp_path, grid=deployment(cut_at=3))
    assert all_of(run(tmp_path, grid=deployment())) == all_of(run(None, grid=deployment()))


def test_a_strategy_with_its_own_loop_is_refused():
    class OwnLoop(FedAvg):
        def start(self):
            pass

    with pytest.raises(TypeError, match="OwnLoop has a start"):
        run(None, OwnLoop())


def test_the_first_releases_checkpoint_opens(tmp_path):
    """It is from cut_off(folder, 3, Remembering(**SAMPLING)) on Flower 1.30. Never make it anew."""
    seed_process(1)
    whole = run(None, Remembering(**SAMPLING))
    shutil.copytree(ROOT / "tests/cases/checkpoint-v1", tmp_path, dirs_exist_ok=True)
    resumed = run(tmp_path, Remembering(**SAMPLING), grid := Grid())
    assert len(grid.sent["train"]) == 3
    assert values_of(resumed.arrays) == pytest.approx(values_of(whole.arrays), rel=1e-6)
    assert list(resumed.evaluate_metrics_serverapp) == list(range(7))
