"""The worked cases. Those of one file run in order, since /stats remembers."""
import pytest

from harness.cases import FILES, body_of, read_cases

CASES = [pytest.param(case, id=f"{file.stem}: {case['name']}")
         for file in FILES for case in read_cases(file)]


def assert_holds(expected, got, at=""):
    if isinstance(expected, dict) and "$between" in expected:
        low, high = expected["$between"]
        assert low <= got <= high, at
    elif isinstance(expected, dict) and isinstance(got, dict):
        for key, member in expected.items():
            assert_holds(member, got.get(key), f"{at}/{key}")
    elif isinstance(expected, list) and isinstance(got, list):
        assert len(got) == len(expected), at
        for index, pair in enumerate(zip(expected, got)):
            assert_holds(*pair, f"{at}/{index}")
    elif isinstance(expected, float):
        assert got == pytest.approx(expected, rel=1e-9, abs=0), at
    else:
        assert got == expected, at


@pytest.mark.parametrize("case", CASES)
def test_the_answer_is_the_known_one(server, case):
    reply = server.request(case["method"], case["path"], body_of(case))
    assert reply.status == case["status"], reply.text
    assert [words for words in case.get("says", []) if words not in reply.text] == [], reply.text
    if "expect_text" in case:
        assert reply.text == case["expect_text"]
    if reply.headers.get_content_type().endswith("json"):
        assert_holds(case.get("expect", {}), reply.json)
    if reply.status == 200:
        assert reply.warning_codes == set(case.get("warns", [])), reply.text[-1000:]
    if "notes" in case:
        assert {note["code"] for note in reply.json["notes"]} == set(case["notes"])
    for code, pointer in case.get("points", {}).items():
        remarks = reply.json["warnings"] + reply.json["notes"]
        assert pointer in [remark.get("pointer") for remark in remarks if remark["code"] == code]
