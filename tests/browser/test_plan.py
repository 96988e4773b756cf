"""The one plan: across views, through the history, and in links."""
import json

from harness.cases import FOLDER
from harness.server import wait_until

SMALL_CLIENT = {"/client/num_cpus": "1", "/client/gpu_memory": "", "/client/memory": "1Gi",
                "/reserve/memory": "", "plan/runner": "plain"}


def listing(name):
    return (FOLDER / "clusters" / name).read_text()


def test_the_views_share_one_client_count(page, server):
    page.open(server.url, "cluster", {"forecast/training/rounds": "4"})
    page.enter("/clients", "64")
    assert "num-supernodes=64 " in page.text("#flower-line")
    for view in "Data", "Delays", "Forecast":
        page.press(view)
        assert page.value("/clients") == "64"
    assert page.curl_replies()[0]["clients"] == 64


def test_an_edit_outlives_back_and_forward(page, server):
    page.open(server.url, "allocation")
    page.press("Delays")
    page.field("/sigma").send_keys("5")
    page.driver.back()
    wait_until(lambda: page.text("[aria-current]") == "Allocation")
    page.press("Delays")
    assert page.value("/sigma") == "0.75" and "sigma=0.75" in page.driver.current_url


def test_back_undoes_a_reset(page, server):
    page.open(server.url, "delays", {"/sigma": "2"})
    page.press("Reset the plan")
    assert page.value("/sigma") == "0.7"
    page.driver.back()
    wait_until(lambda: page.value("/sigma") == "2")


def test_a_listing_too_long_for_a_link_outlives_a_reload_and_is_missed_elsewhere(page, server):
    nodes = [{"node_id": f"{i:0600}", "state": "ALIVE",
              "resources_total": {"CPU": 2, "memory": 2**33}} for i in range(900)]
    page.open(server.url, "cluster", SMALL_CLIENT)
    page.drop(json.dumps(nodes))
    assert page.figures()["Workers in the pool"] == "1,800"
    assert "too long for a link" in page.below("/listing")
    page.reload()
    assert page.figures()["Workers in the pool"] == "1,800"

    link = page.driver.current_url
    page.leave()
    page.visit(link)
    assert page.figures() == {} and "Paste or drop it again" in page.below("/listing")
    page.press("Go on without it")
    assert page.figures()["Workers in the pool"] == "128"


def test_what_is_cleared_or_removed_leaves_the_link(page, server):
    page.open(server.url, "cluster", {**SMALL_CLIENT, "/nodes/1/name": "private",
                                      "/listing": listing("k8s-nodes.json")})
    page.drop(listing("k8s-pods.json"))
    assert "cluster/pods" in page.driver.current_url
    page.press("Clear")
    page.find('[aria-label="Remove node 2"]').click()
    page.settle()
    assert "pods" not in page.driver.current_url and "private" not in page.driver.current_url
