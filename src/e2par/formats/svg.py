"""A board as a picture. It has no ids and no style sheet, so that a page can hold many."""

import textwrap
import zlib
from collections import defaultdict
from html import escape

from e2par.formats.palette import palette, seen
from e2par.formats.source import printable
from e2par.puzzle.model import EAST, GREY, SOUTH, Board, Puzzle
from e2par.puzzle.score import check_board, full_score

_CELL = 40
_HALF = _CELL // 2
_MARGIN = 6
_LEGEND, _LINE, _CHARACTER, _NARROWEST = 28, 14, 6, 330
_OUTWARDS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # by side
_RED, _WHITE = "#e00000", ' fill="#fff"'

# Drawn from their centres. Each comes solid and hollow, which gives 22 colours a motif of their own.
_MOTIFS = (
    "m-4 0a4 4 0 108 0a4 4 0 10-8 0z",
    "m-4-4h8v8h-8z",
    "m0-5 5 9h-10z",
    "m0-5 5 5-5 5-5-5z",
    "m-5-2h3v-3h4v3h3v4h-3v3h-4v-3h-3z",
    "m0 5 5-9h-10z",
    "m-4-4h8l-8 8h8z",
    "m-5-2h10v4h-10z",
    "m-2-5h4v10h-4z",
    "m-5 3a5 6 0 0110 0z",
    "m-4-4h4v4h4v4h-8z",
)


def board_svg(puzzle: Puzzle, board: Board) -> str:
    """The board with its tile numbers. Clues are framed, and breaks barred in red."""
    return captioned_svg(puzzle, board, [])


def mark_of(board: Board) -> str:
    """Every picture of this board holds it, whatever its captions."""
    return f'data-board="{zlib.crc32(repr(sorted(board)).encode()):08x}"'


def captioned_svg(puzzle: Puzzle, board: Board, captions: list[str]) -> str:
    result = check_board(puzzle, board)
    board = result.tiles
    width, height = puzzle.columns * _CELL, puzzle.rows * _CELL
    facts = f"{result.placed} of {len(puzzle.tiles)} tiles, score {result.score} of {full_score(puzzle)}"
    facts += f", {breaks} break{'s' * (breaks > 1)}" if (breaks := len(result.mismatches)) else ""
    fills, motifs = _sides(puzzle, board)
    grid = [f"M{x} 0v{height}" for x in range(0, width + 1, _CELL)]
    grid += [f"M0 {y}h{width}" for y in range(0, height + 1, _CELL)]
    faults = [(each.first, each.side) for each in result.mismatches] + list(result.border_faults)
    bars = "".join(_bar(*_centre(clue.column, clue.row), side) for clue, side in faults)
    centres = {clue: _centre(clue.column, clue.row) for clue in board}
    given = [centres[clue] for clue in puzzle.clues if clue in centres]
    frames = "".join(f"M{x - _HALF} {y - _HALF}h{_CELL}v{_CELL}h-{_CELL}z" for x, y in given)
    discs = "".join(f"M{x} {y}h0" for x, y in centres.values())
    numbers = "".join(
        f'<text x="{x}" y="{y + 3}"{_WHITE * ((x, y) in given)}>{clue.tile}</text>'
        for clue, (x, y) in centres.items()
    )
    below = [line for text in captions for line in textwrap.wrap(text, max(width, _NARROWEST) // _CHARACTER)]
    page = max(width, _NARROWEST) + 2 * _MARGIN, height + 2 * _MARGIN + _LEGEND + _LINE * len(below)
    words = "".join(
        f'<text y="{height + 20 + _LINE * row}">{_text(line)}</text>' for row, line in enumerate(below, 1)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-{_MARGIN} -{_MARGIN} {page[0]} {page[1]}" '
        f'width="{page[0]}" height="{page[1]}" role="img" {mark_of(board)} '
        'font-family="sans-serif" font-size="9">'
        f"<title>{_text(puzzle.name)}: {facts}</title>"
        f'<path d="M-{_MARGIN}-{_MARGIN}h{page[0]}v{page[1]}h-{page[0]}z" fill="#fff"/>'
        f'<path d="M0 0h{width}v{height}H0z" fill="#f4f4f4"/>{fills}'
        f"{_stroke(''.join(grid), '#444', 0.6)}{_clue_frames(frames)}{motifs}{_mismatch_bars(bars)}"
        f"{_stroke(discs, '#fff', 18)}{_stroke(''.join(f'M{x} {y}h0' for x, y in given), '#000', 19)}"
        f'<g text-anchor="middle">{numbers}</g>{_legend(height + 20, facts)}{words}</svg>\n'
    )


def _text(text: str) -> str:
    return escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()


def _centre(column: int, row: int) -> tuple[int, int]:
    return column * _CELL - _HALF, row * _CELL - _HALF


def _sides(puzzle: Puzzle, board: Board) -> tuple[str, str]:
    """A path of fills and a path of motifs for each colour. A matching join is one diamond."""
    laid = {puzzle.cell(clue): puzzle.edges(clue) for clue in board}
    areas: dict[int, str] = defaultdict(str)
    spots: dict[int, list[str]] = defaultdict(list)
    for clue in board:
        x, y = _centre(clue.column, clue.row)
        for side, colour in enumerate(puzzle.edges(clue)):
            dx, dy = _OUTWARDS[side]
            beside = puzzle.neighbour(puzzle.cell(clue), side)
            joined = beside in laid and laid[beside][(side + 2) % 4] == colour
            if joined and side not in (EAST, SOUTH):
                continue
            far = f"{_HALF * (dx + dy)} {_HALF * (dy - dx)} " if joined else ""
            back = (dy - dx, -dx - dy) if joined else (2 * dy, -2 * dx)
            areas[colour] += f"M{x} {y}l{_HALF * (dx - dy)} {_HALF * (dx + dy)} {far}"
            areas[colour] += f"{_HALF * back[0]} {_HALF * back[1]}z"
            reach = _HALF if joined else _HALF - 6
            spots[colour].append(f"M{x + dx * reach} {y + dy * reach}")

    fills = motifs = ""
    for index, (colour, rgb) in enumerate(palette(puzzle).items(), -1):
        if colour in areas:
            fills += f'<path d="{areas[colour].replace(" -", "-")}" fill="#{bytes(rgb).hex()}"/>'
        if colour in areas and colour != GREY:
            hollow, shape = divmod(index, len(_MOTIFS))
            ink = "#000" if seen(rgb)[0][0] > 0.62 else "#fff"
            paint = f'fill="none" stroke="{ink}"' if hollow % 2 else f'fill="{ink}"'
            motifs += f'<path d="{"".join(spot + _MOTIFS[shape] for spot in spots[colour])}" {paint}/>'
    return fills, motifs


def _bar(x: int, y: int, side: int) -> str:
    dx, dy = _OUTWARDS[side]
    half = _HALF - 4
    return f"M{x + dx * _HALF - dy * half} {y + dy * _HALF - dx * half}l{2 * dy * half} {2 * dx * half}"


def _stroke(path: str, colour: str, width: float) -> str:
    paint = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"'
    return f'<path d="{path}" {paint}/>' if path else ""


def _clue_frames(path: str) -> str:
    return _stroke(path, "#fff", 4) + _stroke(path, "#000", 2)


def _mismatch_bars(path: str) -> str:
    return _stroke(path, "#000", 8) + _stroke(path, "#fff", 6.5) + _stroke(path, _RED, 3.5)


def _legend(y: int, caption: str) -> str:
    return (
        f'{_clue_frames(f"M2 {y - 9}h10v10h-10z")}<text x="17" y="{y}">clue</text>'
        f'{_mismatch_bars(f"M50 {y - 4}h14")}<text x="72" y="{y}">break</text>'
        f'<text x="112" y="{y}">{caption}</text>'
    )
