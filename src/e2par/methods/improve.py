"""Large neighbourhood search: beams over regions of the best board so far."""

from dataclasses import replace

from e2par.methods.beam import BEAM
from e2par.methods.beam.schedule import SCOUT_WIDTH, WidthSchedule
from e2par.runs.lease import Lease
from e2par.runs.ledger import Account


class ImproveSchedule(WidthSchedule):
    def lend(self, worker: int) -> Lease | None:
        lease = super().lend(worker)
        return lease and replace(lease, board=self.ledger.pool.top.board)

    def _to_beat(self, account: Account) -> int:
        """A pass that finds nothing better ends on a tie, which is no news."""
        return account.best.worth

    def _chosen_width(self, worker: int, most: int) -> tuple[int, bool]:
        """Its passes are many and short, and end at each better board."""
        return self._climbing(self.seats[worker], most, SCOUT_WIDTH), False


IMPROVE = replace(
    BEAM,
    name="improve",
    asked_by="e2par improve",
    title="improve a board",
    operands=("PUZZLE", "BOARD"),
    engine="improve",
    device_engine="",
    schedule=ImproveSchedule,
    options=(*BEAM.options, "keep"),
)
