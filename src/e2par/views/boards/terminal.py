"""A board in the terminal, in as much detail as its space allows."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import NamedTuple

from e2par.formats.palette import RGB, palette
from e2par.puzzle.model import EAST, GREY, NORTH, SOUTH, WEST, Board, Puzzle
from e2par.puzzle.score import check_board
from e2par.views.terminal import RESET, Terminal, colour_code

FACE, EMPTY, EMPTY_TOO = (18, 18, 18), (38, 38, 38), (48, 48, 48)
NUMBER, CLUE = (200, 204, 212), (255, 255, 255)
BREAK, WHOLE, WHOLE_TOO = (215, 0, 0), (0, 95, 135), (0, 95, 175)
FOLD_ABOVE = 3  # a board this many times longer than it is wide may be cut into strips


class Tile(NamedTuple):
    number: int
    edges: tuple[RGB, ...]
    colour: RGB  # for where there is room for only one
    clue: bool
    breaks: frozenset[int]  # sides
    quiet: bool  # its board has breaks, and a small picture shows little else

    @property
    def mark(self) -> str:
        """For its east and south breaks, so that each break is marked once."""
        return ("", "|", "_", "+")[(EAST in self.breaks) + 2 * (SOUTH in self.breaks)]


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
    marks: str = "X"  # with which it shows a break


class Picture(NamedTuple):
    lines: tuple[str, ...] = ()  # all of one width
    width: int = 0
    marks: str = ""  # that show its breaks, if it has any


CROSS = Glyph("X", CLUE, BREAK)


def _halves(top: RGB, bottom: RGB) -> Glyph:
    return Glyph(" " if top == bottom else "▄", bottom, top)


def _number(tile: Tile, width: int) -> list[Glyph]:
    ink, paper = (FACE, CLUE) if tile.clue else (NUMBER, FACE)
    return [Glyph(digit, ink, paper) for digit in f"{tile.number:>{min(width, 3)}}".ljust(width)]


def _dots(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    """Two tiles to a character."""
    top, bottom = (*tiles, None)[:2]
    if any(tile and tile.mark for tile in tiles):
        return [[CROSS]]
    if terminal.blocks and terminal.colours:
        upper = top.colour if top else EMPTY
        if len(tiles) == 1:
            return [[Glyph("▀", upper, None)]]
        return [[_halves(upper, bottom.colour if bottom else EMPTY)]]
    either = top or bottom
    glyph = ("·▀▄█" if terminal.blocks else '."o#')[bool(top) + 2 * bool(bottom)]
    if either and either.quiet:  # an X is lost among solid glyphs
        glyph = ":"
    return [[Glyph(glyph, either.colour if either else NUMBER, None)]]


def _squares(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    tile = tiles[0]
    if tile and tile.mark:
        sides = "_" if SOUTH in tile.breaks else " ", "|" if EAST in tile.breaks else " "
        return [[CROSS._replace(text=text) for text in sides]]
    if terminal.colours:
        return [[Glyph(" ", FACE, tile.colour if tile else empty)] * 2]
    text = " ." if not tile else "o " if tile.quiet else "[]"
    return [[Glyph(character, FACE, None) for character in text]]


def _numbers(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    tile = tiles[0]
    text = f"{tile.number:>3}{tile.mark or ('*' if tile.clue else ' ')}" if tile else "  . "
    ink = NUMBER if not tile else BREAK if tile.mark else tile.colour
    return [[Glyph(character, ink, FACE) for character in text]]


def _lattice(tiles: list[Tile | None], empty: RGB, terminal: Terminal) -> list[list[Glyph]]:
    """A number with its east and south edges. Its neighbours supply the other two."""
    tile = tiles[0]
    if not tile:
        return [[Glyph(" ", FACE, FACE), Glyph("·", (90, 94, 104), FACE), *[Glyph(" ", FACE, FACE)] * 2],
                [Glyph(" ", FACE, FACE)] * 4]  # fmt: skip
    east = CROSS if EAST in tile.breaks else Glyph("┃", tile.edges[EAST], FACE)
    south = CROSS if SOUTH in tile.breaks else Glyph("━", tile.edges[SOUTH], FACE)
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
        middle = size // 2 - 1, size // 2
        spots = {WEST: [(size // 4, 0)], EAST: [(size // 4, -1)]}
        spots |= {NORTH: [(0, x) for x in middle], SOUTH: [(-1, x) for x in middle]}
        for row, column in (spot for broken in tile.breaks for spot in spots[broken]):
            lines[row][column] = CROSS
        return lines

    return Scale(size, size // 2, 1, draw)


PLAIN_SCALES = (Scale(4, 1, 1, _numbers, "| _ +"), Scale(2, 1, 1, _squares, "| _"), Scale(1, 1, 2, _dots))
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


def _tiles(puzzle: Puzzle, board: Board) -> dict[tuple[int, int], Tile]:
    """By column and row, from 0."""
    colours, clues = palette(puzzle), {clue.tile for clue in puzzle.clues}
    breaks: defaultdict[int, set[int]] = defaultdict(set)
    for mismatch in check_board(puzzle, board).mismatches:
        breaks[mismatch.first.tile].add(mismatch.side)
        breaks[mismatch.second.tile].add((mismatch.side + 2) % 4)
    tiles = {}
    for placed in board:
        edges, clue = puzzle.edges(placed), placed.tile in clues
        if breaks:
            colour = (WHOLE, WHOLE_TOO)[(placed.column + placed.row) % 2]
        else:
            colour = CLUE if clue else colours[edges[SOUTH if edges[SOUTH] != GREY else NORTH]]
        sides = frozenset(breaks.get(placed.tile, ()))
        tile = Tile(placed.tile, tuple(colours[edge] for edge in edges), colour, clue, sides, bool(breaks))
        tiles[placed.column - 1, placed.row - 1] = tile
    return tiles


def board_text(puzzle: Puzzle, board: Board) -> list[str]:
    """Tile numbers in ASCII, within 80 columns, and a key to the marks of any breaks."""
    picture = board_picture(puzzle, board, Terminal(80, len(puzzle.tiles), colours=None, blocks=False))
    key = ["Breaks: | to the right of the tile, _ below it, + both."] if picture.marks else []
    return [*(line.rstrip() for line in picture.lines), *key]


@lru_cache(maxsize=2)
def board_picture(puzzle: Puzzle, board: Board, space: Terminal) -> Picture:
    """The most detailed picture that fits `space`. Clues are white, and a character marks each break."""
    choice = _choose(puzzle, space)
    if not choice:
        return Picture()
    scale, strips, width = choice
    tiles = _tiles(puzzle, board)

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
    return Picture(tuple(lines), width, scale.marks if any(t.breaks for t in tiles.values()) else "")
