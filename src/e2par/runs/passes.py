"""Finished passes: singly, and summed."""

from collections import Counter
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple


class Pass(NamedTuple):
    """A pass that ran to its restart."""

    corner: int
    number: int  # within the corner and the walk, from 0
    seed: int
    worth: int  # of its best board
    placements_by_depth: tuple[int, ...]

    @property
    def max_placed(self) -> int:
        """A backtracker's worth. No other pass is kept singly."""
        return self.worth


@dataclass
class PassTotals:
    """Sums over a corner's finished passes of one walk, kept singly or not."""

    placements_by_depth: list[int] = field(default_factory=list)
    by_worth: Counter[int] = field(default_factory=Counter)  # of each pass's best board

    @property
    def passes(self) -> int:
        return self.by_worth.total()

    def add(self, other: "PassTotals") -> None:
        self.placements_by_depth = add_counts(self.placements_by_depth, other.placements_by_depth)
        self.by_worth.update(other.by_worth)


def add_counts(first: list[int], second: list[int]) -> list[int]:
    """The sum by depth. An empty list counts as all zeros."""
    return list(map(add, first, second)) if first and second else first or second
