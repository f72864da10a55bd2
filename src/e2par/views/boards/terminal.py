"""A board in the terminal, in as much detail as its space allows."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import NamedTuple

from e2par.puzzle.model import EAST, GREY, NORTH, SOUTH, WEST, Board, Puzzle
from e2par.views.palette import RGB, palette
from e2par.views.terminal import RESET, Terminal, colour_code

FACE, EMPTY, EMPTY_TOO = (18, 18, 18), (38, 38, 38), (48, 48, 48)
NUMBER, CLUE = (200, 204, 212), (255, 255, 255)
FOLD_ABOVE = 3  # a board this many times longer than it is wide may be cut into strips


class Tile(NamedTuple):
    number: int
    edges: tuple[RGB, ...]
    colour: RGB  # for where there is room for only one
    clue: bool


class Glyph(NamedTuple):
    text: str
    ink: RGB
    paper: RGB | None


class Scale(NamedTuple):
    """`draw` makes a block of `width` by `height` characters from `rows` cells of one column."""

    width: int
    height: int
    rows: int
    draw: Callable[[list[Tile | None], RGB, Terminal], list[list[Glyph]]]


class Picture(NamedTuple):
    lines: tuple[str, ...] = ()  # all of one width
    width: int = 0


def _halves(top: RGB, bottom: RGB) -> Glyph:
    return Glyph(" " if top == bottom else "▄", bottom, top)


def _number(tile: Tile, width: int) -> list[Glyph]:
    ink, paper = (FACE, CLUE) if tile.clue else (NUMBER, FACE)
    return [Glyph(digit, ink, paper) for digit in f"{tile.number:>{min(width, 3)}}".ljust(width)]


def _dots(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    """Two tiles to a character."""
    top, bottom = (*tiles, None)[:2]
    if terminal.blocks and terminal.colours:
        upper = top.colour if top else EMPTY
        if len(tiles) == 1:
            return [[Glyph("▀", upper, None)]]
        return [[_halves(upper, bottom.colour if bottom else EMPTY)]]
    either = top or bottom
    glyph = ("·▀▄█" if terminal.blocks else '."o#')[bool(top) + 2 * bool(bottom)]
    return [[Glyph(glyph, either.colour if either else NUMBER, None)]]


def _squares(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    tile = tiles[0]
    if terminal.colours:
        return [[Glyph(" ", FACE, tile.colour if tile else empty)] * 2]
    return [[Glyph(text, FACE, None) for text in ("[]" if tile else " .")]]


def _numbers(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    tile = tiles[0]
    text = f"{tile.number:>3}{'*' if tile.clue else ' '}" if tile else "  . "
    return [[Glyph(character, tile.colour if tile else NUMBER, FACE) for character in text]]


def _lattice(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    """A number with its east and south edges. Neighbours match, so theirs supply the other two."""
    tile = tiles[0]
    if not tile:
        return [[Glyph(" ", FACE, FACE), Glyph("·", (90, 94, 104), FACE), *[Glyph(" ", FACE, FACE)] * 2],
                [Glyph(" ", FACE, FACE)] * 4]  # fmt: skip
    east, south = Glyph("┃", tile.edges[EAST], FACE), Glyph("━", tile.edges[SOUTH], FACE)
    return [[*_number(tile, 3), east], [south] * 3 + [Glyph(" ", FACE, FACE)]]


def _wedges(size: int) -> Scale:
    """Four wedges round a number, on `size` pixels a side and two pixels to a character."""

    def side(x: int, y: int) -> int | None:
        gaps = {NORTH: y, EAST: size - 1 - x, SOUTH: size - 1 - y, WEST: x}
        nearest = [side for side, gap in gaps.items() if gap == min(gaps.values())]
        return nearest[0] if len(nearest) == 1 else None

    sides = [[(side(x, y), side(x, y + 1)) for x in range(size)] for y in range(0, size, 2)]

    def draw(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
        tile = tiles[0]
        if not tile:
            return [[Glyph(" ", FACE, empty)] * size] * len(sides)
        colours = {None: FACE} | dict(enumerate(tile.edges))
        lines = [[_halves(colours[top], colours[bottom]) for top, bottom in line] for line in sides]
        lines[size // 4][size // 2 - 2 : size // 2 + 2] = _number(tile, 4)
        return lines

    return Scale(size, size // 2, 1, draw)


PLAIN_SCALES = (Scale(4, 1, 1, _numbers), Scale(2, 1, 1, _squares), Scale(1, 1, 2, _dots))
SCALES = (_wedges(10), _wedges(6), Scale(4, 2, 1, _lattice), *PLAIN_SCALES[1:])

Strips = list[tuple[range, range]]
"""The columns and rows of each strip. A wide board's strips are stacked; a tall one's stand side by side."""


def _foldings(puzzle: Puzzle) -> Iterator[Strips]:
    columns, rows = range(puzzle.columns), range(puzzle.rows)
    yield [(columns, rows)]
    long, short = max(columns, rows, key=len), min(columns, rows, key=len)
    if len(long) > FOLD_ABOVE * len(short):
        for step in range(len(long) // 2 * 2, len(short), -2):
            strips = [long[start : start + step] for start in range(0, len(long), step)]
            yield [(strip, rows) if long is columns else (columns, strip) for strip in strips]


@lru_cache(maxsize=16)
def _choose(puzzle: Puzzle, space: Terminal) -> tuple[Scale, Strips, int] | None:
    for scale in SCALES if space.colours and space.blocks else PLAIN_SCALES:
        for strips in _foldings(puzzle):
            width = len(strips[0][0]) * scale.width
            height = -(-len(strips[0][1]) // scale.rows) * scale.height
            if puzzle.columns > puzzle.rows:
                height = (height + 1) * len(strips) - 1
            else:
                width = (width + 1) * len(strips) - 1
            if width <= space.width and height <= space.height:
                return scale, strips, width
    return None


def detail(puzzle: Puzzle, space: Terminal) -> float:
    """How many characters `board_picture` would give each tile: 0 if the board does not fit."""
    choice = _choose(puzzle, space)
    return choice[0].width * choice[0].height / choice[0].rows if choice else 0


def _line(glyphs: list[Glyph], terminal: Terminal) -> str:
    if not terminal.colours:
        return "".join(glyph.text for glyph in glyphs)
    runs = []
    for (ink, paper), run in groupby(glyphs, lambda glyph: glyph[1:]):
        front = colour_code(ink, terminal.colours, foreground=True)
        back = colour_code(paper, terminal.colours, foreground=False) if paper else "49"
        runs.append(f"\x1b[{front};{back}m{''.join(glyph.text for glyph in run)}")
    return "".join(runs)


@lru_cache(maxsize=1024)
def _block(scale: Scale, tiles: tuple[Tile | None, ...], empty: RGB, terminal: Terminal) -> list[str]:
    """Cached, as a better board shares most of its tiles with the last."""
    return [_line(glyphs, terminal) for glyphs in scale.draw(list(tiles), empty, terminal)]


@lru_cache(maxsize=2)
def board_picture(puzzle: Puzzle, board: Board, space: Terminal) -> Picture:
    """The most detailed picture that fits `space`, of a board whose edges all match. Clues are white."""
    choice = _choose(puzzle, space)
    if not choice:
        return Picture()
    scale, strips, width = choice
    colours, clues = palette(puzzle), {clue.tile for clue in puzzle.clues}
    tiles = {}
    for placed in board:
        edges = puzzle.edges(placed)
        inner = next(edges[side] for side in (SOUTH, NORTH) if edges[side] != GREY)
        clue = placed.tile in clues
        tile = Tile(
            placed.tile, tuple(colours[edge] for edge in edges), CLUE if clue else colours[inner], clue
        )
        tiles[placed.column - 1, placed.row - 1] = tile

    def strip(columns: range, rows: range) -> Iterator[str]:
        for top in range(0, len(rows), scale.rows):
            band = rows[top : top + scale.rows]
            blocks = (
                _block(
                    scale, tuple(tiles.get((x, y)) for y in band), (EMPTY, EMPTY_TOO)[(x + top) % 2], space
                )
                for x in columns
            )
            padding = " " * scale.width * (len(strips[0][0]) - len(columns))
            for pieces in zip(*blocks, strict=True):
                yield "".join(pieces) + (RESET if space.colours else "") + padding

    if puzzle.columns > puzzle.rows:
        lines = [line for each in strips for line in (" " * width, *strip(*each))][1:]
    else:
        blank = " " * scale.width * puzzle.columns
        lines = [" ".join(row) for row in zip_longest(*(strip(*each) for each in strips), fillvalue=blank)]
    return Picture(tuple(lines), width)
