"""Runs following_app through `flwr run`. FEDPLAN_FULL_SIZE=1 adds what is too slow for CI."""
import json
import os
from pathlib import Path

import pytest
from following_app.server_app import follow, resume
from in_process import Grid, cohorts_of, updates_of

import fedplan
from harness.flower import line_for, run_app, run_config_of

pytestmark = [pytest.mark.usefixtures("engine"), pytest.mark.filterwarnings("ignore:straggler")]
full_size = pytest.mark.skipif(not os.environ.get("FEDPLAN_FULL_SIZE"), reason="takes minutes")
APP = Path(__file__).with_name("following_app")


def save_plans(folder, clients, rounds, updates):
    trainings = {"sync": {"rounds": rounds, "clients_per_round": clients // 5,
                          "over_selection": 1.5, "dropout": 0.1},
                 "async": {"mode": "async", "updates": updates, "buffer": clients // 10}}
    for name, training in trainings.items():
        plan = fedplan.Client.local().run_plan(
            clients=clients, workers=4, scaling_workers=[4], cost={"overhead_ms": 100}, events=True,
            delays={"type": "half-normal", "scale_ms": "75s", "redraw": True}, training=training)
        (folder / f"{name}.json").write_text(json.dumps(plan))
        yield plan


def check_outcome(folder, rounds_plan, updates_plan):
    """Which node is which client is known here only from what the clients themselves said."""
    outcome = json.loads((folder / "outcome.json").read_text())
    (folder / "outcome.json").unlink()
    assert outcome["followed"]["clients"] == cohorts_of(rounds_plan)
    assert outcome["followed"] == follow(Grid(rounds_plan["clients"]), rounds_plan)
    assert outcome["replayed"]["clients_and_staleness"] == [
        [event["client"], event["staleness"]] for event in updates_of(updates_plan)]
    return outcome


def uncut_run(folder, clients):
    folder.mkdir()
    return resume(Grid(clients), folder)


def test_a_simulation_follows_both_plans_and_goes_on_from_a_checkpoint(tmp_path):
    plans = list(save_plans(tmp_path, clients=20, rounds=3, updates=40))
    run_config = {"folder": str(tmp_path)}
    assert resume(Grid(20, run_config=run_config), tmp_path / "checkpoints") is None
    run_app(APP, line_for(2, 20), run_config_of(**run_config))
    assert check_outcome(tmp_path, *plans)["resumed"] == uncut_run(tmp_path / "uncut", 20)


@full_size
def test_two_simulations_agree_and_replay_a_thousand_updates(tmp_path):
    actors, job_ms, updates = 4, 200, 1000
    plans = list(save_plans(tmp_path, clients=100, rounds=10, updates=updates))
    for resumed in (None, uncut_run(tmp_path / "uncut", 100)):
        run_app(APP, line_for(actors, 100), run_config_of(folder=str(tmp_path), job_ms=job_ms))
        outcome = check_outcome(tmp_path, *plans)
        assert outcome["resumed"] == resumed
        seconds = outcome["replayed"]["seconds"]
        print(f"{updates} updates in {seconds:.1f} s, of which the jobs fill "
              f"{updates * job_ms / actors / 1000 / seconds:.0%}. On the device clock they take "
              f"{plans[1]['first_trial']['device_ms'] / 1000:.0f} s.")
