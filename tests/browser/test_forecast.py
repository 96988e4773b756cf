"""The Forecast view."""
import csv
import io

from samples import SHORT_RUN, steady_trace

TAKES = "Your simulation takes"


def test_it_follows_the_cluster_and_says_what_it_took(page, server):
    page.open(server.url, "cluster", {"forecast/training/rounds": "5"})
    page.enter("/nodes/1/count", "0")
    at_once = page.figures()["Clients at once"]
    page.press("Forecast")
    pool, clients, delays, _ = page.texts(".sources dd")
    assert pool.startswith(f"{at_once} workers at once") and pool.endswith("from Cluster")
    assert clients == "100 clients, split by dirichlet, from Data"
    assert delays.startswith("lognormal") and delays.endswith("from Delays")
    page.enter("/workers", "3")
    assert page.text(".sources dd").startswith("3 workers, as typed here")


def test_only_what_was_entered_counts_and_one_more_worker_is_priced(page, server):
    page.open(server.url, "forecast", {"/training/rounds": "20"})
    page.enter("/workers", "8")
    page.enter("/cost/overhead_ms", "1 min")
    # 100 jobs take 13 turns of 8 workers, and 12 turns of 9.
    assert page.figures()[TAKES] == "4 h 20 min"
    assert "One more worker saves 20 min, which is 7.7%." in page.texts("figcaption p")
    page.enter("/workers", "10")
    assert "One more worker saves nothing." in page.texts("figcaption p")


def test_one_more_worker_is_of_no_use_at_flowers_cap(page, server):
    page.open(server.url, "forecast", {"/training/rounds": "2", "plan/clients": "33"})
    assert "saves nothing, since Flower is at its cap" in page.text(".drawing")
    # This pool is exactly as large as the cap.
    page.open(server.url, "forecast", {"/training/rounds": "2", "plan/clients": "33",
                                       "cluster/nodes": "1"})
    assert "One more worker saves nothing." in page.texts("figcaption p")


def test_evaluation_adds_its_phase(page, server):
    page.open(server.url, "forecast", {"/workers": "10", "/training/rounds": "6"})
    assert page.figures()[TAKES] == "30 min"
    page.press("Evaluation in each round")
    page.enter("/evaluate/cost/overhead_ms", "10s")
    assert page.figures()[TAKES] == "40 min"


def test_an_async_timeline_is_the_first_trials_and_its_events_can_be_had(page, server):
    page.open(server.url, "forecast", {
        "/workers": "16", "/cost/overhead_ms": "100ms", "/delays/sleep": "true",
        "delays/sigma": "2", "/training/mode": "async", "/training/updates": "1000",
        "/training/concurrency": "30", "/training/buffer": "10"})
    table = page.downloaded("events.csv", "Download the events")
    events = list(csv.DictReader(io.StringIO(table)))
    drawn = [title.split(":")[0] for title in page.texts("figure:last-child rect title")]
    assert len(events) == 1000 and len(drawn) > 150
    assert drawn == [f"client {event['client']}" for event in events[:len(drawn)]]

    staleness = page.curl_replies()[0]["device_clock"]["staleness"]
    assert (page.downloads / "events.csv").read_text() == table
    assert f"p95 {staleness['p95']:,}, maximum {staleness['max']:,}" in page.text(".figures")


def test_timed_jobs_are_fitted_and_drawn(page, server):
    page.open(server.url, "forecast", {"/training/rounds": "2"})
    page.paste("/cost/samples", "rows\ttime\r\n100\t1.5s\r\n400\t4,500\r\n1,000\t10500\r\n")
    assert "read 3 jobs" in page.below("/cost/samples")
    assert "500 ms a job and 10 ms a row" in page.text(".sources")
    assert page.texts("circle.pale") == ["100 rows: 1.5 s", "400 rows: 4.5 s", "1,000 rows: 10.5 s"]


def test_a_dropped_trace_is_fitted_and_forecasts_its_own_pool_or_the_clusters(page, server):
    page.open(server.url, "delays", {"forecast/training/rounds": "50"})
    page.drop(steady_trace(rounds=6))
    assert page.texts(".sources dd")[:2] == ["2 workers, as in the trace",
                                             "8 clients, sized as in the trace"]
    assert "10 ms a row" in page.text(".sources") and "800 rows: 9 s" in page.texts("circle.pale")
    request = {"pilot": steady_trace(rounds=6), "training": {"rounds": 50}}
    assert page.curl_replies()[0]["wall_clock"] == server.post(
        "/v1/run-plan", request).json["wall_clock"]
    page.enter("/pool_from", "cluster")
    assert page.text(".sources dd").endswith("from Cluster")


def test_an_evaluation_of_all_clients_sizes_the_drivers_memory(page, server):
    page.open(server.url, "forecast", {
        "/training/rounds": "2", "forecast/training/clients_per_round": "2",
        "plan/model_bytes": "10MB"})
    page.press("Evaluation in each round")
    page.enter("/evaluate/cost/overhead_ms", "10s")
    # 200 MB + (2.1 * 50 + 30) * 10 MB, since 100 clients that evaluate weigh as 50 that train.
    assert page.workload()["The driver's memory"].startswith("1.44 GiB")


def test_a_trace_is_scaled_to_other_clients_and_more_work(page, server):
    page.open(server.url, "forecast", {**SHORT_RUN, "/pilot": steady_trace(rounds=6)})
    page.enter("/clients", "16")
    assert "The pilot had 8 clients" in page.below("/clients")
    assert "“keep the trace's total”" in page.remarks()
    assert page.workload()["Rows in all"].startswith("7,200")
    page.enter("/scale/rows", "total")
    page.enter("/scale/cohort", "fraction")
    assert page.workload()["Rows in all"].startswith("3,600") and "had 8" not in page.remarks()
    page.enter("/work", "2")
    assert "20 ms a row" in page.text(".sources")


def test_jobs_that_share_a_gpu_slow_each_other_down(page, server):
    page.open(server.url, "forecast", SHORT_RUN)
    alone_ms = page.curl_replies()[0]["wall_clock"]["total_ms"]["p50"]
    assert "on one GPU" in page.below("/cost/gpu_share")
    page.enter("/cost/gpu_share", "50%")
    assert "on one GPU" not in page.remarks()
    assert page.curl_replies()[0]["wall_clock"]["total_ms"]["p50"] > 2 * alone_ms


def test_it_draws_the_delays_that_delays_shows(page, server):
    page.open(server.url, "delays", {**SHORT_RUN, "/seed": "", "data/seed": "7"})
    shown = page.curl_replies()[0]["summary"]
    page.press("Forecast")
    assert page.curl_replies()[0]["delays"] == shown
