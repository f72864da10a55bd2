"""A pass on a device, as a series of outings. Between two, it is a pass on a core like any other."""

from math import inf

from e2par.engines.batch.engine import BatchWalker
from e2par.engines.gpu.outing import SLICE, Outing
from e2par.engines.gpu.rig import Rig
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.protocol import Course
from e2par.puzzle.model import Board
from e2par.search.restart import UNLIMITED
from e2par.system.clocks import monotonic

STEP_SECONDS = 0.05
WIND_UP_SECONDS = 0.7


class DeviceWalker(BatchWalker):
    def __init__(self, course: Course, rig: Rig) -> None:
        super().__init__(course, rig.kernel)
        self.rig = rig
        self.outing: Outing | None = None
        self._began, self._offloaded, self._jobs_dropped = self.placements, 0, False
        self._deepest: list[tuple[int, int]] = []  # outlives an outing that is undone
        self._goal = 0  # of the outing, in placements of the pass
        self._walled: Sizes | None = None  # in place of the rig's, while this pass is stuck
        self._walled_reach = inf

    @property
    def worth(self) -> int:
        return max(super().worth, len(self.plan.puzzle.clues) + len(self._deepest))

    @property
    def ended(self) -> bool:
        return self.search.exhausted and self.paused and not self._jobs_dropped

    @property
    def paused(self) -> bool:
        return self.outing is None

    @property
    def offloaded(self) -> int:
        return self._offloaded

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        """Solutions are listed only at a pause. Undoing an outing takes its placements off again."""
        before, self._found = self.placements, []
        with self.rig.context.faults():
            if not self.outing:
                if self.search.exhausted or self.plan.depths < 2 or budget <= 0 or before >= limit:
                    return super().step(budget, limit, wanted)
                self._goal, sizes = before + budget, self._walled or self.rig.sizes(self.plan)
                slack = self._goal - self._began  # the lease's whole budget
                self.outing = Outing(self.rig, self.plan, self.search, sizes, budget, slack, limit)
            outing = self.outing
            outing.advance(monotonic() + STEP_SECONDS, wanted)
        self._deepest = max(self._deepest, outing.deepest, self.search.best_path(), key=len)
        if outing.failed:
            self._undo(outing)
            super().step(min(self._goal - self.placements, SLICE), limit, wanted)  # so every lease gains
        elif outing.over:
            self._keep(outing)
        return self.placements - before

    def _keep(self, outing: Outing) -> None:
        self.outing, self._found, self._jobs_dropped = None, outing.solutions, outing.busy
        self._offloaded += outing.offloaded
        outing.sizes.kept(outing.placements)
        if outing.stuck is not None:
            self._walled = self.rig.sizes(self.plan).walled(outing.stuck, self._walled_reach)

    def _undo(self, outing: Outing) -> None:
        outing.sizes.lost(outing.placements)
        if self._walled:  # a board got past the wall. Shorter outings will come up to it, and the host cross
            self._walled, self._walled_reach = None, outing.sizes.reach
        self.outing = None
        outing.undo()

    def wind_up(self) -> None:
        if self.outing:
            self.outing.wind_up(monotonic() + WIND_UP_SECONDS)

    def round_off(self) -> None:
        if self.outing:
            self.outing.wind_up()

    def best(self) -> Board:
        if len(self._deepest) >= max(self.search.deepest, 1):
            return self.plan.board(self._deepest)
        return super().best()

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        if self.outing or self._jobs_dropped:
            raise RuntimeError("a snapshot would leave out the device's jobs")
        return super().split(pieces)
