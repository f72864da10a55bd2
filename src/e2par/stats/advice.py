"""The ranking of a run's corners, and the command that acts on it."""

from dataclasses import replace
from decimal import Decimal

from e2par.estimates.intervals import Interval
from e2par.estimates.ranking import Observed, Ranking, ranges, rank
from e2par.estimates.sizes import CornerEstimate, quick_estimates
from e2par.runs.summary import Summary
from e2par.search.order import scan
from e2par.search.theory import best_scan
from e2par.search.trees import trees_of
from e2par.stats.experiment import CornerTotals, Experiment
from e2par.stats.verdict import Verdict


def ranking_of(experiment: Experiment, verdict: Verdict, observed: Observed, repeats: int) -> Ranking | None:
    """Of the corners that are searched, if there are two. With no repeats, trees are not sized."""
    corners = [corner for corner in experiment.corners if corner.derived_from is None]
    if len(corners) < 2 or not experiment.settings.by_corner:
        return None
    sizes = _sizes(experiment, corners, repeats) if repeats else []
    exhausted = {corner.id for corner in corners if corner.exhausted}
    ranking = rank({corner.id: corner.tiles for corner in corners}, sizes, observed, exhausted)
    summaries = [run.summary for run in experiment.runs]
    if any(summary.status == "solved" for summary in summaries):
        return replace(ranking, back=(), advice="The puzzle is solved, so there is no corner to back.")
    if experiment.in_shards and all(summary.status == "exhausted" for summary in summaries):
        return replace(
            ranking, back=(), advice="Nothing is left of these shards, so merge them with the rest."
        )
    if not ranking.back:
        return ranking
    left = tuple(corner.id for corner in corners if not corner.exhausted)
    if experiment.settings.find_all:
        ranking = replace(ranking, back=left, advice="A count of all solutions needs every corner, so go on.")
    elif verdict.outcome == "too few passes" and len(ranking.back) < len(left):
        ranking = replace(ranking, back=left, advice="It is too early to choose corners, so search them all.")
    fullest = max(summaries, key=lambda summary: sum(row.id in ranking.back for row in summary.corners))
    return replace(ranking, command=_resume(fullest, ranking.back))


def _sizes(experiment: Experiment, corners: list[CornerTotals], repeats: int) -> list[CornerEstimate]:
    sizes = [_counted(corner) for corner in corners if corner.exhausted]
    if unknown := tuple(corner.id for corner in corners if not corner.exhausted):
        # A score run has no fill order, so it gets the trees that `estimate` would size.
        cells = experiment.settings.cells or scan(experiment.puzzle, best_scan(experiment.puzzle))
        trees = trees_of(
            experiment.puzzle, replace(experiment.settings, cells=cells, corners=unknown, symmetry=False)
        )
        sizes += quick_estimates(experiment.puzzle, trees, repeats)
    return sizes


def _counted(corner: CornerTotals) -> CornerEstimate:
    size = Interval(*[Decimal(corner.placements)] * 3)
    return CornerEstimate(corner.id, corner.tiles, size, 0, True, Decimal(corner.solutions), corner.id)


def _resume(summary: Summary, back: tuple[int, ...]) -> tuple[str, ...]:
    """A limit that the run has reached is raised, or it would stop at once."""
    settings, rows = summary.settings, [row for row in summary.corners if row.id in back]
    words = ["e2par", "resume", str(summary.run)]
    if len(rows) < sum(row.derived_from is None and row.status != "exhausted" for row in summary.corners):
        words += ["--corners", ranges(row.id for row in rows)]
    for name in ("placements", "passes"):
        limit, done = getattr(settings, name), max(getattr(row, name) for row in rows)
        if limit and done >= limit:
            words += [f"--{name}", str(limit << (done // limit).bit_length())]
    if summary.status == "reached":
        words += ["--target", str(summary.best_score + 1)]
    return tuple(words)
