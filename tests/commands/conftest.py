import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out unless -m says otherwise")


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """An environment outside the checkout, with the two wheels. It borrows this one's Flower."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.check_call([sys.executable, "-m", "venv", folder])
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "flower.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.check_call([folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-index",
                           *Path(os.environ["FEDPLAN_WHEELS"]).glob("*.whl")])
    return folder


class User:
    """Works in a copy of one of the apps of this folder."""

    def __init__(self, installed, home, app):
        self.home, self.app = home, home / "my_app"
        shutil.copytree(Path(__file__).with_name(app), self.app)
        (home / "tmp").mkdir()
        self.env = {**{name: value for name, value in os.environ.items()
                       if not name.startswith(("FEDPLAN_", "PYTHON"))},
                    "PATH": f"{installed}/bin:{os.environ['PATH']}",
                    "XDG_STATE_HOME": str(home / "state"), "TMPDIR": str(home / "tmp"),
                    "USER_OF_TEST": str(home)}

    def start(self, *words):
        return subprocess.Popen(["fedplan", *map(str, words)], cwd=self.app, env=self.env,
                                text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run(self, *words, status=0):
        with self.start(*words) as command:
            output = command.stdout.read()
        assert command.returncode == status, output
        assert self.processes() == []
        return output

    def processes(self):
        """Those that still run, of all that a command started."""
        def is_ours(process):
            try:
                return f"USER_OF_TEST={self.home}\0".encode() in (process / "environ").read_bytes()
            except OSError:
                return False
        return list(filter(is_ours, Path("/proc").glob("[0-9]*")))

    def files(self):
        return {file: file.is_file() and file.read_bytes() for file in self.app.rglob("*")}


@pytest.fixture
def user_of(installed, tmp_path):
    return lambda app: User(installed, tmp_path, app)
