"""A forecast in words."""

from decimal import Decimal

from e2par.estimates.forecast import Forecast, seconds_to_search, to_first_solution
from e2par.views import units


def forecast_line(forecast: Forecast, rate: float, done: int = 0) -> str:
    """At the rate that a run measures, after the placements that it has made. Empty until there is a rate."""
    if rate <= 0:
        return ""
    method = "a quick sample" if forecast.sampled else "theory"
    source = f"{units.significant(forecast.placements, 2)} placements by {method}"
    # Reshuffled passes never use a tree up.
    left = forecast.placements - (done if forecast.sizes else 0)
    if left <= 0:
        return f"The search has passed its forecast of {source}."
    line = (
        f"Exhausting would take {time_text(seconds_to_search(left, rate))} at {units.rate(rate)}: {source}."
    )
    if forecast.solutions is None:
        return line
    first = seconds_to_search(to_first_solution(left, forecast.solutions), rate)
    return f"{line} Expect a first solution in {time_text(first)}."


def time_text(seconds: Decimal) -> str:
    if seconds < 1:
        return "under a second"
    if seconds.adjusted() < 300:
        return f"about {units.duration(float(seconds))}"
    return f"about {units.significant(seconds / Decimal(units.YEAR), 2)} years"
