"""The values that define a beam over a puzzle. They are plain integers, for any kernel to use.

The plan sees the board turned so that each cell is filled after its north and west neighbours, and its sides
are those of the turned board. A board has a tally for each label (see `tallies.py`), and a label in each
**slot** of its frontier. Slot 0 always holds 0.

A move is `4 * tile + rotation`, and shows `tiles[tile].labels[(side + rotation) % 4]`. It can be made at a
step whose `shape` is its grey sides. On each side, the step:

- meets a label: `frontier[slots[side]] | fixed[side]` to the north and west, and `fixed[side]` to the east
  and south. Unless that is 0, `met[side]` is added to its tally, and it is a break if the move's label
  differs;
- adds `spent[side]` to the tally of the move's label;
- writes the move's label to `slots[side]`, if the side is east or south and the slot is not 0.

The child's rank, up to a constant and to how nearly a kernel works out the looks, is:

    sum(ways[tally] + credit[tally] for tally in tallies) - price * breaks + a random part of noise
    + the greater of the window's worth with a break, and with the best fit plus choice * log_fits[fits] / NAT
    + the worth of the parent's pairs

`fits` free tiles would make no break at the next step. `kernels/lookahead.h` has the window and the pairs.
A tally's credit is the sum of its credits in `odds.py`, each times the stage's weight for it, over NAT.
Each of the step's watches adds this, where `label` meets the watched side, and `fits` of the parent's free
tiles match both that and the clues:

    watchfulness * (log_fits[fits] + scarcity[tallies[label]]) / NAT

A break is allowed at any step. Its price keeps it out of the beam for as long as there are better children.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from math import log
from typing import NamedTuple

from e2par.engines.beam.odds import NAT, Odds, nats
from e2par.engines.beam.order import choose_order
from e2par.engines.beam.schedule import OPENING_WIDTH, Stage, schedule
from e2par.engines.beam.tallies import Census, Kind, kind_of
from e2par.engines.beam.tuning import TUNED, Tuning
from e2par.puzzle.model import (
    EAST,
    GREY,
    NORTH,
    SIDES,
    SOUTH,
    WEST,
    Board,
    Clue,
    Edges,
    Puzzle,
    in_row_order,
    turned,
)
from e2par.puzzle.tiles import upright

MAX_WIDTH = 10**9
FINALISTS = 4  # full boards. More would only be variants of these in their last cells
MOST_FITS = 64  # that are told apart

Sides = tuple[int, ...]


class Tile(NamedTuple):
    number: int  # in the puzzle
    labels: Edges
    twin: int  # the next identical tile, which need not be tried until this one is placed; or 0


class Watch(NamedTuple):
    """A cell beside a clue, which a later step than the next will fill."""

    depth: int  # of that step
    side: int  # north or west: the first of them to have a tile placed across it


class Step(NamedTuple):
    cell: int  # of the puzzle as it was given
    shape: int  # bit `side` is set if that side faces the outside
    fixed: Sides  # the label of a clue across each side, or 0
    slots: Sides
    spent: Sides
    met: Sides
    stage: Stage
    watches: tuple[Watch, ...]  # the nearest first; a kernel may heed only some, or none


@dataclass(frozen=True)
class Plan:
    puzzle: Puzzle
    turn: int  # anticlockwise quarter turns of the board
    tiles: tuple[Tile, ...]  # those that are not clues
    steps: tuple[Step, ...]
    slots: int
    tallies: tuple[int, ...]  # of the empty board, by label
    odds: Odds
    full_score: int  # of a board with no breaks but those between clues
    price: int  # these three are `Tuning`'s, in units of NAT
    optimism: int
    watchfulness: int
    log_fits: tuple[int, ...]

    def widths(self, width: int) -> list[int]:
        """The most boards that a beam of this width keeps after each step."""
        free = Counter(tile.labels.count(GREY) for tile in self.tiles)
        widths, possible = [], 1
        for step in self.steps[:-1]:
            greys = step.shape.bit_count()
            possible = min(possible * free[greys] * (1 if greys else 4), width)
            free[greys] -= 1
            most = min(possible, OPENING_WIDTH) if step.stage.in_opening else possible
            widths.append(min(most, -(-width * step.stage.breadth // NAT)))
        return [*widths, min(FINALISTS, width)] if self.steps else []

    def board(self, moves: list[int]) -> Board:
        """The puzzle's board that a move at each step makes."""
        laid = list(self.puzzle.clues)
        for step, move in zip(self.steps, moves, strict=True):
            row, column = divmod(step.cell, self.puzzle.columns)
            laid.append(Clue(self.tiles[move // 4].number, column + 1, row + 1, (move - self.turn) % 4))
        return in_row_order(laid)


def make_plan(puzzle: Puzzle, tuning: Tuning = TUNED) -> Plan:
    """The tiles and clues must be of the right kinds for their cells. Their colours need not match."""
    turn, cells = choose_order(puzzle, tuning)
    layout = _Layout(puzzle, turn)
    census = Census()
    tiles = _free_tiles(puzzle, census)
    fixed = {cell: layout.clue_labels(cell, census) for cell in cells}
    slots = layout.slots(cells)
    n_slots = 1 + max((max(sides) for sides in slots.values()), default=0)
    odds, units, tallies = census.tables(n_slots, has_inside=min(puzzle.columns, puzzle.rows) > 2)

    stages, watches = schedule([tile.labels for tile in tiles], tuning), _watches(cells, fixed, slots)
    steps = tuple(
        Step(
            cell,
            layout.shape(cell),
            fixed[cell],
            tuple(slots[cell]),
            *layout.changes(cell, units),
            stage,
            tuple(watched),
        )
        for cell, stage, watched in zip(cells, stages, watches, strict=True)
    )
    weights = nats(tuning.price), nats(tuning.optimism), nats(tuning.watchfulness)
    log_fits = tuple(nats(log(fits + tuning.no_fit)) for fits in range(MOST_FITS + 1))
    return Plan(
        puzzle, turn, tiles, steps, n_slots, tuple(tallies), odds, layout.full_score(), *weights, log_fits
    )


def _watches(cells: list[int], fixed: dict[int, Sides], slots: dict[int, list[int]]) -> list[list[Watch]]:
    """Few tiles fit beside a clue, so such a cell is watched from when its first neighbour is placed."""
    watches: list[list[Watch]] = [[] for _ in cells]
    written: dict[int, int] = {}  # the depth at which each slot last was
    for depth, cell in enumerate(cells):
        known = [(written[slot], side) for side in (NORTH, WEST) if (slot := slots[cell][side])]
        if known and any(fixed[cell]):
            since, side = min(known)
            watch = Watch(depth, side)
            for earlier in range(since + 1, depth - 1):
                watches[earlier].append(watch)
        written[slots[cell][EAST]] = written[slots[cell][SOUTH]] = depth
    return watches


@lru_cache(maxsize=8)
def _grid(columns: int, rows: int, turn: int) -> tuple[list[list[int | None]], list[list[int]]]:
    shape = Puzzle(columns, rows, ())
    around = [[shape.neighbour(cell, (side + turn) % 4) for side in SIDES] for cell in range(columns * rows)]
    return around, [[GREY if other is None else 1 for other in others] for others in around]


class _Layout:
    """The turned board: each cell's neighbours, its outline of grey sides, and the edges of its clue."""

    def __init__(self, puzzle: Puzzle, turn: int) -> None:
        self.around, self.outlines = _grid(puzzle.columns, puzzle.rows, turn)
        self.clues = {puzzle.cell(clue): turned(puzzle.edges(clue), turn) for clue in puzzle.clues}

    def shape(self, cell: int) -> int:
        return sum(1 << side for side in SIDES if self.around[cell][side] is None)

    def facing(self, cell: int, side: int, other: int) -> Kind:
        """The kind of a placed tile's half-edge, while the `other` cell across it is empty."""
        rim, bound, _ = kind_of(self.outlines[cell], side, faces_inner_cell=GREY not in self.outlines[other])
        return Kind(rim, bound, frontier=cell not in self.clues and (rim or bound))

    def clue_labels(self, cell: int, census: Census) -> Sides:
        """Count the clues' half-edges that face an empty cell, and return their labels."""
        return tuple(
            census.add(self.clues[other][side ^ 2], self.facing(other, side ^ 2, cell))
            if other in self.clues
            else 0
            for side, other in enumerate(self.around[cell])
        )

    def slots(self, cells: list[int]) -> dict[int, list[int]]:
        """A slot for each join between empty cells, which is free again once the join is made."""
        slots = {cell: [0] * 4 for cell in cells}
        taken: set[int] = set()
        for cell in cells:
            taken -= {slots[cell][NORTH], slots[cell][WEST]}
            for side in (EAST, SOUTH):
                if (other := self.around[cell][side]) in slots:
                    taken.add(slot := next(slot for slot in count(1) if slot not in taken))
                    slots[cell][side] = slots[other][side ^ 2] = slot
        return slots

    def changes(self, cell: int, units: dict[Kind, int]) -> tuple[Sides, Sides]:
        """A step's `spent` and `met`."""
        spent, met = [0] * 4, [0] * 4
        for side, other in enumerate(self.around[cell]):
            if other is None:
                continue
            spent[side] = -units[kind_of(self.outlines[cell], side)]
            if side in (NORTH, WEST) or other in self.clues:
                met[side] = -units[self.facing(other, side ^ 2, cell)]
            else:
                spent[side] += units[self.facing(cell, side, other)]
        return tuple(spent), tuple(met)

    def full_score(self) -> int:
        clues = self.clues
        return sum(
            cell not in clues or other not in clues or clues[cell][side] == clues[other][side ^ 2]
            for cell, others in enumerate(self.around)
            for side in (EAST, SOUTH)
            if (other := others[side]) is not None
        )


def _free_tiles(puzzle: Puzzle, census: Census) -> tuple[Tile, ...]:
    clued = {clue.tile for clue in puzzle.clues}
    tiles: list[Tile] = []
    latest: dict[Edges, int] = {}
    for number, edges in _dealt([each for each in enumerate(puzzle.tiles, 1) if each[0] not in clued]):
        if (earlier := latest.get(upright(edges))) is not None:
            tiles[earlier] = tiles[earlier]._replace(twin=len(tiles))
        latest[upright(edges)] = len(tiles)
        north, east, south, west = (census.add(edges[side], kind_of(edges, side)) for side in SIDES)
        tiles.append(Tile(number, (north, east, south, west), 0))
    return tuple(tiles)


def _dealt(tiles: list[tuple[int, Edges]]) -> list[tuple[int, Edges]]:
    """The kernel counts one fit for each byte of a set, so tiles that share a corner's colours are parted."""
    keys: dict[tuple[int, int], int] = {}
    hands: list[list[tuple[int, Edges]]] = [[] for _ in range(0, len(tiles), 8)]
    held = dict.fromkeys(range(len(hands)), 0)  # the corners in each hand that has room, as bits
    for number, edges in tiles:
        pairs = {pair for side in SIDES if (pair := (edges[side], edges[side - 1])) != (GREY, GREY)}
        corners = sum(1 << keys.setdefault(pair, len(keys)) for pair in pairs)
        hand = next((hand for hand, bits in held.items() if not bits & corners), next(iter(held)))
        hands[hand].append((number, edges))
        held[hand] = held.pop(hand) | corners  # it goes last, so that the hands fill evenly
        if len(hands[hand]) == min(8, len(tiles) - 8 * hand):
            del held[hand]
    return [tile for hand in hands for tile in hand]
