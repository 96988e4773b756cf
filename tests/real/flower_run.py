"""Runs the app in flower_app/ through the launcher, and reads its trace."""
import json
import tempfile
from pathlib import Path

from harness import flower

APP = Path(__file__).parent / "flower_app"


def run_flower(line, split, *, also_to="", prefix=(), env=None, **config):
    """Returns the trace and the actors' states. `config` has the app's settings."""
    with tempfile.TemporaryDirectory() as folder:
        trace, actors, split_file = (Path(folder, name) for name in ("trace", "actors", "split"))
        split_file.write_text(json.dumps(split))
        config.update(split=str(split_file), record_to=f"{trace} {also_to}",
                      actors_file=str(actors))
        log = flower.run_app(APP, line, flower.run_config_of(**config), env=env,
                             prefix=prefix).stdout
        assert "fedplan: " not in log, log
        phases = [json.loads(record) for record in trace.read_text().splitlines()]
        assert all(len(phase["jobs"]) == phase["sent"] for phase in phases), log
        return phases, json.loads(actors.read_text())


def most_at_once(phases):
    """All jobs ran on one host, so their clocks agree."""
    return flower.most_at_once([(job["start_ms"], job["end_ms"])
                                for phase in phases for job in phase["jobs"]])


def duration_ms(phases):
    return phases[-1]["end_ms"] - phases[0]["start_ms"]


def save_trace(path, phases):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(phase, separators=(",", ":")) + "\n" for phase in phases))
