"""A large trace reads as a small one does, in little memory, or gets a refusal that suits it."""
import json

import pytest

TRAINING = {"training": {"rounds": 2}, "trials": 1, "scaling_workers": []}


def trace_of(rounds, cohort):
    return [{"round": number + 1, "phase": "train", "clients": cohort, "sent": cohort,
             "start_ms": number * 1e7, "end_ms": number * 1e7 + cohort * 50,
             "jobs": [{"client": client, "rows": 100 + client % 50, "host": "n\u00f8de \"1\", [a",
                       "cores": 64, "worker": str(client % 4), "start_ms": client // 4 * 200,
                       "end_ms": client // 4 * 200 + 100 + client % 50, "cpu_ms": 3.5,
                       "memory": 251000000} for client in range(cohort)]}
            for number in range(rounds)]


def text_of(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


RECORDS = trace_of(5, 400)
TEXT = text_of(RECORDS)


def plan(server, pilot):
    return server.post("/v1/run-plan", {"pilot": pilot, **TRAINING})


def test_each_large_form_reads_as_the_tree_does(server):
    """A key with an escape in it is not recognised before parsing, so its value gets a tree."""
    body = json.dumps({"pilot": RECORDS, **TRAINING}).replace("pilot", "\\u0070ilot")
    through_tree = server.post("/v1/run-plan", body).json
    assert through_tree["pilot"]["jobs"] == 2000
    jobs_first = [{"jobs": record["jobs"], **record} for record in RECORDS]
    for pilot in [RECORDS, TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), text_of(jobs_first),
                  json.dumps(RECORDS, indent=2), TEXT.replace("jobs", "\\u006aobs")]:
        assert plan(server, pilot).json == through_tree


@pytest.mark.parametrize("form", [list, text_of])
@pytest.mark.parametrize("rounds, cohort", [(4, 10_000), (4000, 10)])
def test_a_trace_needs_at_most_four_times_its_size(start_server, form, rounds, cohort):
    run = {"pilot": form(trace_of(rounds, cohort)), "training": {"rounds": 2}, "trials": 1}
    body = json.dumps({"machines": [{"num_cpus": 4, "memory": "64Gi"}], "run": run},
                      separators=(",", ":"))
    server = start_server("--memory-budget", str(4 * len(body)))
    reply = server.post("/v1/cluster-plan", body)
    assert reply.status == 200, reply.text


def test_a_fault_in_a_large_trace_is_placed(server):
    wrong = [*RECORDS[:2], {**RECORDS[2], "jobs": [*RECORDS[2]["jobs"], {"client": "x"}]}]
    assert plan(server, wrong).json["pointer"] == "/pilot/2/jobs/400/client"
    assert "line 3: jobs/400/client" in plan(server, text_of(wrong)).json["detail"]
    for broken in ["},, {", "} {", "}], {", '}", {']:
        assert "line 1 is no JSON" in plan(server, TEXT.replace("}, {", broken, 1)).json["detail"]
    body = json.dumps({"pilot": TEXT, **TRAINING}).replace("\\n", "\n")
    assert "is no JSON string" in server.post("/v1/run-plan", body).json["detail"]


@pytest.mark.parametrize("last_line", ['{"round": 6, oops}', '{"round": 6, "phase": "tr\n',
                                       TEXT.splitlines()[0].replace("}]", "},]")],
                         ids=["a stray word", "cut, and then ended", "a comma among the jobs"])
def test_a_whole_last_line_that_is_broken_gets_a_warning(server, last_line):
    for path, body in [("/v1/run-progress", {"trace": TEXT + last_line}),
                       ("/v1/run-plan", {"pilot": TEXT + last_line, **TRAINING})]:
        reply = server.post(path, body)
        assert "jobs_missing" in reply.warning_codes and "ine 6 " in reply.text
    assert reply.json["pilot"]["set_aside"]["cut_line"] is False
    assert "jobs_missing" not in plan(server, TEXT + last_line[:9]).warning_codes


def test_a_trace_past_the_limit_is_refused_before_it_is_read(start_server):
    body = '{"trace": [{"jobs": [' + "0," * 2_000_000 + "0]}]}"
    reply = start_server("--memory-budget=16Mi").post("/v1/run-progress", body)
    assert "has 2000001 jobs, and the limit is 2000000: send its first" in reply.json["detail"]


@pytest.mark.parametrize("path", ["flower-settings", "run-plan", "run-progress", "cluster-plan"])
def test_a_413_says_how_to_shorten_a_trace(start_server, path):
    reply = start_server("--max-body=1Ki").post(f"/v1/{path}", " " * 2000)
    assert reply.status == 413 and "first rounds" in reply.json["detail"]
