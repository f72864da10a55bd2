"""What a worker does for an estimate: sample a tree, or time the search of one."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from e2par.engines.batch.engine import ENGINE
from e2par.engines.protocol import Course, Processor, Walker
from e2par.estimates.intervals import Moments
from e2par.methods import BACKTRACK
from e2par.search.restart import UNLIMITED
from e2par.search.settings import Settings
from e2par.search.trees import Tree
from e2par.workers.driver import Link

_REPORT_SECONDS = 0.2
_TIMED_STEP = 100_000  # placements: a tree with fewer would time little but its start
_TIMED_PASSES = 3  # one opening can be searched twice as fast as another


class Sample(NamedTuple):
    sizes: Moments
    exact: bool  # no move was thrown away, so the size is a count
    solutions: int = 0  # a count too, if it is exact


def sample(tree: Tree, seed: int, repeat: int, kernel: str) -> Sample:
    """One repeat of stochastic enumeration: an unbiased estimate of the tree's placements.

    The search keeps some of the moves at each depth, chosen uniformly; each stands for moves / kept of them.
    """
    key = blake2b(f"{seed} {tree.id} {repeat}".encode(), digest_size=8).digest()
    moves_by_depth = ENGINE.sample(tree, int.from_bytes(key), Processor(kernel))
    size, weight = Decimal(0), Decimal(1)
    for moves, kept in moves_by_depth:
        size += weight * moves
        if moves > kept:
            weight = weight * moves / kept
    exact = all(moves == kept for moves, kept in moves_by_depth[:-1])
    return Sample(Moments.of(size), exact, sum(moves for moves, _ in moves_by_depth[-1:]))


def _start(tree: Tree, number: int, kernel: str) -> Walker:
    walk = ENGINE.walk(Settings(BACKTRACK, "custom", tree.cells, tree.seed))
    return ENGINE.start(Course(tree, walk, number), Processor(kernel))


def _tree_to_time(trees: Sequence[Tree], kernel: str) -> Tree:
    """The first tree that outlasts a step, or else the largest: some clash at once."""
    sizes = []
    for tree in trees:
        search = _start(tree, 0, kernel)
        sizes.append(search.step(_TIMED_STEP))
        if not search.ended:
            return tree
    return trees[sizes.index(max(sizes))]


def _timed(tree: Tree, kernel: str, numbers: Iterator[int]) -> tuple[int, float]:
    """The placements and CPU seconds of a moment's search, in steps as long as a run's."""
    search, placements, began = _start(tree, next(numbers), kernel), 0, time.thread_time()
    while (spent := time.thread_time() - began) < _REPORT_SECONDS:
        if search.ended:
            search = _start(tree, next(numbers), kernel)
        placements += search.step(UNLIMITED)
    return placements, spent


@dataclass(frozen=True)
class Sampling:
    """A job that makes some repeats, or as many as it can before a recall, and at least one."""

    tree: Tree
    seed: int
    repeats: range

    def run(self, link: Link) -> Sample:
        sizes, reported = Moments(), time.monotonic()
        for repeat in self.repeats:
            one = sample(self.tree, self.seed, repeat, link.processor.kernel)
            if one.exact:
                return one
            sizes += one.sizes
            if link.recalled():
                break
            if time.monotonic() > reported + _REPORT_SECONDS:
                link.report(sizes.count)
                reported = time.monotonic()
        return Sample(sizes, exact=False)


@dataclass(frozen=True)
class Timing:
    """A job that finds its worker's placements per second."""

    trees: Sequence[Tree]

    def run(self, link: Link) -> float:
        kernel, numbers, placements, seconds = link.processor.kernel, count(), 0, 0.0
        tree = _tree_to_time(self.trees, kernel)
        for _ in range(_TIMED_PASSES):
            made, spent = _timed(tree, kernel, numbers)
            placements, seconds = placements + made, seconds + spent
            if link.recalled():
                break
            link.report(0)
        return placements / seconds
