"""
Requests with their right answers, from tests/cases/*.jsonl.

A case is one line: name, source, path, and optionally method (POST), body, status (200), expect,
expect_text, says (words that the reply holds), warns, notes and points. In a body, {"$file": NAME}
stands for that JSON file, and {"$text": NAME} for a file's text. In `expect`, an object lists only
the members to check, and {"$between": [LOW, HIGH]} is a range. `warns` lists every warning code of
the reply, and `notes`, if it is given, every note's. `points` maps a code to its pointer.
"""
import json

from . import ROOT

FOLDER = ROOT / "tests/cases"
FILES = sorted(FOLDER.glob("*.jsonl"))


def read_cases(file):
    def inline(members):
        if "$text" in members:
            return (file.parent / members["$text"]).read_bytes().decode()
        name = members.get("$file")
        return json.loads((file.parent / name).read_text()) if name else members

    return [{"method": "POST", "status": 200, **json.loads(line, object_hook=inline)}
            for line in file.read_text().splitlines()]


def body_of(case):
    return json.dumps(case["body"]).encode() if "body" in case else None
