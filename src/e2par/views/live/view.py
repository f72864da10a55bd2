"""A run's progress on standard error, drawn by threads of its own so that the search never waits for it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Event, Lock, RLock, Thread
from typing import Protocol, Self

from e2par.runs.summary import Summary
from e2par.system.console import descriptor, hung_up, keyboard
from e2par.views.live.keys import keys_in
from e2par.views.live.stream import Stream
from e2par.views.terminal import Terminal

TICK = 0.25  # seconds between looks for a key or a closed stream
IDLE = 1.1  # and for a resize, while no summary comes
PATIENCE = 0.3  # the longest wait on leaving
REPAINT = 10.0  # seconds between whole frames
FRACTION_OF_A_CORE = 0.0012  # that frames may take
LONGEST_REST = 1.9  # seconds, after a costly frame


class Screen(Protocol):
    """What a LiveView shows. `now` is a monotonic time in seconds."""

    def due(self, summary: Summary, now: float) -> bool:
        """Whether to draw a frame now. The first answer is yes."""

    def press(self, key: str, summary: Summary) -> None:
        """Take a key. A frame follows."""

    def frame(self, summary: Summary, terminal: Terminal) -> list[str]:
        """One line for each of the terminal's."""

    def log(self, summary: Summary, now: float) -> list[str]:
        """Off a terminal: the plain lines to print now, if any."""


class _Keyboard:
    """Taken when first read, and given back on `release`, from any thread."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._typed: Callable[[], str] | None = None
        self.lock = RLock()  # a signal's handler may interrupt its holder

    def read(self) -> str:
        self._typed = self._typed or self._stack.enter_context(keyboard())
        return self._typed()

    def release(self) -> None:
        with self.lock:
            if self._typed:
                self._typed()  # or what is still unread would go to the shell
            self._typed = None
            self._stack.close()


class LiveView:
    """A context that shows the latest summary: full screen on a terminal, and as plain lines elsewhere.

    Other threads call `on_key` for each key, and `on_closed` once if standard output or error loses its
    reader. Anything else printed to the terminal within the context is wiped.
    """

    def __init__(
        self, screen: Screen, *, on_closed: Callable[[], None], on_key: Callable[[str], object] = str
    ) -> None:
        self._screen, self._on_closed, self._on_key = screen, on_closed, on_key
        self._keyboard = _Keyboard()
        self._wanted = False  # a frame, whether or not one is due
        self._summary: Summary | None = None
        self._stream = Stream()
        self._news, self._stopped = Event(), Event()
        self._showing = Lock()
        self._drawer = Thread(target=self._draw, name="e2par-draw", daemon=True)
        self._watcher = Thread(target=self._watch, name="e2par-watch", daemon=True)

    def __enter__(self) -> Self:
        self._drawer.start()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._news.set()
        self._keyboard.release()
        self._watcher.join(PATIENCE)

    def update(self, summary: Summary) -> None:
        before, self._summary = self._summary, summary
        if before and before.paused != summary.paused:
            self._wanted = True
        self._news.set()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Give the terminal back for a while. The next frame after that is whole."""
        between_frames = self._showing.acquire(timeout=PATIENCE)
        try:
            if between_frames:  # or else the terminal has stalled
                self._stream.restore()
            with self._keyboard.lock:
                self._keyboard.release()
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
                self._read_keys()
        finally:
            self._stopped.wait()
            self._drawer.join(PATIENCE / 2)
            # On a stalled terminal this queues ahead of the caller's results, which would else be wiped.
            self._stream.restore()

    def _read_keys(self) -> None:
        """Only while the screen is ours: with its progress in a file, a run leaves the keyboard alone."""
        with self._keyboard.lock:
            typed = self._keyboard.read() if self._stream.showing and not self._stopped.is_set() else ""
        for key in keys_in(typed):
            self._on_key(key)
            if self._summary:
                self._screen.press(key, self._summary)
            self._wanted = True
            self._news.set()

    def _draw(self) -> None:
        self._news.wait()
        try:
            self._draw_until_stopped()
        except Exception:
            self._stream.restore()  # so that the traceback can be read
            raise

    def _draw_until_stopped(self) -> None:
        shown: Terminal | None = None
        rest_until = repaint_at = 0.0
        while True:
            self._news.clear()
            last, wanted, summary = self._stopped.is_set(), self._wanted, self._summary
            if not summary:
                return
            if wanted:
                self._wanted = False
            now, started, terminal = time.monotonic(), time.thread_time(), self._stream.terminal()
            if terminal is None:
                self._stream.restore()
                if lines := self._screen.log(summary, now):
                    self._stream.write("\n".join(lines) + "\n")
            elif not last and (
                (now >= rest_until and self._screen.due(summary, now)) or terminal != shown or wanted
            ):
                frame = self._screen.frame(summary, terminal)
                afresh = terminal != shown or now >= repaint_at
                repaint_at = now + REPAINT if afresh else repaint_at
                with self._showing:
                    # The job may have been suspended, and sent to the background, since the frame began.
                    if not self._stopped.is_set() and self._stream.terminal():
                        self._stream.show(frame, afresh=afresh)
                # A new size or a key costs once, and need not hold up the frames that follow.
                rest = (time.thread_time() - started) / FRACTION_OF_A_CORE
                rest_until = now + (min(rest, LONGEST_REST) if terminal == shown and not wanted else 0)
            shown = terminal
            if last:
                return
            self._news.wait(IDLE)
