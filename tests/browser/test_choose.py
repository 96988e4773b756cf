"""The Choose view."""
from samples import GPU_NODES, GPU_PARTITIONS, SLURM_NODES

SHORT_RUN = {"forecast/training/rounds": "10"}
GPU_JOB = {"forecast/training/rounds": "4", "plan/clients": "16", "delays/type": "none",
           "/runs": "1", "cluster/listing": GPU_NODES,
           "cluster/partitions": GPU_PARTITIONS, "cluster/client/memory": "4Gi",
           "cluster/client/gpu_memory": "20Gi", "cluster/gpu_memory/a100": "80Gi",
           "cluster/gpu_memory/v100": "32Gi"}
QOS = "Name|Priority|Flags|MaxTRES|MaxWall\nnormal|0||gres/gpu=2|\n"
ASSOCIATIONS = ("Cluster|Account|User|Partition|ParentName|QOS|Def QOS\n"
                "uni|root||||normal|\nuni|lab|||root|normal|\nuni|lab|me|||normal|\n")
USER = "User|Def Acct|Admin\nme|lab|None\n"


def rows(page):
    """The table of choices."""
    headings, *cells = page.run("return [...document.querySelector('table').rows]"
                                ".map((row) => [...row.cells].map((cell) => cell.textContent))")
    return [dict(zip(headings, row)) for row in cells]


def best_row(page):
    row, = [row for row in rows(page) if row["Verdict"] == "best"]
    return row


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
    page.open(server.url, "choose", {**SHORT_RUN, "/runs": "3"})
    page.drop(SLURM_NODES)
    assert page.value("/offer") == "slurm" and page.figures()["Price"].endswith("CPU-hours")
    assert "#SBATCH --array=" in page.text("#script")


def test_one_paste_with_both_listings_gives_one_best_row(page, server):
    page.open(server.url, "choose", {"/runs": "1", "/deadline_ms": "12h", "plan/clients": "16",
                                     "forecast/training/rounds": "20",
                                     "forecast/cost/overhead_ms": "30 min"})
    page.enter("/offer", "slurm")
    page.paste("/listing", f"$ scontrol show nodes\n{GPU_NODES}$ scontrol show partitions\n"
                           f"{GPU_PARTITIONS}$ ")
    assert "with its partitions" in page.below("/listing")
    page.enter("/gpu_types/a100", "80Gi")
    page.enter("/client/gpu_memory", "20Gi")
    request = page.request()
    best = server.post("/v1/cluster-plan", request).json["best"]
    assert request["slurm"]["partitions"] and len(rows(page)) > 1
    assert [best_row(page)[name] for name in ("Partition", "CPUs", "GPUs", "All runs take")] == [
        best["partition"], str(best["sbatch"]["cpus"]), str(best["sbatch"]["gpus"]),
        page.figures()["All runs take"]]


def test_each_type_of_gpu_has_its_own_memory_price_and_speed(page, server):
    page.open(server.url, "choose", GPU_JOB)
    assert [label for label in page.texts("label") if label.startswith("Memory of")] == [
        f"Memory of one {name}" for name in ("a100", "rtx_3090", "t4", "v100")]
    page.press("Prices and speeds")
    page.enter("/prices/v100", "1")
    page.enter("/prices/a100", "100")
    best = best_row(page)
    assert best["Choice"].endswith("v100") and best["Clients at once"] == best["GPUs"]
    page.enter("/speeds/a100", "200")
    assert best_row(page)["Choice"].endswith("a100")
    page.enter("/gpu_types/v100", "32 cats")
    assert page.invalid() == ["/gpu_types/v100"]


def test_one_amount_is_for_all_types_with_a_warning_or_for_gpus_of_no_type(page, server):
    nodes = GPU_NODES + "NodeName=old CPUTot=8 RealMemory=64000 Gres=gpu:2 State=IDLE\n"
    page.open(server.url, "cluster", {"/listing": nodes, "/client/gpu_memory": "20Gi",
                                      "/gpu_memory": "80Gi", "plan/runner": "plain"})
    assert "Give each type its own" in page.below("/gpu_memory")
    page.enter("/gpu_types/v100", "32Gi")
    assert page.request()["gpu_memory"] == {"old": "80Gi", "v100": "32Gi"}


def test_an_accounts_limits_may_come_in_the_same_paste_or_as_files(page, server):
    inputs = {**GPU_JOB, "/deadline_ms": "1h"}
    page.open(server.url, "choose", inputs)
    assert max(int(row["GPUs"]) for row in rows(page)) > 2
    for listing in QOS, ASSOCIATIONS, USER:
        page.drop(listing)
    limited = rows(page)
    assert {row["Account, QOS"] for row in limited} == {"lab, normal"}
    assert max(int(row["GPUs"]) for row in limited) == 2
    page.open(server.url, "choose", inputs)
    page.paste("/listing", "$ ".join([GPU_NODES, f"sacctmgr\n{QOS}", f"\n{ASSOCIATIONS}{USER}"]))
    assert not page.text(".error") and rows(page) == limited


def test_the_downloaded_script_is_the_apis_with_setup_options_and_resume(page, server):
    page.open(server.url, "choose", {**GPU_JOB, "forecast/cost/overhead_ms": "20 min"})
    page.press("The job")
    page.tick("/resume")
    page.enter("/max_time_ms", "1h")
    page.paste("/sbatch", "--mail-type=END\r\n")
    page.press("The script")
    page.paste("/setup", "module load cuda\r\nsource 'my env/bin/activate'\r\n")
    request = {
        "slurm": {"nodes": GPU_NODES, "partitions": GPU_PARTITIONS}, "deadline_ms": "24h",
        "client": {"memory": "4Gi", "gpu_memory": "20Gi"}, "resume": True, "max_time_ms": "1h",
        "gpu_memory": {"a100": "80Gi", "v100": "32Gi"}, "sbatch": ["--mail-type=END"],
        "setup": ["module load cuda", "source 'my env/bin/activate'"], "run": page.request()["run"]}
    script = page.downloaded("start.sh", "Download the script")
    assert script == server.post("/v1/cluster-plan?format=text", request).text
    assert "module load cuda\n" in script and int(best_row(page)["Jobs a run"]) > 1
