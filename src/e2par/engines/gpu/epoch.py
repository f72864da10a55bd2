"""An epoch runs from one pause to the next: the CPU walks the top of the tree, and deals jobs at the cut.

Meanwhile the search's state leaves out the jobs in flight. An epoch ends in one of three ways:

- Its jobs drain. The state is then an ordinary one, which a CPU can resume.
- The pass reaches its limit. The jobs are dropped, as a restart drops a core's pending moves.
- It fails, because some job is huge: the jobs do not drain in time, run far over the budget, or swamp the
  host with deep boards. The search goes back to where the epoch began.
"""

import time
from collections import deque
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par._core import Search
from e2par.engines.batch.plan import Plan
from e2par.engines.gpu.pipeline import Outcome
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.gpu.state import DeviceState
from e2par.engines.gpu.tables import tables_for, tiles_of
from e2par.engines.gpu.tuner import BURST_SECONDS
from e2par.engines.opencl.context import POLL_SECONDS
from e2par.puzzle.model import Board
from e2par.system.clocks import monotonic

LARGEST_JOB, SMALLEST_JOB = 2e5, 100  # placements, on average
JOB_SECONDS = 1e-4  # of the whole device, so that a job of thousands of times the average still drains
JOBS_A_BUDGET = 128
OVERSHOOT = 1 << 16  # placements beyond twice the budget, at most
ENOUGH_SOLUTIONS = 48  # to wind up for, since none can be handed over until then
STUCK = 1 << 20  # placements by the host above the cut, with little for the device to do
SWAMPED = 1 << 21  # placements by the host below the cap, without catching up. A board counts as 64
DEEP_BACKLOG = 1024  # boards, beyond which the device waits for the host
SLICE = 1 << 18  # placements by the CPU, between looks at the clock


class _Feed(NamedTuple):
    end: int  # the pipeline's `fed` after it
    work: float  # expected
    placements_by_depth: NDArray[np.int64]  # that the host made in dealing it


def _made_since(search: Search, before: list[int]) -> NDArray[np.int64]:
    """Left to itself, numpy 1 on Windows would sum these in 32 bits."""
    return np.array(search.placements_by_depth, np.int64) - before


class Epoch:
    def __init__(
        self,
        state: DeviceState,
        plan: Plan,
        search: Search,
        sizes: Sizes,
        budget: int,
        slack: int,
        limit: int,
    ) -> None:
        """It fails if it passes its budget by more than `slack`. `limit` is where the pass ends."""
        self.state, self.plan, self.search, self.sizes, self.limit = state, plan, search, sizes, limit
        self.pipeline = state.pipeline
        self.solutions: list[Board] = []
        self.deepest: list[tuple[int, int]] = []
        self.offloaded = 0
        self.stuck: NDArray[np.int64] | None = None  # the profile, if the host is doing most of the work
        self._began, self._budget = search.placements, int(min(budget, sizes.reach))
        self._ceiling = self._budget + min(slack, sizes.reach + self.pipeline.tuner.rate / 2) + OVERSHOOT
        self._deadline, self._feeding, self._wanted = inf, True, 0
        self._feeds: deque[_Feed] = deque()  # that the device has not yet taken all of
        self._owed = 0.0  # placements expected of the jobs in flight
        self._walked, self._walked_since = 0, search.placements_by_depth  # by the host, in dealing
        self._deep: deque[NDArray[np.uint16]] = deque()
        self._finishing = False  # the finisher is below a deep board
        self._swamped = 0  # what deep boards have cost since there was last none waiting

        self.tables = tables_for(plan, *sizes.span(self._job_size(), self.pipeline.tuner.rate))
        self._cut = max(sizes.cut(self._job_size()), self.tables.top)
        self.pipeline.reset(self.tables)
        self._mark, self._finisher = search.snapshot(), state.finisher(plan)

    @property
    def placements(self) -> int:
        return self.search.placements - self._began

    def _job_size(self) -> float:
        affordable = min(self._budget, self.limit) / JOBS_A_BUDGET
        return max(min(LARGEST_JOB, affordable, self.pipeline.tuner.rate * JOB_SECONDS), SMALLEST_JOB)

    @property
    def busy(self) -> bool:
        return self.pipeline.busy or self._finishing or bool(self._deep)

    @property
    def over(self) -> bool:
        if self.search.placements >= self.limit and not (self.pipeline.rounds_under_way or self._deep):
            return True
        return not self.busy and not self._hungry()

    @property
    def failed(self) -> bool:
        overdue = not self.over and monotonic() > self._deadline
        return overdue or self.placements > self._ceiling or self._swamped > SWAMPED

    def wind_up(self, deadline: float = inf) -> None:
        self._feeding, self._deadline = False, min(self._deadline, deadline)

    def undo(self) -> None:
        self.search.restore(*self._mark)

    def advance(self, until: float, wanted: int) -> None:
        self._wanted = wanted
        while not (self.over or self.failed) and monotonic() < until:
            if outcome := self.pipeline.collect():
                self._book(outcome)
            launched = self._launch(until)
            finished = self._finish_deep(min(until, monotonic() + BURST_SECONDS / 4))
            if 0 < min(wanted, ENOUGH_SOLUTIONS) <= len(self.solutions):
                self.wind_up()
            if not (outcome or launched or finished):
                time.sleep(POLL_SECONDS)

    @property
    def _still_wanted(self) -> int:
        return max(self._wanted - len(self.solutions), 0)

    def _hungry(self) -> bool:
        short = self.placements < self._budget and self.search.placements < self.limit
        return short and self._feeding and not self.search.exhausted

    def _launch(self, until: float) -> bool:
        pipeline, tuner = self.pipeline, self.pipeline.tuner
        burst = tuner.rate * BURST_SECONDS
        # A burst past the limit would only keep the next pass waiting.
        share = (
            1.05 * (self.limit - self.search.placements) / burst - pipeline.rounds_under_way / tuner.rounds
        )
        if not pipeline.can_launch or share <= 0 or len(self._deep) > DEEP_BACKLOG:
            return False
        n_jobs = self._deal(burst, until) if self._hungry() else 0
        if not n_jobs and not pipeline.busy:
            return self._hungry()
        hand_back = self.tables.cap < self.plan.depths or self._still_wanted > 0
        pipeline.launch(n_jobs, self.search.deepest, hand_back, share)
        return True

    def _deal(self, burst: float, until: float) -> int:
        """Work that is in flight must drain quickly, so deal little more than the device gets through."""
        search, owed = self.search, self._owed if self.pipeline.busy else 0.0
        to_goal = 1.02 * self._budget - self.placements - owed
        to_limit = 2.5 * self.limit - 2 * search.placements - owed
        wanted = min(1.5 * burst, 3 * burst - sum(feed.work for feed in self._feeds), to_goal, to_limit)
        jobs, n_jobs, work, before = self.pipeline.room(), 0, 0.0, search.placements_by_depth
        began = search.placements
        while work < wanted and n_jobs < len(jobs) and self._hungry():
            n, dealt = self.tables.deal(search, jobs[n_jobs:], self.sizes.below, self._cut, wanted - work)
            if not dealt:  # a snapshot's pending moves lie beyond the cap
                dealt = search.step(1, wanted=self._still_wanted)
                self.solutions += map(self.plan.board, search.found())
            n_jobs, work = n_jobs + n, work + dealt
            if monotonic() >= until or search.placements - began >= STUCK:
                break
        made = _made_since(search, before)
        self._owed = owed + work - made.sum()
        if work:
            self._feeds.append(_Feed(self.pipeline.fed + n_jobs, work, made))
        if not n_jobs and not self.pipeline.busy:
            self._learn(np.zeros_like(made))
        self._watch_for_a_wall(int(made.sum()))
        return n_jobs

    def _watch_for_a_wall(self, walked: int) -> None:
        self._walked += walked
        if self._walked >= (8 * STUCK if self.pipeline.busy else STUCK):  # a busy device is dear to drain
            profile = _made_since(self.search, self._walked_since)
            if profile.sum() < 4 * self._walked:
                self.stuck = profile
                self.wind_up()
            self._walked, self._walked_since = 0, self.search.placements_by_depth

    def _book(self, outcome: Outcome) -> None:
        made = int(outcome.placements_by_depth.sum())
        self.state.checker.recount(self.tables, outcome.receipts, made)
        if outcome.record is not None and len(outcome.record) > len(self.deepest):
            self.state.checker.plant(self.plan, outcome.record)
            self.deepest = tiles_of(outcome.record)
        self.search.credit(outcome.placements_by_depth.tolist())
        self.offloaded += made
        self._owed = max(self._owed - made, 0)
        self._deep += outcome.deep
        self._learn(outcome.placements_by_depth)

    def _learn(self, placements_by_depth: NDArray[np.int64]) -> None:
        """Move the cut. If it or the cap needs other tables, drain, so that the next epoch can have them."""
        sizes, tables, rate = self.sizes, self.tables, self.pipeline.tuner.rate
        while self._feeds and self._feeds[0].end <= self.pipeline.taken:
            placements_by_depth = placements_by_depth + self._feeds.popleft().placements_by_depth
        sizes.learn(placements_by_depth, self._cut, memory=rate / 2)
        if sizes.outgrown(tables.top, tables.cap, self._job_size(), rate, 5):
            self.wind_up()
        self._cut = min(max(sizes.cut(self._job_size()), tables.top), tables.cap - 1)

    def _finish_deep(self, until: float) -> bool:
        """Search below the boards that reached the cap, for a moment."""
        if not (self._deep or self._finishing):
            return False
        finisher, before = self._finisher, self._finisher.placements_by_depth
        while self._deep or self._finishing:
            if not self._finishing:
                path = self._deep.popleft()
                self.state.checker.plant(self.plan, path, finisher)
                self._swamped += 64 if len(path) < self.plan.depths else 0
                if len(path) == self.plan.depths and self._still_wanted:
                    self.solutions.append(self.plan.board(tiles_of(path)))
            self._swamped += finisher.step(SLICE, wanted=min(self._still_wanted, ENOUGH_SOLUTIONS))
            self.solutions += map(self.plan.board, finisher.found())
            self._finishing = not finisher.exhausted
            if monotonic() >= until or self._swamped > SWAMPED:
                break
        else:
            self._swamped = 0
        made = _made_since(finisher, before)
        self.search.credit(made.tolist())
        self.deepest = max(self.deepest, finisher.best_path(), key=len)
        self._learn(made)
        return True
