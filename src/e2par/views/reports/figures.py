"""Numbers that may be too large for a float."""

from decimal import Decimal


def figure(value: Decimal, digits: int = 3) -> str:
    """Such as 0.0123, 14,700 and 1.63e47."""
    if not value:
        return "0"
    if -3 <= value.adjusted() < 6:
        return f"{float(f'{value:.{digits}g}'):,.7g}"
    return f"{value:.{digits - 1}e}".replace("+", "")
