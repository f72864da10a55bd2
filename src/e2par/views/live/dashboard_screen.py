"""The screen of every run but E2C's: the dashboard on a terminal, and log lines elsewhere."""

from e2par.runs.summary import Summary
from e2par.views.live.corner_table import listed
from e2par.views.live.dashboard import dashboard
from e2par.views.live.keys import Choices
from e2par.views.live.log_lines import Log
from e2par.views.live.outlook import Outlook
from e2par.views.live.usage import UsageMeter
from e2par.views.terminal import Terminal


class DashboardScreen:
    def __init__(self, outlook: Outlook, *, watching: bool = False) -> None:
        """`watching` says that another process has the run."""
        self._outlook, self._choices = outlook, Choices(watching=watching)
        self._meter, self._log = None if watching else UsageMeter(), Log()
        self._next = -float("inf")

    def due(self, summary: Summary, now: float) -> bool:
        if now < self._next:
            return False
        self._next = now + 0.8  # just short of a second, to catch the summary that comes then
        return True

    def press(self, key: str, summary: Summary) -> None:
        order = [corner.id for corner in listed(summary, self._choices.sort)]
        self._choices = self._choices.after(key, order, summary.best_corner.id)

    def frame(self, summary: Summary, terminal: Terminal) -> list[str]:
        usage, outlook = self._meter.read(summary.workers) if self._meter else None, self._outlook
        return dashboard(summary, outlook.sizes, usage, terminal, outlook.notes(summary), self._choices)

    def log(self, summary: Summary, now: float) -> list[str]:
        return self._log.lines(summary, self._outlook.sizes, now) + self._outlook.news(summary)
