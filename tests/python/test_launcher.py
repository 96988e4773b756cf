"""The launcher's verdict on a run's jobs. tests/http/test_scripts.py has its processes."""
from types import SimpleNamespace

import pytest

from fedplan._launcher import flower, jobs, tracebacks

COPY = "/tmp/flower.a1_b/flwr/apps/me.app.1.0.0.c0ffee"
OWN_ERROR = '  File "/my/app/task.py", line 2, in load\n    open(name)\nOSError: no data'
# In the shape that Flower 1.42 and Ray 2.55 give a client's error.
REASON = f"""<class 'ray.exceptions.RayTaskError(ClientAppException)'>:<'\x1b[36mray::Actor.run()
  File "/venv/flwr/clientapp/client_app.py", line 161, in __call__
  File "{COPY}/task.py", line 2, in load
    open(name)
    ^^^^^^^^^^
OSError: no data

The above exception was the direct cause of the following exception:

\x1b[36mray::Actor.run()\x1b[39m
Exception ClientAppException occurred. Message: no data'>"""


def message(kind, has_error=False):
    return SimpleNamespace(metadata=SimpleNamespace(message_type=kind), has_error=lambda: has_error,
                           error=SimpleNamespace(reason=REASON))


def count(folder, **outcomes):
    """For each kind of job: how many succeed, fail, and never reply."""
    replies = [message(kind, has_error) for kind, (good, bad, _) in outcomes.items()
               for has_error in [False] * good + [True] * bad]
    grid = SimpleNamespace(push_messages=len, pull_messages=lambda ids: iter(replies))
    jobs.count_on(grid, folder)
    counted = jobs.Jobs(folder, "/my/app")
    for kind, numbers in outcomes.items():
        assert grid.push_messages(message(f"{kind}.act") for _ in range(sum(numbers))) > 0
        counted.update()
    assert grid.pull_messages(ids=[]) == replies
    counted.update()
    return counted


@pytest.mark.parametrize("outcomes, loss", [
    ({"train": (0, 3, 1), "evaluate": (4, 0, 0)},
     f"No training job succeeded: of 4, 3 failed and 1 did not reply.\n"
     f"The clients' first error:\n{OWN_ERROR}"),
    ({"query": (0, 0, 2)}, "No job succeeded: of 2, 0 failed and 2 did not reply."),
    ({"train": (1, 3, 0), "evaluate": (0, 4, 0)}, ""),
    ({"query": (1, 1, 0)}, ""),
])
def test_a_run_is_lost_if_no_training_succeeded(tmp_path, outcomes, loss):
    assert count(tmp_path, **outcomes).fatal_loss() == loss


def test_lesser_losses_are_counted_by_kind(tmp_path):
    remark, = count(tmp_path, train=(4, 0, 0), evaluate=(1, 2, 3)).lesser_losses()
    assert remark.startswith("Of 6 evaluate jobs, 2 failed and 3 did not reply.\nThe clients'")


def test_the_servers_error_is_found_among_flowers_own():
    start = "Traceback (most recent call last):\n"
    flowers = '  File "/venv/flwr/simulation/app.py", line 1, in run\n'
    output = (f'{start}{flowers}{OWN_ERROR.replace("/my/app", COPY)}\nINFO: ending\n'
              f"{start}{flowers}RuntimeError: Exception in ServerApp thread\n")
    assert tracebacks.last_of_app(output, "/my/app") == OWN_ERROR
    assert tracebacks.last_of_app(output.partition("INFO")[2], "/my/app") == ""


def test_written_files_are_kept_even_if_flowers_usual_home_cannot_take_them(tmp_path):
    home = tmp_path / "flower.x/flwr"
    (home / "apps/mine").mkdir(parents=True)
    (home / "apps/mine/model.pt").write_text("weights")
    remark, = flower.rescue_written_files(home, 0, home / "apps/mine/model.pt")
    assert (tmp_path / "flower.x.files/model.pt").read_text() == "weights"
    assert f"{tmp_path}/flower.x.files" in remark
