"""From the colours on each cell, which is all that links and e2rs solutions give, back to tiles."""

from collections import defaultdict
from collections.abc import Sequence

from e2par.puzzle.model import GREY, Board, Clue, Edges, Puzzle, turned
from e2par.puzzle.official import colour_map
from e2par.puzzle.tiles import colour_counts, recoloured, upright

EMPTY: Edges = (GREY, GREY, GREY, GREY)
RENUMBERED = "the board numbers the colours differently from the tile file"
FOREIGN = 0  # the tile number given to colours that are on none of the puzzle's tiles


def strangers(puzzle: Puzzle, cells: Sequence[Edges]) -> int:
    """How many cells show colours that are on none of the puzzle's tiles."""
    known = {EMPTY, *map(upright, puzzle.tiles)}
    return sum(upright(edges) not in known for edges in cells)


def in_own_colours(puzzle: Puzzle, cells: Sequence[Edges]) -> Sequence[Edges]:
    """A full board that numbers its colours in another way, renumbered as the tiles are."""
    alike = sorted(colour_counts(cells).values()) == sorted(colour_counts(puzzle.tiles).values())
    if alike and strangers(puzzle, cells) and (colours := colour_map(cells, puzzle.tiles)):
        return [recoloured(edges, colours) for edges in cells]
    return cells


def identify(puzzle: Puzzle, cells: Sequence[Edges], numbers: Sequence[int] = ()) -> Board:
    """The tiles on the cells, in row order. Among identical ones, `numbers` and then the clues choose."""
    ways: dict[Edges, list[tuple[int, int]]] = defaultdict(list)
    for tile, edges in enumerate(puzzle.tiles, 1):
        for rotation in range(4):
            ways[turned(edges, rotation)].append((tile, rotation))

    named = [(cell, way) for cell, tile in enumerate(numbers) for way in ways[cells[cell]] if way[0] == tile]
    given = {puzzle.cell(clue): (clue.tile, clue.rotation) for clue in puzzle.clues}
    chosen = dict(reversed(named))
    for cell, way in given.items():
        free = cell not in chosen and all(tile != way[0] for tile, _ in chosen.values())
        if cell < len(cells) and way in ways[cells[cell]] and (free or (cell, way) in named):
            chosen[cell] = way
    used = {tile for tile, _ in chosen.values()}
    board = []
    for cell, edges in enumerate(cells):
        if edges != EMPTY:
            options = ways[edges] or [(FOREIGN, 0)]
            tile, rotation = chosen.get(cell) or next(
                (way for way in options if way[0] not in used), options[0]
            )
            used.add(tile)
            board.append(Clue(tile, cell % puzzle.columns + 1, cell // puzzle.columns + 1, rotation))
    return tuple(board)
