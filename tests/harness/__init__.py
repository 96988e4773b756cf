"""Starts fedplan and Redis on loopback, for the tests, the trials and the benchmark."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("FEDPLAN_BUILD", "build/asan")
PROGRAM = BUILD / "fedplan"
