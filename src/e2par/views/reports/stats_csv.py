"""Per-corner statistics as CSV. Every field is a number, or empty where there is none."""

import csv
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, TextIO

from e2par.errors import InputError
from e2par.estimates.intervals import Interval
from e2par.stats.compare import Comparison
from e2par.stats.experiment import quantile

Per = Literal["corner", "pass", "depth", "score"]
Rows = Iterator[tuple[object, ...]]


def write_csv(comparison: Comparison, per: Per, out: TextIO) -> None:
    if per == "pass" and "per pass" not in comparison.measure.parts:
        raise InputError("a score run keeps no single passes; --per score counts them by score")
    if per == "score" and "per score" not in comparison.measure.parts:
        raise InputError("--per score is only for a run with --goal score")
    rows = {"corner": _corners, "pass": _passes, "depth": _depths, "score": _scores}[per]
    csv.writer(out, lineterminator="\n").writerows(rows(comparison))


def _bounds(interval: Interval[float] | Interval[Decimal] | None) -> list[str | None]:
    return [f"{value:.6g}" for value in interval] if interval else [None] * 3


def _corners(comparison: Comparison) -> Rows:
    ranking = comparison.ranking
    places = {place.id: place for place in ranking.places} if ranking else {}
    yield (
        *("id", "top_left", "top_right", "bottom_left", "bottom_right", "exhausted", "derived_from"),
        *("passes", "placements", "backtracks", "solutions", "max_placed"),
        *("max_placed_min", "max_placed_q1", "max_placed_median", "max_placed_q3"),
        *("mean_max_placed", "mean_max_placed_low", "mean_max_placed_high"),
        *("threshold", "deep_arrivals_per_billion", "deep_arrivals_low", "deep_arrivals_high"),
        *("best_score", "mean_score", "mean_score_low", "mean_score_high"),
        *("rank", "tied", "tree_placements", "tree_placements_low", "tree_placements_high"),
        *("expected_solutions", "placements_per_solution", "per_solution_low", "per_solution_high"),
    )
    for corner in comparison.corners:
        place = places.get(corner.id)
        size = place.size if place else None
        tree, cost = (size.placements, size.placements_per_solution) if size else (None, None)
        yield (
            *(corner.id, *(corner.tiles or [None] * 4), int(corner.exhausted), corner.derived_from),
            *(corner.passes, corner.placements, corner.backtracks, corner.solutions, corner.max_placed),
            *(quantile(comparison.by_max_placed(corner), at) for at in (0, 0.25, 0.5, 0.75)),
            *_bounds(comparison.mean_max_placed.get(corner.id)),
            *(comparison.threshold, *_bounds(comparison.means("deep_arrivals_per_billion").get(corner.id))),
            *(corner.best_score, *_bounds(comparison.means("mean_score").get(corner.id))),
            *(place and place.rank, place and int(place.tied), *_bounds(tree)),
            *(size and f"{size.solutions:.6g}", *_bounds(cost)),
        )


def _scores(comparison: Comparison) -> Rows:
    yield "id", "walk", "width", "score", "passes"
    for corner in comparison.corners:
        for each in comparison.experiment.walks:
            if totals := each.totals.get(corner.id):
                for score, passes in sorted(totals.by_worth.items()):
                    yield corner.id, each.number, each.walk.width, score, passes


def _passes(comparison: Comparison) -> Rows:
    yield "id", "pass", "seed", "placements", "max_placed", "threshold", "deep_arrivals"
    depth, threshold = comparison.measure.depth, comparison.threshold
    for corner in comparison.corners:
        for one in corner.kept_passes:
            profile = one.placements_by_depth
            arrivals = None if depth is None else profile[depth]
            yield corner.id, one.number, one.seed, sum(profile), one.worth, threshold, arrivals


def _depths(comparison: Comparison) -> Rows:
    yield "id", "depth", "placed", "placements", "passes_ending_here"
    for corner in comparison.corners:
        for depth, placements in enumerate(corner.placements_by_depth):
            placed = comparison.experiment.placed_at(depth)
            yield corner.id, depth + 1, placed, placements, comparison.by_max_placed(corner).get(placed, 0)
