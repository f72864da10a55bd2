"""Walkers on a device and on a core, outside any run."""

from e2par._core import KERNELS
from e2par.engines import engine_named
from e2par.engines.protocol import Course, Processor
from e2par.methods import BACKTRACK
from e2par.search.order import scan
from e2par.search.settings import Settings
from e2par.search.trees import Tree

EVERYTHING = 1 << 60


def tree_of(puzzle, order=None, anchor=None):
    return Tree(0, (), puzzle, tuple(order or scan(puzzle, "rows")), 7, anchor)


def walker(tree, state=None, snapshot=None):
    """A thread has one at a time."""
    engine = engine_named("gpu" if state else "batch")
    course = Course(tree, engine.walk(Settings(BACKTRACK, "custom", tree.cells, 0)), 0, snapshot)
    return engine.start(course, Processor(KERNELS[0], state and state.context.device.id))


def finish(walker, wanted=EVERYTHING):
    """The solutions that it lists on its way to the end."""
    found = []
    while not walker.ended:
        walker.step(EVERYTHING, wanted=min(wanted - len(found), 10**6))
        found += walker.found()
    return found


def spend(walker, budget):
    """As a lease does. Returns the solutions."""
    goal, found = walker.placements + budget, []
    while not (walker.paused and (walker.placements >= goal or walker.ended)):
        walker.step(max(goal - walker.placements, 0), wanted=10**6)
        found += walker.found()
        if walker.placements >= goal:
            walker.round_off()
    return found


def on_a_core(tree):
    """The placements by depth, and the sorted solutions."""
    core = walker(tree)
    found = finish(core)
    return core.placements_by_depth, sorted(found)
