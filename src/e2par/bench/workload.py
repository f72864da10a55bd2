"""What is timed: a tree, searched for a slice of time by a kernel or by the classic backtracker."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

from e2par._core import KERNELS, Search
from e2par.bench.classic import classic_search
from e2par.engines.batch.plan import Plan
from e2par.errors import InputError
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import Puzzle
from e2par.search.order import scan
from e2par.workers.driver import Link

CLASSIC = "classic"
SMALL_TREE = 10**6  # placements; below this, starting over takes a fair share of the time
_STEP = 200_000  # placements between looks at the clock


def row_plan(puzzle: Puzzle) -> Plan:
    return Plan(puzzle, scan(puzzle, "rows"))


def tree_to_time(puzzle: Puzzle) -> tuple[Puzzle, bool]:
    """The first corner placement whose tree is not small, or else the whole puzzle; and whether that is."""
    for tree in (*(replace(puzzle, clues=puzzle.clues + c.clues) for c in corner_placements(puzzle)), puzzle):
        if (placements := Search(row_plan(tree), 0, KERNELS[0]).step(SMALL_TREE)) >= SMALL_TREE:
            return tree, False
    if not placements:
        raise InputError("there is nothing to time: no tile can be placed beside this puzzle's clues")
    return puzzle, True


class Contender:
    """A kernel, or CLASSIC, on one tree. It goes on where it stopped, and starts over at the tree's end."""

    def __init__(self, tree: Puzzle, name: str) -> None:
        self._rewind: Callable[[], None]
        if name == CLASSIC:
            walk = classic_search(tree)
            self._rewind = walk.rewind
        else:
            plan, seeds = row_plan(tree), count()
            search = Search(plan, next(seeds), name)
            self._rewind = lambda: search.begin(plan, next(seeds), name)
        self.search = walk if name == CLASSIC else search

    def run(self, seconds: float) -> int:
        """Search for about this long, and return the placements made."""
        end, placements = time.perf_counter() + seconds, 0
        while not placements or time.perf_counter() < end:
            if self.search.exhausted:
                self._rewind()
            placements += self.search.step(_STEP)
        return placements


_workers_contender = lru_cache(maxsize=1)(Contender)


@dataclass(frozen=True)
class Slice:
    """A job for a worker of the pool. It is too short to need reports or recalls."""

    tree: Puzzle
    seconds: float

    def run(self, link: Link) -> int:
        return _workers_contender(self.tree, link.processor.kernel).run(self.seconds)
