"""How many of a cohort a pilot can afford to run, so that enough rounds end within its budget."""
import math
from dataclasses import dataclass
from operator import itemgetter

from ._traces import Phase

# A warm-up, and then enough rounds to see how they vary.
_ROUNDS_AIMED_AT = 6
_ROUNDS_KEPT_IN_HAND = 2
# Times are taken from few jobs, and a pilot that ends early loses little.
_SHARE_OF_TIME_SPENT = 0.8
# One client is no round, and some strategies refuse it.
_LEAST_SAMPLE = 2


@dataclass
class _Pace:
    wanted: int
    turn_ms: float  # for each worker to run one job


class Sampling:
    def __init__(self) -> None:
        self._paces: dict[str, _Pace] = {}
        self._server_ms: dict[str, float] = {}  # before each kind of phase
        self._last: Phase | None = None

    def learn(self, phase: Phase, workers: int) -> None:
        """Takes the phases of both of a pilot's runs, in order."""
        kind, jobs, last = phase["phase"], phase["jobs"], self._last
        self._last = phase
        if last and (phase["round"], kind) != (1, "train"):
            self._server_ms[kind] = max(0, phase["start_ms"] - last["end_ms"])
        if phase["round"] > 1:
            turn_ms = (phase["end_ms"] - phase["start_ms"]) / math.ceil(phase["sent"] / workers)
        elif jobs:
            # Round 1 holds Ray's start, and each worker's first job holds its imports.
            jobs = sorted(jobs, key=itemgetter("start_ms"))
            warm = jobs[workers:] or jobs
            turn_ms = sum(job["end_ms"] - job["start_ms"] for job in warm) / len(warm)
        else:
            return
        self._paces[kind] = _Pace(phase.get("wanted", phase["sent"]), turn_ms)

    def most_jobs(self, workers: int, rounds_done: int, left_ms: float) -> dict[str, int]:
        """For each kind of phase. It is empty while whole rounds fit."""
        paces = self._paces
        if "train" not in paces:
            return {}
        rounds = max(_ROUNDS_AIMED_AT - rounds_done, _ROUNDS_KEPT_IN_HAND)
        room_ms = _SHARE_OF_TIME_SPENT * left_ms / rounds - sum(self._server_ms.values())
        turns = {kind: math.ceil(pace.wanted / workers) for kind, pace in paces.items()}
        whole_ms = sum(turns[kind] * pace.turn_ms for kind, pace in paces.items())
        if whole_ms <= room_ms:
            return {}
        # Whole turns keep each worker busy, as it will be in the real run.
        share = room_ms / whole_ms if whole_ms else 1
        return {kind: max(workers * max(1, int(share * turns[kind])), _LEAST_SAMPLE)
                for kind in paces}
