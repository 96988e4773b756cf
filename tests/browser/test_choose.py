"""The Choose view."""
from samples import SLURM_NODES

SHORT_RUN = {"forecast/training/rounds": "10"}


def test_it_marks_the_deadline_and_the_best_and_gives_the_script(page, server):
    page.open(server.url, "choose", {**SHORT_RUN, "/deadline_ms": "1h10m", "/machines": "3",
                                     "/machines/2/name": "no-gpu", "/machines/2/num_cpus": "8",
                                     "/machines/2/memory": "32Gi",
                                     "/machines/2/price_per_hour": "0.1"})
    reply, = page.curl_replies()
    best = reply["best"]
    assert page.figures()["Best"] == f"{best['machines_per_run']} × {best['machine']}"
    assert page.figures()["Price"] == f"{best['price']:,.2f}"
    assert "deadline 1 h 10 min" in page.texts("svg text")
    late = [choice for choice in reply["choices"] if not choice["meets_deadline"]]
    assert len(page.texts("circle.late")) == len(late) > 0
    assert f"{best['side_by_side']} side by side" in page.text("circle.best")
    assert "no-gpu" in page.texts("td")

    script = page.copied("Copy the script")
    assert best["federation_config"] in script
    assert script == (page.downloads / "start.sh").read_text()


def test_slurms_nodes_dropped_on_it_give_a_batch_script(page, server):
    page.open(server.url, "choose", {**SHORT_RUN, "cluster/client/gpu_memory": "", "/runs": "3"})
    page.drop(SLURM_NODES)
    assert page.value("/offer") == "slurm" and page.figures()["Price"].endswith("CPU-hours")
    assert "#SBATCH --array=" in page.text("#script")
