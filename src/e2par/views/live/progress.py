"""How far a run and its corners have got."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from e2par.runs.summary import CornerSummary, Summary
from e2par.views.units import duration

Sizes = Mapping[int, float]
"""The expected placements in each corner's tree, by corner id."""

NEARLY = 0.99  # the most that an estimate may claim


Whole = Literal["tree", "budget", "passes", "tiles"]


class Progress(NamedTuple):
    of: Whole
    fraction: float
    label: str
    seconds_left: float | None = None

    def __str__(self) -> str:
        if self.of == "tiles":
            return f"{self.label} tiles"
        guess = "about " if self.of == "tree" else ""
        left = "" if self.seconds_left is None else f", {guess}{duration(self.seconds_left)} left"
        return f"{self.label} of the {self.of}{left}"


def _goal(summary: Summary, sizes: Sizes, corner: CornerSummary) -> float:
    """The placements at which a corner should be done."""
    if corner.status == "exhausted" or corner.derived_from is not None:
        return corner.placements
    return max(sizes.get(corner.id, summary.settings.placements or 0), corner.placements)


def _part(of: Whole, done: float, goal: float, ended: bool, left: float) -> Progress:
    fraction = 1.0 if ended else min(done / max(goal, 1), NEARLY if of == "tree" else 1)
    return Progress(of, fraction, f"{int(fraction * 100)}%", max(left, 1) if left and not ended else None)


def _depth(summary: Summary, placed: int) -> Progress:
    tiles = len(summary.puzzle.tiles)
    return Progress("tiles", placed / tiles, f"{placed}/{tiles}")


def corner_progress(summary: Summary, sizes: Sizes) -> list[Progress]:
    """For each corner. A corner that has outrun its estimate has no time left to show."""
    goals = [_goal(summary, sizes, corner) for corner in summary.corners]
    rests = [goal - corner.placements for goal, corner in zip(goals, summary.corners, strict=True)]
    rows = []
    for corner, goal, rest in zip(summary.corners, goals, rests, strict=True):
        ended = corner.status == "exhausted"
        # Corners advance level, so each of the others takes as much again, or what it still needs.
        running = summary.rate and corner.status == "running"
        left = sum(min(rest, other) for other in rests) / summary.rate if running else 0
        if corner.id in sizes or (sizes and ended):
            rows.append(_part("tree", corner.placements, goal, ended, left))
        elif summary.settings.placements:
            rows.append(_part("budget", corner.placements, goal, ended, left))
        else:
            rows.append(_depth(summary, corner.max_placed))
    return rows


def run_progress(summary: Summary, sizes: Sizes) -> Progress:
    if limit := summary.settings.passes:
        done = [min(c.passes, limit) for c in summary.corners if c.derived_from is None]
        return _part("passes", sum(done), limit * len(done), False, 0)
    unfinished = [c for c in summary.corners if c.status != "exhausted" and c.derived_from is None]
    sized = bool(sizes) and all(corner.id in sizes for corner in unfinished)
    if not sized and not summary.settings.placements:
        return _depth(summary, summary.max_placed)
    goal = sum(_goal(summary, sizes if sized else {}, corner) for corner in summary.corners)
    left = (goal - summary.placements) / summary.rate if summary.rate and summary.status == "running" else 0
    return _part("tree" if sized else "budget", summary.placements, goal, not unfinished, left)
