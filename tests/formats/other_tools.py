"""Boards as other tools write them. Nothing here comes from the readers."""

from dataclasses import dataclass
from itertools import chain

from e2par.puzzle.model import Clue, Puzzle


@dataclass(frozen=True)
class Habits:
    """A tool's conventions. The names are load_board's keywords."""

    zero_based: bool = True
    tiles_from: int = 1
    clockwise: bool = True
    row_first: bool = False
    bottom_up: bool = False
    sides: str = "NESW"


def tile_file(puzzle, sides="NESW"):
    lines = [(puzzle.columns, puzzle.rows), *(ordered(edges, sides) for edges in puzzle.tiles)]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def ordered(edges, sides):
    return [edges["NESW".index(side)] for side in sides]


def write(layout, puzzle: Puzzle, board, habits):
    """The text of a board in one layout. Cell by cell layouts mark an empty cell as their tools do."""
    first = 0 if habits.zero_based else 1

    def row_index(clue):
        return puzzle.rows - clue.row if habits.bottom_up else clue.row - 1

    def place(clue):
        pair = (clue.column - 1 + first, row_index(clue) + first)
        return pair[::-1] if habits.row_first else pair

    def cell(clue):
        return row_index(clue) * puzzle.columns + clue.column - 1

    def tile(clue):
        return clue.tile - 1 + habits.tiles_from

    def turns(clue):
        return (4 - clue.rotation) % 4 if habits.clockwise else clue.rotation

    def by_cell(show, empty, per_line):
        cells = [empty] * len(puzzle.tiles)
        for clue in board:
            cells[cell(clue)] = show(clue)
        return [[*chain(*cells[at : at + per_line])] for at in range(0, len(cells), per_line)]

    def colours(clue):
        return ordered(puzzle.edges(clue), habits.sides)

    by_tile = {clue.tile: [*place(clue), turns(clue)] for clue in board}
    lines = {
        "clues": lambda: [[tile(c), *place(c), turns(c)] for c in sorted(board)],
        "placements": lambda: [[*place(c), tile(c), turns(c)] for c in board],
        "cells": lambda: [[cell(c) + first, tile(c), turns(c)] for c in board],
        "positions": lambda: [
            [puzzle.columns, puzzle.rows],
            *(by_tile.get(number, [-1, -1, -1]) for number in range(1, len(puzzle.tiles) + 1)),
        ],
        "tile-turns": lambda: by_cell(lambda c: [tile(c), turns(c)], [-1, 0], 1),
        "grid": lambda: by_cell(lambda c: [f"{tile(c)}/{turns(c)}"], ["---/-"], puzzle.columns),
        "edges": lambda: by_cell(colours, [0] * 4, 1),
        "model": lambda: by_cell(colours, [0] * 4, puzzle.columns),
    }[layout]()
    return "".join(("," if layout == "placements" else " ").join(map(str, line)) + "\n" for line in lines)


LAYOUTS = ["clues", "placements", "cells", "positions", "tile-turns", "grid", "edges", "model"]


def colon(puzzle, board, dice):
    text = write("grid", puzzle, board, Habits()).replace("---/-", dice.choice(["0:0", ".", "-1:-1", "--:-"]))
    width = dice.choice([0, 6, 12])
    rows = (
        " ".join(cell.replace("/", ":").rjust(width) for cell in row.split()) for row in text.splitlines()
    )
    return f"# size={puzzle.columns} score=12/40\n" + "".join(f"{row}\n" for row in rows)


def letters(puzzle, board, dice):
    cells = laid(puzzle, board)
    places = ((column, row) for row in range(1, puzzle.rows + 1) for column in range(1, puzzle.columns + 1))
    return "".join(chr(97 + colour) for place in places for colour in cells.get(place, [0] * 4)) + "\n"


def compass(puzzle, board, dice):
    width = len(str(len(puzzle.tiles))) + 1 + dice.choice([0, 0, 1, 20])
    cells = ["-" * width] * len(puzzle.tiles)
    for clue in board:
        cells[puzzle.cell(clue)] = f"{clue.tile}{'NESW'[clue.rotation]}".rjust(width)
    return "".join(cells) + "\n"


def row(puzzle, board, dice):
    cells, turns = [999] * len(puzzle.tiles), [0] * len(puzzle.tiles)
    for tile, column, down, rotation in board:
        cells[tile - 1], turns[tile - 1] = (puzzle.rows - down) * puzzle.columns + column - 1, rotation
    head = [dice.choice(["trial_7-b_12", "run 3", "17"]), dice.choice([0, 451, 0.5])]
    return dice.choice([",", ", ", ";", "\t", ",    "]).join(map(str, [*head, *cells, *turns])) + "\n"


def sections(puzzle, board, dice):
    form = dice.choice(["{},{} {} {}\n", "{:3},{:3} {:6} {:4}\n"])
    lines = [form.format(clue.row - 1, clue.column - 1, clue.tile, -clue.rotation % 4) for clue in board]
    order, given = dice.sample(lines, len(lines)), dice.choice([0, 1, 5])
    unused = sorted(set(range(1, len(puzzle.tiles) + 1)) - {clue.tile for clue in board})
    headings = dice.choice(
        [
            ["Fixed Pieces (row,col pieceId rotation)", "Placement Order", "Placements", "Unused pieces"],
            ["Pièces fixées", "Ordre de pose", "Placements (ligne,colonne)", "Pièces non utilisées"],
        ]
    )
    per_line = dice.choice([4, 20, 256])
    rest = [" ".join(map(str, unused[at : at + per_line])) + "\n" for at in range(0, len(unused), per_line)]
    picture = "".join(f"# {line}\n" for line in write("grid", puzzle, board, Habits()).splitlines())
    lists = zip(headings, (order[:given], order[given:], lines, rest), strict=True)
    return f"# Depth: {len(board)}\n# ═══\n{picture}" + "".join(
        f"\n# {h}\n{''.join(rows)}" for h, rows in lists
    )


def commented(puzzle, clues, first=1):
    """A tile file with no shape line, under its clues."""
    head = [f"PieceFixePosition: {t - 1 + first} {r - 1} {c - 1} {-turns % 4}" for t, c, r, turns in clues]
    tiles = [" ".join(map(str, (number, *edges))) for number, edges in enumerate(puzzle.tiles, first)]
    comments = ["A puzzle", "PieceFixePosition: pieceId row col rotation (0-3)", *head, ""]
    return "".join(f"# {line}\n" for line in comments) + "".join(f"{line}\n" for line in tiles)


def with_breaks(puzzle, board, dice, swaps):
    """The board with some pairs of inner tiles swapped and turned."""
    tiles = list(board)
    inner = [at for at, clue in enumerate(tiles) if 0 not in puzzle.edges(clue)]
    for _ in range(swaps if len(inner) > 1 else 0):
        a, b = dice.sample(inner, 2)
        tiles[a], tiles[b] = (
            Clue(tiles[b].tile, *tiles[a][1:3], dice.randrange(4)),
            Clue(tiles[a].tile, *tiles[b][1:3], dice.randrange(4)),
        )
    return tuple(tiles)


def laid(puzzle, board, turns=0):
    """What a board shows on each cell, after whole quarter turns. Twins and symmetrical tiles look alike."""
    cells = {(clue.column, clue.row): puzzle.edges(clue) for clue in board}
    columns, rows = puzzle.columns, puzzle.rows
    for _ in range(turns):
        cells = {(row, columns + 1 - column): edges[1:] + edges[:1] for (column, row), edges in cells.items()}
        columns, rows = rows, columns
    return cells
