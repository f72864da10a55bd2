"""The identity of work, and the one rule by which none is counted twice.

Work is known by its tree, its walk and its share. A run counts each apart, and so does a merge, so that
any runs can later be told apart again.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import gcd
from typing import Any

from e2par.puzzle.model import Board, Clue
from e2par.runs.lease import Part
from e2par.runs.passes import Pass, PassTotals
from e2par.search.trees import Share
from e2par.search.walk import SEED_LIMIT, Walk


@dataclass(init=False, slots=True, order=True, unsafe_hash=True)
class Solution:
    """Packed into 8 bytes a tile, since a run may keep very many."""

    corner: int
    _numbers: bytes

    def __init__(self, corner: int, board: Board) -> None:
        self.corner, self._numbers = corner, array("H", [n for clue in board for n in clue]).tobytes()

    @property
    def board(self) -> Board:
        return tuple(map(Clue, *[iter(array("H", self._numbers))] * len(Clue._fields)))


@dataclass
class Work:
    """What one run did of one share of one walk of a tree."""

    tree: int
    walk: Walk
    share: Share
    placements_by_depth: list[int] = field(default_factory=list)
    solutions: int = 0  # of an exhaustive search. Passes can meet one twice, so only their boards count
    totals: PassTotals = field(default_factory=PassTotals)
    next_pass: int = 0  # the first that no part has taken
    covered: bool = False  # one of its passes reached the end of the tree
    # Only as it is read from a folder. A ledger keeps these itself.
    parts: tuple[Part, ...] = ()
    passes: tuple[Pass, ...] = ()  # those kept singly

    @property
    def placements(self) -> int:
        return sum(self.placements_by_depth)

    @property
    def done(self) -> bool:
        return self.covered if self.walk.in_passes else not self.parts

    def made(self, one: Pass) -> bool:
        """Whether a pass of this tree and walk is of this share."""
        seed = (one.seed - self.walk.first_seed - one.number) % SEED_LIMIT
        return seed == self.share.seed and one.number % self.share.of + 1 in self.share.numbers


def overlap(one: Work, other: Work) -> bool:
    """Whether two pieces of work on one tree may hold the same placement, pass or solution."""
    ours, theirs = one.share, other.share
    alike = (one.walk, ours.seed) == (other.walk, theirs.seed)
    if one.walk.in_passes:  # share k of n has the passes k - 1, k - 1 + n and so on
        step = gcd(ours.of, theirs.of)
        return alike and not {n % step for n in ours.numbers}.isdisjoint(n % step for n in theirs.numbers)
    # Every seed walks the same tree, so shares keep apart only if they were dealt alike.
    return not (alike and ours.of == theirs.of and ours.numbers.isdisjoint(theirs.numbers))


def covers(work: Sequence[Work]) -> bool:
    """Whether work that does not overlap has exhausted its tree."""
    done = [each for each in work if each.done]
    dealt = sum(len(each.share.numbers) for each in done)
    return any(each.covered or dealt == each.share.of for each in done)


def extent(work: Sequence[Work]) -> tuple[Any, ...]:
    """How far it got. The later terms only break ties, so that the sequence of the runs never matters."""
    return (
        covers(work),
        sum(each.totals.passes for each in work),
        sum(each.placements for each in work),
        sum(each.done for each in work),
        sum(each.solutions for each in work),
        sum(part.held for each in work for part in each.parts),
        sorted((each.placements_by_depth, each.share.seed, each.share.of) for each in work),
    )


def counted(work: Iterable[Work]) -> list[Work]:
    """Of any work on one tree, that which counts: where some overlaps, what got furthest stands for it."""
    rivals = defaultdict[object, list[Work]](list)
    for each in sorted(work, key=lambda each: extent([each]), reverse=True):
        rivals[(each.walk, each.share.seed) if each.walk.in_passes else None].append(each)
    return [each for group in rivals.values() for each in _furthest(group)]


def _furthest(work: list[Work]) -> list[Work]:
    """Many small shares may outdo one large one, so each way of dealing has a turn at choosing first."""

    def dealing(each: Work) -> object:
        return each.walk, each.share.seed, each.share.of, len(each.share.numbers)

    def led_by(first: object) -> list[Work]:
        chosen: list[Work] = []
        for each in sorted(work, key=lambda each: dealing(each) != first):
            if not any(overlap(each, other) for other in chosen):
                chosen.append(each)
        return chosen

    return max(map(led_by, dict.fromkeys(map(dealing, work))), key=extent)
