"""What every command that runs a search does around it: signals, the live view, and the results."""

import json
import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event
from typing import Any

from e2par.cli.exit_codes import EXIT_CLOSED_PIPE, EXIT_INTERRUPTED
from e2par.cli.puzzle_options import notice
from e2par.errors import InputError
from e2par.estimates.forecast import forecast
from e2par.formats.viewer import viewer_link
from e2par.runs.folder.reading import read_run
from e2par.runs.folder.store import save_picture
from e2par.runs.summary import Summary
from e2par.views.boards.svg import board_svg
from e2par.views.live.view import DashboardScreen, LiveView, Screen
from e2par.views.reports.estimate import forecast_line
from e2par.views.reports.summary import summary_text
from e2par.views.text import plain


class Watch:
    """A context for one run. Pass its `progress` and `stop` to the library, and the result to `finish`."""

    def __init__(self, options: dict[str, Any], screen: Screen | None = None, note: str = "") -> None:
        self.stop = Event()
        self._note, self._forecast_due = note, True
        self._dashboard = DashboardScreen()
        self._view = LiveView(on_closed=self._on_closed, screen=screen or self._dashboard)
        self._stack, self._showing = ExitStack(), False
        self._signal, self._closed = 0, False
        self._leaving = False  # the run is saved and its summary is printed

    def __enter__(self) -> "Watch":
        # These stay in place to the end, so that a second Ctrl-C cannot cut the save or the summary short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)
        for name, handler in (("SIGHUP", self._on_signal), ("SIGTSTP", self._on_suspend)):
            posix = getattr(signal, name, None)
            if posix and signal.getsignal(posix) != signal.SIG_IGN:  # as under nohup
                signal.signal(posix, handler)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _on_signal(self, number: int, _frame: object) -> None:
        if not self._signal:  # once only: a handler can interrupt another that holds the event's lock
            self._signal = number
            self.stop.set()
        if self._leaving:
            sys.exit(self._exit_code)

    def _on_suspend(self, number: int, _frame: object) -> None:
        """Ctrl-Z, with the shell's own screen back."""
        with self._view.hidden():
            signal.signal(number, signal.SIG_DFL)
            try:
                signal.raise_signal(number)
            finally:
                signal.signal(number, self._on_suspend)

    def _on_closed(self) -> None:
        self._closed = True
        self.stop.set()

    @property
    def _exit_code(self) -> int:
        """A signal outranks a closed stream: a hang-up brings both, and either may be noticed first."""
        if self._signal:
            return 128 + self._signal
        return EXIT_CLOSED_PIPE if self._closed else 0

    def progress(self, summary: Summary) -> None:
        if not self._showing:
            self._showing = True
            self._introduce(summary)
            self._stack.enter_context(self._view)
        if summary.rate and self._forecast_due:
            self._forecast_due = False
            self._forecast(summary)
        self._view.update(summary)

    def _introduce(self, summary: Summary) -> None:
        notes = self._dashboard.notes = (self._note,) if self._note else ()
        with suppress(OSError):
            notice("\n".join([f"Run folder: {plain(summary.run)}", *notes]))

    def _forecast(self, summary: Summary) -> None:
        if expected := forecast(summary.puzzle, summary.settings):
            self._view.sizes = expected.sizes
            self._dashboard.notes += (forecast_line(expected, summary.rate, summary.placements),)

    def finish(self, summary: Summary, as_json: bool) -> None:
        """Print the results, and exit with the code of whatever stopped the run."""
        self._stack.close()
        picture, link = _picture(summary), _link(summary)
        try:
            if as_json:
                found = {"picture": picture and str(picture), "viewer": link}
                print(json.dumps(summary.to_json() | found), flush=True)
            else:
                print(summary_text(summary, picture=picture, link=link), flush=True)
                # Statistics take a while, which only a person at the terminal has. A signal cuts them short.
                if self._exit_code in (0, EXIT_INTERRUPTED) and summary.passes and summary.settings.by_corner:
                    self._leaving = True
                    if verdict := _statistics(summary):
                        print(f"\n{verdict}", flush=True)
        except OSError:
            if not self._exit_code:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the next flush would replace the exit code
        sys.exit(self._exit_code)


def _picture(summary: Summary) -> Path | None:
    return save_picture(summary, board_svg(summary.puzzle, summary.best))


def _link(summary: Summary) -> str | None:
    try:
        return viewer_link(summary.puzzle, summary.best)
    except InputError:
        return None


def _statistics(summary: Summary) -> str:
    from e2par.views.reports.stats_table import short_form

    return short_form(read_run(summary.run))
