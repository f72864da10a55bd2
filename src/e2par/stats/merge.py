"""Pools runs of one experiment, corner by corner, without counting a seed twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from e2par.errors import InputError
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.summary import CornerSummary, RunRecord
from e2par.search.settings import Settings


@dataclass(frozen=True)
class PooledCorner:
    """One corner placement over all runs. The totals include unfinished passes."""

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
    by_max_placed: dict[int, int]  # a histogram of all finished passes, in ascending order
    kept_passes: tuple[Pass, ...]

    @property
    def passes(self) -> int:
        return sum(self.by_max_placed.values())

    def max_placed_at(self, share: float) -> int | None:
        """A quantile of max placed over the finished passes."""
        rank = share * self.passes
        for placed, passes in self.by_max_placed.items():
            rank -= passes
            if rank <= 0:
                return placed
        return None


@dataclass(frozen=True)
class Pool:
    runs: tuple[RunRecord, ...]
    corners: tuple[PooledCorner, ...]
    overlapped: bool  # some work was left out, because another run had done it too

    @property
    def puzzle(self) -> Puzzle:
        return self.runs[0].summary.puzzle

    @property
    def settings(self) -> Settings:
        """The first run's. Its cells and its restart rule are those of every run."""
        return self.runs[0].summary.settings

    @property
    def pass_length(self) -> int | None:
        """The placements in a finished pass, where all have the same."""
        return self.settings.restart.length if self.settings.restart else None

    def placed_at(self, depth: int) -> int:
        """The tiles on the board, clues included, after a placement at this index of the profiles."""
        return len(self.puzzle.tiles) - len(self.corners[0].placements_by_depth) + depth + 1


class _Share(NamedTuple):
    """What one run holds of one corner."""

    run_seed: int | None  # None where nothing is shuffled, so that all runs walk alike
    row: CornerSummary
    totals: PassTotals
    passes: list[Pass]


def merge(runs: Sequence[RunRecord]) -> Pool:
    if not runs:
        raise InputError("no run was given")
    for run in runs[1:]:
        _check_alike(runs[0], run)
    shares: dict[int, list[_Share]] = defaultdict(list)
    for run in runs:
        passes = defaultdict(list)
        for one in run.passes:
            passes[one.corner].append(one)
        settings = run.summary.settings
        seed = settings.seed if settings.shuffle_first_pass or settings.restart else None
        for row in run.summary.corners:
            totals = run.pass_totals.get(row.id, PassTotals())
            shares[row.id].append(_Share(seed, row, totals, passes[row.id]))
    counted = {corner: _distinct(shares[corner]) for corner in sorted(shares)}
    return Pool(
        tuple(runs),
        tuple(map(_add_up, counted.values())),
        overlapped=any(len(counted[corner]) < len(shares[corner]) for corner in shares),
    )


def _check_alike(first: RunRecord, other: RunRecord) -> None:
    def traits(run: RunRecord) -> list[tuple[str, object]]:
        puzzle, settings = run.summary.puzzle, run.summary.settings
        return [
            *settings.traits(puzzle),
            ("search version", run.search_version),
        ]

    for (name, ours), (_, theirs) in zip(traits(first), traits(other), strict=True):
        if ours != theirs:
            raise InputError(
                f"{other.summary.run} cannot be merged with {first.summary.run}: they differ in {name}"
            )


def _distinct(shares: list[_Share]) -> list[_Share]:
    """Leave out work that was done twice.

    An exhausted tree holds all other work on it. Runs with one seed walk the same passes in the same
    sequence, so the one that got furthest stands for them.
    """
    ranked = sorted(
        shares,
        key=lambda share: (share.row.derived_from is None, share.totals.passes, share.row.placements),
    )
    if exhausted := [share for share in ranked if share.row.status == "exhausted"]:
        return exhausted[-1:]
    if ranked[-1].row.derived_from is None:
        ranked = [share for share in ranked if share.row.derived_from is None]
    return list({share.run_seed: share for share in ranked}.values())


def _add_up(shares: list[_Share]) -> PooledCorner:
    rows = [share.row for share in shares]
    histogram = sum((Counter(share.totals.by_worth) for share in shares), Counter[int]())
    return PooledCorner(
        id=rows[0].id,
        tiles=rows[0].tiles,
        exhausted=rows[0].status == "exhausted",
        derived_from=rows[0].derived_from,
        placements=sum(row.placements for row in rows),
        backtracks=sum(row.backtracks for row in rows),
        solutions=sum(row.solutions for row in rows),
        max_placed=max(row.max_placed for row in rows),
        placements_by_depth=add_profiles(row.placements_by_depth for row in rows),
        best=max((row.best for row in rows), key=len),
        by_max_placed=dict(sorted(histogram.items())),
        kept_passes=tuple(sorted((one for share in shares for one in share.passes), key=_pass_order)),
    )


def _pass_order(one: Pass) -> tuple[int, int]:
    """The bootstrap must not depend on the sequence in which runs are named or passes end."""
    return one.number, one.seed


def add_profiles(profiles: Iterable[Sequence[int]]) -> tuple[int, ...]:
    return tuple(map(sum, zip_longest(*profiles, fillvalue=0)))
