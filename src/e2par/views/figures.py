"""The figures that a method may name in `Method.figures`, each with its form in every view of a run."""

from collections.abc import Callable
from typing import NamedTuple

from e2par.puzzle.score import full_score
from e2par.runs.summary import CornerSummary, Summary
from e2par.views.passes import scores_by_walk
from e2par.views.reports.score_forecast import next_scores, next_scores_text
from e2par.views.terminal import BOLD, GREEN, YELLOW, Terminal
from e2par.views.units import count, duration

LEADING, FOUND = f"{BOLD};{YELLOW}", f"{BOLD};{GREEN}"
WIDTHS_SHOWN = 4


class Figure(NamedTuple):
    """A view leaves it out where it has no form, or an empty one."""

    label: str = ""
    panel: Callable[[Summary, Terminal], str] | None = None  # on the dashboard
    log: Callable[[Summary], str] = lambda run: ""
    final: Callable[[Summary], str] = lambda run: ""  # it may have several lines
    headline: bool = False  # it opens a log line


def breaks(summary: Summary, corner: CornerSummary) -> int | None:
    """On the corner's best board. None until that is full."""
    full = len(corner.best) == len(summary.puzzle.tiles)
    return full_score(summary.puzzle) - corner.best_score if full else None


def worth_text(summary: Summary, corner: CornerSummary | None = None) -> str:
    """Such as "461 of 480, 19 breaks" or "207 of 256 tiles". By default, of the run's best board."""
    goal = summary.settings.goal
    return goal.in_full((corner or summary.best_corner).worth, goal.most(summary.puzzle))


def _passes(run: Summary, before: str = "") -> str:
    return f"{before}{run.passes:,}" if run.settings.in_passes else ""


def _exhausted(run: Summary, of: str) -> str:
    return f"{sum(corner.status == 'exhausted' for corner in run.corners)}{of}{len(run.corners)}"


def _best_score(run: Summary, terminal: Terminal) -> str:
    score = "-" if breaks(run, run.best_corner) is None else str(run.best_score)
    return f"{terminal.paint(score, LEADING)} of {full_score(run.puzzle)}"


def _breaks(run: Summary, terminal: Terminal) -> str:
    broken = breaks(run, run.best_corner)
    return terminal.paint("a solution!", FOUND) if broken == 0 else str(broken or "-")


def _record(run: Summary) -> str:
    if not (run.best_board and run.records):
        return ""
    if run.best_is_given:
        return f"{run.best_score}, the score of the board that was given"
    where = f", in corner {run.best_corner.id}" if run.settings.by_corner else ""
    return f"{run.best_score}, found at {duration(run.records[-1].seconds)}{where}"


def _gain(run: Summary) -> str:
    """Nothing until the gaps are filled."""
    return f"{run.gain:+}, from {run.given_score}" if run.best_corner.worth >= 0 else ""


def _fitted(n: int, run: Summary, terminal: Terminal) -> str:
    """In full while the placements, the greatest count, fit."""
    return f"{n:,}" if len(f"{run.placements:,}") <= terminal.width else count(n)


FIGURES = {
    "placements": Figure(
        "Placements",
        panel=lambda run, cell: cell.paint(_fitted(run.placements, run, cell), BOLD),
        log=lambda run: f"{count(run.placements)} placements",
        headline=True,
    ),
    "backtracks": Figure(
        "Backtracks",
        panel=lambda run, cell: _fitted(run.backtracks, run, cell),
        log=lambda run: f"{count(run.backtracks)} backtracks",
        final=lambda run: f"{run.backtracks:,}",
    ),
    "max_placed": Figure(
        "Max placed",
        panel=lambda run, cell: f"{cell.paint(str(run.max_placed), LEADING)} of {len(run.puzzle.tiles)}",
        log=lambda run: f"max placed {run.max_placed}/{len(run.puzzle.tiles)}",
        final=lambda run: f"{run.max_placed} of {len(run.puzzle.tiles)}",
    ),
    "solutions": Figure(
        "Solutions",
        panel=lambda run, cell: cell.paint(f"{run.solutions:,}", FOUND if run.solutions else BOLD),
        log=lambda run: f"solutions {run.solutions:,}",
        final=lambda run: f"{run.solutions:,}",
    ),
    "passes": Figure(
        "Passes",
        panel=lambda run, _: _passes(run) or "no restarts",
        log=lambda run: _passes(run, "passes ") + "".join(f" ({top})" for top in scores_by_walk(run, 4)[:1]),
        final=_passes,
    ),
    "exhausted": Figure(
        "Exhausted",
        panel=lambda run, _: _exhausted(run, " of "),
        log=lambda run: f"{_exhausted(run, '/')} corners exhausted" if run.settings.by_corner else "",
    ),
    "best_score": Figure(
        "Best score",
        panel=_best_score,
        log=lambda run: f"best score {worth_text(run)}" if run.best_board else "no full board yet",
        final=_record,
        headline=True,
    ),
    "breaks": Figure("Breaks", panel=_breaks),
    "found_at": Figure(
        "Found at", panel=lambda run, _: duration(run.records[-1].seconds) if run.records else "-"
    ),
    "scores": Figure("Scores", final=lambda run: "\n".join(scores_by_walk(run, 5)[:WIDTHS_SHOWN])),
    "gain": Figure(
        "Gain",
        panel=lambda run, _: _gain(run) or "-",
        log=lambda run: _gain(run) and f"gain {_gain(run)}",
        final=_gain,
    ),
    # While the run goes on it is a note, in `live/outlook.py`.
    "forecast": Figure("Forecast", final=lambda run: next_scores_text(next_scores(run)[:1])),
    "records": Figure(),  # a chart, in `live/charts.py`
    "depths": Figure(),  # likewise
    "board": Figure(),  # each better board is news, and is drawn in the log and the final summary
    "kernel": Figure(),  # named among the settings
}


def figures_of(summary: Summary) -> list[Figure]:
    return [FIGURES[name] for name in summary.settings.method.figures]
