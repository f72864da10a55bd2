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

A child's rank is its promise, less what the cells in sight are expected to cost. Up to a constant, and to how
nearly a kernel works out the sweeps, that is:

    sum(ways[tally] + credit[tally] for tally in tallies) - price * breaks - the noise of its moves
    - the sweep of the rest of its line - shadow_weight * the sweep of its parent's shadow so far
    - flank_weight * the sweep of its line's flank
    + handicap * the line's cells * what a sweep charges, on average, for one of the board's free tiles

A tally's credit is the sum of its credits in `odds.py`, each times the stage's weight for it, over NAT.

A sweep may use any of the parent's free tiles, even twice. It charges a move for the labels that it shows and
matches: as much more than usual as they would take off the promise, on average over the line's first boards.
It charges `mismatch` for a break along its path, `no_fit` for one with the frontier, and the price for one
with a clue. The flank is swept once, with the tiles that were free as the line began. If it is joined to the
line, its path starts from the label that the line's first move shows.

Those averages flatter a board that has kept what most have used up: its sweeps are cheap, and its moves will
not be. The **handicap** takes that back. Without it, a poor family of such boards can take over a wide beam.

A break is allowed at any step. Its price keeps it out of the beam for as long as there are better children.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from e2par.engines.beam.lines import Line, cut_into_lines
from e2par.engines.beam.odds import NAT, Odds, nats
from e2par.engines.beam.order import choose_order
from e2par.engines.beam.schedule import Stage, schedule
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
HALF = 128  # of a tile set
FINALISTS = 4  # full boards. More would only be variants of these in their last cells

Sides = tuple[int, ...]


class Tile(NamedTuple):
    number: int  # in the puzzle
    labels: Edges
    twin: int  # the next identical tile, which need not be tried until this one is placed; or 0


class Step(NamedTuple):
    cell: int  # of the puzzle as it was given
    shape: int  # bit `side` is set if that side faces the outside
    fixed: Sides  # the label of a clue across each side, or 0
    slots: Sides
    spent: Sides
    met: Sides


class Widths(NamedTuple):
    """The boards that a beam aims to keep."""

    steps: list[int]
    lines: list[int]  # of those at the line's last step, to go on to the next line


@dataclass(frozen=True, eq=False)  # so it can key a cache
class Plan:
    puzzle: Puzzle
    turn: int  # anticlockwise quarter turns of the board
    tiles: tuple[Tile, ...]  # those that are not clues
    steps: tuple[Step, ...]
    lines: tuple[Line, ...]
    stages: tuple[Stage, ...]  # by line
    slots: int
    tallies: tuple[int, ...]  # of the empty board, by label
    on_rim: tuple[bool, ...]  # by label
    odds: Odds
    full_score: int  # of a board with no breaks but those between clues
    price: int  # `Tuning`'s, in units of NAT
    shown: tuple[int, int]  # the usual change to a tally when a tile shows its label: inside, and on the rim
    joined: tuple[int, int]  # and when another tile has matched it too
    finalists: int = FINALISTS

    def widths(self, width: int) -> Widths:
        free = Counter(tile.labels.count(GREY) for tile in self.tiles)
        widths, possible = Widths([], []), 1
        for line, stage in zip(self.lines, self.stages, strict=True):
            for depth, breadth in zip(line.depths, stage.breadths, strict=True):
                greys = self.steps[depth].shape.bit_count()
                possible = min(possible * free[greys] * (1 if greys else 4), width)
                free[greys] -= 1
                widths.steps.append(min(possible, planned := max(-(-width * breadth // NAT), FINALISTS)))
            widths.lines.append(min(possible, max(-(-planned * stage.kept // NAT), FINALISTS)))
        if self.lines:
            widths.lines[-1] = min(self.finalists, width)
        return widths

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

    depths: dict[int | None, int] = {cell: depth for depth, cell in enumerate(cells)}
    across = [tuple([depths.get(other, -1) for other in layout.around[cell]]) for cell in cells]
    steps = tuple(
        Step(cell, layout.shape(cell), fixed[cell], tuple(slots[cell]), *layout.changes(cell, units))
        for cell in cells
    )
    lines = cut_into_lines(across, [divmod(cell, puzzle.columns)[:: -1 if turn % 2 else 1] for cell in cells])
    stages = tuple(schedule([tile.labels for tile in tiles], lines, tuning))
    loose, rim_loose = units[Kind(False, False)], units[Kind(True, False)]
    shown = units[Kind(False, True, True)] - loose, units[Kind(True, False, True)] - rim_loose
    joined = -2 * loose, -rim_loose - units[Kind(True, True)]
    on_rim = False, *(rim for _, rim in census.labels)
    rest = tuple(tallies), on_rim, odds, layout.full_score(), nats(tuning.price), shown, joined
    return Plan(puzzle, turn, tiles, steps, lines, stages, n_slots, *rest)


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
    """A sweep reads the halves of a tile set side by side, so tiles that share a corner are parted."""
    halves: tuple[list[tuple[int, Edges]], ...] = ([], [])
    held: tuple[Counter[tuple[int, int]], ...] = (Counter(), Counter())
    for number, edges in tiles:
        corners = [(edges[side], edges[side - 1]) for side in SIDES]
        loads = [sum([3 ** counts[corner] for corner in corners]) for counts in held]
        half = (loads[1], len(halves[1])) < (loads[0], len(halves[0]))
        if len(halves[half]) == (HALF, max(len(tiles) - HALF, 0))[half]:
            half = not half
        halves[half].append((number, edges))
        held[half].update(corners)
    return [*halves[0], *halves[1]]
