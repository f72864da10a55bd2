"""Pools runs of one experiment, corner by corner, without counting a pass twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from e2par.errors import InputError
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.summary import CornerSummary, RunRecord
from e2par.search.goal import SCORE
from e2par.search.settings import Settings, first_difference
from e2par.search.walk import Walk
from e2par.stats.walks import Evidence, choose, numbered


@dataclass(frozen=True)
class PooledCorner:
    """One corner placement over all runs. The totals include unfinished passes, and those of every walk."""

    id: int
    tiles: tuple[int, ...]
    exhausted: bool  # then the counts are exact, and come from one run
    derived_from: int | None
    placements: int
    backtracks: int
    solutions: int
    max_placed: int
    placements_by_depth: tuple[int, ...]
    best: Board
    worth: int
    best_score: int
    # Of the walk that is compared. Histograms of its finished passes, ascending; the goal leaves one empty.
    by_max_placed: dict[int, int]
    by_score: dict[int, int]
    kept_passes: tuple[Pass, ...]

    @property
    def passes(self) -> int:
        return sum(self.by_max_placed.values()) + sum(self.by_score.values())

    def max_placed_at(self, share: float) -> int | None:
        return quantile(self.by_max_placed, share)


def quantile(histogram: Mapping[int, int], share: float) -> int | None:
    rank = share * sum(histogram.values())
    for value, passes in histogram.items():
        rank -= passes
        if rank <= 0:
            return value
    return None


@dataclass(frozen=True)
class Pool:
    runs: tuple[RunRecord, ...]
    corners: tuple[PooledCorner, ...]
    overlapped: bool  # some work was left out, because another run had done it too
    walks: tuple[Evidence, ...]  # that have a finished pass
    compared: Evidence | None

    @property
    def puzzle(self) -> Puzzle:
        return self.runs[0].summary.puzzle

    @property
    def settings(self) -> Settings:
        """The first run's. Its goal, its cells and its restart rule are those of every run."""
        return self.runs[0].summary.settings

    @property
    def scored(self) -> bool:
        return self.settings.goal is SCORE

    @property
    def lone_score(self) -> bool:
        """A score run of one tree, where there are walks to list and no corners to compare."""
        return self.scored and len(self.corners) < 2

    @property
    def pass_length(self) -> int | None:
        """The placements at which a compared pass ends, where that is the rule."""
        restart = self.compared.walk.restart if self.compared else self.settings.restart
        return restart.length if restart else None

    @property
    def in_shards(self) -> bool:
        """The counts are of shares of trees."""
        settings = [run.summary.settings for run in self.runs]
        return any(each.shard and not each.in_passes for each in settings) and not all(
            c.exhausted for c in self.corners
        )

    @property
    def best_corner(self) -> PooledCorner:
        return max(self.corners, key=_by_best)

    def placed_at(self, depth: int) -> int:
        """The tiles on the board, clues included, after a placement at this index of the profiles."""
        return len(self.puzzle.tiles) - len(self.corners[0].placements_by_depth) + depth + 1


class _Share(NamedTuple):
    """What one run holds of one corner."""

    settings: Settings
    row: CornerSummary
    walks: frozenset[Walk]  # that the run began, whether or not it finished a pass
    totals: dict[Walk, PassTotals]
    passes: dict[Walk, list[Pass]]

    @property
    def exhausted(self) -> bool:
        """A shard of a tree says so of its own share, but a pass that reaches its end has covered it all."""
        return self.row.status == "exhausted" and (self.settings.in_passes or not self.settings.shard)

    @property
    def finished(self) -> int:
        return sum(totals.passes for totals in self.totals.values())


def merge(runs: Sequence[RunRecord], walk: int | None = None) -> Pool:
    """`walk` is the number of the one to compare, in place of that with the most evidence."""
    if not runs:
        raise InputError("no run was given")
    for run in runs[1:]:
        _check_alike(runs[0], run)
    shares: dict[int, list[_Share]] = defaultdict(list)
    for run in runs:
        for share in _shares(run):
            shares[share.row.id].append(share)

    totals: dict[Walk, dict[int, PassTotals]] = defaultdict(lambda: defaultdict(PassTotals))
    passes: dict[tuple[Walk, int], list[Pass]] = defaultdict(list)
    for corner, held in shares.items():
        for each in {each for share in held for each in share.totals}:
            for share in _of_walk(held, each):
                totals[each][corner].add(share.totals[each])
                passes[each, corner] += share.passes[each]

    counted = {corner: _counted(shares[corner]) for corner in sorted(shares)}
    walks = numbered({each: dict(by_corner) for each, by_corner in totals.items()})
    compared = choose(walks, walk, sum(not held[0].exhausted for held in counted.values()))

    def pooled(corner: int) -> PooledCorner:
        own = compared and compared.totals.get(corner)
        kept = passes[compared.walk, corner] if compared else []
        return _add_up(shares[corner], counted[corner], own or PassTotals(), kept)

    overlapped = any(len(counted[corner]) < len(shares[corner]) for corner in shares)
    return Pool(tuple(runs), tuple(map(pooled, counted)), overlapped, walks, compared)


def _shares(run: RunRecord) -> Iterable[_Share]:
    # The first seed picks the passes, and makes no difference to them.
    alike = {walk: replace(walk, first_seed=0) for walk in run.series}
    settings, begun = run.summary.settings, frozenset(alike.values())
    shares = {row.id: _Share(settings, row, begun, {}, defaultdict(list)) for row in run.summary.corners}
    for walk, series in run.series.items():
        for corner, totals in series.totals.items():
            if totals.passes:
                shares[corner].totals.setdefault(alike[walk], PassTotals()).add(totals)
        for one in series.passes:
            shares[one.corner].passes[alike[walk]].append(one)
    return shares.values()


def _check_alike(first: RunRecord, other: RunRecord) -> None:
    traits = (run.summary.settings.traits(run.summary.puzzle) for run in (first, other))
    if name := first_difference(*traits):
        raise InputError(
            f"{other.summary.run} cannot be merged with {first.summary.run}: they differ in {name}"
        )


def _counted(shares: list[_Share]) -> list[_Share]:
    """Those whose totals add up. An exhausted tree holds all other work on it."""
    own = [share for share in shares if share.row.derived_from is None]
    for candidates in (own, shares):
        if exhausted := [share for share in candidates if share.exhausted]:
            return [max(exhausted, key=lambda share: share.finished)]
    # Passes measure progress only where they are all of one size.
    one_walk = len({walk for share in shares for walk in share.walks}) < 2
    return _distinct(own or shares, lambda share: (share.finished if one_walk else 0, share.row.placements))


def _beyond(shares: list[_Share], counted: list[_Share]) -> tuple[int, ...]:
    """By depth, the finished passes that the counted runs lack: another may have led in some walk."""
    profiles: list[Sequence[int]] = []
    for walk in () if counted[0].exhausted else {walk for share in shares for walk in share.totals}:
        lead, held = (
            add_profiles(share.totals[walk].placements_by_depth for share in _of_walk(some, walk))
            for some in (shares, counted)
        )
        if sum(lead) > sum(held):
            profiles += lead, [-n for n in held]
    return add_profiles(profiles)


def _of_walk(shares: list[_Share], walk: Walk) -> list[_Share]:
    return _distinct(
        [share for share in shares if walk in share.totals], lambda share: (share.totals[walk].passes,)
    )


def _distinct(shares: list[_Share], progress: Callable[[_Share], tuple[int, ...]]) -> list[_Share]:
    """Of runs that do the same work in the same sequence, the one that got furthest stands for all."""
    kept: list[_Share] = []
    for share in sorted(shares, key=progress, reverse=True):
        if not any(_may_repeat(share, other) for other in kept):
            kept.append(share)
    return kept


def _may_repeat(one: _Share, other: _Share) -> bool:
    ours, theirs = one.settings, other.settings
    if (ours.shuffle_first_pass or ours.in_passes) and one.row.seed != other.row.seed:
        return False
    if ours.in_passes and one.walks and other.walks and one.walks.isdisjoint(other.walks):
        return False
    # Shards keep apart only if they were dealt alike.
    return ours.shares != theirs.shares or not ours.own_shares.isdisjoint(theirs.own_shares)


def _by_best(corner: CornerSummary | PooledCorner) -> tuple[int, int]:
    return corner.worth, len(corner.best)


def _add_up(
    shares: list[_Share], counted: list[_Share], totals: PassTotals, passes: list[Pass]
) -> PooledCorner:
    rows, best = [share.row for share in counted], max((share.row for share in shares), key=_by_best)
    histogram, scored = dict(sorted(totals.by_worth.items())), shares[0].settings.goal is SCORE
    beyond = _beyond(shares, counted)
    return PooledCorner(
        id=rows[0].id,
        tiles=rows[0].tiles,
        exhausted=counted[0].exhausted,
        derived_from=rows[0].derived_from,
        placements=sum(row.placements for row in rows) + sum(beyond),
        backtracks=sum(row.backtracks for row in rows) + sum(beyond),
        # A run that is left out may have found more, in a pass that the others did not finish.
        solutions=max(sum(row.solutions for row in rows), *(share.row.solutions for share in shares)),
        max_placed=max(share.row.max_placed for share in shares),
        placements_by_depth=add_profiles([*(row.placements_by_depth for row in rows), beyond]),
        best=best.best,
        worth=best.worth,
        best_score=best.best_score,
        by_max_placed={} if scored else histogram,
        by_score=histogram if scored else {},
        # The bootstrap must not depend on the sequence in which runs are named or passes end.
        kept_passes=tuple(sorted(passes, key=lambda one: (one.number, one.seed))),
    )


def by_e2c(settings: Settings) -> bool:
    """Whether `e2c` made the run. One from before that was recorded shows it in a rule or a shuffle."""
    shuffled = settings.shuffle_first_pass and settings.shuffle_top_left
    return (
        settings.made_by == "e2c" or not shuffled or bool(settings.restart and settings.restart.name == "e2c")
    )


def add_profiles(profiles: Iterable[Sequence[int]]) -> tuple[int, ...]:
    return tuple(map(sum, zip_longest(*profiles, fillvalue=0)))
