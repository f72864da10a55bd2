"""The pool of a run's boards. Every method adds to it, and its top is the best board."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from e2par.puzzle.model import Board
from e2par.search.goal import Claim, Find


class Pooled(NamedTuple):
    corner: int
    find: Find


def _rank(corner: int, find: Claim | Find) -> tuple[int, int, Board]:
    """The least comes first. Ties go by content, so the order of arrival never matters."""
    return -find.worth, corner, find.board


class BoardPool:
    """The best distinct boards, up to a capacity. However full it is, it also knows each corner's best."""

    def __init__(self, capacity: int, corners: Iterable[int], start: Find) -> None:
        self._capacity = capacity
        self.ranked: list[Pooled] = []
        self.bests = dict.fromkeys(corners, start)

    @property
    def top(self) -> Find:
        return self.ranked[0].find if self.ranked else next(iter(self.bests.values()))

    def wants(self, corner: int, claim: Claim) -> bool:
        """Whether `add` would keep it. To ask is far cheaper than a recheck."""
        return self._leads(corner, claim) or self._place(corner, claim) is not None

    def add(self, corner: int, find: Find) -> bool:
        """True if it is its corner's new best."""
        if (place := self._place(corner, find)) is not None:
            self.ranked.insert(place, Pooled(corner, find))
            del self.ranked[self._capacity :]
        if leads := self._leads(corner, find):
            self.bests[corner] = find
        return leads

    def _leads(self, corner: int, find: Claim | Find) -> bool:
        return _rank(corner, find) < _rank(corner, self.bests[corner])

    def _place(self, corner: int, find: Claim | Find) -> int | None:
        place = bisect_left(self.ranked, rank := _rank(corner, find), key=lambda each: _rank(*each))
        known = place < len(self.ranked) and _rank(*self.ranked[place]) == rank
        return None if known or place >= self._capacity else place
