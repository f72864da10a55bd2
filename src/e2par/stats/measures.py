"""What a pass is judged by: its score, or else its deep arrivals for each placement that it made."""

from statistics import fmean, median_high
from typing import NamedTuple

from e2par.estimates.intervals import Interval, bootstrap_mean
from e2par.runs.passes import Pass
from e2par.stats.experiment import Experiment
from e2par.stats.means import FEWEST_DEGREES, pooled_means
from e2par.stats.ranks import Group
from e2par.stats.walks import MIN_PASSES

BILLION = 10**9


class Trial(NamedTuple):
    """A pass's counts. Those of a device, and those that E2C's rules end, are of unequal lengths."""

    arrivals: int
    placements: int


def depths_reached(one: Pass) -> int:
    return (*one.placements_by_depth, 0).index(0)


def threshold_depth(experiment: Experiment) -> int | None:
    """The deepest index of the profiles that half of all passes reach, whatever their corners."""
    reached = [depths_reached(one) for corner in experiment.corners for one in corner.kept_passes]
    return median_high(reached) - 1 if reached else None


def _trials_by_corner(experiment: Experiment, depth: int | None) -> dict[int, list[Trial]]:
    return {
        corner.id: [
            Trial(one.placements_by_depth[depth], sum(one.placements_by_depth)) for one in corner.kept_passes
        ]
        for corner in experiment.corners
        if depth is not None and len(corner.kept_passes) >= MIN_PASSES
    }


def groups_to_test(experiment: Experiment, depth: int | None) -> dict[int, Group]:
    """The values of the passes of each unexhausted corner that has enough."""
    if experiment.scored:
        return {c.id: Group(dict(c.by_score.items())) for c in experiment.corners if c.passes >= MIN_PASSES}
    found = _trials_by_corner(experiment, depth)
    return {
        corner.id: Group(arrivals / placements for arrivals, placements in found[corner.id])
        for corner in experiment.corners
        if corner.id in found and not corner.exhausted
    }


def arrival_rates(experiment: Experiment, depth: int | None) -> dict[int, Interval[float]]:
    """Per billion placements, for each corner that has enough passes."""
    found = _trials_by_corner(experiment, depth)
    arriving = [BILLION * n / made for own in found.values() for n, made in own if n]

    def rate(own: list[Trial]) -> Interval[float]:
        arrivals, placements = map(sum, zip(*own, strict=True))
        if not arrivals:
            # Zeros give the bootstrap nothing. Bound the fraction of passes that arrive, at the others' rate.
            return Interval(0.0, 0.0, (1 - 0.025 ** (1 / len(own))) * fmean(arriving or [0]))
        # A ratio of sums, linearised. Where lengths are equal, these are the passes' own rates.
        ratio, length = arrivals / placements, placements / len(own)
        return bootstrap_mean([BILLION * (ratio + (n - ratio * made) / length) for n, made in own])

    return {corner: rate(own) for corner, own in found.items()}


def mean_scores(experiment: Experiment) -> dict[int, Interval[float]]:
    if sum(corner.passes - 1 for corner in experiment.corners if corner.by_score) < FEWEST_DEGREES:
        return {}
    means = pooled_means({corner.id: corner.by_score for corner in experiment.corners})
    return {corner: Interval(mean, mean - margin, mean + margin) for corner, (mean, margin) in means.items()}
