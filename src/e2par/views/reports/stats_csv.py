"""Per-corner statistics as CSV. Every field is a number, or empty where there is none."""

import csv
from collections.abc import Iterator
from typing import Literal, TextIO

from e2par.estimates.intervals import Interval
from e2par.stats.compare import Comparison

Per = Literal["corner", "pass", "depth"]
Rows = Iterator[tuple[object, ...]]


def write_csv(comparison: Comparison, per: Per, out: TextIO) -> None:
    rows = {"corner": _corners, "pass": _passes, "depth": _depths}[per]
    csv.writer(out, lineterminator="\n").writerows(rows(comparison))


def _corners(comparison: Comparison) -> Rows:
    def bounds(interval: Interval[float] | None) -> list[str | None]:
        return [f"{value:.6g}" for value in interval] if interval else [None] * 3

    yield (
        *("id", "top_left", "top_right", "bottom_left", "bottom_right", "exhausted", "derived_from"),
        *("passes", "placements", "backtracks", "solutions", "max_placed"),
        *("max_placed_min", "max_placed_q1", "max_placed_median", "max_placed_q3"),
        *("mean_max_placed", "mean_max_placed_low", "mean_max_placed_high"),
        *("threshold", "deep_arrivals_per_billion", "deep_arrivals_low", "deep_arrivals_high"),
    )
    for corner in comparison.corners:
        yield (
            *(corner.id, *(corner.tiles or [None] * 4), int(corner.exhausted), corner.derived_from),
            *(corner.passes, corner.placements, corner.backtracks, corner.solutions, corner.max_placed),
            *map(corner.max_placed_at, (0, 0.25, 0.5, 0.75)),
            *bounds(comparison.mean_max_placed.get(corner.id)),
            *(comparison.threshold, *bounds(comparison.arrivals_per_billion.get(corner.id))),
        )


def _passes(comparison: Comparison) -> Rows:
    yield "id", "pass", "seed", "placements", "max_placed", "threshold", "deep_arrivals"
    for corner in comparison.corners:
        for one in corner.kept_passes:
            profile = one.placements_by_depth
            arrivals = None if comparison.depth is None else profile[comparison.depth]
            yield (
                corner.id,
                one.number,
                one.seed,
                sum(profile),
                one.max_placed,
                comparison.threshold,
                arrivals,
            )


def _depths(comparison: Comparison) -> Rows:
    yield "id", "depth", "placed", "placements", "passes_ending_here"
    for corner in comparison.corners:
        for depth, placements in enumerate(corner.placements_by_depth):
            placed = comparison.pool.placed_at(depth)
            yield corner.id, depth + 1, placed, placements, corner.by_max_placed.get(placed, 0)
