"""The Data view."""
import csv
import io

SPARSE = {"plan/clients": "1000", "/class_counts": "500 " * 100, "/alpha": "0.1", "/min_rows": "1"}


def drawn_cells(page):
    return page.run("return [...document.querySelectorAll('svg path')]"
                    ".map((path) => path.getAttribute('d')).join('')").count("M")


def filled_cells(label_counts):
    return sum(count > 0 for counts in label_counts for count in counts)


def test_a_sparse_split_is_drawn_sparse_and_a_client_can_be_inspected(page, server):
    page.open(server.url, "data", SPARSE)
    split = page.curl_replies()[0]
    assert drawn_cells(page) == filled_cells(split["label_counts"][:100]) < 100 * 100 / 2
    assert "Clients 0 to 99 of 1,000" in page.text("figcaption p")
    assert "A column stands for about 10 clients" in page.text(".drawing")

    page.press("Later clients")
    assert drawn_cells(page) == filled_cells(split["label_counts"][100:200])
    page.find("[data-client='137']").click()
    page.settle()
    held = filled_cells([split["label_counts"][137]])
    assert f"Client 137{split['rows'][137]} rows, in {held} of 100" in page.text(".drawing")


def test_the_table_and_the_commands_have_the_sizes_after_balancing(page, server):
    page.open(server.url, "data", {"/balance/scheme": "subsample-to-min"})
    rows = list(csv.DictReader(io.StringIO(page.downloaded("data.csv"))))
    least = min(int(row["rows"]) for row in rows)
    assert len(rows) == 100 and {int(row["rows_after"]) for row in rows} == {least}
    assert page.curl_replies()[1]["after"]["max_rows"] == least


def test_a_seed_shows_only_where_it_changes_the_answer(page, server):
    def differs(path, request):
        replies = [server.post(path, {**request, "seed": seed}).json for seed in (1, 2)]
        return any(replies[0].get(name) != replies[1].get(name)
                   for name in ("label_counts", "delays_ms"))

    for view, pointer, path in [("data", "/scheme", "/v1/partition-split"),
                                ("delays", "/type", "/v1/delay-schedule")]:
        page.open(server.url, view, {"plan/clients": "6"})
        for option in page.field(pointer).find_elements("tag name", "option"):
            page.enter(pointer, option.get_attribute("value"))
            assert bool(page.texts("[id='/seed']")) == differs(path, page.request()), option.text
