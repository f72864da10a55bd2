"""What is timed: a tree, searched for a slice of time by an engine or by the classic backtracker."""

import time
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from typing import Any, NamedTuple, cast

from e2par.bench.classic import classic_search
from e2par.engines import engine_named
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.beam.search import beam_kernel
from e2par.engines.protocol import Course, Processor, Walker, WideEngine
from e2par.errors import InputError
from e2par.methods.planning import method_for
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.model import Puzzle
from e2par.search.goal import GOALS, SOLVE
from e2par.search.method import Method
from e2par.search.order import scan
from e2par.search.restart import UNLIMITED
from e2par.search.settings import Settings
from e2par.search.trees import Tree
from e2par.workers.driver import Device, Link

SMALL_TREE = 10**6  # placements; below this, starting over takes a fair share of the time
CORE_WIDTH, DEVICE_WIDTH = 10_000, 250_000  # of a beam
_MEMORY = 1 << 30  # for a beam, at most
_CLASSIC_STEP = 200_000  # placements between looks at the clock


class Entry(NamedTuple):
    """One line of the table: the engine for a goal, on a kernel or a device."""

    goal: str
    kernel: str
    device: Device | None = None

    @property
    def method(self) -> Method:
        return method_for(self.goal)

    @property
    def engine(self) -> str:
        return self.method.device_engine if self.device else self.method.engine

    @property
    def runs_on(self) -> str:
        if self.device:
            return self.device.name
        return self.kernel if self.backtracks else beam_kernel(self.kernel)

    @property
    def backtracks(self) -> bool:
        """Its placements are the classic backtracker's. A beam's are boards built, which are no match."""
        return self.method.complete

    def start(self, puzzle: Puzzle, number: int = 0, width: int | None = None) -> Walker:
        engine, cells = engine_named(self.engine), scan(puzzle, "rows")
        tree, settings = Tree(1, (), puzzle, cells, 0), Settings(self.method, "rows", cells, 0)
        if self.backtracks:
            walk = engine.walk(settings)
        else:
            wide = cast(WideEngine, engine)
            widest = wide.widest(tree, _MEMORY, self.device.memory if self.device else None)
            usual = min(DEVICE_WIDTH if self.device else CORE_WIDTH, widest)
            walk = wide.walk(settings, width or max(usual, 1))
        processor = Processor(self.kernel, self.device.id if self.device else None)
        return engine.start(Course(tree, walk, number), processor)


def entries_for(kernel: str, device: Device | None = None) -> list[Entry]:
    """One for each goal that has an engine on a core, or on a device."""
    return [entry for goal in GOALS if (entry := Entry(goal, kernel, device)).engine]


def tree_size(puzzle: Puzzle, entry: Entry, most: int) -> int:
    """The placements that exhaust a puzzle by rows, or else `most` or more."""
    walker = entry.start(puzzle)
    while not walker.ended and walker.placements < most:
        walker.step(most - walker.placements)
    return walker.placements


def tree_to_time(puzzle: Puzzle) -> tuple[Puzzle, bool]:
    """The first corner placement whose tree is not small, or else the whole puzzle; and whether that is."""
    entry = Entry(SOLVE.name, choose_kernel("auto"))
    for tree in (*(replace(puzzle, clues=puzzle.clues + c.clues) for c in corner_placements(puzzle)), puzzle):
        if (placements := tree_size(tree, entry, SMALL_TREE)) >= SMALL_TREE:
            return tree, False
    if not placements:
        raise InputError("there is nothing to time: no tile can be placed beside this puzzle's clues")
    return puzzle, True


class Contender:
    """It goes on where it stopped, and starts over at its tree's end. It is used by one thread."""

    def run(self, seconds: float) -> int:
        """Search for about this long, and return the placements made."""
        end, placements = time.perf_counter() + seconds, 0
        while placements <= 0 or time.perf_counter() < end:  # a device may take placements back
            placements += self._step()
        return placements

    def _step(self) -> int:
        raise NotImplementedError


class Classic(Contender):
    def __init__(self, tree: Puzzle) -> None:
        self._walk = classic_search(tree)

    def _step(self) -> int:
        if self._walk.exhausted:
            self._walk.rewind()
        return self._walk.step(_CLASSIC_STEP)


class Challenger(Contender):
    """An engine. A thread has one walker at a time, so it can serve only one challenger."""

    def __init__(self, tree: Puzzle, entry: Entry) -> None:
        self._passes = (entry.start(tree, number) for number in count())
        self._walker = next(self._passes)

    def _step(self) -> int:
        if self._walker.ended:
            self._walker = next(self._passes)
        return self._walker.step(UNLIMITED)


_workers_challenger = lru_cache(maxsize=1)(Challenger)


def time_slice(tree: Puzzle, entry: Entry, seconds: float) -> int:
    """On a worker, which keeps its challenger. Any other walker ends that, so checks come before slices."""
    return _workers_challenger(tree, entry).run(seconds)


class Call(partial[Any]):
    """A call as a job for a worker. It must be too short to need reports or recalls."""

    def run(self, link: Link) -> Any:
        return self()
