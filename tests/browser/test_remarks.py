"""Errors, warnings and notes: in the form's words, by the field that their pointer names."""
import re

import pytest

from samples import SHORT_RUN, SLURM_NODES

# A pointer, a route, JSON, or a name from the API that is no function's or file's.
API_WORDS = re.compile(r'/[a-z]|[{}]|": (true|false|\d)|[a-z]_[a-z]+\b(?!\(|\.py)')
MIG = ("index, name, memory.free [MiB], mig.mode.current\n"
       "0, NVIDIA A100-SXM4-40GB, 40000 MiB, Enabled\n")


@pytest.mark.parametrize("view, inputs, pointer, words", [
    ("data", {"/min_rows": "900"}, "/min_rows", "lower “Least rows a client” to 500"),
    ("delays", {"/type": "uniform", "/max_ms": "1ms"}, "/max_ms", "Most: must be at least “Least”"),
    ("delays", {"/type": "trace", "/samples_ms": "5 -7"}, "/samples_ms", "(ms), entry 2: must"),
    ("cluster", {"/nodes/1/gpu_memory": "8Gi 8Gi"}, "/nodes/1/gpu_memory", "“GPUs” is 4"),
    ("cluster", {"/client/gpu_memory": "3900"}, "/client/gpu_memory", "3900Mi"),
    ("cluster", {"/client/memory": "900Gi"}, "/client/memory", "Memory (one client): "),
    ("forecast", {"/cost/overhead_ms": "4:00"}, "/cost/overhead_ms", "Cost of a job: "),
    ("forecast", {"/cost/overhead_ms": ""}, "/cost/overhead_ms", "The cost: "),
    ("cluster", {"/listing": SLURM_NODES.replace("(null)", "gpu:2"), "/client/gpu_memory": "4Gi"},
     "/client/gpu_memory", "add “Memory a GPU”"),
    ("data", {"/alpha": "0.001", "/min_rows": "0"}, "/balance/scheme", "“Least rows a client”"),
    ("forecast", {"/evaluate/clients_per_round": "5"}, "/evaluate/cost/overhead_ms",
     "Cost of an evaluation: is required"),
    ("choose", {"cluster/client/gpu_memory": "90Gi"}, "/machines/0/name",
     "“GPU memory” under “One client”"),
    ("choose", {"/deadline_ms": "1 min"}, "/deadline_ms", "Deadline: "),
])
def test_an_error_is_in_the_forms_words_by_its_field_and_in_view(page, server, view, inputs,
                                                                 pointer, words):
    page.open(server.url, view, {**SHORT_RUN, **inputs})
    page.run("scrollTo(0, document.body.scrollHeight)")
    assert words in page.below(pointer) and words in page.text(".headline .error")
    assert not API_WORDS.search(page.text(".headline .error"))
    assert page.in_view(".headline .error")


@pytest.mark.parametrize("view, inputs, pointer", [
    ("cluster", {}, "/uncapped"),
    ("cluster", {"plan/runner": "plain", "/client/num_gpus": "0.1"}, "/client/num_gpus"),
    ("delays", {"/sigma": "50"}, "/cap_ms"),
    ("forecast", {"/training/over_selection": "2"}, "/training/over_selection"),
    ("forecast", {"/training/order": "largest-first"}, "/training/order"),
])
def test_a_warning_is_in_the_forms_words_by_its_field(page, server, view, inputs, pointer):
    page.open(server.url, view, {**SHORT_RUN, **inputs})
    warnings = page.texts(".drawing .warning")
    assert any(warning.removesuffix(" Go to the field") in page.below(pointer)
               for warning in warnings)
    assert [warning for warning in warnings if API_WORDS.search(warning)] == []


def test_a_node_with_no_name_has_one_number_in_the_form_the_picture_and_a_warning(page, server):
    page.open(server.url, "cluster", {"/nodes/1/name": "", "/nodes/1/memory": "9Gi"})
    assert "Node 2 × 2" in page.texts("h3") and '"Node 2"' in page.remarks()


def test_an_error_in_another_view_leads_to_its_field(page, server):
    page.open(server.url, "forecast", {"data/alpha": "0"})
    assert page.text(".error").startswith("Alpha (low is skewed): ")
    page.press("Go to Data")
    assert page.driver.switch_to.active_element.get_attribute("id") == "/alpha"
    assert "must be" in page.below("/alpha")


@pytest.mark.parametrize("name", ["node 2", "actor", "gpu_memory", "min_rows", "uncapped", "90 s"])
def test_a_users_own_words_are_never_changed(page, server, name):
    page.open(server.url, "cluster", {"/nodes/1/name": name, "/nodes/1/memory": "9Gi"})
    assert f'node "{name}"' in page.remarks()


@pytest.mark.parametrize("inputs, marked", [
    ({"/reserve/memory": "900Gi"}, ["/reserve/memory"]),
    ({"/reserve/memory": "8"}, ["/reserve/memory"]),
    ({"/nodes/1/num_gpus": "-1"}, ["/nodes/1/num_gpus"]),
    ({"/client/num_gpus": "1.5"}, ["/client/num_gpus"]),
    # No one field of these nodes is at fault.
    ({"/nodes/0/count": "0", "/nodes/1/count": "0"}, []),
])
def test_an_error_marks_the_field_at_fault_and_no_other(page, server, inputs, marked):
    page.open(server.url, "cluster", inputs)
    assert page.text(".headline .error") and page.invalid() == marked


@pytest.mark.parametrize("view, inputs", [
    ("data", {"/scheme": "sizes", "plan/clients": "2", "/sizes": "90000 90000"}),
    ("cluster", {"/listing": MIG, "/client/gpu_memory": "4Gi"}),
    ("cluster", {"/nodes": "1", "/nodes/0/nvidia_smi": MIG}),
])
def test_advice_names_only_fields_that_show(page, server, view, inputs):
    page.open(server.url, view, inputs)
    error = page.text(".headline .error")
    named = re.findall("“(.*?)”", error)
    assert named and set(named) <= set(page.texts("label")) and not API_WORDS.search(error)


def test_a_warning_on_the_clients_gpu_memory_does_not_name_the_listings(page, server):
    page.open(server.url, "cluster", {"/listing": SLURM_NODES.replace("(null)", "gpu:2"),
                                      "/client/num_gpus": "50%", "/gpu_memory": "24Gi",
                                      "/reserve/gpu_memory": "1Gi"})
    assert "has no GPU memory" in page.remarks() and "Memory a GPU" not in page.remarks()


@pytest.mark.parametrize("view, inputs, pointer", [
    ("allocation", {"/groups/2/id": "decode"}, "/groups/2/id"),
    ("choose", {**SHORT_RUN, "/machines/1/name": "one-gpu"}, "/machines/1/name"),
])
def test_a_name_that_two_rows_have_gets_a_warning(page, server, view, inputs, pointer):
    page.open(server.url, view, inputs)
    assert "earlier row's name" in page.below(pointer) and "earlier row's name" in page.remarks()


def test_shares_that_add_up_to_less_than_1_get_a_note(page, server):
    page.open(server.url, "allocation")
    page.paste("/groups/0/shares", "40%\t40%")
    assert page.text("#remarks .note").startswith("Each core's share of group 1: ")
    assert "0.8" in page.below("/groups/0/shares")
    page.paste("/groups/0/shares", "40%\t60%")
    assert not page.remarks()
