"""Writing to a stream that may stall or close, from a thread that may be abandoned."""

import os
import sys

from e2par.system import console
from e2par.views.terminal import SEAM, Terminal, colour_system, length

ENTER, LEAVE = "\x1b[?1049h", "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"  # the alternate screen
# The cursor and wrapping are off only within a frame, so that SIGKILL leaves a usable shell.
BEGIN_FRAME, END_FRAME = "\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?25h"


class Stream:
    """Standard error, written past its buffer: a thread stuck with the buffer's lock would abort Python."""

    def __init__(self) -> None:
        self._stream = sys.stderr
        self._fd = console.descriptor(sys.stderr)
        self._encoding = getattr(sys.stderr, "encoding", None) or "ascii"
        self._shown: list[str] | None = None  # None: not on the alternate screen
        self.closed = False

    @property
    def showing(self) -> bool:
        return self._shown is not None

    def terminal(self) -> Terminal | None:
        """The terminal as it is now, unless there is none that this job may draw on."""
        if self._fd is None or not console.drawable(self._fd):
            return None
        try:
            width, height = os.get_terminal_size(self._fd)
        except OSError:
            return None
        return Terminal(width or 80, height or 24, colour_system(), self._encoding.lower().startswith("utf"))

    def write(self, text: str) -> None:
        """Any failure but a closed stream, such as a full disk, only loses the text."""
        data = text.encode(self._encoding, "replace")
        try:
            if self._fd is not None:
                console.write(self._fd, data)
            elif self._stream:
                self._stream.write(data.decode(self._encoding))
        except OSError as error:
            self.closed |= console.is_closed(error)

    def show(self, lines: list[str], *, afresh: bool) -> None:
        """Send what differs from the last frame; `afresh` also wipes whatever else was printed."""
        pieces = [ENTER if self._shown is None else "", BEGIN_FRAME]
        old = [] if afresh else self._shown or []
        for row, line in enumerate(lines):
            before = old[row] if row < len(old) else None
            if line == before:
                continue
            text, _, tiles = line.partition(SEAM)
            old_text, _, old_tiles = (before or "").partition(SEAM)
            same_tiles = tiles and tiles == old_tiles and length(text) == length(old_text)
            pieces.append(f"\x1b[{row + 1}H" + (text if same_tiles else f"\x1b[K{line}"))
        self._shown = lines
        self.write("".join(pieces) + f"\x1b[{len(lines)};9999H{END_FRAME}")

    def restore(self) -> None:
        if self._shown is not None:
            self._shown = None
            self.write(LEAVE)
