"""Cheap cards do miscompute, so the CPU checks a device's work: at its start, and by samples as it runs."""

import time
from functools import cache

import numpy as np
from numpy.typing import NDArray

from e2par._core import Search
from e2par.engines.batch.plan import Plan
from e2par.engines.gpu.geometry import VARIANTS
from e2par.engines.gpu.pipeline import Pipeline
from e2par.engines.gpu.tables import Tables, tables_for
from e2par.engines.opencl.context import POLL_SECONDS, Context
from e2par.puzzle.generate import generate
from e2par.search.order import scan

SAMPLES = 8
RECOUNTED_SHARE = 0.02  # of the device's placements, at most
RECOUNTED_A_BURST = 100_000  # placements: well under a millisecond


@cache
def _known_tree() -> Plan:
    puzzle, _ = generate(5, 4, seed=1, frame_colours=3, inner_colours=3)
    return Plan(puzzle, scan(puzzle, "rows"))


def check_known_count(pipeline: Pipeline, kernel: str) -> None:
    """Give every work-item a job of a small tree, with each variant. This also starts the tuning."""
    plan = _known_tree()
    tables, search = tables_for(plan, 1, plan.depths), Search(plan, None, kernel)
    search.step(1 << 62)
    known = np.array(search.placements_by_depth[1:], np.int64)
    for variant in VARIANTS:
        pipeline.reset(tables)
        search.begin(plan, None, kernel)
        tree = np.zeros(4, pipeline.room().dtype)  # one job for each corner tile
        tables.deal(search, tree, np.zeros(plan.depths), 1, np.inf)
        copies, counts = -(-pipeline.geometry.items // len(tree)), np.zeros(plan.depths, np.int64)
        jobs = np.tile(tree, copies)
        while (len(jobs) or pipeline.busy) and counts.sum() <= copies * known.sum():
            n = min(len(jobs), len(room := pipeline.room()))
            room[:n], jobs = jobs[:n], jobs[n:]
            pipeline.launch(n, plan.depths, hand_back=False, variant=variant)
            while not (outcome := pipeline.collect()):
                time.sleep(POLL_SECONDS)
            counts += outcome.placements_by_depth
        if (counts[1:] != copies * known).any():
            made, expected = counts.sum(), copies * known.sum()
            raise pipeline.context.error(f"miscounted a known tree: {made:,} placements, not {expected:,}")


class Checker:
    """Replays a device's boards, and recounts some of its jobs, with the CPU's tables and kernel."""

    def __init__(self, context: Context, kernel: str) -> None:
        self._error, self._kernel = context.error, kernel
        self._search = Search(_known_tree(), None, kernel)
        self._allowance = float(RECOUNTED_A_BURST)
        self.recounted = 0  # jobs

    def sample(self, plan: Plan) -> list[list[int]]:
        self._search.begin(plan, None, self._kernel)
        return [self._search.sample(seed) for seed in range(SAMPLES)]

    def plant(self, plan: Plan, path: NDArray[np.uint16], search: Search | None = None) -> None:
        """Put a search on a board that the device made, which proves it legal."""
        search = search or self._search
        if search.plan is not plan:
            search.begin(plan, None, self._kernel)
        try:
            search.plant(path)
        except ValueError as error:
            raise self._error(f"made a false board: {error}") from None

    def recount(self, tables: Tables, receipts: list[tuple[NDArray[np.uint16], int]], made: int) -> None:
        """`made` is the placements of the burst that these receipts are from."""
        search = self._search
        self._allowance = min(self._allowance + RECOUNTED_SHARE * made, RECOUNTED_A_BURST)
        for path, claimed in receipts:
            if self._allowance <= 0:
                break
            self.plant(tables.plan, path)
            before = sum(search.placements_by_depth[: tables.cap])
            self._allowance -= search.step(2 * claimed + RECOUNTED_A_BURST)  # it goes on below the cap
            counted = sum(search.placements_by_depth[: tables.cap]) - before
            if counted > claimed or (counted < claimed and search.exhausted):
                raise self._error(f"miscounted: {claimed:,} placements in a job of {counted:,}")
            self.recounted += 1
