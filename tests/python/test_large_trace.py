"""A trace that is too large for the server, as the Python client reports it."""
import pytest

import fedplan


@pytest.mark.parametrize("mib", [1.5, 24], ids=["read and discarded", "hung up on"])
def test_the_refusal_says_how_to_shorten_a_trace(start_server, mib):
    client = fedplan.Client(start_server("--max-body=1Mi").url)
    with pytest.raises(fedplan.Problem, match="--max-body.*first rounds") as refusal:
        client.run_plan(pilot=" " * int(mib * 2**20), training={"rounds": 9})
    assert refusal.value.status == 413
