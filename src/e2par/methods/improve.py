"""Large neighbourhood search: beams over regions of the pool's best boards."""

from dataclasses import dataclass, replace
from functools import cached_property

from e2par.methods.beam import BEAM
from e2par.methods.beam.schedule import SCOUT_WIDTH, WidthSchedule
from e2par.puzzle.model import Board, Clue
from e2par.runs.lease import Lease, Result
from e2par.runs.ledger import Ledger
from e2par.runs.schedule import Terms

MOST_STARTS = 32
MOST_BEHIND = 3  # points, by which a start may trail the best board
ALIKE = 0.75  # of the free cells. Boards that agree in more would only be rebuilt into each other


@dataclass
class _Start:
    """A board to rebuild. Its place goes to any that comes of it and is no worse."""

    board: Board
    worth: int
    tries: int = 0  # since it last gained


class ImproveSchedule(WidthSchedule):
    """The starts take turns. Each point behind halves a start's share of them."""

    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        super().__init__(ledger, terms)
        self._rebuilding: dict[int, _Start] = {}  # by worker

    @cached_property
    def _starts(self) -> list[_Start]:
        """The pool's best boards that are unlike each other. Or else the given one, with its gaps."""
        pool, puzzle = self.ledger.pool, self.ledger.searched[0].tree.puzzle
        alike = len(puzzle.clues) + ALIKE * (len(puzzle.tiles) - len(puzzle.clues))
        starts: list[tuple[set[Clue], _Start]] = []
        for pooled in pool.ranked:
            if len(starts) == MOST_STARTS or pooled.worth < pool.ranked[0].worth - MOST_BEHIND:
                break
            tiles = set(board := pooled.board)
            if all(len(tiles & other) <= alike for other, _ in starts):
                starts.append((tiles, _Start(board, pooled.worth)))
        return [start for _, start in starts] or [_Start(pool.top.board, pool.top.worth)]

    def lend(self, worker: int) -> Lease | None:
        if not (lease := super().lend(worker)):
            return None
        best = max(start.worth for start in self._starts)
        start = min(self._starts, key=lambda start: (start.tries + 1) << (best - start.worth))
        start.tries += 1
        self._rebuilding[worker] = start
        return replace(lease, board=start.board, to_beat=min(lease.to_beat, start.worth - 1))

    def take_back(self, worker: int, lease: Lease, result: Result | None) -> None:
        start, ledger = self._rebuilding.pop(worker), self.ledger
        super().take_back(worker, lease, result)
        if result and result.claims:  # the ledger has rechecked it only if the pool had room
            find = ledger.settings.goal.appraise(lease.tree.puzzle, result.claims[0].board)
            if find.worth > start.worth:
                start.tries = 0
            if find.worth >= start.worth:
                start.board, start.worth = find.board, find.worth

    def _chosen_width(self, worker: int, most: int) -> tuple[int, bool]:
        """Its passes are many and short, and end at each better board."""
        passes = max(len(self.seats), len(self._starts))
        return self._climbing(self.seats[worker], most, SCOUT_WIDTH, passes), False


IMPROVE = replace(
    BEAM,
    name="improve",
    asked_by="e2par improve",
    title="improve a board",
    operands=("PUZZLE", "BOARD"),
    engine="improve",
    device_engine="",
    schedule=ImproveSchedule,
    figures=("passes", "scores", "best_score", "breaks", "gain", "records", "board"),
    options=(*BEAM.options, "keep", "region"),
)
