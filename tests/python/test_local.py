"""Client.local() gives a server's answers with no server."""
import os
import sys

import pytest

import fedplan
from fedplan._client import planning_client
from fedplan._engine import find_engine
from harness import BUILD, PROGRAM
from harness.openapi import OPERATIONS

pytestmark = pytest.mark.filterwarnings("ignore::fedplan.PlanWarning")
PLANS = [path for method, path in OPERATIONS if method == "POST" and path.startswith("/v1/")]
WARNED = {"nodes": [{"num_cpus": 64}], "clients": 100}


@pytest.fixture
def local(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD))
    return fedplan.Client.local()


def program_in(folder, text):
    folder.mkdir()
    (folder / "fedplan").write_text(text)
    (folder / "fedplan").chmod(0o755)
    return folder / "fedplan"


@pytest.mark.parametrize("path", PLANS)
def test_each_plan_is_the_servers(server, local, path):
    examples = OPERATIONS["POST", path]["requestBody"]["content"]["application/json"]["examples"]
    request = next(iter(examples.values()))["value"]
    method = getattr(local, path.removeprefix("/v1/").replace("-", "_"))
    assert method(**request) == server.post(path, request).json


def test_text_comes_with_its_warnings(local):
    with pytest.warns(fedplan.PlanWarning, match="flower_concurrency_cap"):
        assert local.text.flower_settings(**WARNED).startswith("num-supernodes=100 ")


def test_a_refusal_is_a_problem(local):
    with pytest.raises(fedplan.Problem) as refusal:
        local.flower_settings(clients=-1)
    assert (refusal.value.status, refusal.value.pointer) == (422, "/clients")
    with pytest.raises(fedplan.Problem, match="flower_concurrency_cap|at once"):
        fedplan.Client.local(strict=True).flower_settings(**WARNED)


def test_a_report_says_that_it_needs_a_server(local):
    with pytest.raises(fedplan.Unreachable, match="with no server"):
        local.report(workers=1)


def test_the_packaged_engine_comes_first_and_the_python_command_is_no_engine(tmp_path, monkeypatch):
    command = program_in(tmp_path / "bin", f"#!{sys.executable}\nfrom fedplan.commands import main")
    monkeypatch.setenv("PATH", f"{command.parent}{os.pathsep}{BUILD}")
    assert find_engine() == PROGRAM
    packaged = program_in(tmp_path / "fedplan_engine", "")
    packaged.with_name("__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert find_engine() == packaged


def test_with_no_engine_the_error_says_how_to_get_one(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(fedplan.Unreachable, match="deploy/install"):
        fedplan.Client.local()
    with pytest.raises(fedplan.Unreachable, match="deploy/install.*FEDPLAN_URL"):
        planning_client()
    monkeypatch.setenv("FEDPLAN_URL", server.url)
    assert planning_client().healthz() == {"status": "ok"}
