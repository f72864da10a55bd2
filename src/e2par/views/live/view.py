"""A run's progress on standard error, drawn by threads of its own so that the search never waits for it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread
from typing import Protocol, Self

from e2par.runs.summary import Summary
from e2par.views.live.dashboard import dashboard
from e2par.views.live.log_lines import Log
from e2par.views.live.progress import Sizes
from e2par.views.live.stream import Stream, descriptor, hung_up
from e2par.views.live.usage import UsageMeter
from e2par.views.terminal import Terminal

TICK = 0.25  # seconds between looks for a resize or a closed stream
PATIENCE = 0.3  # the longest wait on leaving
REPAINT = 10.0  # seconds between whole frames
SHARE_OF_A_CORE = 0.006  # that frames may take


class Screen(Protocol):
    """What a LiveView shows. `now` is a monotonic time in seconds."""

    def due(self, summary: Summary, now: float) -> bool:
        """Whether to draw a frame now. The first answer is yes."""

    def frame(self, summary: Summary, sizes: Sizes, terminal: Terminal) -> list[str]:
        """One line for each of the terminal's."""

    def log(self, summary: Summary, sizes: Sizes, now: float) -> list[str]:
        """Off a terminal: the plain lines to print now, if any."""


class DashboardScreen:
    def __init__(self) -> None:
        self.notes: tuple[str, ...] = ()
        self._meter, self._log = UsageMeter(), Log()
        self._next = -float("inf")

    def due(self, summary: Summary, now: float) -> bool:
        if now < self._next:
            return False
        self._next = now + 0.95  # just short of a second, to catch the summary that comes then
        return True

    def frame(self, summary: Summary, sizes: Sizes, terminal: Terminal) -> list[str]:
        return dashboard(summary, sizes, self._meter.read(), terminal, self.notes)

    def log(self, summary: Summary, sizes: Sizes, now: float) -> list[str]:
        return self._log.lines(summary, sizes, now)


class LiveView:
    """A context that shows the latest summary: full screen on a terminal, and as plain lines elsewhere.

    `on_closed` is called once, from another thread, if standard output or error loses its reader.
    Anything else printed to the terminal within the context is wiped.
    """

    def __init__(
        self, *, sizes: Sizes | None = None, on_closed: Callable[[], None], screen: Screen | None = None
    ) -> None:
        self.sizes: Sizes = sizes or {}
        self._on_closed = on_closed
        self._screen = screen or DashboardScreen()
        self._summary: Summary | None = None
        self._stream = Stream()
        self._started, self._stopped = Event(), Event()
        self._showing = Lock()
        self._drawer = Thread(target=self._draw, name="e2par-draw", daemon=True)
        self._watcher = Thread(target=self._watch, name="e2par-watch", daemon=True)

    def __enter__(self) -> Self:
        self._drawer.start()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._started.set()
        self._watcher.join(PATIENCE)

    def update(self, summary: Summary) -> None:
        self._summary = summary
        self._started.set()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Give the terminal back for a while. The next frame after that is whole."""
        between_frames = self._showing.acquire(timeout=PATIENCE)
        try:
            if between_frames:  # or else the terminal has stalled
                self._stream.restore()
            yield
        finally:
            if between_frames:
                self._showing.release()

    def _watch(self) -> None:
        """Apart from the drawer, which may be stuck in a write."""
        descriptors = [fd for fd in map(descriptor, (sys.stdout, sys.stderr)) if fd is not None]
        try:
            while not self._stopped.wait(TICK):
                if self._stream.closed or hung_up(descriptors):
                    self._on_closed()
                    break
        finally:
            self._stopped.wait()
            self._drawer.join(PATIENCE / 2)
            # On a stalled terminal this queues ahead of the caller's results, which would else be wiped.
            self._stream.restore()

    def _draw(self) -> None:
        self._started.wait()
        try:
            self._draw_until_stopped()
        except Exception:
            self._stream.restore()  # so that the traceback can be read
            raise

    def _draw_until_stopped(self) -> None:
        shown: Terminal | None = None
        rest_until = repaint_at = 0.0
        while summary := self._summary:
            last = self._stopped.is_set()
            if last:
                summary = self._summary or summary
            now, started, terminal = time.monotonic(), time.thread_time(), self._stream.terminal()
            if terminal is None:
                self._stream.restore()
                if lines := self._screen.log(summary, self.sizes, now):
                    self._stream.write("\n".join(lines) + "\n")
            elif not last and ((now >= rest_until and self._screen.due(summary, now)) or terminal != shown):
                frame = self._screen.frame(summary, self.sizes, terminal)
                afresh = terminal != shown or now >= repaint_at
                repaint_at = now + REPAINT if afresh else repaint_at
                with self._showing:
                    # The job may have been suspended, and sent to the background, since the frame began.
                    if not self._stopped.is_set() and self._stream.terminal():
                        self._stream.show(frame, afresh=afresh)
                # A new size costs once, and need not hold up the frames that follow.
                rest_until = now + (time.thread_time() - started) / SHARE_OF_A_CORE * (terminal == shown)
            shown = terminal
            if last:
                return
            self._stopped.wait(TICK)
