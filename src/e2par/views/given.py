"""Telling what a run found from what it was given."""

from e2par.puzzle.score import check_laid
from e2par.runs.summary import Summary


def given_score(summary: Summary) -> int | None:
    """Of the board that the run began with, if any."""
    board = summary.settings.start or (summary.puzzle.borrowed and summary.puzzle.clues)
    return check_laid(summary.puzzle, board).score if board else None


def only_given(summary: Summary) -> bool:
    """The run's best is no better than the board that it began with."""
    return summary.best_score == given_score(summary)
