"""follow_cohorts and replay_updates, with Flower's own strategies and the engine's own plans."""
import gc
import json
import re
import weakref

import numpy as np
import pytest
from flwr.app import ArrayRecord, ConfigRecord, Message, RecordDict
from flwr.common import FitIns, Parameters
from flwr.server.compat.grid_client_proxy import compat
from flwr.serverapp.strategy import FedAdam, FedAvg
from following_app.client_app import client_app
from following_app.server_app import first_model, values_of
from in_process import CutOff, Grid, cohorts_of, updates_of

import fedplan
from fedplan.flower import follow_cohorts, replay_updates, start_resumable, tell_partition
from harness import ROOT

pytestmark = [pytest.mark.usefixtures("no_waiting_for_nodes", "engine"),
              pytest.mark.filterwarnings("ignore:straggler")]

SYNC = {"rounds": 6, "clients_per_round": 3, "over_selection": 2, "dropout": 0.3}
ASYNC = {"mode": "async", "updates": 60, "concurrency": 6, "buffer": 4, "dropout": 0.1}


def plan_of(training, **fields):
    return fedplan.Client.local().run_plan(**{
        "clients": 10, "workers": 2, "scaling_workers": [2], "cost": {"overhead_ms": 100},
        "delays": {"type": "uniform", "min_ms": 0, "max_ms": 9000, "redraw": True},
        "training": training, "trials": 1, "events": True, **fields})


def train(grid, plan, strategy=None, **options):
    followed = follow_cohorts(grid, plan, **options)
    return values_of((strategy or FedAvg(fraction_train=0.2)).start(
        followed, first_model(), followed.rounds).arrays)


@pytest.mark.parametrize("fraction", [0.2, 1.0])
def test_each_round_trains_the_clients_whose_updates_the_plan_uses(fraction):
    plan, grid = plan_of(SYNC), Grid()
    model = train(grid, plan, FedAdam(fraction_train=fraction))
    assert grid.sent["train"] == cohorts_of(plan)
    assert grid.sent["evaluate"] == [list(range(10))] * 6
    assert train(Grid(), plan, FedAdam(fraction_train=0.5)) == model


def test_late_clients_may_train_and_still_do_not_count():
    plan, grid = plan_of(SYNC), Grid()
    assert train(grid, plan, train_late=True) == train(Grid(), plan)
    assert (grid.sent["train"] == cohorts_of(plan, lambda event: event["worker"] is not None)
            != cohorts_of(plan))


def test_evaluation_follows_a_plan_that_has_it():
    plan = plan_of(SYNC, evaluate={"clients_per_round": 4, "every": 3, "cost": {"overhead_ms": 1}})
    train(grid := Grid(), plan)
    assert grid.sent["evaluate"] == cohorts_of(plan, lambda event: event["phase"] == "evaluate")
    assert len(grid.sent["evaluate"]) == 2 and len(grid.sent["train"]) == 6


def test_rounds_that_miss_the_deadline_end_at_it_and_train_nobody():
    plan = plan_of({"rounds": 3, "deadline_ms": 50, "server_ms": 7})
    assert follow_cohorts(Grid(), plan).device_ms == [0, 57, 114, 171]
    FedAvg().start(follow_cohorts(grid := Grid(), plan), first_model(), 3)
    assert grid.sent["train"] == []


def test_a_saved_plan_of_the_last_release_is_followed(tmp_path):
    def saved(plan):
        (tmp_path / "plan.json").write_text(
            json.dumps({key: plan[key] for key in plan if key != "first_trial"}), "utf-8-sig")
        return tmp_path / "plan.json"

    plan = plan_of({"rounds": 4, "clients_per_round": 3, "over_selection": 2})
    assert follow_cohorts(Grid(), saved(plan)).device_ms == follow_cohorts(Grid(), plan).device_ms
    plan = plan_of(ASYNC)
    assert [update.arrival for update in replay_updates(Grid(), saved(plan), first_model)
            if update.ends_version] == list(range(3, 60, 4))


class OwnContent(FedAvg):
    """It gives each node a rate of its own, and does not say which round it is."""

    def configure_train(self, server_round, arrays, config, grid):
        nodes = list(grid.get_node_ids())
        return [Message(RecordDict({"arrays": arrays, "config": ConfigRecord({"rate": at / 10})}),
                        nodes[at], "train") for at in range(int(10 * self.fraction_train))]


def test_content_that_is_made_for_one_node_goes_to_no_other():
    plan = plan_of({"rounds": 1, "clients_per_round": 3})
    (clients,) = cohorts_of(plan)
    assert train(Grid(), plan, OwnContent())[0] == pytest.approx(np.average(
        [client / 10 * client / 7 for client in clients], weights=np.add(clients, 10)))
    with pytest.raises(ValueError, match="fraction_train=1.0"):
        train(Grid(), plan, OwnContent(fraction_train=0.2))


@pytest.mark.parametrize("strategy", [FedAdam, OwnContent])
def test_a_resumed_run_goes_on_at_its_round_of_the_plan(tmp_path, strategy):
    def run(grid):
        return start_resumable(strategy(), follow_cohorts(grid, plan), first_model(), 6,
                               folder=tmp_path)

    plan = plan_of(SYNC)
    with pytest.raises(CutOff):
        run(Grid(cut_at=4))
    assert values_of(run(Grid()).arrays) == train(Grid(), plan, strategy())


def test_a_strategy_of_the_older_server_is_refused(caplog):
    grid = follow_cohorts(Grid(), plan_of(SYNC))
    content = compat.fitins_to_recorddict(FitIns(Parameters([], ""), {}), keep_input=True)
    with pytest.raises(TypeError):
        grid.send_and_receive([Message(content, grid.get_node_ids()[0], "train", group_id="1")])
    assert "flwr.serverapp.strategy" in caplog.text


def test_deployed_nodes_are_asked_for_their_numbers():
    plan, app = plan_of(SYNC), client_app()
    with pytest.raises(ValueError, match=r"tell_partition\(app\)"):
        follow_cohorts(Grid(app=app, simulated=False), plan)
    tell_partition(app)
    assert train(Grid(12, app, simulated=False), plan) == train(Grid(), plan)
    with pytest.raises(TimeoutError, match="only 9 nodes"):
        follow_cohorts(Grid(9, app, simulated=False), plan, timeout=0)
    for number, complaint in ((3, "Two nodes have the partition-id 3"), (-1, "partition-id 0")):
        grid = Grid(app=app, simulated=False)
        grid.client_of[next(iter(grid.client_of))] = number
        with pytest.raises(ValueError, match=complaint):
            follow_cohorts(grid, plan)


@pytest.mark.parametrize("complaint, follow", [
    ('"events": true', lambda: follow_cohorts(Grid(), plan_of(SYNC, events=False))),
    ("max_events", lambda: follow_cohorts(Grid(), plan_of(SYNC, max_events=35))),
    ("max_events", lambda: replay_updates(Grid(), plan_of(ASYNC, max_events=9), first_model)),
    ("replay_updates runs it", lambda: follow_cohorts(Grid(), plan_of(ASYNC))),
    ("follow_cohorts runs", lambda: replay_updates(Grid(), plan_of(SYNC), first_model)),
    ("num-supernodes=10", lambda: follow_cohorts(Grid(9), plan_of(SYNC))),
    ("num-supernodes=10", lambda: replay_updates(Grid(11), plan_of(ASYNC), first_model)),
    ("num_rounds=6", lambda: FedAvg().start(follow_cohorts(Grid(), plan_of(SYNC)),
                                            first_model(), 7)),
    ("lambda", lambda: replay_updates(Grid(), plan_of(ASYNC), first_model())),
    ("at least 1", lambda: replay_updates(Grid(), plan_of(ASYNC), first_model, ahead=0)),
])
def test_what_cannot_be_followed_is_refused_with_the_remedy(complaint, follow):
    with pytest.raises((ValueError, TypeError), match=complaint):
        follow()


@pytest.mark.parametrize("ahead", [1, 3, None])
@pytest.mark.parametrize("buffer", [1, 7])
def test_updates_come_as_planned_and_from_their_versions(buffer, ahead):
    """The model is its own version's number, and is changed in place. Clients send it back."""
    plan, model = plan_of({**ASYNC, "buffer": buffer}), ArrayRecord([np.zeros(1)])
    version, seen = 0, []
    for update in replay_updates(Grid(), plan, lambda: model, {"rate": 0.0}, ahead=ahead):
        assert values_of(update.arrays) == values_of(update.base) == [update.version]
        assert version - update.version == update.staleness
        seen.append((update.metrics["num-examples"] - 10, update.client, update.staleness,
                     update.device_ms))
        update.base.clear()
        version += update.ends_version
        model["0"] = ArrayRecord([np.full(1, float(version))])["0"]
    assert seen == [(event["client"], event["client"], event["staleness"], event["device_end_ms"])
                    for event in updates_of(plan)]
    assert version == 60 // buffer


def test_jobs_run_ahead_within_the_bound_and_a_client_has_one_at_a_time():
    class Watched(Grid):
        def push_messages(self, messages):
            ids = super().push_messages(messages)
            nodes = [message.metadata.dst_node_id for message in self.waiting.values()]
            assert len(set(nodes)) == len(nodes)
            at_once.append(len(nodes))
            pushed.extend((self.client_of[message.metadata.dst_node_id],
                           message.content["config"]["arrival"]) for message in messages)
            return ids

    plan, at_once, pushed = plan_of({**ASYNC, "buffer": 30}), [], []
    for update in replay_updates(Watched(), plan, first_model, ahead=5):
        assert len(pushed) <= update.arrival + 5
    assert max(at_once) == 5
    assert sorted(pushed, key=lambda job: job[0]) == sorted(
        (event["client"], event["arrival"]) for event in updates_of(plan))


def test_a_version_is_held_only_until_its_last_update():
    plan, bases = plan_of({**ASYNC, "buffer": 1, "updates": 25}), {}
    events = updates_of(plan)
    gc.freeze()  # Each collection is then quick.
    for update in replay_updates(Grid(), plan, first_model):
        bases[update.version] = weakref.ref(update.base["0"])
        gc.collect()
        needed = {event["version"] for event in events[update.arrival:]}
        assert {version for version in bases if bases[version]() is not None} <= needed
    gc.unfreeze()
    assert len(bases) > 10


def test_a_client_that_fails_or_never_answers_ends_the_replay():
    with pytest.raises(RuntimeError, match=r"Client \d failed in update \d+.*broadcast"):
        list(replay_updates(Grid(), plan_of(ASYNC), first_model, {"rate": [0.1] * 5}))
    grid = Grid()
    grid.pull_messages = lambda message_ids: []
    with pytest.raises(TimeoutError, match="update 0"):
        list(replay_updates(grid, plan_of(ASYNC), first_model, timeout=0.05))


def test_the_manuals_fedbuff_computes_fedbuff():
    names = {"fedplan": fedplan, "np": np, "ArrayRecord": ArrayRecord}
    exec(re.search(r"^def fedbuff.*?(?=```)", (ROOT / "docs/following.md").read_text(),
                   re.M | re.S)[0], names)
    plan, versions, change = plan_of(ASYNC), [0.0], 0.0
    for event in updates_of(plan):
        step = 0.3 * (event["client"] / 7 - versions[event["version"]])
        change += step / (1 + event["staleness"]) ** 0.5 / 4
        if event["arrival"] % 4 == 3:
            versions, change = [*versions, versions[-1] + change], 0.0
    assert names["fedbuff"](Grid(), plan, [np.zeros(1)])[0] == pytest.approx(versions[-1])
