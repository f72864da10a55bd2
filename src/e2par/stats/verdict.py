"""Whether the corners differ beyond noise. The pass is the sample, and its deep arrivals the measure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean, median_high
from typing import Literal

from e2par.puzzle.corners import corner_cells
from e2par.puzzle.model import SIDES
from e2par.runs.passes import Pass
from e2par.search.order import searched
from e2par.stats.merge import Pool, PooledCorner
from e2par.stats.ranks import chi_squared_tail, kruskal_wallis, rank_scores

LEVEL = 0.05
MIN_PASSES = 5  # a corner; with fewer, H is too far from chi-squared

Outcome = Literal["differ", "alike", "exact", "too few passes", "no passes", "unequal passes", "one tree"]
Arrivals = Mapping[int, Sequence[int]]  # by corner id, one count a pass


@dataclass(frozen=True)
class Twins:
    """The control: placements that only swap the two far corners, and so walk the same tree."""

    pairs: tuple[tuple[int, int], ...]
    p_value: float
    gap: float  # the mean difference in deep arrivals within a pair, as a share of the mean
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

    @property
    def text(self) -> str:
        return " ".join((self.headline, *self.details))


def threshold_depth(pool: Pool) -> int | None:
    """The deepest index of the profiles that half of all passes reach, whatever their corners."""
    passes = [one for corner in pool.corners for one in corner.kept_passes]
    if not passes or pool.pass_length is None:
        return None
    return median_high((*one.placements_by_depth, 0).index(0) for one in passes) - 1


def deep_arrivals(passes: Iterable[Pass], depth: int) -> list[int]:
    return [one.placements_by_depth[depth] for one in passes]


def judge(pool: Pool, depth: int | None) -> Verdict:
    """The verdict, given the pool's threshold depth."""
    if len(pool.corners) < 2:
        return Verdict("one tree", "There are no corner placements to compare.")
    unfinished = [corner for corner in pool.corners if not corner.exhausted]
    if not unfinished:
        return _exact(pool.corners)
    if pool.settings.restart is None:
        why = "Without restarts, a corner's counts measure one random opening. Sweep with --restart."
        return Verdict("no passes", "There are too few passes to tell whether the corners differ.", (why,))
    if pool.pass_length is None:
        why = "Only passes of equal length can be compared. Sweep with --restart."
        return Verdict("unequal passes", "These passes cannot tell whether the corners differ.", (why,))
    ready = [corner for corner in unfinished if len(corner.kept_passes) >= MIN_PASSES]
    if depth is None or len(ready) < max(2, len(unfinished) / 2):
        why = f"A corner needs {MIN_PASSES} finished passes; {len(ready)} of {len(pool.corners)} have them."
        headline = "There are too few passes to tell whether the corners differ."
        return Verdict("too few passes", headline, (why,))
    return _tested(pool, depth, {corner.id: deep_arrivals(corner.kept_passes, depth) for corner in ready})


def _exact(corners: Sequence[PooledCorner]) -> Verdict:
    def spread(counts: list[int]) -> str:
        return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"

    sizes = [corner.placements for corner in corners if corner.derived_from is None]
    solutions = [corner.solutions for corner in corners]
    detail = f"Placements in a searched corner: {spread(sizes or [0])}. Solutions: {spread(solutions)}."
    differ = len(set(sizes)) > 1 or len(set(solutions)) > 1
    return Verdict("exact", "Every corner is exhausted, so the counts are exact.", (detail,), differ)


def _tested(pool: Pool, depth: int, arrivals: Arrivals) -> Verdict:
    groups = list(arrivals.values())
    p_value = chi_squared_tail(kruskal_wallis(groups), len(groups) - 1)
    differ = p_value < LEVEL
    # Corners are named only after the test of them all, and then with Bonferroni's allowance.
    outliers = {
        corner: z
        for corner, z in zip(arrivals, rank_scores(groups), strict=True)
        if differ and chi_squared_tail(z * z, 1) < LEVEL / len(groups)
    }
    higher = tuple(corner for corner, z in outliers.items() if z > 0)
    lower = tuple(corner for corner, z in outliers.items() if z < 0)
    twins = _twins(pool, depth, arrivals)

    finding = "The corners differ beyond noise" if differ else "The corners do not differ beyond noise"
    details = [
        f"One rank test compared {len(groups)} corners, over {sum(map(len, groups)):,} passes,"
        f" by how often a pass reaches {pool.placed_at(depth)} tiles."
    ]
    if differ:
        ways = (("more", higher), ("less", lower))
        named = [f"it happens {how} often in {_ids(ids)}" for how, ids in ways if ids]
        standing = "; ".join(named) or "no single corner stands out"
        details.append(f"Allowing for {len(groups)} comparisons, {standing}.")
        details.append("Going deep more often does not show better odds of a solution.")
    else:
        details.append("More passes may yet show a small difference.")
    if left_out := [corner.id for corner in pool.corners if corner.id not in arrivals]:
        details.append(f"Left out, as exhausted or short of {MIN_PASSES} passes: {_ids(left_out)}.")
    details.append(twins_in_words(twins))
    outcome: Outcome = "differ" if differ else "alike"
    return Verdict(
        outcome, f"{finding} ({_p(p_value)}).", tuple(details), differ, p_value, higher, lower, twins
    )


def twin_pairs(pool: Pool, depth: int) -> list[tuple[int, int]]:
    """Placements that differ only by a swap of corners that the search has not met by this depth."""
    puzzle = pool.puzzle
    corners = corner_cells(puzzle)
    cells = [cell for cell in searched(puzzle, pool.settings.cells) if cell not in corners]

    def first_met(corner: int) -> int:
        beside = {puzzle.neighbour(corners[corner], side) for side in SIDES}
        return next((index for index, cell in enumerate(cells) if cell in beside), len(cells))

    *near, far, _ = sorted(range(4), key=first_met)
    if first_met(far) <= depth:
        return []
    return [
        (one.id, other.id)
        for one, other in combinations(pool.corners, 2)
        if all(one.tiles[corner] == other.tiles[corner] for corner in near)
    ]


def _twins(pool: Pool, depth: int, arrivals: Arrivals) -> Twins | None:
    pairs = tuple(pair for pair in twin_pairs(pool, depth) if set(pair) <= arrivals.keys())
    if not pairs:
        return None
    means = {corner: fmean(counts) for corner, counts in arrivals.items()}

    def gap(among: Iterable[tuple[int, int]]) -> float:
        return fmean(abs(means[a] - means[b]) for a, b in among) / (fmean(means.values()) or 1)

    statistic = sum(kruskal_wallis([arrivals[a], arrivals[b]]) for a, b in pairs)
    return Twins(pairs, chi_squared_tail(statistic, len(pairs)), gap(pairs), gap(combinations(means, 2)))


def twins_in_words(twins: Twins | None) -> str:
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
