"""The beam on an OpenCL device, as an engine."""

from e2par.engines.beam.engine import BeamEngine, BeamWalker, plan_for, plan_of
from e2par.engines.beam.tuning import TUNED
from e2par.engines.gpu_beam.sizes import widest
from e2par.engines.protocol import Course, Processor, Walker
from e2par.search.trees import Tree


class DeviceBeamEngine(BeamEngine):
    name = "gpu_beam"  # it follows that engine's plan, so it shares its version

    def widest(self, tree: Tree, memory: int, device_memory: int | None) -> int:
        return widest(plan_of(tree.puzzle, TUNED), memory, device_memory)

    def start(self, course: Course, processor: Processor) -> Walker:
        from e2par.engines.gpu_beam.search import DeviceBeam

        plan, width = plan_for(course), course.walk["width"]
        if not plan.steps:  # the clues fill the board
            return super().start(course, processor)
        assert processor.device is not None
        return _OnDevice(course, DeviceBeam(plan, width, course.seed, processor.device), width)


class _OnDevice(BeamWalker):
    @property
    def offloaded(self) -> int:
        return self.placements


ENGINE = DeviceBeamEngine()
