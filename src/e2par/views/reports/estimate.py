"""Tree sizes, and the time to search them, as text."""

from decimal import Decimal
from math import ceil

from e2par.estimates.estimate import CornerEstimate, Estimate
from e2par.estimates.forecast import Forecast, seconds_to_search, to_first_solution
from e2par.views import units
from e2par.views.text import aligned, many, paragraphs, plain

_PROFILE_ROWS = 12
_BAR = 40


def forecast_line(forecast: Forecast, rate: float, done: int = 0) -> str:
    """At the rate that a run measures, after the placements that it has made. Empty until there is a rate."""
    if rate <= 0:
        return ""
    source = (
        f"{_size(forecast.placements)} placements by {'a quick sample' if forecast.sampled else 'theory'}"
    )
    # Reshuffled passes never use a tree up.
    left = forecast.placements - (done if forecast.sizes else 0)
    if left <= 0:
        return f"The search has passed its forecast of {source}."
    line = f"Exhausting would take {_time(seconds_to_search(left, rate))} at {units.rate(rate)}: {source}."
    if forecast.solutions is None:
        return line
    first = seconds_to_search(to_first_solution(left, forecast.solutions), rate)
    return f"{line} Expect a first solution in {_time(first)}."


def estimate_text(estimate: Estimate) -> str:
    puzzle, theory, total = estimate.puzzle, estimate.theory, estimate.placements
    clues = many(len(puzzle.clues), "clue", zero="no")
    opening = [
        f"{plain(puzzle.name)}: {puzzle.columns}x{puzzle.rows}, {clues}, order {plain(estimate.order)}.",
        f"Complex theory expects {_figure(theory.solutions, 5)} solutions,"
        f" and {_figure(theory.placements, 5)} placements with no corner split.",
    ]
    if all(corner.exact for corner in estimate.corners):
        size = f"exactly {total.estimate:,.0f} placements"
    else:
        size = f"{_figure(total.estimate)} placements ({_figure(total.low)} to {_figure(total.high)})"
    seconds = estimate.seconds_to_exhaust
    closing = [
        f"A sweep of every corner has {size}.",
        f"Exhausting it would take {_time(seconds)}{_speed(estimate, seconds)}.",
    ]
    if seconds >= 1 and estimate.placements_with_symmetry < total.estimate:
        closing.append(f"With turns and copies derived by symmetry: {_time(estimate.seconds_with_symmetry)}.")
    corners = aligned(["id", "tiles", "placements", "95% interval", "repeats"], map(_row, estimate.corners))
    return "\n\n".join(
        filter(None, [paragraphs(opening), _profile(theory.widths), corners, paragraphs(closing)])
    )


def _row(corner: CornerEstimate) -> list[str]:
    size, low, high = corner.placements
    figures = (
        [f"{size:,.0f}", "exact"] if corner.exact else [_figure(size), f"{_figure(low)} to {_figure(high)}"]
    )
    return [str(corner.id), ",".join(map(str, corner.tiles)), *figures, f"{corner.repeats:,}"]


def _profile(widths: tuple[Decimal, ...]) -> str:
    """Some depths, the widest and the last among them, with bars on a log scale."""
    if not widths:
        return ""
    peak, stride = max(widths), ceil(len(widths) / _PROFILE_ROWS)
    depths = sorted({*range(stride - 1, len(widths), stride), widths.index(peak), len(widths) - 1})

    def bar(width: Decimal) -> str:
        return "#" * round(_BAR * width.log10() / peak.log10()) if width > 1 else ""

    rows = ([str(depth + 1), _figure(widths[depth]), bar(widths[depth])] for depth in depths)
    return aligned(["depth", "width by theory", ""], rows)


def _figure(value: Decimal, digits: int = 3) -> str:
    """Such as 0.0123, 14,700 and 1.63e47."""
    if not value:
        return "0"
    if -3 <= value.adjusted() < 6:
        return f"{float(f'{value:.{digits}g}'):,.7g}"
    return f"{value:.{digits - 1}e}".replace("+", "")


def _size(placements: Decimal) -> str:
    return _figure(placements, 2)


def _time(seconds: Decimal) -> str:
    if seconds < 1:
        return "under a second"
    if seconds.adjusted() < 300:
        return f"about {units.duration(float(seconds))}"
    return f"about {_size(seconds / Decimal(units.YEAR))} years"


def _speed(source: Estimate, seconds: Decimal) -> str:
    """A tiny tree's rate is mostly overhead."""
    return f", at {units.rate(source.rate)} on {many(source.workers, 'worker')}" if seconds >= 1 else ""
