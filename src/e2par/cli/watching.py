"""What every command that shows a search does around it: signals, keys, the live view, and the results.

Whatever draws is imported late, so that the workers never wait for it.
"""

import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from threading import Event
from typing import TYPE_CHECKING, Any, Self

from e2par.cli.exit_codes import EXIT_CLOSED_PIPE, EXIT_INTERRUPTED
from e2par.cli.puzzle_options import notice
from e2par.runs.summary import Summary
from e2par.system.signals import on_stop, on_suspend
from e2par.views.goal_advice import goal_advice
from e2par.views.live.keys import PAUSE, QUIT
from e2par.views.text import plain

if TYPE_CHECKING:
    from e2par.views.live.outlook import Outlook
    from e2par.views.live.view import LiveView, Screen


class Watch:
    """A context for one run. Pass its `controls` to the library, and the result to `finish`."""

    def __init__(
        self, options: dict[str, Any], screen: "Screen | None" = None, note: str = "", *, ours: bool = True
    ) -> None:
        """A run that is not `ours` belongs to another process, and nothing is written to its folder."""
        self.stop, self._pause = Event(), Event()
        self._options, self._screen, self._note, self._ours = options, screen, note, ours
        self._view: LiveView | None = None
        self._stack, self._introduced = ExitStack(), False
        self._advise: Callable[[], None] = lambda: None
        self._signal, self._closed = 0, False
        self._leaving = False  # the run is saved and its summary is printed

    @property
    def controls(self) -> dict[str, Any]:
        return {"progress": self.progress, "stop": self.stop, "pause": self._pause}

    def __enter__(self) -> Self:
        # These stay in place to the end, so that a second Ctrl-C cannot cut the save or the summary short.
        on_stop(self._on_signal)
        on_suspend(self._aside)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _aside(self) -> AbstractContextManager[None]:
        return self._view.hidden() if self._view else nullcontext()

    def _on_signal(self, number: int) -> None:
        if not self._signal:  # once only: a handler can interrupt another that holds the event's lock
            self._signal = number
            self.stop.set()
        if self._leaving:
            sys.exit(self.exit_code)

    def _on_closed(self) -> None:
        self._closed = True
        self.stop.set()

    def _on_key(self, key: str) -> None:
        if key == QUIT:
            self.stop.set()
        elif key == PAUSE:
            (self._pause.clear if self._pause.is_set() else self._pause.set)()

    @property
    def exit_code(self) -> int:
        """A signal outranks a closed stream: a hang-up brings both, and either may be noticed first."""
        if self._signal:
            return 128 + self._signal
        return EXIT_CLOSED_PIPE if self._closed else 0

    def progress(self, summary: Summary) -> None:
        if self._ours and not self._introduced:  # this summary comes before the workers have started
            self._introduced, self._note = True, self._note or goal_advice(summary)
            with suppress(OSError):
                notice("\n".join(filter(None, (f"Run folder: {plain(summary.run)}", self._note))))
            return
        if not self._view:
            self._view = self._stack.enter_context(self._new_view(summary))
        self._advise()
        self._view.update(summary)

    def _new_view(self, summary: Summary) -> "LiveView":
        from e2par.views.live.dashboard_screen import DashboardScreen
        from e2par.views.live.outlook import Outlook
        from e2par.views.live.view import LiveView

        outlook, options = Outlook(self._note), self._options
        could = "gpu" in options and summary.settings.method.device_engine and not options["scheduler"]
        if could and not summary.devices_chosen:
            self._look_for_a_gpu(outlook)
        screen = self._screen or DashboardScreen(outlook, watching=not self._ours)
        return LiveView(screen, on_closed=self._on_closed, on_key=self._on_key)

    def _look_for_a_gpu(self, outlook: "Outlook") -> None:
        from e2par.engines.gpu.unused import unused_gpu

        poll = self._stack.enter_context(unused_gpu())

        def advise() -> None:
            outlook.advice = outlook.advice or poll() or ""

        self._advise = advise

    def finish(self, summary: Summary, as_json: bool) -> None:
        """Print the results, and exit with the code of whatever stopped the run."""
        self._stack.close()
        from e2par.cli import results

        picture = results.save_picture(summary) if self._ours else results.saved_picture(summary)
        try:
            print((results.as_json if as_json else results.as_text)(summary, picture), flush=True)
            # Statistics take a while, which only a person at the terminal has. A signal cuts them short.
            if not as_json and self.exit_code in (0, EXIT_INTERRUPTED):
                self._leaving = True
                if verdict := results.statistics(summary):
                    print(f"\n{verdict}", flush=True)
        except OSError:
            if not self.exit_code:
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the next flush would replace the exit code
        sys.exit(self.exit_code)
