"""Tree sizes, and the time to search them, as text."""

from decimal import Decimal
from math import ceil

from e2par.estimates.estimate import Estimate
from e2par.views import units
from e2par.views.reports.forecast import time_text
from e2par.views.reports.ranking import advice_text, ranking_text
from e2par.views.text import aligned, many, paragraphs, plain

_PROFILE_ROWS = 12
_BAR = 40


def estimate_text(estimate: Estimate) -> str:
    blocks = [paragraphs(opening(estimate)), _profile(estimate.theory.widths)]
    if ranking := estimate.ranking:
        blocks += ranking_text(ranking), paragraphs(closing(estimate)), advice_text(ranking)
    else:
        blocks.append(paragraphs(closing(estimate)))
    return "\n\n".join(filter(None, blocks))


def opening(estimate: Estimate) -> list[str]:
    puzzle, theory = estimate.puzzle, estimate.theory
    clues = many(len(puzzle.clues), "clue", zero="no")
    return [
        f"{plain(puzzle.name)}: {puzzle.columns}x{puzzle.rows}, {clues}, order {plain(estimate.order)}.",
        f"Complex theory expects {units.significant(theory.solutions, 5)} solutions by chance,"
        f" and {units.significant(theory.placements, 5)} placements with no corner split.",
    ]


def closing(estimate: Estimate) -> list[str]:
    total, seconds = estimate.placements, estimate.seconds_to_exhaust
    if all(corner.exact for corner in estimate.corners):
        size = f"exactly {total.estimate:,.0f} placements"
    else:
        middle, low, high = map(units.significant, (total.estimate, total.low, total.high))
        size = f"{middle} placements ({low} to {high})"
    speed = f", at {units.rate(estimate.rate)} on {many(estimate.workers, 'worker')}"
    if seconds < 1:  # a tiny tree's rate is mostly overhead
        speed = ""
    lines = [f"A sweep of every corner has {size}.", f"Exhausting it would take {time_text(seconds)}{speed}."]
    if seconds >= 1 and estimate.placements_with_symmetry < total.estimate:
        derived = time_text(estimate.seconds_with_symmetry)
        lines.append(f"With turns and copies derived by symmetry: {derived}.")
    if (first := estimate.seconds_to_first_solution) is None:
        return [*lines, "It has no solution."]
    return [*lines, f"Expect a first solution in {time_text(first)}."]


def _profile(widths: tuple[Decimal, ...]) -> str:
    """Some depths, the widest and the last among them, with bars on a log scale."""
    if not widths:
        return ""
    peak, stride = max(widths), ceil(len(widths) / _PROFILE_ROWS)
    depths = sorted({*range(stride - 1, len(widths), stride), widths.index(peak), len(widths) - 1})

    def bar(width: Decimal) -> str:
        return "#" * round(_BAR * width.log10() / peak.log10()) if width > 1 else ""

    rows = ([str(depth + 1), units.significant(widths[depth]), bar(widths[depth])] for depth in depths)
    return aligned(["depth", "width by theory", ""], rows)
