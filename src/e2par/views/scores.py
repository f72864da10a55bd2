"""A run's best board and its passes, in the words that the dashboard, the log and the summary share."""

from collections.abc import Mapping

from e2par.puzzle.score import full_score
from e2par.runs.summary import CornerSummary, Summary
from e2par.search.goal import SCORE
from e2par.search.walk import Walk
from e2par.stats.walks import weightiest
from e2par.views.text import many


def scoring(summary: Summary) -> bool:
    return summary.settings.goal is SCORE


def breaks(summary: Summary, corner: CornerSummary) -> int | None:
    """On the corner's best board. None until that is full."""
    full = len(corner.best) == len(summary.puzzle.tiles)
    return full_score(summary.puzzle) - corner.best_score if full else None


def worth_text(summary: Summary, corner: CornerSummary) -> str:
    """Such as "461 of 480, 19 breaks" or "207 of 256 tiles"."""
    if not scoring(summary):
        return f"{corner.max_placed} of {len(summary.puzzle.tiles)} tiles"
    if (count := breaks(summary, corner)) is None:
        return "no full board yet"
    rest = many(count, "break") if count else "a solution"
    return f"{corner.best_score} of {full_score(summary.puzzle)}, {rest}"


def main_walk(summary: Summary) -> Walk | None:
    """The one that `stats` would compare."""
    passes = {
        walk: [sum(corner.passes_by_walk.get(walk, {}).values()) for corner in summary.corners]
        for walk in summary.passes_by_walk
    }
    return weightiest(passes, sum(corner.status != "exhausted" for corner in summary.corners))


def tally(passes: Mapping[int, int]) -> list[str]:
    """The best first: "462", "461 x3"."""
    return [f"{worth} x{n:,}" if n > 1 else str(worth) for worth, n in sorted(passes.items(), reverse=True)]


def scores_by_walk(summary: Summary, most: int = 8) -> list[str]:
    """The widest first, each with its `most` best scores: "width 4,096: 462, 461 x3"."""
    lines = []
    for walk, passes in sorted(summary.passes_by_walk.items(), key=lambda item: -(item[0].width or 0)):
        scores, width = tally(passes), walk.width
        if lower := sum(passes[score] for score in sorted(passes)[:-most]):
            scores[most:] = [f"{lower:,} lower"]
        lines.append(f"{f'width {width:,}' if width else walk.engine}: {', '.join(scores)}")
    return lines
