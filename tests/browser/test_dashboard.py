"""Each view, driven in Chromium against the real server."""
import http.server
import json
import subprocess
import threading

import pytest
from selenium.webdriver.common.keys import Keys

from harness.cases import FOLDER
from harness.server import environment, wait_until

MARKUP = "<img src=x onerror=alert(1)> it's $(x)"
# An input to change, a new value and a wrong one, and the start of the view's table.
VIEWS = {
    "cluster": ("/nodes/1/memory", "24Gi", "lots", "name,count,clients"),
    "data": ("/alpha", "5", "-1", "client,rows,0,1"),
    "delays": ("/sigma", "0.2", "-1", "client,delay_ms"),
    "forecast": ("/training/clients_per_round", "12", "5000", "workers,total_ms"),
    "allocation": ("/groups/0/shares", "0.5, 0.5", "0.5 7", "group,core,begin,end"),
}


def copied(page, label):
    page.press(label)
    wait_until(lambda: "Copied" in page.text(".answer"))
    return page.run("return navigator.clipboard.readText()")


def downloaded(page, name):
    page.press("Download the table")
    wait_until((page.downloads / name).exists)
    return (page.downloads / name).read_text()


def shell(command, **settings):
    return json.loads(subprocess.check_output(["bash"], input=command, text=True,
                                              env=environment(no_proxy="*", **settings)))


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_redraws_shows_an_error_at_its_field_and_can_be_shared(page, server, view):
    pointer, right, wrong, columns = VIEWS[view]
    page.open(server.url, view)
    example = page.drawing()
    assert "<rect" in example

    page.enter(pointer, wrong)
    assert page.find("[aria-invalid]").get_attribute("id") == pointer
    assert wrong.split()[-1] in page.text("form .error")
    page.enter(pointer, right)
    changed = page.drawing()
    assert changed != example and not page.text("form .error")

    assert "warnings" in shell(copied(page, "Copy as curl"))
    assert downloaded(page, f"{view}.csv").startswith(columns)
    link = page.driver.current_url
    page.reset()
    page.driver.get(link)
    page.settle()
    assert page.drawing() == changed


def test_stats_refresh_by_themselves_and_keep_runs_apart(page, start_server):
    server = start_server()
    page.open(server.url, "stats")
    server.post("/stats", {"workers": 2, "timings_ms": {"validation": 4000}})
    server.post("/stats?run=%3Cb%3E+%26", {"workers": 7, "timings_ms": {"setup": 5}})
    wait_until(lambda: "validation: 4 s" in page.drawing() and "<b> &" in page.text("select"))
    page.enter("/run", "<b> &")
    assert "setup: 5 ms" in page.drawing() and "validation" not in page.drawing()
    assert shell(copied(page, "Copy as curl"))["workers"] == 7
    assert "\nsetup,5\n" in downloaded(page, "stats.csv")
    page.open(server.url, "stats", {"/run": "x" * 201})
    assert "limit is 200" in page.text("form .error")


def test_an_empty_run_offers_an_example(page, start_server):
    page.open(start_server().url, "stats")
    page.run("document.getElementById('send-example').click()")
    wait_until(lambda: "gradient_compute" in page.drawing())


def test_names_stay_text_on_the_page_and_in_the_shell(page, server):
    page.open(server.url, "cluster", {"/nodes/0/name": MARKUP})
    assert page.text("figure h3") == MARKUP
    assert shell(copied(page, "Copy as curl"))["nodes"][0]["name"] == MARKUP
    page.open(server.url, "data", {"/names": f"{MARKUP}, __proto__"})
    assert "&lt;img" in page.drawing() and "__proto__" in page.drawing()
    assert page.run("return document.querySelectorAll('main img').length") == 0


def test_listings_can_be_dropped_in(page, server):
    def drop(name):
        before = page.text(".drawing")
        page.run("const dataTransfer = new DataTransfer();"
                 "dataTransfer.items.add(new File([arguments[0]], 'listing.json'));"
                 "dispatchEvent(new DragEvent('drop', {dataTransfer}))",
                 (FOLDER / "clusters" / name).read_text())
        wait_until(lambda: page.text(".drawing") != before)
        return page.text(".figures dd")

    page.open(server.url, "cluster", {"/client/num_cpus": "1", "/client/num_gpus": "",
                                      "/client/gpu_memory": "", "/client/memory": "1Gi",
                                      "/reserve/memory": ""})
    drop("ray-list-nodes.json")
    assert "Out: dead" in page.text(".drawing")
    assert int(drop("k8s-nodes.json")) > 11
    assert drop("k8s-pods.json") == "11"
    assert shell(copied(page, "Copy as curl"))["pool_size"] == 11
    page.enter("/listing", "NAME STATUS")
    assert "not JSON" in page.text("form .error")


def test_the_flower_line_and_the_warnings_show(page, server):
    page.open(server.url, "cluster")
    assert "Flower would create" in page.text(".warning")
    assert copied(page, "Copy the line").startswith('flwr run . --federation-config="num-super')


def test_the_forecast_takes_the_other_views_plans_and_points_to_their_errors(page, server):
    page.open(server.url, "cluster")
    pool_size = page.text(".figures dd")
    page.press("Forecast")
    page.enter("/workers", "")
    page.enter("/training/mode", "async")
    assert f"on {pool_size} workers" in page.text(".figures") and "stale" in page.text(".figures")
    page.press("Data")
    page.enter("/clients", "0")
    page.press("Forecast")
    page.settle()
    page.press("Go to the data view.")
    wait_until(lambda: "at least 1" in page.text("form .error"))


@pytest.mark.parametrize("view, inputs", [
    ("data", {"/clients": 10_000, "/min_rows": 1}),
    ("delays", {"/clients": 10_000}),
    ("forecast", {"/workers": 500, "/training/clients_per_round": 100, "/training/rounds": 2}),
    ("allocation", {"/cores": 10_000, "/groups/1/iterations": 10**6}),
])
def test_large_plans_are_binned(page, server, view, inputs):
    page.open(server.url, view, inputs)
    assert 50 < page.drawing().count("<rect") < 4000


def test_a_late_reply_never_replaces_a_newer_one(page, server):
    page.open(server.url, "delays")
    page.run("const plain = fetch;"
             "window.fetch = (path, options) => {"
             "  window.fetch = plain;"
             "  const late = plain(path, {...options, signal: undefined});"
             "  return new Promise((resolve) => { window.release = () => resolve(late) })}")
    page.driver.find_element("id", "/median_ms").send_keys("0")
    wait_until(lambda: page.run("return !!window.release") and page.find("progress").is_displayed())
    page.enter("/median_ms", "7")
    newer = page.drawing()
    page.run("release(); return new Promise((resolve) => setTimeout(resolve, 500))")
    assert page.drawing() == newer


def test_the_keyboard_reaches_the_views_and_their_rows(page, server):
    page.open(server.url, "cluster")
    page.find("body").send_keys(Keys.TAB * 6, Keys.ENTER)
    page.settle()
    assert page.text("[aria-current]") == "Allocation"
    page.find('[aria-label="Remove group 1"]').send_keys(Keys.ENTER)
    page.driver.switch_to.active_element.send_keys(Keys.ENTER)
    page.settle()
    assert page.text(".legend") == "augmentaggregateaggregate"


@pytest.mark.parametrize("view", [*VIEWS, "stats"])
def test_a_view_fits_a_phone_in_the_dark(page, server, view):
    page.emulate(width=360, scheme="dark")
    page.open(server.url, view)
    assert page.run("return document.documentElement.scrollWidth") == 360
    assert page.run("return getComputedStyle(document.body).backgroundColor") == "rgb(15, 21, 27)"


def test_it_works_behind_a_prefix_and_with_a_token(page, start_server):
    server = start_server("--token=s3cret")

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = server.request(self.command, self.path.partition("/team/plan")[2] or "/none",
                                   body, dict(self.headers))
            self.send_response_only(reply.status)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        page.open(f"http://127.0.0.1:{proxy.server_port}/team/plan", "delays")
        assert "token" in page.text(".error")
        page.enter("token", "s3cret")
        command = copied(page, "Copy as curl")
        assert "<rect" in page.drawing() and "s3cret" not in page.driver.current_url + command
        assert shell(command, FEDPLAN_TOKEN="s3cret")["clients"] == 1000
        page.press("API reference")
        wait_until((page.downloads / "openapi.yaml").exists)
        proxy.shutdown()


def test_the_policy_allows_nothing_inline_or_from_outside(server):
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
