"""The backtracker on an OpenCL device, as an engine."""

from dataclasses import replace

from e2par.engines.batch.engine import ENGINE as BATCH
from e2par.engines.protocol import Course, Engine, Processor, Walker
from e2par.search.restart import FixedLength
from e2par.search.settings import Settings
from e2par.search.walk import Walk

LONGER = 100  # a device's pass than a core's
USUAL_PASS = 10**10  # under a rule that sets no length
LONGEST_PASS = 10**18
FIRST_SEED = 1 << 48  # far beyond the passes that cores can make


class Gpu(Engine):
    name, version = "gpu", BATCH.version  # its snapshots are the batched engine's

    def walk(self, settings: Settings) -> Walk:
        """Without restarts, the cores' own walk. With them, longer passes that may overshoot their length."""
        walk = BATCH.walk(settings)
        if not walk.restart:
            return walk
        length = min(LONGER * walk.length, LONGEST_PASS) if walk.length else USUAL_PASS
        return replace(walk, engine=self.name, restart=FixedLength(length), first_seed=FIRST_SEED)

    def start(self, course: Course, processor: Processor) -> Walker:
        from e2par.engines.gpu.state import state_for
        from e2par.engines.gpu.walker import DeviceWalker
        from e2par.engines.opencl.context import context_for

        assert processor.device is not None
        return DeviceWalker(course, state_for(context_for(processor.device), processor.kernel))


ENGINE = Gpu()
