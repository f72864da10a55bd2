"""The pool of a run's boards. Every method adds to it, and its top is the best board."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from e2par.puzzle.model import Board, Clue
from e2par.search.goal import WORTHLESS, Claim, Find


class Pooled(NamedTuple):
    """The least is the best. Ties go by content, so the order of arrival never matters."""

    shortfall: int  # minus its worth
    corner: int
    packed: bytes  # four to a tile, each number less 1 but the rotation: a twentieth of a Board's memory

    @classmethod
    def of(cls, corner: int, find: Claim | Find) -> "Pooled":
        numbers = ((tile - 1, column - 1, row - 1, rotation) for tile, column, row, rotation in find.board)
        return cls(-find.worth, corner, bytes(chain.from_iterable(numbers)))

    @property
    def worth(self) -> int:
        return -self.shortfall

    @property
    def board(self) -> Board:
        fours = zip(*[iter(self.packed)] * 4, strict=True)
        return tuple(Clue(tile + 1, column + 1, row + 1, rotation) for tile, column, row, rotation in fours)


class BoardPool:
    """The best distinct boards, up to a capacity. However full it is, it also knows each corner's best."""

    def __init__(self, capacity: int, corners: Iterable[int], start: Find) -> None:
        self._capacity = capacity
        self.ranked: list[Pooled] = []
        self.bests = dict.fromkeys(corners, start)

    @property
    def top(self) -> Find:
        return max(self.bests.values(), key=lambda find: find.worth)

    @property
    def floor(self) -> int:
        """No board that is worth less can enter."""
        return self.ranked[-1].worth if len(self.ranked) >= self._capacity else WORTHLESS + 1

    def resize(self, capacity: int) -> None:
        self._capacity = capacity
        del self.ranked[capacity:]

    def wants(self, corner: int, claim: Claim) -> bool:
        """Whether `add` would keep it. To ask is far cheaper than a recheck."""
        try:
            return self._leads(corner, claim) or self._place(Pooled.of(corner, claim)) is not None
        except ValueError:  # it is no board at all, which the recheck will say
            return True

    def add(self, corner: int, find: Find) -> bool:
        """True if it is its corner's new best."""
        self.insert(Pooled.of(corner, find))
        if leads := self._leads(corner, find):
            self.bests[corner] = find
        return leads

    def insert(self, pooled: Pooled) -> None:
        """One that is known to be sound, and no better than its corner's best."""
        if (place := self._place(pooled)) is not None:
            self.ranked.insert(place, pooled)
            del self.ranked[self._capacity :]

    def _leads(self, corner: int, find: Claim | Find) -> bool:
        best = self.bests[corner]
        return (-find.worth, find.board) < (-best.worth, best.board)

    def _place(self, pooled: Pooled) -> int | None:
        place = bisect_left(self.ranked, pooled)
        refused = place >= self._capacity or pooled.worth == WORTHLESS
        return None if refused or self.ranked[place : place + 1] == [pooled] else place
