"""Each program on the package's page that is followed by its output gives that output."""
import re
import subprocess
import sys

from harness import ROOT

EXAMPLE = re.compile(r"^```python\n((?:(?!```).)*)```\n```text\n(.*?)```", re.M | re.S)


def test_the_examples_give_what_is_shown(server, tmp_path):
    examples = EXAMPLE.findall((ROOT / "docs/python.md").read_text())
    assert examples
    env = {"PYTHONPATH": ROOT / "api/python", "FEDPLAN_URL": server.url, "HOME": tmp_path}
    for program, shown in examples:
        assert subprocess.check_output([sys.executable, "-c", program], text=True, env=env) == shown
