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
    page.open(server.url, "stats", {"/run": "job", "forecast/training/rounds": "106"})
    assert page.figures()["Time that remains"] == "not known"
    server.post("/stats?run=job", {"phases": [phase_of(number) for number in range(2, 7)]})
    wait_until(lambda: page.figures()["Rounds done"] == "6 of 106")
    # 100 rounds of 24.2 s.
    assert page.figures()["Time that remains"].startswith("40 min")
    assert " to " in page.texts(".figures small")[1]

    page.press("Use its trace in Forecast")
    wait_until(lambda: "2 workers, as in the trace" in page.text(".sources"))
    assert page.figures()["Your simulation takes"].startswith("42 min")
