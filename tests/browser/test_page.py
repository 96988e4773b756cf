"""What each view has in common, driven in a browser against the real server."""
import re

import pytest
from selenium.webdriver.common.keys import Keys

from harness import ROOT
from harness.server import wait_until
from samples import SHORT_RUN

MARKUP = "<img src=x onerror=alert(1)> it's $(x)"
# An input to change, a new value and a wrong one, and the start of the view's table.
VIEWS = {
    "cluster": ("/nodes/1/memory", "24Gi", "lots", "name,count,clients"),
    "data": ("/alpha", "5", "-1", "client,rows,0,1"),
    "delays": ("/sigma", "0.2", "-1", "client,delay_ms"),
    "forecast": ("/training/clients_per_round", "12", "5000", "workers,total_ms"),
    "choose": ("/runs", "5", "-3", "machine,"),
    "allocation": ("/groups/0/shares", "0.5, 0.5", "0.5 7", "group,core,begin,end"),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_redraws_shows_an_error_at_its_field_and_can_be_shared(page, server, view):
    pointer, right, wrong, columns = VIEWS[view]
    page.open(server.url, view, SHORT_RUN)
    example = page.drawing()
    assert re.search("<rect|<circle", example)

    page.enter(pointer, wrong)
    assert page.find("[aria-invalid]").get_attribute("id") == pointer
    assert wrong.split()[-1] in page.below(pointer)
    page.enter(pointer, right)
    changed = page.drawing()
    assert changed != example and not page.text(".error")

    assert "warnings" in page.curl_replies()[0]
    assert page.downloaded(f"{view}.csv").startswith(columns)
    link = page.driver.current_url
    page.open(server.url, "allocation")
    page.visit(link)
    assert page.drawing() == changed


def test_nothing_stale_can_be_copied_or_downloaded(page, server):
    def enabled():
        return page.texts(".actions button:enabled")

    page.open(server.url, "cluster")
    page.copied("Copy as curl")
    assert "3.5Gi" in page.text("#command")
    edit = "arguments[0].value = 'lots'; arguments[0].dispatchEvent(new Event('input'));"
    assert page.run(edit + "return document.querySelectorAll('.actions :enabled').length",
                    page.field("/client/memory")) == 0
    page.settle()
    assert not page.text("#command") and enabled() == []
    page.enter("/client/memory", "20Gi")
    assert len(enabled()) == 3 and not page.text(".error")
    assert page.curl_replies()[0]["federation_config"] in page.text("#flower-line")


def test_a_download_that_fails_says_so_until_the_next_edit(page, proxy, server):
    proxy.target = server
    page.open(proxy.url, "delays")
    proxy.own_status = 200
    page.press("Download the table")
    wait_until(lambda: "delays.csv was not saved" in page.text("#notice"))
    assert page.in_view("#notice")
    proxy.own_status = None
    page.enter("/sigma", "1")
    assert not page.find("#notice").is_displayed()


def test_names_stay_text_on_the_page_and_in_the_shell(page, server):
    page.open(server.url, "cluster", {"/nodes/0/name": MARKUP})
    assert page.text("figure h3") == MARKUP
    assert page.curl_replies()[0]["nodes"][0]["name"] == MARKUP
    page.open(server.url, "data", {"/class_counts": "900 900", "/names": f"{MARKUP}, __proto__"})
    assert "&lt;img" in page.drawing() and "__proto__" in page.drawing()
    assert page.texts("main img") == []


@pytest.mark.parametrize("view, inputs", [
    ("data", {"plan/clients": 10_000, "/min_rows": 1}),
    ("delays", {"plan/clients": 10_000}),
    ("forecast", {"/workers": 500, "/training/rounds": 2}),
    ("allocation", {"/cores": 10_000, "/groups/1/iterations": 10**6}),
])
def test_a_large_plan_makes_a_small_picture(page, server, view, inputs):
    page.open(server.url, view, inputs)
    assert 50 < page.drawing().count("<rect") < 4000


def test_the_keyboard_reaches_the_views_and_their_rows(page, server):
    page.open(server.url, "cluster")
    page.find("#reference").send_keys(Keys.TAB * 6, Keys.ENTER)
    page.settle()
    assert page.text("[aria-current]") == "Allocation"
    page.find('[aria-label="Remove group 1"]').send_keys(Keys.ENTER)
    page.driver.switch_to.active_element.send_keys(Keys.ENTER)
    page.settle()
    assert page.text(".legend") == "augmentaggregateaggregate-2"


@pytest.mark.parametrize("view", [*VIEWS, "stats"])
def test_a_view_fits_a_phone_in_the_dark(phone, server, view):
    phone.open(server.url, view, SHORT_RUN)
    assert phone.run("return document.documentElement.scrollWidth") == 360
    assert phone.run("return getComputedStyle(document.body).backgroundColor") == "rgb(15, 21, 27)"


def test_on_a_phone_the_answer_stays_in_sight_while_typing(phone, server):
    phone.open(server.url, "cluster")
    before = phone.figures()
    phone.enter("/reserve/memory", "40Gi")
    assert phone.run("return scrollY") > 400 and phone.figures() != before
    assert phone.in_view(".figures dd") and phone.in_view("[id='/reserve/memory']")
    phone.enter("/reserve/memory", "much")
    assert phone.in_view(".headline .error")


def test_the_policy_allows_nothing_inline_or_from_outside(server):
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy


def test_each_folder_imports_only_from_those_before_it():
    order = ["base", "plan", "input", "forms", "charts", "page", "views"]
    imports = {(path.parent.name, used) for path in ROOT.glob("service/dashboard/*/*.js")
               for used in re.findall(r'from "\.\./(\w+)/', path.read_text())}
    assert ("views", "base") in imports
    assert [pair for pair in imports if order.index(pair[0]) < order.index(pair[1])] == []
