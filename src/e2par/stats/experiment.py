"""The runs of one experiment as statistics take them: joined, and with one walk to compare."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from e2par.puzzle.model import Puzzle
from e2par.runs.merging import joined
from e2par.runs.passes import Pass, PassTotals
from e2par.runs.summary import CornerSummary, RunRecord
from e2par.search.settings import Settings
from e2par.search.walk import Walk
from e2par.stats.walks import Evidence, choose, numbered


@dataclass(frozen=True, kw_only=True, repr=False)
class CornerTotals(CornerSummary):
    """One corner placement over all runs. The totals include unfinished passes, and those of every walk."""

    by_worth: dict[int, int]  # ascending. Like `passes`, it is of the walk that is compared
    kept_passes: tuple[Pass, ...]

    @property
    def exhausted(self) -> bool:
        """Then the counts are exact."""
        return self.status == "exhausted"


def quantile(histogram: Mapping[int, int], fraction: float) -> int | None:
    rank = fraction * sum(histogram.values())
    for value, passes in histogram.items():
        rank -= passes
        if rank <= 0:
            return value
    return None


@dataclass(frozen=True)
class Experiment:
    runs: tuple[RunRecord, ...]
    corners: tuple[CornerTotals, ...]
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

    def shows(self, figure: str) -> bool:
        return self.runs[0].summary.shows(figure)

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
    def best_corner(self) -> CornerTotals:
        return max(self.corners, key=_by_best)

    def placed_at(self, depth: int) -> int:
        """The tiles on the board, clues included, after a placement at this index of the profiles."""
        return len(self.puzzle.tiles) - len(self.corners[0].placements_by_depth) + depth + 1


def experiment_of(runs: Sequence[RunRecord], walk: int | None = None) -> Experiment:
    """`walk` is the number of the one to compare, in place of that with the most evidence."""
    given = [row for run in runs for row in run.summary.corners]
    ledger = joined(runs, tuple({row.id for row in given}))
    rows = ledger.corner_summaries()
    totals = defaultdict[Walk, dict[int, PassTotals]](dict)
    for corner, account in ledger.accounts.items():
        for each, track in account.tracks.items():
            if track.totals.passes:
                totals[each][corner] = track.totals
    walks = numbered(totals)
    compared = choose(walks, walk, sum(row.status != "exhausted" for row in rows))

    def pooled(row: CornerSummary) -> CornerTotals:
        best = max((each for each in given if each.id == row.id), key=_by_best)
        work = [w for w in ledger.accounts[row.id].work.values() if compared and w.walk == compared.walk]
        histogram = dict(sorted(row.passes_by_walk[work[0].walk].items())) if work else {}
        found = {name: getattr(best, name) for name in ("seed", "best", "worth", "best_score", "max_placed")}
        values: dict[str, Any] = vars(row) | found | {"passes": sum(histogram.values())}
        return CornerTotals(
            **values,
            by_worth=histogram,
            # The bootstrap must not depend on the sequence in which runs are named or passes end.
            kept_passes=tuple(sorted(one for each in work for one in each.passes)),
        )

    overlapped = sum(row.placements for row in rows) < sum(row.placements for row in given)
    return Experiment(tuple(runs), tuple(map(pooled, rows)), overlapped, walks, compared)


def _by_best(corner: CornerSummary) -> tuple[int, int]:
    return corner.worth, len(corner.best)
