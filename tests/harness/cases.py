"""
Requests with their right answers, from tests/cases/*.jsonl.

A case is one line: name, source, path, and optionally method (POST), body, status (200), expect,
expect_text and warns. {"$file": NAME} in a body stands for that JSON file. In `expect`, an object
lists only the members to check.
"""
import json

from . import ROOT

FOLDER = ROOT / "tests/cases"
FILES = sorted(FOLDER.glob("*.jsonl"))


def read_cases(file):
    def inline(members):
        name = members.get("$file")
        return json.loads((FOLDER / name).read_text()) if name else members

    return [{"method": "POST", "status": 200, **json.loads(line, object_hook=inline)}
            for line in file.read_text().splitlines()]


def body_of(case):
    return json.dumps(case["body"]).encode() if "body" in case else None
