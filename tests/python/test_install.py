"""pip installs the package from a wheel and from a git URL, with no registry."""
import shutil
import subprocess
import sys

import pytest

import fedplan
from harness import ROOT

OFFLINE = ["--quiet", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def wheel(repository):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "./api/python", cwd=repository)
    return repository / f"fedplan-{fedplan.__version__}-py3-none-any.whl"


def git_url(repository):
    for command in ["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=All"]:
        run("git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *command,
            cwd=repository, env={"PATH": "/usr/bin:/bin"})
    return f"git+{repository.as_uri()}#subdirectory=api/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_package_works_with_the_standard_library_alone(server, tmp_path, source):
    repository, target = tmp_path / "repository", tmp_path / "installed"
    shutil.copytree(ROOT / "api/python", repository / "api/python",
                    ignore=shutil.ignore_patterns("build", "*.egg-info", "__pycache__"))
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target", target, source(repository))
    assert (target / "fedplan/py.typed").exists()
    program = "import fedplan.flower; print(fedplan.Client().version()['name'])"
    assert run(sys.executable, "-S", "-c", program, cwd=target,
               env={"FEDPLAN_URL": server.url}) == "fedplan\n"
