"""The ways in which a user asks a program to stop or to pause."""

import signal
from collections.abc import Callable
from contextlib import AbstractContextManager

from e2par.system import native


def on_stop(handler: Callable[[int], object]) -> None:
    """From now on, call `handler` on the main thread with the signal's number, and go on running.

    On Windows, Ctrl-Break comes as SIGINT, and closing the window as SIGTERM. The window then waits for the
    process to exit, for the five seconds that Windows allows. Under `nohup`, SIGHUP stays ignored.
    """
    for number, meaning in native.stop_signals().items():
        signal.signal(number, lambda _number, _frame, meaning=meaning: handler(meaning))  # type: ignore[misc]


def on_suspend(aside: Callable[[], AbstractContextManager[object]]) -> None:
    """From now on, Ctrl-Z suspends the job inside the context `aside()`. Windows has no such key."""
    number = getattr(signal, "SIGTSTP", None)
    if number is None or signal.getsignal(number) == signal.SIG_IGN:
        return

    def suspend(number: int, _frame: object) -> None:
        with aside():
            signal.signal(number, signal.SIG_DFL)
            try:
                signal.raise_signal(number)
            finally:
                signal.signal(number, suspend)

    signal.signal(number, suspend)
