"""What fedplan reads from Flower's messages, and the one record that it adds to them.

Flower's classes move between releases, so they are used by their members alone.
"""
import importlib
from collections.abc import Mapping
from typing import Any

_JOB_KEY = "fedplan.job"


def phase_of(message: Any) -> str | None:
    """None for a query. A type may name an action after a dot, as `train.finetune` does."""
    category: str = message.metadata.message_type.partition(".")[0]
    return category if category in ("train", "evaluate") else None


def client_of(context: Any) -> int | None:
    """A simulation numbers its clients. A deployed node need not have a number."""
    partition = str(context.node_config.get("partition-id", ""))
    return int(partition) if partition.isdecimal() else None


def model_bytes_of(message: Any) -> int:
    return sum(record.count_bytes() for record in message.content.array_records.values())


def rows_of(reply: Any, rows_key: str) -> int | None:
    """A NumPyClient's reply spells the key with an underscore."""
    for metrics in reply.content.metric_records.values():
        rows = metrics.get(rows_key, metrics.get("num_examples"))
        if isinstance(rows, (int, float)) and 0 <= rows < 2**53:
            return round(rows)
    return None


def attach_job(reply: Any, job: Mapping[str, Any]) -> None:
    """It goes as a ConfigRecord, because FedAvg refuses a second MetricRecord."""
    if reply.has_content():
        reply.content[_JOB_KEY] = importlib.import_module("flwr.app").ConfigRecord(dict(job))


def detach_job(reply: Any) -> dict[str, Any] | None:
    """Leaves the reply as the client's own code made it."""
    if not reply.has_content() or _JOB_KEY not in reply.content:
        return None
    return dict(reply.content.pop(_JOB_KEY))
