"""Times, sizes and counts, as people type and read them."""
import re
from collections.abc import Mapping

_UNIT_NAMES = {7 * 86400: "w week weeks", 86400: "d day days", 3600: "h hr hrs hour hours",
               60: "m min mins minute minutes", 1: "s sec secs second seconds", 0.001: "ms"}
_SECONDS_IN = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}
_PART = r"(\d+\.?\d*|\.\d+)\s*([a-z]+)\s*"


def read_seconds(text: str) -> float:
    """Takes `1h30m`, or Slurm's `1-12:00:00`. Raises ValueError with the fix."""
    text = text.strip().lower()
    if clock := re.fullmatch(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)", text):
        parts = list(zip(clock.groups("0"), "dhms"))
    else:
        parts = re.findall(_PART, text) if re.fullmatch(f"({_PART})+", text) else []
    if not parts or any(unit not in _SECONDS_IN for _, unit in parts):
        raise ValueError("give a time with its unit, such as 90s, 5min or 1h30m")
    seconds = sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
    if not 0 < seconds < 1e9:
        raise ValueError("give a time above 0 and under 30 years")
    return seconds


def show_time(time_ms: float) -> str:
    """In the form that the engine's own messages use."""
    if time_ms < 999.5:
        return f"{time_ms:.0f} ms"
    if time_ms < 59500:
        return f"{round(time_ms / 1000, 1 if time_ms < 10000 else 0):g} s"
    for large, small, small_ms, per_large, most in (("min", "s", 1e3, 60, 60),
                                                    ("h", "min", 6e4, 60, 48),
                                                    ("d", "h", 3.6e6, 24, float("inf"))):
        larges, smalls = divmod(round(time_ms / small_ms), per_large)
        if larges < most:
            break
    return f"{larges:,} {large} {smalls} {small}" if smalls else f"{larges:,} {large}"


def show_range(spread_ms: Mapping[str, float], times: int = 1) -> str:
    low, middle, high = (show_time(spread_ms[key] * times) for key in ("p05", "p50", "p95"))
    return middle if low == high else f"{middle}, likely {low} to {high}"


def show_bytes(amount: float) -> str:
    for unit in ("bytes", "KiB", "MiB", "GiB", "TiB"):
        if amount < 999.5 or unit == "TiB":
            break
        amount /= 1024
    return f"{round(amount, 1 if amount < 100 else 0):g} {unit}"


def count_of(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'s' * (count != 1)}"
