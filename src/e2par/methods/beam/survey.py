"""The schedule of an estimate: passes at several widths, as evidence for a forecast."""

from dataclasses import replace
from math import sqrt

from e2par.methods.beam import BEAM
from e2par.methods.beam.schedule import FIRST_WIDTH, SCOUT_WIDTH, WidthSchedule, ladder
from e2par.runs.passes import Agenda

LONGEST = 0.6  # of the time that is left, for one pass


class SurveySchedule(WidthSchedule):
    def _chosen_width(self, worker: int, most: int) -> tuple[int, bool]:
        """Four times the width gets half the passes: wide ones say most, and narrow ones cost least."""
        seat, (account,), timed = self.seats[worker], self.ledger.active, self._timings.get(worker)
        if not (timed and timed.width):
            return min(SCOUT_WIDTH, most), True
        room = timed.width * LONGEST * self._seconds_left / max(timed.seconds, 1e-4)
        widths = [width for width in ladder(SCOUT_WIDTH, most) if width <= max(room, SCOUT_WIDTH)]
        return min(widths, key=lambda w: (self._passes(account, self._walk(seat, w)) + 1) * sqrt(w)), False

    def _agenda(self, worker: int, width: int) -> Agenda:
        """That of the run which is to be forecast, from its start."""
        most = max(self._most(self.seats[worker]), 1)
        workers = max(self.terms.workers, len(self.seats))
        return Agenda(workers, (min(SCOUT_WIDTH, most), *ladder(FIRST_WIDTH, most)), workers, 0.0)


SURVEY = replace(BEAM, schedule=SurveySchedule)
