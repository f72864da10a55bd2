"""What a terminal can show, and lines of styled text for it.

A line is a string whose only escapes are colours. Building these directly is far cheaper than rich's tables.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from rich.cells import cell_len, set_cell_size
from rich.color import Color, ColorSystem

from e2par.formats.palette import RGB
from e2par.views.text import plain

BOLD, DIM, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN = "1", "2", "31", "32", "33", "34", "35", "36"
BADGE = "1;7;36"
RESET = "\x1b[0m"
SEAM = "\x1b[0;0m"  # a reset that also marks where the part of a line that seldom changes begins
STYLE = re.compile(r"(\x1b\[[0-9;]*m)")


@dataclass(frozen=True)
class Terminal:
    width: int = 80
    height: int = 24
    colours: ColorSystem | None = ColorSystem.TRUECOLOR  # None: no escapes at all
    blocks: bool = True  # the stream can carry block and box glyphs; otherwise everything is ASCII

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}{RESET}" if self.colours and style and text else text

    def safe(self, text: object) -> str:
        """Users' text, fit to be shown."""
        return plain(text) if self.blocks else plain(text).encode("ascii", "replace").decode()

    def bar(self, fraction: float, width: int, style: str) -> str:
        """Full only at a fraction of 1."""
        whole, half = divmod(int(min(fraction, 1) * width * 2), 2)
        if not (self.blocks and self.colours):
            return self.paint("#" * whole, style) + self.paint("." * (width - whole), DIM)
        return self.paint("━" * whole + "╸" * half, style) + self.paint("─" * (width - whole - half), DIM)

    def wrap(self, items: Iterable[str], width: int, most: int) -> list[str]:
        """Items on at most `most` lines, with a count of those left out."""
        gap = self.paint(" · ", DIM) if self.blocks else " | "
        lines: list[list[str]] = []
        queue = list(items)
        used = width
        for index, item in enumerate(queue):
            after = len(queue) - index - 1
            spare = len(f" +{after} more") if after and len(lines) == most else 0
            used += 3 + length(item)
            if used + spare <= width:
                lines[-1].append(item)
            elif len(lines) < most:
                lines.append([item])
                used = length(item)
            else:
                lines[-1][-1] += self.paint(f" +{after + 1} more", DIM)
                break
        return [gap.join(line) for line in lines]


def colour_system() -> ColorSystem | None:
    if os.environ.get("NO_COLOR"):
        return None
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        return ColorSystem.TRUECOLOR
    basic = os.environ.get("TERM", "").startswith(("linux", "vt", "ansi"))
    return ColorSystem.STANDARD if basic else ColorSystem.EIGHT_BIT


@cache
def colour_code(rgb: RGB, system: ColorSystem, *, foreground: bool) -> str:
    return ";".join(Color.from_rgb(*rgb).downgrade(system).get_ansi_codes(foreground))


def hyperlink(text: str, url: str) -> str:
    """A terminal that does not know this escape shows the text alone."""
    return f"\x1b]8;;{url}\x1b\\{text}\x1b]8;;\x1b\\"


def length(line: str) -> int:
    """In terminal cells."""
    text = STYLE.sub("", line)
    return len(text) if text.isascii() else cell_len(text)


def fit(line: str, width: int) -> str:
    """Padded or cut to exactly this width."""
    spare = width - length(line)
    if spare >= 0:
        return line + " " * spare
    pieces = STYLE.split(line)
    for index in range(0, len(pieces), 2):
        room = max(0, min(width, cell_len(pieces[index])))
        pieces[index] = set_cell_size(pieces[index], room)
        width -= room
    return "".join(pieces)
