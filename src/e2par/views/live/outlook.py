"""The notes beside a run's figures: the forecast, and anything else that takes a moment to find out."""

from collections.abc import Callable
from threading import Thread

from e2par.estimates.forecast import Forecast, forecast
from e2par.runs.summary import Summary
from e2par.views.live.progress import Sizes
from e2par.views.text import plain

SETTLING_SECONDS = 2.0  # of search, before the measured rate is worth a forecast


class Outlook:
    """It works on a thread of its own, once the search is under way, so that no lease waits for it."""

    def __init__(self, note: str = "", find_note: Callable[[], str | None] = str) -> None:
        self._note, self._find_note = note, find_note
        self._found = ""
        self._forecast: Forecast | None = None
        self._settled_at: float | None = None  # in the run's seconds
        self._told: set[str] = set()

    @property
    def sizes(self) -> Sizes:
        return self._forecast.sizes if self._forecast else {}

    def notes(self, summary: Summary) -> list[str]:
        return [note for note in (self._note, *self._late_notes(summary).values()) if note]

    def news(self, summary: Summary) -> list[str]:
        """For a log: each late note, once."""
        fresh = {
            kind: note for kind, note in self._late_notes(summary).items() if note and kind not in self._told
        }
        self._told |= fresh.keys()
        return list(fresh.values())

    def _late_notes(self, summary: Summary) -> dict[str, str]:
        if self._settled_at is None and summary.rate:
            self._settled_at = summary.seconds + SETTLING_SECONDS
            Thread(target=self._find_out, args=[summary], name="e2par-outlook", daemon=True).start()
        return {"found": self._found, "forecast": self._forecast_line(summary)}

    def _forecast_line(self, summary: Summary) -> str:
        if not (self._forecast and summary.rate) or summary.seconds < (self._settled_at or 0):
            return ""
        from e2par.views.reports.estimate import forecast_line

        return forecast_line(self._forecast, summary.rate, summary.placements)

    def _find_out(self, summary: Summary) -> None:
        self._forecast = forecast(summary.puzzle, summary.settings)
        self._found = plain(self._find_note() or "")
