"""What a set of tiles says about itself: kinds, colours, the rim and the board's shape."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from e2par.puzzle.model import GREY, SIDES, Edges, turned

KINDS = ("inner", "edge", "corner")  # by the number of grey sides


@lru_cache(maxsize=4096)
def upright(edges: Edges) -> Edges:
    """One name for a tile, however it is turned."""
    return min(turned(edges, rotation) for rotation in range(4))


def mirrored(edges: Edges) -> Edges:
    """The tile flipped left to right."""
    return edges[0], edges[3], edges[2], edges[1]


def recoloured(edges: Edges, colours: Mapping[int, int]) -> Edges:
    """The tile in other colour numbers. One that is not listed stays."""
    north, east, south, west = (colours.get(colour, colour) for colour in edges)
    return north, east, south, west


def kind(edges: Edges) -> str | None:
    """One of KINDS, or None for a tile that fits no cell."""
    greys = edges.count(GREY)
    opposite = edges[0] == edges[2] == GREY or edges[1] == edges[3] == GREY
    return None if opposite else KINDS[greys]


def kind_counts(columns: int, rows: int) -> Counter[str | None]:
    """The tiles of each kind that a board needs."""
    return Counter({"corner": 4, "edge": 2 * (columns + rows - 4), "inner": (columns - 2) * (rows - 2)})


def colour_counts(tiles: Sequence[Edges]) -> Counter[int]:
    """The number of sides that show each colour but grey."""
    return Counter(colour for edges in tiles for colour in edges if colour != GREY)


def twins(tiles: Sequence[Edges]) -> list[list[int]]:
    """The numbers of each group of identical tiles."""
    groups = defaultdict(list)
    for number, edges in enumerate(tiles, 1):
        groups[upright(edges)].append(number)
    return [group for group in groups.values() if len(group) > 1]


def rim_counts(tiles: Sequence[Edges]) -> tuple[Counter[int], Counter[int]]:
    """How often each colour faces clockwise round the rim, and how often anticlockwise."""

    def facing(step: int) -> Counter[int]:
        beside = (edges[(side + step) % 4] for edges in tiles for side in SIDES if edges[side] == GREY)
        return Counter(colour for colour in beside if colour != GREY)

    return facing(1), facing(-1)


def shared_colours(tiles: Sequence[Edges]) -> int:
    """How many colours lie both along the rim and away from it."""
    along = {edges[s] for edges in tiles for s in SIDES if GREY in (edges[s - 1], edges[s - 3])}
    away = {edges[s] for edges in tiles for s in SIDES if GREY not in (edges[s - 1], edges[s - 3])}
    return len(along & away - {GREY})


def fitting_shape(count: int, greys: int) -> tuple[int, int] | None:
    """The board, wider than tall, with `count` cells and `greys` sides on its border."""
    for rows in range(2, 17):
        if count % rows == 0 and rows * rows <= count and 2 * (rows + count // rows) == greys:
            return count // rows, rows
    return None
