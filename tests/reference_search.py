"""A plain backtracker that imports nothing from e2par: the oracle for counts, solutions and walks.

It reads only a puzzle's `columns`, `rows`, `tiles` and `clues`.
"""

from collections import defaultdict
from functools import cache
from itertools import islice
from typing import NamedTuple


class Tree(NamedTuple):
    """A path is a (tile from 0, rotation) for each of the first searched cells."""

    paths: list  # one for each placement, in the order of the classic walk
    placements_by_depth: list
    solutions: set  # each a frozenset of (tile, column, row, rotation), clues included


def walk(puzzle, order=None):
    """Yield the path to each placement, depth first, trying tiles and then rotations in ascending order."""
    columns, rows = puzzle.columns, puzzle.rows

    def shown(tile, rotation):
        return tuple(puzzle.tiles[tile][(side + rotation) % 4] for side in range(4))

    def facing(x, y):
        """What lies across each side: a colour, 0 at the border, or None."""
        beside = (x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)
        return tuple(
            board[u, v][(side + 2) % 4]
            if (u, v) in board
            else None
            if 0 <= u < columns and 0 <= v < rows
            else 0
            for side, (u, v) in enumerate(beside)
        )

    @cache
    def index(open_sides):
        found = defaultdict(list)
        for tile in range(len(puzzle.tiles)):
            for rotation in range(4):
                edges = shown(tile, rotation)
                if all(edges[side] != 0 for side in open_sides):
                    pattern = tuple(None if side in open_sides else edges[side] for side in range(4))
                    found[pattern].append((tile, rotation, edges))
        return found

    def choices(depth):
        wanted = facing(*cells[depth]) if depth < len(cells) else None
        fitting = index(tuple(s for s in range(4) if wanted[s] is None)).get(wanted, []) if wanted else []
        return iter([choice for choice in fitting if choice[0] not in used])

    board = {(x - 1, y - 1): shown(tile - 1, rotation) for tile, x, y, rotation in puzzle.clues}
    used = {tile - 1 for tile, *_ in puzzle.clues}
    cells = [(cell % columns, cell // columns) for cell in searched_cells(puzzle, order)]
    for (x, y), edges in board.items():
        if any(other not in (None, own) for own, other in zip(edges, facing(x, y), strict=True)):
            return
    path, stack = [], [choices(0)]
    while stack:
        if choice := next(stack[-1], None):
            tile, rotation, board[cells[len(path)]] = choice
            used.add(tile)
            path.append((tile, rotation))
            yield tuple(path)
            stack.append(choices(len(path)))
        else:
            stack.pop()
            if path:
                used.remove(path.pop()[0])
                del board[cells[len(path)]]


def searched_cells(puzzle, order=None):
    given = {(y - 1) * puzzle.columns + x - 1 for _, x, y, _ in puzzle.clues}
    return [cell for cell in order or range(len(puzzle.tiles)) if cell not in given]


def search(puzzle, order=None, limit=None):
    """The whole tree, by rows unless an order is given. None if it has more than `limit` placements."""
    cells = searched_cells(puzzle, order)
    paths = list(islice(walk(puzzle, order), None if limit is None else limit + 1))
    if limit is not None and len(paths) > limit:
        return None
    counts, solutions = [0] * len(cells), set()
    for path in paths:
        counts[len(path) - 1] += 1
        if len(path) == len(cells):
            placed = [
                (tile + 1, cell % puzzle.columns + 1, cell // puzzle.columns + 1, rotation)
                for cell, (tile, rotation) in zip(cells, path, strict=True)
            ]
            solutions.add(frozenset([*map(tuple, puzzle.clues), *placed]))
    return Tree(paths, counts, solutions)
