"""What a trace keeps of an app's run config. People share traces, and configs may hold secrets."""
import math
import re
from collections.abc import Mapping
from typing import Any

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Whole words, so that `max-tokens` and `tokenizer` stay: they change how long a job takes.
_SECRET_WORD = re.compile(
    r"\w*(secret|passw(or)?d|passphrase|credential)\w*|\w*token|(api|access|private|ssh)?key"
    r"|pass|pwd?|pin|pat|auth|oauth|authorization|bearer|jwt|creds?|cookie|dsn|signature|webhook")
_SECRET_WORD_OF_TEXT = re.compile(r"\w*tokens|(api|access|private|ssh)?keys")
_SECRET_IN_ADDRESS = re.compile(r"://[^/\s]+@|[?&][\w-]*(token|key|secret|sig|password)\w*=", re.I)


def without_secrets(run_config: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, so such a number is kept as text."""
    return {key: str(value) if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in run_config.items() if not _may_be_secret(key, value)}


def _may_be_secret(key: str, value: Any) -> bool:
    if isinstance(value, bool):
        return False
    words = [word.lower() for word in _WORDS.findall(key)]
    if any(map(_SECRET_WORD.fullmatch, words)):
        return True
    return isinstance(value, str) and (any(map(_SECRET_WORD_OF_TEXT.fullmatch, words))
                                       or bool(_SECRET_IN_ADDRESS.search(value)))


def describe_run(run_config: Mapping[str, Any], rounds_key: str) -> dict[str, Any]:
    """The members that each phase of the run gets."""
    rounds = run_config.get(rounds_key)
    is_count = str(rounds).isdecimal() and int(str(rounds)) > 0
    return {**({"rounds": int(str(rounds))} if is_count else {}),
            "run_config": without_secrets(run_config)}
