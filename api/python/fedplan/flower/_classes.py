"""Flower's classes, which are looked up at their first use so that importing needs no Flower."""
import importlib
from typing import Any


def flower_class(name: str) -> Any:
    """`flwr.app` has the messages and records in each release from 1.30."""
    return getattr(importlib.import_module("flwr.app"), name)
