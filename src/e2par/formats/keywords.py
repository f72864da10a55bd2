"""How to read files. One declaration gives a keyword, its flag and its help; None is always the default.

After the type come the value's name in --help, and the help. A switch has no such name: it is a pair of
flags, and with neither the file's own numbers decide.
"""

from pathlib import Path
from typing import Annotated, TypedDict

from e2par.formats.layouts import LAYOUTS
from e2par.formats.source import Notify
from e2par.formats.tile_file import Shape


class BoardKeywords(TypedDict, total=False):
    sides: Annotated[str | None, "NSWE", "The order of the sides in the tile file."]
    layout: Annotated[str | None, "NAME", f"The layout of a clue file or a board: {', '.join(LAYOUTS)}."]
    zero_based: Annotated[bool | None, "", "Where a clue file or a board starts to count its cells."]
    tiles_from: Annotated[int | None, "0|1", "Where it starts to count the tiles."]
    clockwise: Annotated[bool | None, "", "Which way it counts turns."]
    row_first: Annotated[bool | None, "", "Whether it gives the row before the column."]
    bottom_up: Annotated[bool | None, "", "Whether its first row is the bottom one."]
    notify: Notify | None  # is told what had to be inferred


class FileKeywords(BoardKeywords, total=False):
    clues: Annotated[
        str | Path | None,
        "FILE|official|centre|none",
        "A clue file, Eternity II's five clues, its centre clue, or none. Default: those that come with the "
        "tiles, a run or a board; and for a score on the official tiles, the centre clue.",
    ]
    board: Annotated[str | Path | None, "FILE", "An E2C board file, for its size and clues."]
    size: Annotated[str | Shape | None, "12x6", "Columns x rows, where the tile file does not say."]
    grey: Annotated[int | None, "N", "The number that stands for grey in the tile file."]
    skip_lines: Annotated[int | None, "N", "Ignore the first N lines of the tile file."]
    allow_unsolvable: bool
