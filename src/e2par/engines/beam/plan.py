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

A plan may have a **mirror**, which fills the tail from its other side (see `order.py`). When a beam has
finished the plan, it goes back to its boards at the **fork**, and goes on from there by the mirror. That sees
its tiles, and its steps from the fork on, with east and west exchanged.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from e2par.engines.beam.layout import Layout, Step, reflected
from e2par.engines.beam.lines import Line, cut_into_lines
from e2par.engines.beam.odds import NAT, Odds, nats
from e2par.engines.beam.order import choose_order
from e2par.engines.beam.schedule import Stage, schedule
from e2par.engines.beam.tallies import Census, Kind, kind_of
from e2par.engines.beam.tuning import TUNED, Tuning
from e2par.puzzle.model import (
    GREY,
    SIDES,
    Board,
    Clue,
    Edges,
    Puzzle,
    in_row_order,
)
from e2par.puzzle.tiles import upright

MAX_WIDTH = 10**9
HALF = 128  # of a tile set
FINALISTS = 4  # full boards. More would only be variants of these in their last cells


class Tile(NamedTuple):
    number: int  # in the puzzle
    labels: Edges
    twin: int  # the next identical tile, which need not be tried until this one is placed; or 0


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
    fork: int  # the first step of a tail that is filled twice, or else past the last
    mirrored: bool  # whether this is a mirror
    mirror: "Plan | None"
    finalists: int = FINALISTS

    @property
    def routes(self) -> "tuple[Plan, ...]":
        return (self, self.mirror) if self.mirror else (self,)

    @property
    def lines_before_fork(self) -> int:
        return sum(line.first < self.fork for line in self.lines)

    def levels_from(self, depth: int) -> int:
        """That a beam has still to make, with the mirror's."""
        return len(self.steps) - depth + (len(self.steps) - self.fork if self.mirror else 0)

    def widths(self, width: int) -> tuple[Widths, ...]:
        """By route."""
        return tuple(route._widths(width, self.finalists) for route in self.routes)

    def placements(self, width: int) -> int:
        """About how many a beam of this width makes."""
        first, *others = self.widths(width)
        return sum(first.steps) + sum(sum(widths.steps[self.fork :]) for widths in others)

    def _widths(self, width: int, finalists: int) -> Widths:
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
            widths.lines[-1] = min(finalists, width)
        return widths

    def board(self, moves: list[int]) -> Board:
        """The puzzle's board that a move at each step makes."""
        laid = list(self.puzzle.clues)
        for depth, (step, move) in enumerate(zip(self.steps, moves, strict=True)):
            row, column = divmod(step.cell, self.puzzle.columns)
            rotation = -move if self.mirrored and depth >= self.fork else move
            laid.append(Clue(self.tiles[move // 4].number, column + 1, row + 1, (rotation - self.turn) % 4))
        return in_row_order(laid)


def make_plan(puzzle: Puzzle, tuning: Tuning = TUNED) -> Plan:
    """The tiles and clues must be of the right kinds for their cells. Their colours need not match."""
    order = choose_order(puzzle, tuning)
    layout = Layout(puzzle, order.turn)
    census = Census()
    tiles = _free_tiles(puzzle, census)
    fixed = {cell: layout.clue_labels(cell, census) for cell in order.cells}
    orders = [order.cells, order.cells[: order.fork] + order.mirrored][: 2 if order.mirrored else 1]
    slots = [layout.slots(cells) for cells in orders]
    n_slots = 1 + max((max(sides) for each in slots for sides in each.values()), default=0)
    odds, units, tallies = census.tables(n_slots, has_inside=min(puzzle.columns, puzzle.rows) > 2)

    loose, rim_loose = units[Kind(False, False)], units[Kind(True, False)]
    shown = units[Kind(False, True, True)] - loose, units[Kind(True, False, True)] - rim_loose
    joined = -2 * loose, -rim_loose - units[Kind(True, True)]
    on_rim = False, *(rim for _, rim in census.labels)
    rest = n_slots, tuple(tallies), on_rim, odds, layout.full_score(), nats(tuning.price), shown, joined

    def route(mirror: Plan | None, *, mirrored: bool) -> Plan:
        cells = orders[mirrored]
        steps, across = layout.steps(
            cells, order.fork if mirrored else len(cells), fixed, slots[mirrored], units
        )
        places = [divmod(cell, puzzle.columns)[:: -1 if order.turn % 2 else 1] for cell in cells]
        lines = cut_into_lines(across, places, order.fork)
        stages = tuple(schedule([tile.labels for tile in tiles], lines, order.fork, tuning))
        seen = tuple(tile._replace(labels=reflected(tile.labels)) for tile in tiles) if mirrored else tiles
        return Plan(puzzle, order.turn, seen, steps, lines, stages, *rest, order.fork, mirrored, mirror)

    return route(route(None, mirrored=True) if order.mirrored else None, mirrored=False)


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
