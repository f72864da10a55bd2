"""What a pass is judged by. `Method.measure` names one of MEASURES."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, median_high
from typing import ClassVar

from e2par.estimates.intervals import Interval, bootstrap_mean
from e2par.runs.passes import Pass
from e2par.stats.experiment import Experiment
from e2par.stats.means import FEWEST_DEGREES, pooled_means
from e2par.stats.ranks import Group
from e2par.stats.walks import MIN_PASSES

BILLION = 10**9

Means = dict[int, Interval[float]]  # by corner id, for corners with enough passes


@dataclass
class Measure:
    """By default, the worth of a pass's best board. A subclass overrides what differs."""

    experiment: Experiment

    key = "mean_score"  # of the means, in JSON and CSV
    tally = "scores"  # likewise, of the passes by worth
    title, column, mean_column = "scores", "score", "mean\nscore"
    subject, ways = "score", ("it is higher", "it is lower")
    comparable = " of one width"
    decides = True  # it is what the run is for, so it ranks the corners alone
    # What `stats` has for it: tables, plots by their functions' names, and kinds of CSV row.
    parts: ClassVar = {"walks", "mean_scores", "score_against_time", "scores", "per score"}

    @property
    def depth(self) -> int | None:
        """The index of the profiles at which it is taken, if any."""
        return None

    @property
    def compared_by(self) -> str:
        return "the score of a pass"

    @property
    def meaning(self) -> str:
        return f"Mean score: of {self.experiment.compared.name}." if self.experiment.compared else ""

    @property
    def lists_corners(self) -> bool:
        """A lone tree is better told by its walks."""
        return len(self.experiment.corners) > 1 or "walks" not in self.parts

    def groups(self) -> dict[int, Group]:
        """The values of the passes of each unexhausted corner that has enough."""
        return {
            c.id: Group(dict(c.by_worth.items())) for c in self.experiment.corners if c.passes >= MIN_PASSES
        }

    @cached_property
    def means(self) -> Means:
        corners = self.experiment.corners
        if sum(corner.passes - 1 for corner in corners if corner.by_worth) < FEWEST_DEGREES:
            return {}
        means = pooled_means({corner.id: corner.by_worth for corner in corners})
        return {id: Interval(mean, mean - margin, mean + margin) for id, (mean, margin) in means.items()}


class DeepArrivals(Measure):
    """A pass's placements at one great depth, for each that it made. Its best board is mostly luck."""

    key, tally = "deep_arrivals_per_billion", "passes_by_max_placed"
    title, column, mean_column = "corner statistics", "max\nplaced", "deep\narrivals"
    subject, ways = "how deep passes go", ("it happens more often", "it happens less often")
    comparable = ""
    decides = False
    parts: ClassVar = {
        "odds",
        "intervals",
        "exact_sizes",
        "max_placed",
        "depths",
        "heat_map",
        "throughput",
        "per pass",
    }

    @cached_property
    def depth(self) -> int | None:
        """The deepest that half of all passes reach, whatever their corners."""
        reached = [depths_reached(one) for corner in self.experiment.corners for one in corner.kept_passes]
        return median_high(reached) - 1 if reached else None

    @property
    def compared_by(self) -> str:
        return f"how often a pass reaches {self.experiment.placed_at(self.depth or 0)} tiles"

    @property
    def meaning(self) -> str:
        tiles = self.experiment.placed_at(self.depth or 0)
        return f"Deep arrivals: boards of {tiles} tiles, per billion placements."

    def _trials(self) -> dict[int, list[tuple[int, int]]]:
        """Each pass's arrivals and placements. A device's passes, and E2C's, are of unequal lengths."""
        return {
            c.id: [
                (one.placements_by_depth[self.depth], sum(one.placements_by_depth)) for one in c.kept_passes
            ]
            for c in self.experiment.corners
            if self.depth is not None and len(c.kept_passes) >= MIN_PASSES
        }

    def groups(self) -> dict[int, Group]:
        exhausted = {corner.id for corner in self.experiment.corners if corner.exhausted}
        trials = self._trials().items()
        return {id: Group(n / made for n, made in own) for id, own in trials if id not in exhausted}

    @cached_property
    def means(self) -> Means:
        """Per billion placements."""
        found = self._trials()
        arriving = [BILLION * n / made for own in found.values() for n, made in own if n]

        def rate(own: list[tuple[int, int]]) -> Interval[float]:
            arrivals, placements = map(sum, zip(*own, strict=True))
            if not arrivals:
                # Zeros give the bootstrap nothing. Bound the fraction that arrive, at the others' rate.
                return Interval(0.0, 0.0, (1 - 0.025 ** (1 / len(own))) * fmean(arriving or [0]))
            # A ratio of sums, linearised. Where lengths are equal, these are the passes' own rates.
            ratio, length = arrivals / placements, placements / len(own)
            return bootstrap_mean([BILLION * (ratio + (n - ratio * made) / length) for n, made in own])

        return {corner: rate(own) for corner, own in found.items()}


def depths_reached(one: Pass) -> int:
    return (*one.placements_by_depth, 0).index(0)


MEASURES = {"worth": Measure, "deep arrivals": DeepArrivals}
