"""95% intervals for the mean of skewed samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

Number = TypeVar("Number", float, Decimal)

_RESAMPLES = 1000
_BATCH = 50  # resamples in memory at once


class Interval(NamedTuple, Generic[Number]):
    estimate: Number
    low: Number
    high: Number


def bootstrap_mean(sample: Sequence[float]) -> Interval[float]:
    """The studentised bootstrap, for two or more values that cannot be negative.

    Percentile and BCa intervals are too short on tails as heavy as those of passes.
    """
    import numpy as np

    values, size = np.asarray(sample, float), len(sample)
    mean, variance = float(values.mean()), float(values.var())
    if not variance:
        return Interval(mean, mean, mean)
    random = np.random.default_rng(0)
    pivots = []
    for _ in range(_RESAMPLES // _BATCH):
        drawn = random.choice(values, (_BATCH, size))
        # The floor keeps the interval finite where a resample holds nothing but zeros.
        pivots.append((drawn.mean(axis=1) - mean) / np.sqrt(drawn.var(axis=1) + variance / size**2))
    high, low = mean - np.quantile(pivots, [0.025, 0.975]) * variance**0.5
    return Interval(mean, max(float(low), 0.0), float(high))


@dataclass(frozen=True)
class Moments:
    """Sums over independent repeats, of which there may be too many to keep."""

    count: int = 0
    total: Decimal = Decimal(0)
    squares: Decimal = Decimal(0)

    @classmethod
    def of(cls, value: Decimal) -> "Moments":
        return cls(1, value, value * value)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.total + other.total, self.squares + other.squares)

    def __mul__(self, factor: int) -> "Moments":
        """The sums, had every repeat been so many times as large."""
        return Moments(self.count, self.total * factor, self.squares * factor**2)

    @property
    def mean(self) -> Decimal:
        return self.total / self.count

    @property
    def variance_of_mean(self) -> Decimal:
        return max(self.squares / self.count - self.mean**2, Decimal(0)) / max(self.count - 1, 1)


def sum_of_means(samples: Sequence[Moments]) -> Interval[Decimal]:
    """A normal interval on the log scale, so that it leans upwards, as the repeats do."""
    mean = sum((sample.mean for sample in samples), Decimal(0))
    error = sum((sample.variance_of_mean for sample in samples), Decimal(0)).sqrt()
    factor = (2 * error / mean).exp() if error else 1
    return Interval(mean, mean / factor, mean * factor)


def margin(sample: Moments) -> Decimal:
    """How far the interval reaches above the mean, as a fraction of it."""
    mean, _, high = sum_of_means([sample])
    return high / mean - 1


def json_number(value: float | Decimal) -> float:
    """JSON has no infinity, but its integers have no limit."""
    return float(value) if value < 1e308 else int(value)


def json_interval(bounds: Interval[float] | Interval[Decimal] | None) -> dict[str, float] | None:
    return bounds and {name: json_number(value) for name, value in bounds._asdict().items()}
