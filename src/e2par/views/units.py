"""Counts, rates and durations, short enough for a table's cell."""

import math
from decimal import Decimal

PREFIXES = ("", "k", "M", "G", "T", "P")
MINUTE, HOUR, DAY = 60, 3600, 86400
YEAR = 365.25 * DAY


def count(n: float) -> str:
    """Three figures: 987, 1.23k, 45.6G, and 1.6e47 beyond the prefixes."""
    if isinstance(n, float) and not math.isfinite(n):
        return str(n)
    if 0 < n < 0.01 or n >= 999.5e15:
        return _scientific(n)
    if n < 999.5:
        return f"{n:.3g}"
    rounded = float(f"{n:.3g}")  # first, so that 999,999 carries into the next prefix
    group, digits = divmod(len(str(int(rounded))) - 1, 3)
    return f"{rounded / 1000**group:.{2 - digits}f}{PREFIXES[group]}"


def significant(value: Decimal, digits: int = 3) -> str:
    """A number that may be too large for a float, such as 0.0123, 14,700 and 1.63e47."""
    if not value:
        return "0"
    if -3 <= value.adjusted() < 6:
        return f"{float(f'{value:.{digits}g}'):,.7g}"
    return f"{value:.{digits - 1}e}".replace("+", "")


def rate(per_second: float) -> str:
    """Such as 412M/s."""
    return f"{count(per_second)}/s"


def duration(seconds: float) -> str:
    """Such as 0.25 s, 4 s, 2m 05s, 7h 30m, 3d 04h, 12 years and 1e25 years."""
    if not math.isfinite(seconds):
        return "for ever"
    if seconds < 0.995:
        return f"{round(max(seconds, 0), 2):g} s"
    whole = round(seconds)
    if whole < MINUTE:
        return f"{whole} s"
    if whole < HOUR:
        return f"{whole // MINUTE}m {whole % MINUTE:02}s"
    if whole < DAY:
        return f"{whole // HOUR}h {whole % HOUR // MINUTE:02}m"
    years = seconds / YEAR
    if years < 1.05:
        return f"{whole // DAY}d {whole % DAY // HOUR:02}h"
    return f"{float(f'{years:.2g}'):,g} years" if years < 99_500 else f"{_scientific(years)} years"


def roughly(seconds: float) -> str:
    """For a forecast, in one unit: 40 s, 2.5 min, 3 h, 12 days and 1e5 years."""
    for unit, length, up_to in (("s", 1, 90), ("min", MINUTE, 90), ("h", HOUR, 48), ("days", DAY, 730)):
        if (n := max(seconds / length, 0.1)) < up_to:
            return f"{float(f'{n:.2g}'):g} {unit}"
    return duration(seconds)


def _scientific(n: float) -> str:
    mantissa, exponent = f"{n:.1e}".split("e")
    return f"{mantissa.removesuffix('.0')}e{int(exponent)}"
