"""Finished passes: singly, and summed."""

from collections import Counter
from dataclasses import dataclass, field
from math import isfinite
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


class Gauge(NamedTuple):
    """Sums over whole passes of one width, for a forecast. Being whole numbers, they add up in any order."""

    passes: int = 0
    microseconds: int = 0
    cpu_microseconds: int = 0
    scores: int = 0
    score_squares: int = 0
    outlooks: int = 0  # the engine's smooth measure, in thousandths of a point
    outlook_squares: int = 0
    products: int = 0  # of the two

    @classmethod
    def of(cls, score: int, outlook: float, seconds: float, cpu_seconds: float) -> "Gauge":
        """With no outlook, the score stands in."""
        smooth = round(1000 * (outlook if isfinite(outlook) else score))
        clocks = round(seconds * 1e6), round(cpu_seconds * 1e6)
        return cls(1, *clocks, score, score**2, smooth, smooth**2, score * smooth)

    def plus(self, other: "Gauge") -> "Gauge":
        return Gauge(*map(add, self, other))

    def seconds(self, *, cpu: bool) -> float:
        """Of a mean pass. A coarse clock may have missed them all."""
        return max((cpu and self.cpu_microseconds) or self.microseconds, 1) / 1e6 / self.passes

    @property
    def mean_score(self) -> float:
        return self.scores / self.passes

    @property
    def mean_outlook(self) -> float:
        return self.outlooks / self.passes / 1000

    @property
    def variances(self) -> tuple[float, float, float]:
        """Of the score and of the outlook, and their covariance."""
        n, pairs = self.passes, max(self.passes * (self.passes - 1), 1)
        return (
            (n * self.score_squares - self.scores**2) / pairs,
            (n * self.outlook_squares - self.outlooks**2) / pairs / 1e6,
            (n * self.products - self.scores * self.outlooks) / pairs / 1e3,
        )


class Agenda(NamedTuple):
    """The passes that one engine's workers will make, if the run goes on."""

    workers: int
    widths: tuple[int, ...]  # from the present one. The last is repeated for ever
    passes: int  # at each
    since: float  # in the run's seconds: when the last pass was lent


@dataclass
class PassTotals:
    """Sums over a corner's finished passes of one walk, kept singly or not."""

    placements_by_depth: list[int] = field(default_factory=list)
    by_worth: Counter[int] = field(default_factory=Counter)  # of each pass's best board
    gauge: Gauge = field(default_factory=Gauge, compare=False)  # it has clocks, and the scouts too

    @property
    def passes(self) -> int:
        return self.by_worth.total()

    def add(self, other: "PassTotals") -> None:
        self.placements_by_depth = add_counts(self.placements_by_depth, other.placements_by_depth)
        self.by_worth.update(other.by_worth)
        self.gauge = self.gauge.plus(other.gauge)


def add_counts(first: list[int], second: list[int]) -> list[int]:
    """The sum by depth. An empty list counts as all zeros."""
    return list(map(add, first, second)) if first and second else first or second
