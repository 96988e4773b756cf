"""The command `fedplan`: pilot, plan and run. It hands any other arguments to the C program.

The commands gather facts about the app and the machine, ask the engine, and show its answers.
Each planning rule is the engine's.
"""
import difflib
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from .. import __version__
from .._engine import HANDED_TO_VARIABLE, HOW_TO_INSTALL, find_engine
from .._errors import Unreachable
from ._arguments import COMMANDS, OVERVIEW, parse
from ._failures import Failure, Mistake, Stopped
from ._screen import complain


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if not words or words[0] not in COMMANDS:
            return _hand_over(words)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, _stop)
        arguments = parse(words)
        importlib.import_module(f"._{words[0]}", __name__).carry_out(arguments)
        sys.stdout.flush()
        return 0
    except Failure as failure:
        complain(str(failure))
        return failure.exit_status
    except Stopped as stop:
        complain(str(stop))
        return 128 + stop.signal
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        return 128 + signal.SIGPIPE
    except Unreachable as error:
        complain(str(error))
        return 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return 1


def _stop(number: int, frame: FrameType | None) -> NoReturn:
    raise Stopped(number)


def _hand_over(words: list[str]) -> int:
    if words and (meant := difflib.get_close_matches(words[0].lower(), COMMANDS, 1, 0.65)):
        raise Mistake(f"There is no command {words[0]!r}. Did you mean: fedplan {meant[0]}")
    program = find_engine()
    handed_to = os.environ.get(HANDED_TO_VARIABLE)
    if words[:1] in (["--help"], ["-h"], ["help"]):
        words = ["--help"]
        if not handed_to:
            print(OVERVIEW, flush=True)
        if program is None:
            return 0
    if program is None:
        if words == ["--version"]:
            print(f"fedplan {__version__}, with no engine")
            return 0
        raise Failure(f"Only pilot, plan and run work without fedplan's engine. {HOW_TO_INSTALL}.")
    os.environ[HANDED_TO_VARIABLE] = os.pathsep.join(filter(None, [handed_to, str(program)]))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec keeps that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *words])
