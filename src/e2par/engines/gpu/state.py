"""All that a worker keeps of its device from one lease to the next."""

from functools import cache

from e2par._core import Search
from e2par.engines.batch.plan import Plan
from e2par.engines.gpu.checks import Checker, check_known_count
from e2par.engines.gpu.pipeline import Pipeline
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.opencl.context import Context


class DeviceState:
    def __init__(self, context: Context, kernel: str) -> None:
        self.context, self.kernel = context, kernel
        with context.faults():
            self.pipeline = Pipeline(context)
            check_known_count(self.pipeline, kernel)
        self.checker = Checker(context, kernel)
        self._finisher: Search | None = None
        self._sizes: tuple[object, Sizes] | None = None

    def sizes(self, plan: Plan) -> Sizes:
        """The corners of a sweep share theirs."""
        shape = plan.puzzle.tiles, plan.cells
        if not self._sizes or self._sizes[0] != shape:
            self._sizes = shape, Sizes.sampled(self.checker.sample(plan))
            self.pipeline.tuner.reopen()
        return self._sizes[1]

    def finisher(self, plan: Plan) -> Search:
        """A search with no counts, for the boards that reach the cap."""
        self._finisher = self._finisher or Search(plan, None, self.kernel)
        self._finisher.begin(plan, None, self.kernel)
        return self._finisher


state_for = cache(DeviceState)
