"""A pass on a device, as a series of epochs. Between two, it is a pass on a core like any other."""

from math import inf

from e2par.engines.batch.engine import BatchWalker
from e2par.engines.gpu.epoch import SLICE, Epoch
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.gpu.state import DeviceState
from e2par.engines.protocol import Course
from e2par.puzzle.model import Board
from e2par.search.restart import UNLIMITED
from e2par.system.clocks import monotonic

STEP_SECONDS = 0.05
WIND_UP_SECONDS = 0.7


class DeviceWalker(BatchWalker):
    def __init__(self, course: Course, state: DeviceState) -> None:
        super().__init__(course, state.kernel)
        self.state = state
        self.epoch: Epoch | None = None
        self._began, self._offloaded, self._jobs_dropped = self.placements, 0, False
        self._deepest: list[tuple[int, int]] = []  # outlives an epoch that is undone
        self._goal = 0  # of the epoch, in placements of the pass
        self._walled: Sizes | None = None  # in place of the state's, while this pass is stuck
        self._walled_reach = inf

    @property
    def worth(self) -> int:
        return max(super().worth, len(self.plan.puzzle.clues) + len(self._deepest))

    @property
    def ended(self) -> bool:
        return self.search.exhausted and self.paused and not self._jobs_dropped

    @property
    def paused(self) -> bool:
        return self.epoch is None

    @property
    def offloaded(self) -> int:
        return self._offloaded

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        """Solutions are listed only at a pause. Undoing an epoch takes its placements off again."""
        before, self._found = self.placements, []
        with self.state.context.faults():
            if not self.epoch:
                if self.search.exhausted or self.plan.depths < 2 or budget <= 0 or before >= limit:
                    return super().step(budget, limit, wanted)
                self._goal, sizes = before + budget, self._walled or self.state.sizes(self.plan)
                slack = self._goal - self._began  # the lease's whole budget
                self.epoch = Epoch(self.state, self.plan, self.search, sizes, budget, slack, limit)
            epoch = self.epoch
            epoch.advance(monotonic() + STEP_SECONDS, wanted)
        self._deepest = max(self._deepest, epoch.deepest, self.search.best_path(), key=len)
        if epoch.failed:
            self._undo(epoch)
            super().step(min(self._goal - self.placements, SLICE), limit, wanted)  # so every lease gains
        elif epoch.over:
            self._keep(epoch)
        return self.placements - before

    def _keep(self, epoch: Epoch) -> None:
        self.epoch, self._found, self._jobs_dropped = None, epoch.solutions, epoch.busy
        self._offloaded += epoch.offloaded
        epoch.sizes.kept(epoch.placements)
        if epoch.stuck is not None:
            self._walled = self.state.sizes(self.plan).walled(epoch.stuck, self._walled_reach)

    def _undo(self, epoch: Epoch) -> None:
        epoch.sizes.lost(epoch.placements)
        if self._walled:  # a board got past the wall. Shorter epochs will come up to it, and the host cross
            self._walled, self._walled_reach = None, epoch.sizes.reach
        self.epoch = None
        epoch.undo()

    def wind_up(self) -> None:
        if self.epoch:
            self.epoch.wind_up(monotonic() + WIND_UP_SECONDS)

    def round_off(self) -> None:
        if self.epoch:
            self.epoch.wind_up()

    def best(self) -> Board:
        if len(self._deepest) >= max(self.search.deepest, 1):
            return self.plan.board(self._deepest)
        return super().best()

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        if self.epoch or self._jobs_dropped:
            raise RuntimeError("a snapshot would leave out the device's jobs")
        return super().split(pieces)
