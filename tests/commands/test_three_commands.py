"""pilot, plan and run on real Flower, for an unedited app of each style."""
import json
import re
import signal
import subprocess

import pytest

from harness import ROOT
from harness.commands import PILOT
from harness.server import Server

STYLES = ["messages", "server-fn"]


def read_trace(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


@pytest.mark.parametrize("style", STYLES)
def test_three_commands_take_an_app_to_a_finished_run(user_of, style):
    user = user_of(style)
    (user.app / "model.txt").write_text("an earlier run's")
    before = user.files()
    clients = ["--clients", 4] if style == "messages" else []
    assert "Next      fedplan plan" in user.run("pilot", *clients)
    assert user.files() == before

    plan = json.loads(user.run("plan", "--rounds", 5, "--json"))
    assert {**plan["workload"], "clients": 4, "clients_per_round": 4, "evaluate_per_round": 2,
            "total_rows": 400} == plan["workload"]
    assert plan["pilot"]["workers"] == plan["workers"] and plan["pilot"]["rounds"] >= 5
    assert plan["workload"]["sources"]["client/memory"] == "pilot"

    with Server() as server:
        output = user.run("run", "--rounds", 5, "--out", "../run.jsonl",
                          "--stats", f"{server.url}/stats?run=five")
        assert server.get("/stats/forecast?run=five").json["rounds_done"] == 5
    assert "The app has finished." in output and "\x1b" not in output
    assert "5 rounds and 30 jobs, of which none failed" in output
    assert re.search(r"Time .* used, against a planned", output)
    assert re.search(r"a client +\d+(\.\d)? MiB used +\d+(\.\d)? MiB planned", output)
    assert (user.app / "model.txt").read_text() == "5"
    workers = {job["worker"] for phase in read_trace(user.home / "run.jsonl")
               for job in phase["jobs"]}
    assert len(workers) == plan["workers"]


def test_recording_loads_no_numpy_before_ray_has_limited_a_workers_threads(installed):
    program = ("import sys, fedplan.commands._inside as inside; inside.record_jobs()\n"
               "print('numpy' in sys.modules)\n"
               "from flwr.clientapp import ClientApp; print(ClientApp.__call__.__name__)")
    output = subprocess.check_output([installed / "bin/python", "-c", program], text=True)
    assert output.split() == ["False", "handle_recorded"]


@pytest.mark.parametrize("style", ["messages", pytest.param("server-fn", marks=pytest.mark.slow)])
def test_a_broken_app_gives_its_own_error_and_no_trace(user_of, style):
    user = user_of(style)
    output = user.run("pilot", "--clients", 4, "--run-config", "broken=true", status=1)
    assert "ValueError: this client has no data" in output and "fedplan/" not in output
    assert f'File "{user.app}/adding/client_app.py"' in output
    assert not list(user.home.glob("state/**/*.jsonl"))


@pytest.mark.slow
@pytest.mark.parametrize("command, number", [
    ("run", signal.SIGTERM), ("run", signal.SIGINT), ("pilot", signal.SIGINT)])
def test_a_signal_leaves_no_process(user_of, command, number):
    user = user_of("messages")
    words, sign = {"run": (["--pilot", PILOT, "--rounds", 1000], "[ROUND 2/"),
                   "pilot": (["--clients", 4], "Memory")}[command]
    with user.start(command, *words) as running:
        next(line for line in running.stdout if sign in line)
        running.send_signal(number)
        output = running.stdout.read()
    assert running.returncode == 128 + number and f"Stopped by {number.name}" in output
    assert user.processes() == [] and not list(user.home.glob("tmp/fedplan*"))


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_rounds_past_the_budget_are_sampled_and_the_plan_is_for_all(user_of, style):
    user = user_of(style)
    output = user.run("pilot", "--clients", 200, "-c", "job-ms=1000", "--budget", "100s",
                      "--out", "../pilot.jsonl")
    assert "Whole rounds would have passed the budget" in output
    for phase in read_trace(user.home / "pilot.jsonl"):
        assert phase["sent"] < phase["wanted"] == {"train": 200, "evaluate": 100}[phase["phase"]]
    plan = json.loads(user.run("plan", "--pilot", "../pilot.jsonl", "-c", "job-ms=1000", "--json"))
    assert (plan["clients_per_round"], plan["evaluate"]["clients_per_round"]) == (200, 100)
    assert "jobs_missing" not in str(plan["warnings"])


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_a_strategy_that_needs_every_reply_is_told_of_whole_rounds(user_of, style):
    user = user_of(style)
    needy = ["pilot", "--out", "../pilot.jsonl", "-c", "needs-every-reply=true"]
    output = user.run(*needy, "--clients", 100, "-c", "job-ms=1000", "--budget", "2min", status=1)
    assert "a reply is missing" in output and "--whole-rounds" in output
    user.run(*needy, "--clients", 6, "--whole-rounds")
    assert not any("wanted" in phase for phase in read_trace(user.home / "pilot.jsonl"))


@pytest.mark.slow
def test_a_budget_that_holds_no_round_is_refused(user_of):
    user = user_of("messages")
    output = user.run("pilot", "--clients", 4, "-c", "job-ms=60000", "--budget", "20s", status=1)
    assert "such as --budget 2min" in output and not list(user.home.glob("state/**/*.jsonl"))


@pytest.mark.slow
def test_the_guide_followed_as_written_ends_in_a_finished_run(user_of):
    user = user_of("messages")
    commands = re.findall(r"(?m)^\$ fedplan (.*)", (ROOT / "docs/guide.md").read_text())
    assert [command.split()[0] for command in commands] == ["pilot", "plan", "run"]
    for command in commands:
        user.run(*command.split())
    assert f"--rounds {(user.app / 'model.txt').read_text()}" in commands[-1]
