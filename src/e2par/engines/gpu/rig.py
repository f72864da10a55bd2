"""All that a worker keeps of its device from one lease to the next."""

import threading

from e2par._core import Search
from e2par.engines.batch.plan import Plan
from e2par.engines.gpu.checks import Auditor, check_known_count
from e2par.engines.gpu.crew import Crew
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.opencl import Context

_opened = threading.local()


class Rig:
    def __init__(self, device: int, kernel: str) -> None:
        self.context, self.kernel = Context(device), kernel
        with self.context.faults():
            self.crew = Crew(self.context)
            check_known_count(self.crew, kernel)
        self.auditor = Auditor(self.context.device.name, kernel)
        self._finisher: Search | None = None
        self._sizes: tuple[object, Sizes] | None = None

    def sizes(self, plan: Plan) -> Sizes:
        """The corners of a sweep share theirs."""
        shape = plan.puzzle.tiles, plan.cells
        if not self._sizes or self._sizes[0] != shape:
            self._sizes = shape, Sizes.sampled(self.auditor.sample(plan))
            self.crew.pace.reopen()
        return self._sizes[1]

    def finisher(self, plan: Plan) -> Search:
        """A search with no counts, for the boards that reach the cap."""
        self._finisher = self._finisher or Search(plan, None, self.kernel)
        self._finisher.begin(plan, None, self.kernel)
        return self._finisher


def rig_for(device: int, kernel: str) -> Rig:
    rigs: dict[tuple[int, str], Rig] = vars(_opened).setdefault("rigs", {})
    if (device, kernel) not in rigs:
        rigs[device, kernel] = Rig(device, kernel)
    return rigs[device, kernel]
