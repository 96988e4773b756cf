import time

import pytest

import fedplan
from fedplan.flower import delay_mod
from stand_in import Grid, run_phase, train


@pytest.fixture
def sleeps_s(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    return slept


def test_each_client_sleeps_its_own_delay_when_it_trains(server, sleeps_s):
    schedule = fedplan.Client(server.url).delay_schedule(
        clients=4, type="delay-groups",
        groups=[{"fraction": 0.5, "delay_ms": 20}, {"fraction": 0.5, "delay_ms": 1500}])
    for given in (schedule, iter(schedule["delays_ms"])):
        sleeps_s.clear()
        grid = Grid(mods=[delay_mod(given)])
        assert train(grid, clients=[2, 1]) == train(Grid(mods=()), clients=[2, 1])
        assert len(list(run_phase(grid, [0, 3], "evaluate"))) == 2
        assert sleeps_s == [1.5, 0.02]


@pytest.mark.parametrize("node_config", [{"partition-id": 2}, {"partition-id": -1}, {}])
def test_a_client_outside_the_schedule_fails(node_config, sleeps_s):
    grid = Grid(mods=[delay_mod([5, 5])], node_config=lambda _: node_config)
    assert (train(grid), sleeps_s) == ([False, False], [])


@pytest.mark.parametrize("delay", [-1, float("nan"), float("inf")])
def test_a_delay_that_cannot_be_slept_is_refused_at_once(delay):
    with pytest.raises(ValueError, match="milliseconds"):
        delay_mod([0, delay])
