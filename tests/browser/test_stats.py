"""The Stats view."""
from harness.server import wait_until
from samples import phase_of


def test_it_refreshes_by_itself_and_shows_the_runs_that_have_reported(page, own_server):
    server = own_server()
    page.open(server.url, "stats")
    server.post("/stats", {"workers": 2, "timings_ms": {"validation": 4000}})
    server.post("/stats?run=%3Cb%3E+%26", {"workers": 7, "timings_ms": {"setup": 5}})
    wait_until(lambda: "validation: 4 s" in page.drawing() and page.texts("#runs button"))
    page.press("<b> &")
    assert "setup: 5 ms" in page.drawing() and "validation" not in page.drawing()
    assert page.value("/run") == "<b> &" and page.curl_replies()[0]["workers"] == 7
    assert "\nsetup,5\n" in page.downloaded("stats.csv")
    page.open(server.url, "stats", {"/run": "x" * 201})
    assert "limit is 200" in page.below("/run")


def test_a_refresh_keeps_a_selection_and_the_list_of_runs(page, own_server):
    server = own_server()
    page.open(server.url, "stats")
    page.run("window.option = document.querySelector('option');"
             "window.blurs = 0;"
             "option.parentNode.focus();"
             "option.parentNode.onblur = () => blurs++;"
             "getSelection().selectAllChildren(document.querySelector('.drawing pre'))")
    server.post("/stats?run=new", {"workers": 1})
    wait_until(lambda: "new" in page.texts("option"))
    assert page.run("return String(getSelection())").startswith("curl ")
    assert page.run("return option.isConnected && blurs === 0")

    page.press("Report an example run")
    wait_until(lambda: "gradient_compute" in page.drawing())


def test_a_running_job_shows_what_remains_and_its_trace_goes_to_forecast(page, own_server):
    server = own_server()
    server.post("/stats?run=job", {"phases": [phase_of(1)]})
    page.open(server.url, "stats", {"/run": "job"})
    page.enter("/rounds", "106")
    assert page.figures()["Time that remains"] == "not known"
    server.post("/stats?run=job", {"phases": [phase_of(number) for number in range(2, 7)]})
    wait_until(lambda: page.figures()["Rounds done"] == "6 of 106")
    # 100 rounds of 24.2 s.
    assert page.figures()["Time that remains"].startswith("40 min")
    assert " to " in page.texts(".figures small")[1]

    page.press("Use its trace in Forecast")
    wait_until(lambda: "2 workers, as in the trace" in page.text(".sources"))
    assert page.figures()["Your simulation takes"].startswith("42 min")


def test_each_run_has_its_own_rounds(page, own_server):
    server = own_server()
    server.post("/stats?run=bare", {"phases": [phase_of(number) for number in range(1, 7)]})
    server.post("/stats?run=told", {"phases": [{**phase_of(1), "rounds": 40}]})
    page.open(server.url, "stats", {"/run": "bare"})
    assert {"Rounds done": "6", "Time that remains": "not known"}.items() <= page.figures().items()
    page.enter("/rounds", "3")
    assert page.figures()["Rounds done"] == "6" and "more than the 3" in page.text(".figures")
    page.press("told")
    assert page.figures()["Rounds done"] == "1 of 40" and page.value("/rounds") == ""
    page.press("bare")
    assert page.value("/rounds") == "3"
    page.press("Forecast", settle=False)
    assert page.value("/training/rounds") == "200"


def test_missing_jobs_and_a_changed_pace_are_shown(page, own_server):
    server = own_server()
    ends_ms = [1000 * number + 4000 * max(number - 30, 0) for number in range(41)]
    server.post("/stats", {"phases": [
        {"round": number, "phase": "train", "sent": 2, "start_ms": start_ms, "end_ms": end_ms,
         "jobs": [{"client": 0, "start_ms": start_ms, "end_ms": end_ms}]}
        for number, (start_ms, end_ms) in enumerate(zip(ends_ms, ends_ms[1:]), start=1)]})
    page.open(server.url, "stats")
    warnings = server.get("/stats/forecast?rounds=41").json["warnings"]
    assert {warning["code"] for warning in warnings} == {"jobs_missing", "pace_changed"}
    assert page.figures()["Jobs missing"] == "40" and len(page.texts("#remarks .warning")) == 2


def test_a_restart_is_said_to_have_lost_the_runs(page, proxy, start_server):
    proxy.target = start_server()
    proxy.target.post("/stats?run=job", {"phases": [phase_of(1)]})
    page.open(proxy.url, "stats", {"/run": "job"})
    assert not page.remarks()
    proxy.target = start_server()
    wait_until(lambda: "earlier reports are gone: fedplan has restarted" in page.remarks())


def test_the_focus_stays_on_its_run_when_others_come_and_go(page, own_server):
    server = own_server()
    for run in "b", "m":
        server.post(f"/stats?run={run}", {"workers": 1})
    page.open(server.url, "stats")
    page.run("arguments[0].focus()", page.field("run:m"))
    for method, run, listed in ("POST", "a", "abm"), ("DELETE", "b", "am"):
        server.request(method, f"/stats?run={run}", {"workers": 1} if method == "POST" else None)
        wait_until(lambda: "".join(sorted(page.texts("#runs button"))) == listed)
        assert page.driver.switch_to.active_element.text == "m"
