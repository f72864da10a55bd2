"""Telling a newcomer to the official tiles which goal the records are for."""

from e2par.puzzle.official import recognise
from e2par.runs.summary import Summary


def goal_advice(summary: Summary) -> str:
    return summary.settings.goal.caveat if not summary.solutions and recognise(summary.puzzle) else ""
