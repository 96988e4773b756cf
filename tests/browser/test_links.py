"""Links of each release, and links that did not arrive whole."""
import json
from pathlib import Path
from urllib.parse import urlencode

import pytest

from samples import GPU_NODES

# Each line has a link that a release wrote, and the request that its page then made.
RELEASED = [json.loads(line) for line in
            Path(__file__).with_name("released_links.jsonl").read_text().splitlines()]


def plan_of(reply):
    """Advice may differ between two requests for one plan."""
    return {name: value for name, value in reply.items() if name not in ("warnings", "notes")}


@pytest.mark.parametrize("case", RELEASED, ids=lambda case: case["release"] + case["link"][5:12])
def test_a_released_link_opens_the_plan_that_it_held(page, server, case):
    page.visit(f"{server.url}/{case['link']}")
    held = server.post(case["path"], case["request"])
    assert held.status == 200
    assert plan_of(server.post(case["path"], page.request()).json) == plan_of(held.json)


def old_link(server, view, typed):
    return f"{server.url}/#{urlencode({'view': view, **typed})}"


def test_a_link_of_version_1_opens_the_same_forecast(page, server):
    """The request is the one that release 0.1.0 sent for this link."""
    request = {
        "workers": 8, "cost": {"overhead_ms": 800, "per_row_ms": 12}, "seed": 0,
        "training": {"rounds": 5, "clients_per_round": 30, "over_selection": 1.2,
                     "server_ms": 1500, "dropout": 0.05},
        "split": {"class_counts": {"cat": 700, "1": 800, "2": 900}, "clients": 40,
                  "scheme": "dirichlet", "alpha": 0.3, "min_rows": 10},
        "delays": {"type": "trace", "samples_ms": [420, 5]}}
    typed = {"forecast/training/rounds": 5, "data/clients": 40, "cluster/clients": 70,
             "data/class_counts": "700,800,900", "data/names": "cat",
             "delays/type": "trace", "delays/samples_ms": "420,5"}
    page.visit(old_link(server, "forecast", typed))
    assert page.curl_replies() == [server.post("/v1/run-plan", request).json]
    assert "Its cluster view had 70 clients. Now all have 40." in page.text("#about-link")

    page.visit(old_link(server, "forecast", {**typed, "forecast/workers": ""}))
    assert "42 workers, from Cluster" in page.text(".sources")


def test_a_link_of_version_1_keeps_its_own_views_example(page, server):
    page.visit(old_link(server, "delays", {"delays/sigma": 1}))
    assert page.value("/clients") == "1000"
    page.visit(old_link(server, "cluster", {"cluster/clients": 70}))
    assert (page.value("/clients"), page.value("/client/num_gpus")) == ("70", "0.2")
    page.reload()
    assert page.value("/client/num_gpus") == "0.2"


def test_a_link_of_version_2_says_what_it_keeps_and_gives_stats_its_rounds(page, server):
    page.visit(old_link(server, "cluster", {"v": 2, "cluster/listing": GPU_NODES}))
    assert "kept as if typed" in page.text("#about-link")
    page.visit(old_link(server, "stats", {"v": 2, "stats/run": "a/b",
                                          "forecast/training/rounds": 70}))
    assert page.value("/rounds") == "70" and not page.find("#about-link").is_displayed()


def test_a_tab_of_release_0_2_keeps_its_plan_through_a_reload(page, server):
    page.open(server.url, "cluster")
    page.run("sessionStorage.setItem('fedplan-plan', JSON.stringify("
             "  {planId: history.state.planId, edits: arguments[0]}))",
             {"typed": {"cluster/listing": GPU_NODES}, "missing": []})
    page.reload()
    assert (page.value("/listing"), page.value("/reserve/memory")) == (GPU_NODES, "8Gi")


def test_a_link_that_is_cut_anywhere_says_so(page, server):
    page.open(server.url, "allocation", {"/cores": "12", "/groups/0/id": "é & ü"})
    link = page.run("return location.hash")
    noticed = page.run(
        "const link = arguments[0];"
        "return import(new URL('dashboard/plan/link.js', location.href)).then(({readLink}) =>"
        "  [...link].map((_, i) => readLink(link.slice(0, i + 1)).notices.length > 0))", link)
    # A view's name alone is a whole link, to the example.
    assert noticed[link.index("&"):] == [True] * (len(link) - link.index("&") - 1) + [False]
    page.visit(f"{server.url}/#view=alloc")
    assert "cut short" in page.text("#about-link")


def test_half_a_listing_is_never_planned_with(page, server):
    page.open(server.url, "cluster", {"/listing": GPU_NODES})
    link = page.driver.current_url
    page.visit(link[:link.rindex("NodeName")])
    page.reload()
    assert "cut short" in page.text("#about-link") and page.figures() == {}
    assert "Paste or drop it again" in page.below("/listing")
