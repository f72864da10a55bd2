"""A small search on OpenCL's first device, with changes to the kernel's source. test_kernels.py runs it.

python -m gpu.simulated ENGINE [OLD NEW]...
"""

import sys

from gpu.walkers import finish, on_a_core, tree_of

from e2par._core import KERNELS
from e2par.engines import engine_named
from e2par.engines.beam import order
from e2par.engines.beam.plan import make_plan
from e2par.engines.gpu import geometry
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.gpu_beam import launcher
from e2par.engines.opencl import context
from e2par.engines.protocol import Course, Processor
from e2par.methods import BACKTRACK
from e2par.puzzle.generate import generate
from e2par.search.settings import Settings


def main(name, *changes):
    build = context.Context.build

    def build_changed(self, source, **defines):
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        return build(self, source, **defines)

    # A simulator is slow: two groups of four work-items are enough for any race.
    context.HANG_SECONDS, geometry.MOST_GROUPS_PER_UNIT = 1000, 2
    context.Context.build, context.Context.largest_group = build_changed, lambda *_: 4
    launcher.GROUP, order.LEAST_TAIL = 4, 4
    opened = context.context_for(0)
    opened.device = opened.device._replace(units=2)
    Sizes.cut, Sizes.span, Sizes.outgrown = lambda *_: 2, lambda *_: (2, 11), lambda *_: False

    engine, tree = engine_named(name), tree_of(generate(4, 4, seed=1, frame_colours=2, inner_colours=6)[0])
    settings, (profile, solutions) = Settings(BACKTRACK, "custom", tree.cells, 0), on_a_core(tree)
    walk = engine.walk(settings) if name == "gpu" else engine.walk(settings, 12)
    found = finish(walker := engine.start(Course(tree, walk), Processor(KERNELS[0], 0)))
    assert name != "gpu" or (walker.placements_by_depth, sorted(found)) == (profile, solutions)
    assert walker.offloaded and len(walker.best()) == 16 and make_plan(tree.puzzle).mirror
    print(opened.device.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
