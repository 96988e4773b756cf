"""Runs the command `fedplan` as a user would, in a home of its own."""
import json
import subprocess
import sys

from . import BUILD, ROOT

PILOT = ROOT / "tests/cases/flower/cnn-2.jsonl"
PROJECT = """
[tool.flwr.app.components]
serverapp = "app:server"
clientapp = "app:client"

[tool.flwr.app.config]
num-server-rounds = 3
local-epochs = 1
lr = 0.1
model.name = "cnn"
api-key = "secret"
"""


class Shell:
    """Its PATH has only the engine and the stand-ins of `install`, and so no real Slurm."""

    def __init__(self, home):
        self.home, self.tools = home, home / "tools"
        self.tools.mkdir()
        self.env = {"HOME": str(home), "PATH": f"{self.tools}:{BUILD}", "USER": "user1",
                    "PYTHONPATH": str(ROOT / "api/python")}
        (home / "my-app").mkdir()
        (home / "my-app/pyproject.toml").write_text(PROJECT)
        self.write_pilot()

    def write_pilot(self, name="pilot.jsonl", job=(), **members):
        phases = [json.loads(line) for line in PILOT.read_text().splitlines()]
        (self.home / name).write_text("".join(json.dumps(
            {**phase, **members, "jobs": [{**each, **dict(job)} for each in phase["jobs"]]}) + "\n"
            for phase in phases))

    def install(self, name, outputs):
        """A program that prints the output whose key its arguments start with, or else fails."""
        (self.tools / name).write_text(f"""#!{sys.executable}
import sys
for start, output in {outputs!r}.items():
    if " ".join(sys.argv[1:]).startswith(start):
        sys.exit(print(output, end=""))
sys.exit("{name}: no answer to " + " ".join(sys.argv[1:]))
""")
        (self.tools / name).chmod(0o755)

    def run(self, *words, status=0, **options):
        result = subprocess.run([sys.executable, "-m", "fedplan", *map(str, words)], text=True,
                                capture_output=True, cwd=self.home, env=self.env, **options)
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    def plan(self, *words, **options):
        return self.run("plan", "my-app", "--pilot", "pilot.jsonl", *words, **options)

    def plan_json(self, *words):
        return json.loads(self.plan("--json", *words).stdout)
