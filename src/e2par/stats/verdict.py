"""Whether the corners' passes differ beyond noise. The pass is the sample."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Literal

from e2par.estimates.ranking import Pairs
from e2par.estimates.significance import LEVEL, chi_squared_tail, shown_above
from e2par.estimates.twins import parting
from e2par.stats.experiment import CornerTotals, Experiment
from e2par.stats.means import mean_of
from e2par.stats.measures import Measure, depths_reached
from e2par.stats.ranks import Group, kruskal_wallis, mean_ranks, p_of_alike, rank_scores
from e2par.stats.walks import MIN_PASSES, enough

Outcome = Literal["differ", "alike", "exact", "too few passes", "no passes", "one tree"]
Groups = Mapping[int, Group]  # by corner id


@dataclass(frozen=True)
class Twins:
    """The control: placements that only swap the two far corners, and so walk the same tree."""

    pairs: tuple[tuple[int, int], ...]
    p_value: float
    gap: float  # the mean difference in deep arrivals within a pair, as a fraction of the mean
    gap_of_all: float  # the same over all pairs of corners


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    headline: str
    details: tuple[str, ...] = ()
    differ: bool = False  # shown to differ, by the test or by exact counts
    p_value: float | None = None
    higher: tuple[int, ...] = ()  # corners that stand out from the rest
    lower: tuple[int, ...] = ()
    twins: Twins | None = None
    better: Pairs = frozenset()  # for the ranking

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.details))

    def __repr__(self) -> str:
        return f"<Verdict {self.outcome}: {self.headline}>"


def judge(measure: Measure) -> Verdict:
    experiment = measure.experiment
    if len(experiment.corners) < 2 or not experiment.settings.by_corner:
        return Verdict("one tree", "There are no corner placements to compare.")
    unfinished = sum(not corner.exhausted for corner in experiment.corners)
    if not unfinished:
        return _exact(experiment.corners)
    if not experiment.settings.in_passes:
        how = (
            "Set resetafter in the E2C config"
            if experiment.settings.made_by == "e2c"
            else "Sweep with --restart"
        )
        why = f"Without restarts, a corner's counts measure one random opening. {how}."
        return Verdict(
            "no passes", "With no passes, only the sizes of their trees can rank the corners.", (why,)
        )
    groups = measure.groups()
    if not enough(len(groups), unfinished):
        passes = f"{MIN_PASSES} finished passes{measure.comparable}"
        why = f"A corner needs {passes}; {len(groups)} of {len(experiment.corners)} have them."
        return Verdict(
            "too few passes", "There are too few passes to tell whether the corners differ.", (why,)
        )
    return _tested(measure, groups)


def _exact(corners: Sequence[CornerTotals]) -> Verdict:
    def spread(counts: list[int]) -> str:
        return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"

    sizes = [corner.placements for corner in corners if corner.derived_from is None]
    solutions = [corner.solutions for corner in corners]
    detail = f"Placements in a searched corner: {spread(sizes or [0])}. Solutions: {spread(solutions)}."
    differ = len(set(sizes)) > 1 or len(set(solutions)) > 1
    return Verdict("exact", "Every corner is exhausted, so the counts are exact.", (detail,), differ)


def _tested(measure: Measure, by_corner: Groups) -> Verdict:
    experiment, groups = measure.experiment, list(by_corner.values())
    p_value = p_of_alike(groups)
    differ = p_value < LEVEL
    # Corners are named only after the test of them all, and then with Bonferroni's allowance.
    outliers = {
        corner: z
        for corner, z in zip(by_corner, rank_scores(groups), strict=True)
        if differ and chi_squared_tail(z * z, 1) < LEVEL / len(groups)
    }
    higher = tuple(corner for corner, z in outliers.items() if z > 0)
    lower = tuple(corner for corner, z in outliers.items() if z < 0)
    better = shown_above(dict(zip(by_corner, mean_ranks(groups), strict=True)) if differ else {})

    passes = sum(group.total() for group in groups)
    details = [
        f"One rank test compared {len(groups)} corners, over {passes:,} passes, by {measure.compared_by}."
    ]
    if differ:
        named = [
            f"{way} in {_ids(ids)}" for way, ids in zip(measure.ways, (higher, lower), strict=True) if ids
        ]
        standing = "; ".join(named) or "no single corner stands out"
        details.append(f"Allowing for {len(groups)} comparisons, {standing}.")
    else:
        details.append("More passes may yet show a small difference.")
    if left_out := [corner.id for corner in experiment.corners if corner.id not in by_corner]:
        details.append(f"Left out, as exhausted or short of {MIN_PASSES} passes: {_ids(left_out)}.")
    twins = None
    if measure.depth is not None:
        if differ:
            details.append("Going deep more often does not show better odds of a solution.")
        twins = _twins(experiment, by_corner)
        details.append(_twins_in_words(twins))
    finding = "differ" if differ else "do not differ"
    headline = f"The corners {finding} beyond noise in {measure.subject} ({_p(p_value)})."
    outcome: Outcome = "differ" if differ else "alike"
    return Verdict(outcome, headline, tuple(details), differ, p_value, higher, lower, twins, better)


def twin_pairs(experiment: Experiment) -> list[tuple[int, int]]:
    """Placements that differ only by a swap of corners which no pass has met.

    It is not enough that the threshold lies before them. What a pass spends beyond, where twins differ, it
    cannot spend at the threshold.
    """
    apart = parting(experiment.puzzle, experiment.settings.cells)
    if any(depths_reached(one) > apart.depth for corner in experiment.corners for one in corner.kept_passes):
        return []
    return [
        (one.id, other.id)
        for one, other in combinations(experiment.corners, 2)
        if apart.shared(one.tiles) == apart.shared(other.tiles)
    ]


def _twins(experiment: Experiment, groups: Groups) -> Twins | None:
    pairs = tuple(pair for pair in twin_pairs(experiment) if set(pair) <= groups.keys())
    if not pairs:
        return None
    means = {corner: mean_of(group) for corner, group in groups.items()}

    def gap(among: Iterable[tuple[int, int]]) -> float:
        return fmean(abs(means[a] - means[b]) for a, b in among) / (fmean(means.values()) or 1)

    statistic = sum(kruskal_wallis([groups[a], groups[b]]) for a, b in pairs)
    return Twins(pairs, chi_squared_tail(statistic, len(pairs)), gap(pairs), gap(combinations(means, 2)))


def _twins_in_words(twins: Twins | None) -> str:
    if twins is None:
        return "No twins serve as a control: none were compared, or the passes reach the far corners."
    finding = (
        f"differ ({_p(twins.p_value)}), as they will by chance 1 time in 20, so be wary"
        if twins.p_value < LEVEL
        else f"agree ({_p(twins.p_value)})"
    )
    return (
        f"The control: twins, which walk the same tree, {finding}."
        f" They lie {twins.gap:.0%} apart on average, and any two corners {twins.gap_of_all:.0%}."
    )


def _p(p_value: float) -> str:
    return "p < 0.0001" if p_value < 0.0001 else f"p = {p_value:.2g}"


def _ids(ids: Sequence[int]) -> str:
    return ("corners " if len(ids) > 1 else "corner ") + ", ".join(map(str, ids))
