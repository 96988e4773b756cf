"""The example's values never pass for the user's."""
import json

from samples import CNN_TRACE, GPU_NODES, SHORT_RUN, phase_of


def test_a_trace_replaces_the_examples_client_reserve_clients_and_delays(page, server):
    page.open(server.url, "cluster", SHORT_RUN)
    page.drop(CNN_TRACE)
    bare = {"pilot": CNN_TRACE, "training": {"rounds": 4}}
    assert page.curl_replies()[0] == server.post("/v1/run-plan", bare).json
    assert page.value("/clients") == "24"

    page.press("Choose")
    request = page.request()
    assert not {"client", "reserve"} & set(request) and request["run"]["delays"]["type"] == "none"
    assert "The pilot used no GPU" in page.text("#remarks .note") and not page.text("#example")


def test_each_view_shows_the_same_workload_with_its_sources(page, server):
    page.open(server.url, "cluster", {**SHORT_RUN, "forecast/pilot": CNN_TRACE,
                                      "plan/clients": "48", "forecast/scale/rows": "each",
                                      "forecast/scale/cohort": "fraction"})
    expected = {"Clients": "48, as typed", "Clients a round": "24, scaled from the trace",
                "Size of the model": "81.2 KiB, from the trace"}
    for view in "Cluster", "Forecast", "Choose":
        page.press(view)
        assert expected.items() <= page.workload().items(), view
        assert page.workload()["A client's memory"].endswith("from the trace")


def test_what_was_typed_stays_even_where_it_equals_the_example(page, server):
    page.open(server.url, "cluster", SHORT_RUN)
    page.enter("/client/memory", "3.5Gi")
    page.press("Delays")
    page.enter("/median_ms", "3s")
    page.drop(CNN_TRACE)
    link = page.driver.current_url
    page.leave()
    page.visit(link)
    page.press("Choose")
    request = page.request()
    assert request["client"] == {"memory": "3.5Gi"}
    assert request["run"]["delays"]["median_ms"] == "3s"


def test_a_listing_replaces_the_client_and_the_reserve_until_it_is_cleared(page, server):
    page.open(server.url, "cluster")
    example = page.request()
    page.paste("/listing", GPU_NODES)
    assert not {"client", "reserve", "nodes"} & set(page.request())
    assert "Nothing says what your client needs" in page.below("/client/memory")
    page.press("Clear")
    assert page.request() == example


def test_a_trace_that_knows_its_rounds_gives_them(page, server):
    page.open(server.url, "forecast", {"/workers": "2"})
    page.drop("".join(json.dumps({**phase_of(number), "rounds": 9}) + "\n" for number in (1, 2, 3)))
    assert page.request()["training"]["rounds"] == 9
    assert "as the trace says" in page.below("/training/rounds")


def test_the_examples_values_that_still_count_are_named(page, server):
    page.open(server.url, "choose", {"forecast/pilot": CNN_TRACE})
    assert page.texts("#example button") == ["Training"] and "Rounds: 200" in page.text("#example")
    assert page.field("/runs").value_of_css_property("font-style") == "italic"
    page.press("Training")
    page.enter("/training/rounds", "5")
    page.press("Choose")
    assert not page.text("#example")

    page.open(server.url, "cluster")
    assert page.workload()["A client's memory"] == "3.5 GiB, the example's"
