"""Each command in the docs that is followed by its output gives that output."""
import json
import re
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT
from harness.server import environment

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```sh\n((?:(?!```).)*)```\n+```(json|csv|text)\n(.*?)```", re.M | re.S)


def runnable_examples(page):
    return [example for example in EXAMPLE.findall(page.read_text())
            if re.search(r"localhost:8080|fedplan call", example[0])]


@pytest.mark.parametrize("page", filter(runnable_examples, PAGES), ids=lambda page: page.name)
def test_the_examples_give_what_is_shown(start_server, tmp_path, page):
    server = start_server()
    shutil.copy(ROOT / "tests/cases/flower/cnn-2.jsonl", tmp_path / "pilot.jsonl")
    for command, language, shown in runnable_examples(page):
        output = subprocess.check_output(
            ["bash", "-eo", "pipefail", "-c",
             command.replace("localhost:8080", f"127.0.0.1:{server.port}")],
            text=True, cwd=tmp_path,
            env=environment(PATH=f"{BUILD}:/usr/bin:/bin", HOME=tmp_path))
        if language == "json":
            assert json.loads(output) == json.loads(shown), command
        else:
            assert output.rstrip("\n") == shown.rstrip("\n"), command


def leads_somewhere(page, target):
    name, _, anchor = target.partition("#")
    file = page.parent / name if name else page
    if not anchor or not file.exists():
        return file.exists()
    headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
    return anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text())
    assert [target for target in targets if not leads_somewhere(page, target)] == []


def test_the_readme_leads_to_each_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
