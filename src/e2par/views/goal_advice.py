"""Telling a newcomer to the official tiles which goal the records are for."""

from e2par.puzzle.official import recognise
from e2par.runs.summary import Summary
from e2par.search.goal import SOLVE


def goal_advice(summary: Summary) -> str:
    if summary.settings.goal is not SOLVE or summary.solutions or not recognise(summary.puzzle):
        return ""
    return "This search takes only flawless boards. For a high score, such as the records, use --goal score."
