"""The notes beside a run's figures: the forecast, and whatever else the user should know."""

from threading import Thread

from e2par.estimates.forecast import Forecast, forecast
from e2par.runs.summary import Summary
from e2par.views.live.progress import Sizes
from e2par.views.records import record_news
from e2par.views.reports.forecast import forecast_line
from e2par.views.reports.score_forecast import next_scores, next_scores_text
from e2par.views.text import plain

SETTLING_SECONDS = 2.0  # of search, before the measured rate is worth a forecast

FRESH_SECONDS = 10.0  # for which a forecast of scores stands, unless there is a new score or width


class NextScores:
    """The forecast of a run's next scores. It is fitted afresh as passes end, on a thread of its own."""

    def __init__(self) -> None:
        self._made = -1, ""  # for which best score, and its text
        self._due = (-1, 0), 0.0  # at other landmarks, or at this many of the run's seconds
        self._thread: Thread | None = None

    def line(self, summary: Summary) -> str:
        (best, text), (asked_for, due) = self._made, self._due
        landmarks = summary.best_score, len(summary.passes_by_walk)
        stale = landmarks != asked_for or summary.seconds >= due
        if stale and summary.seconds >= SETTLING_SECONDS and not (self._thread and self._thread.is_alive()):
            self._due = landmarks, summary.seconds + (FRESH_SECONDS if text else SETTLING_SECONDS)
            self._thread = Thread(target=self._fit, args=[summary], name="e2par-forecast", daemon=True)
            self._thread.start()
        return f"{text}." if text and best == summary.best_score else ""

    def _fit(self, summary: Summary) -> None:
        self._made = summary.best_score, next_scores_text(next_scores(summary))


class Outlook:
    """The forecast is made on a thread of its own once the search is under way, so no lease waits for it."""

    def __init__(self, note: str = "") -> None:
        """The `note` was printed before the run began, so it is no news."""
        self.advice = ""
        self._note = note
        self._forecast: Forecast | None = None
        self._settled_at: float | None = None  # in the run's seconds
        self._next_scores = NextScores()
        self._advised = False
        self._foretold: int | None = None  # with which best score, if the forecast depends on it

    @property
    def sizes(self) -> Sizes:
        return self._forecast.sizes if self._forecast else {}

    def notes(self, summary: Summary) -> list[str]:
        record = record_news(summary.puzzle, summary.best, summary.best_score)
        return [note for note in (record, self.advice, self._note, self._forecast_line(summary)) if note]

    def news(self, summary: Summary) -> list[str]:
        """For a log: each note, once."""
        advice = "" if self._advised else plain(self.advice)
        best = summary.best_score if summary.shows("forecast") else 0
        line = "" if self._foretold == best else self._forecast_line(summary)
        self._advised |= bool(advice)
        self._foretold = best if line else self._foretold
        return [note for note in (advice, line) if note]

    def _forecast_line(self, summary: Summary) -> str:
        if summary.shows("forecast"):
            return self._next_scores.line(summary)
        if self._settled_at is None and summary.rate:
            # A watcher's first rate has settled already, and its next may be long in coming.
            self._settled_at = summary.seconds + (SETTLING_SECONDS if summary.workers else 0)
            Thread(target=self._foresee, args=[summary], name="e2par-forecast", daemon=True).start()
        if not self._forecast or summary.seconds < (self._settled_at or 0):
            return ""
        return forecast_line(self._forecast, summary.rate, summary.placements)

    def _foresee(self, summary: Summary) -> None:
        self._forecast = forecast(summary.puzzle, summary.settings)
