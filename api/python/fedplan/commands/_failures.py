"""The ways in which a command ends early. Each is shown as a message, with no traceback."""
import signal


class Failure(Exception):
    """A refusal, or a run that failed. The message names the fix."""

    exit_status = 1


class Mistake(Failure):
    """An argument is wrong."""

    exit_status = 2


class Stopped(BaseException):
    """A signal came."""

    def __init__(self, number: int, aftermath: str = "") -> None:
        super().__init__(f"Stopped by {signal.Signals(number).name}. {aftermath}".strip())
        self.signal = number
