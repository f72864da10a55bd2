"""The notes beside a run's figures: the forecast, and whatever else the user should know."""

from threading import Thread

from e2par.estimates.forecast import Forecast, forecast
from e2par.runs.summary import Summary
from e2par.views.live.progress import Sizes
from e2par.views.reports.forecast import forecast_line
from e2par.views.text import plain

SETTLING_SECONDS = 2.0  # of search, before the measured rate is worth a forecast


class Outlook:
    """The forecast is made on a thread of its own once the search is under way, so no lease waits for it."""

    def __init__(self, note: str = "") -> None:
        """The `note` was printed before the run began, so it is no news."""
        self.advice = ""
        self._note = note
        self._forecast: Forecast | None = None
        self._settled_at: float | None = None  # in the run's seconds
        self._advised = self._foretold = False

    @property
    def sizes(self) -> Sizes:
        return self._forecast.sizes if self._forecast else {}

    def notes(self, summary: Summary) -> list[str]:
        return [note for note in (self.advice, self._note, self._forecast_line(summary)) if note]

    def news(self, summary: Summary) -> list[str]:
        """For a log: each note, once."""
        advice = "" if self._advised else plain(self.advice)
        line = "" if self._foretold else self._forecast_line(summary)
        self._advised |= bool(advice)
        self._foretold |= bool(line)
        return [note for note in (advice, line) if note]

    def _forecast_line(self, summary: Summary) -> str:
        if self._settled_at is None and summary.rate:
            # A watcher's first rate has settled already, and its next may be long in coming.
            self._settled_at = summary.seconds + (SETTLING_SECONDS if summary.workers else 0)
            Thread(target=self._foresee, args=[summary], name="e2par-forecast", daemon=True).start()
        if not self._forecast or summary.seconds < (self._settled_at or 0):
            return ""
        return forecast_line(self._forecast, summary.rate, summary.placements)

    def _foresee(self, summary: Summary) -> None:
        self._forecast = forecast(summary.puzzle, summary.settings)
