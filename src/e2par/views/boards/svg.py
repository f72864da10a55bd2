"""A run as a picture."""

from e2par.formats.svg import captioned_svg
from e2par.runs.summary import Summary
from e2par.views.passes import scores_by_walk


def run_svg(summary: Summary) -> str:
    """Its best board, over its scores so far."""
    scores = scores_by_walk(summary)[:3]
    return captioned_svg(summary.puzzle, summary.best, [f"Scores at {line}" for line in scores])
