"""What `fedplan pilot` decides before it starts Flower. tests/flower runs it whole."""
import math
import os
import random

import pytest

from fedplan.commands import _workplace
from fedplan.commands._sampling import Sampling
from fedplan.commands._units import read_seconds, show_bytes, show_time
from harness.commands import PROJECT, Shell


def simulate(cohorts, job_ms, server_ms, workers, budget_ms):
    """Returns what six rounds sent, and how long they took. A worker's first job is slow."""
    sampling, now_ms, sent_in_all = Sampling(), 0, []

    def run(number, kind, sent, workers):
        nonlocal now_ms
        start_ms, cold_ms = now_ms + server_ms, 3000 * (number == 1)
        jobs = [{"start_ms": start_ms + index // workers * job_ms + cold_ms * (index >= workers),
                 "end_ms": start_ms + (index // workers + 1) * job_ms + cold_ms}
                for index in range(sent)]
        now_ms = jobs[-1]["end_ms"]
        sampling.learn({"round": number, "phase": kind, "sent": sent, "wanted": cohorts[kind],
                        "start_ms": start_ms, "end_ms": now_ms, "jobs": jobs}, workers)

    for kind, wanted in cohorts.items():
        run(1, kind, min(3, wanted), 1)
    now_ms = 0
    for number in range(1, 7):
        most = sampling.most_jobs(workers, number - 1, budget_ms - now_ms)
        for kind, wanted in cohorts.items():
            sent_in_all.append(min(wanted, most.get(kind, wanted)))
            run(number, kind, sent_in_all[-1], workers)
    return sent_in_all, now_ms


@pytest.mark.parametrize("seed", range(40))
def test_rounds_are_whole_if_they_fit_and_else_end_within_the_budget(seed):
    draw = random.Random(seed)
    workers, job_ms = draw.choice([1, 2, 16]), draw.choice([20, 500, 2000])
    cohorts = {kind: draw.choice([3, 40, 1000]) for kind in ["train", "evaluate"][:1 + seed % 2]}
    server_ms = draw.choice([0, 3000])
    sent, spent_ms = simulate(cohorts, job_ms, server_ms, workers, 280_000)
    assert spent_ms <= 280_000
    whole_ms = 6 * sum(math.ceil(n / workers) * job_ms + server_ms for n in cohorts.values())
    if whole_ms < 200_000:
        assert sent == [*cohorts.values()] * 6
    else:
        assert spent_ms > 140_000
        assert all(count % workers == 0 or count in cohorts.values() for count in sent)


@pytest.mark.parametrize("start", ["work/my-app", "work"])
def test_a_pilot_reads_what_the_app_would_and_changes_none_of_it(tmp_path, monkeypatch, start):
    app = tmp_path / "work/my-app"
    here = tmp_path / start
    for name in ("results/model.pt", "model.pt", "data/large", ".git/HEAD", "../shared/rows"):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text("x" * 600 if "large" in name else "kept")
    app.mkdir(exist_ok=True)
    (tmp_path / "scratch").mkdir()
    monkeypatch.chdir(here)
    monkeypatch.setattr(_workplace, "_MOST_BYTES", 1000)
    place, linked = _workplace.make_workplace(tmp_path / "scratch", app)
    assert linked == [here / "data"]
    for name in ("results/model.pt", "model.pt", ".git/HEAD", "../shared/rows"):
        assert (place / name).read_text() == "kept"
    assert len((place / "data/large").read_text()) == 600
    for name in ("results/model.pt", "model.pt", "../new", os.path.relpath(app / "new")):
        (place / name).write_text("the pilot's")
    assert not list((tmp_path / "work").rglob("new"))
    assert (here / "model.pt").read_text() == (here / "results/model.pt").read_text() == "kept"


@pytest.mark.parametrize("text, seconds", [
    ("5min", 300), (" 1.5 Hours", 5400), ("1h 30m", 5400), ("90s", 90), ("2-01:00:30", 176430)])
def test_times_are_read_as_people_type_them(text, seconds):
    assert read_seconds(text) == seconds


def test_figures_round_into_the_next_unit():
    assert list(map(show_time, (999.6, 4240, 59_600, 61_000, 3_599_700, 172_790_000))) == [
        "1 s", "4.2 s", "1 min", "1 min 1 s", "1 h", "2 d"]
    assert list(map(show_bytes, (12, 1023, 557 << 20, 1.5 * 2**30))) == [
        "12 bytes", "1 KiB", "557 MiB", "1.5 GiB"]


def test_the_clients_default_to_flowers_own_configuration(tmp_path, monkeypatch):
    from fedplan.commands._app import App
    from fedplan.commands._arguments import parse

    Shell(tmp_path)
    arguments = parse(["pilot", str(tmp_path / "my-app")])
    monkeypatch.setenv("FLWR_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text('[superlink]\ndefault = "here"\n[superlink.here]\n'
                                          'options.num-supernodes = 12\n')
    assert App(arguments).configured_clients() == (12, str(tmp_path / "config.toml"))
    (tmp_path / "my-app/pyproject.toml").write_text(
        PROJECT + '[tool.flwr.federations]\ndefault = "a"\na.options.num-supernodes = 7\n')
    assert App(arguments).configured_clients() == (7, "pyproject.toml")


@pytest.mark.parametrize("words, status, said", [
    ("pilot", 2, "This folder is no Flower app"),
    ("pilot my-ap", 2, "There is no folder my-ap"),
    ("pilot my-app --budget 5", 2, "with its unit"),
    ("pilot my-app --clients 5", 1, "pip install 'flwr[simulation]'"),
    ("run my-app", 1, "first run: fedplan pilot my-app"),
    ("run my-app --stats ftp://localhost", 2, "--stats: "),
])
def test_a_mistake_is_found_before_flower_starts(tmp_path, words, status, said):
    complaint = Shell(tmp_path).run(*words.split(), status=status).stderr
    assert said in complaint and complaint.count("\n") == 1
