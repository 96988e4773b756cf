"""The flags of the three commands."""
import argparse
import difflib
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn

from ._failures import Mistake
from ._units import read_seconds

COMMANDS = {
    "pilot": "Measures a few rounds of a Flower app, which needs no edit.",
    "plan": "Says what fits, how long it takes, and the line for Flower.",
    "run": "Runs the app with the planned settings, and shows the time that remains.",
}
OVERVIEW = """\
From a Flower app to a finished run. Each command has its own --help.

  fedplan pilot [APP] --clients 100   measure a few rounds
  fedplan plan [APP] --rounds 500     what fits, how long it takes, and the line for Flower
  fedplan run [APP] --rounds 500      run it with those settings
"""
# Their values may start with a dash, which argparse would take for a flag.
_FLAGS_OF_ANY_TEXT = ("--sbatch", "--setup")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ").rstrip(".")
        if "expected" in message:
            message += f". See {self.prog} --help"
        raise Mistake(f"{message}.")


def _whole(text: str, least: int = 0) -> int:
    digits = re.fullmatch(r"\d{1,15}|\d{1,3}([,_]\d{3}){1,4}", text.strip(), re.ASCII)
    number = int(digits[0].replace(",", "")) if digits else -1
    if number < least:
        raise argparse.ArgumentTypeError(f"give a whole number of {least} or more, not {text!r}")
    return number


def _count(text: str) -> int:
    return _whole(text, 1)


def _factor(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"give a number above 0, such as 2.5, not {text!r}")
    return number


def _one_or_by_name(read: Callable[[str], Any]) -> Callable[[str], Any]:
    """Reads `80Gi`, or `a100=80Gi,v100=32Gi` as a dict."""
    def read_all(text: str) -> Any:
        if "=" not in text:
            return read(text)
        if not re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", text):
            raise argparse.ArgumentTypeError(f"give one value, or NAME=VALUE,..., not {text!r}")
        pairs = (pair.split("=") for pair in text.split(","))
        return {name.strip(): read(value.strip()) for name, value in pairs}

    return read_all


def _seconds(text: str) -> float:
    try:
        return read_seconds(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error}, not {text!r}") from None


def _add_app_flags(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument
    add("app", metavar="APP", nargs="?", help="the Flower app's folder (default: .)")
    if command != "pilot":
        add("--pilot", metavar="TRACE", help="default: the app's last pilot")
        add("--rounds", metavar="N", type=_count, help="default: the app's run config")
    add("--clients", metavar="N", type=_count,
        help="default: " + ("Flower's configuration" if command == "pilot" else "the pilot's"))
    add("--run-config", "-c", metavar="TEXT", action="append", default=[],
        help="as for flwr run: 'lr=0.1 batch-size=32', or a .toml file")
    add("--rounds-key", metavar="KEY",
        help="the key of the run config that sets the rounds (default: num-server-rounds)")
    if command != "pilot":
        add("--work", metavar="N", type=_factor,
            help="a client trains N times as much as in the pilot, as with more local epochs")


def _add_client_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what one client needs, if a pilot cannot see it").add_argument
    add("--client-cpus", metavar="N", type=_count, help="default: 1")
    add("--client-memory", metavar="SIZE", help="such as 3Gi")
    add("--client-gpu-memory", metavar="SIZE", help="a pilot sees only PyTorch's")


def _add_plan_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--deadline", metavar="TIME", type=_seconds, help="for all runs together, such as 8h")
    add("--sweep", metavar="KEY=A,B", nargs="+", action="extend", default=[],
        help="one run for each combination of these values of the run config")
    add("--script", metavar="FILE", help="write the job that starts it")
    add("--json", action="store_true", help="print the engine's reply")
    add("--strict", action="store_true", help="refuse a plan that has a warning")
    add = parser.add_argument_group("where it runs (default: this machine)").add_argument
    add("--cpus", metavar="N", type=_count, help="of another machine")
    add("--memory", metavar="SIZE", help="of that machine, such as 64Gi")
    add("--gpus", metavar="N", type=_whole, help="of that machine")
    add("--gpu-memory", metavar="SIZE", type=_one_or_by_name(str),
        help="of each GPU; with --slurm also a100=80Gi,v100=32Gi")
    add("--machines", metavar="FILE", help="choose among the kinds of machine in this JSON list")
    add("--slurm", action="store_true", help="choose a job on the Slurm cluster of this login node")
    add("--speed", metavar="N", type=_one_or_by_name(_factor),
        help="against the pilot's machine; with --slurm also a100=2,cpu=1")
    add = parser.add_argument_group("the job").add_argument
    for name in ("partition", "account", "qos"):
        add(f"--{name}", metavar="NAME", help="default: the best that you may use")
    add("--max-time", metavar="TIME", type=_seconds, help="of one job, such as 24h")
    add("--max-side-by-side", metavar="N", type=_count, help="the most runs of a sweep at a time")
    add("--setup", metavar="LINE", action="append",
        help="shell that runs first on each node, such as 'module load cuda'")
    add("--sbatch", metavar="OPTION", action="append", help="such as --mail-type=END")
    add("--resume", action="store_true",
        help="the app goes on from checkpoints, so a long run may be a chain of jobs")


def _make_parser(command: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"fedplan {command}", usage="%(prog)s [APP] [FLAG...]",
                     description=COMMANDS[command], allow_abbrev=False)
    _add_app_flags(parser, command)
    add = parser.add_argument
    if command == "plan":
        _add_plan_flags(parser)
    else:
        add("--out", metavar="TRACE", help="where the trace goes (default: your state folder)")
    if command == "pilot":
        add("--budget", metavar="TIME", type=_seconds, default="5min",
            help="the longest that the pilot may take (default: 5min)")
        add("--whole-rounds", action="store_true",
            help="never send a phase to only a sample: for strategies that need every reply")
    if command == "run":
        add("--stats", metavar="URL",
            help="report each phase there too, such as http://localhost:8080/stats?run=cifar")
    _add_client_flags(parser)
    return parser


def _flags_of(command: str) -> list[str]:
    return list(_make_parser(command)._option_string_actions)


def _refuse_unknown(command: str, word: str) -> NoReturn:
    if not word.startswith("-"):
        fix = "put it in quotes after --run-config" if "=" in word else "give one APP"
        raise Mistake(f"{word!r} is one argument too many: {fix}.")
    flag = word.partition("=")[0]
    if owners := [f"fedplan {other}" for other in COMMANDS if flag in _flags_of(other)]:
        raise Mistake(f"{flag} is a flag of {' and '.join(owners)}, not of fedplan {command}.")
    meant = difflib.get_close_matches(flag, _flags_of(command), 1)
    raise Mistake(f"There is no flag {flag}. "
                  + (f"Did you mean {meant[0]}?" if meant else f"See fedplan {command} --help."))


def parse(words: list[str]) -> argparse.Namespace:
    """`words` start with the command."""
    joined: list[str] = []
    for word in words[1:]:
        if joined and joined[-1] in _FLAGS_OF_ANY_TEXT:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    arguments, unknown = _make_parser(words[0]).parse_known_args(joined)
    if unknown:
        _refuse_unknown(words[0], unknown[0])
    sweep = getattr(arguments, "sweep", [])
    if arguments.app is None and len(sweep) > 1 and "=" not in sweep[-1]:
        arguments.app = sweep.pop()  # --sweep takes each word after it, and so took APP.
    return arguments
