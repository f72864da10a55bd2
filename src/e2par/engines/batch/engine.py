"""The batched backtracker as an engine."""

from typing import TYPE_CHECKING

from e2par._core import SAMPLE_WIDTH, SEARCH_VERSION
from e2par.engines.batch.plan import plan_of, search_for
from e2par.engines.batch.snapshot import restore, split
from e2par.engines.protocol import Course, Processor, SamplingEngine, Walker
from e2par.puzzle.model import Board
from e2par.search.restart import UNLIMITED
from e2par.search.trees import Tree
from e2par.search.walk import Walk

if TYPE_CHECKING:  # a worker has no use for it
    from e2par.search.settings import Settings

STEP = 1 << 21  # placements: a few milliseconds
SOLUTIONS_PER_STEP = 16


class BatchWalker(Walker):
    def __init__(self, course: Course, kernel: str) -> None:
        walk, self.plan = course.walk, plan_of(course.tree)
        self.search = search_for(
            self.plan,
            course.seed if course.number or walk["shuffle_first_pass"] else None,
            kernel,
            keep_first=not walk["shuffle_top_left"] and self.plan.cells[:1] == [0],
        )
        if course.snapshot is not None:
            restore(self.search, course.snapshot)
        self._earlier = sum(self.search.placements_by_depth[-1:])
        self._given = not self.plan.depths and self.plan.viable  # the clues are a solution
        self._found: list[Board] = []

    @property
    def placements(self) -> int:
        return self.search.placements

    @property
    def placements_by_depth(self) -> list[int]:
        return self.search.placements_by_depth

    @property
    def solutions(self) -> int:
        return self._given + sum(self.placements_by_depth[-1:]) - self._earlier

    @property
    def worth(self) -> int:
        return len(self.plan.puzzle.clues) + self.search.deepest

    @property
    def ended(self) -> bool:
        return self.search.exhausted

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        made = self.search.step(budget, limit, min(wanted, SOLUTIONS_PER_STEP), pause=STEP)
        paths = [[]] if self._given and wanted else self.search.found()
        self._found = [self.plan.board(path) for path in paths]
        return made

    def found(self) -> list[Board]:
        return self._found

    def best(self) -> Board:
        path = self.search.best_path()
        return self.plan.board(path) if self.plan.viable and len(path) == self.search.deepest else ()

    def current(self) -> Board:
        return self.plan.board(self.search.current_path())

    def held(self) -> int:
        return self.search.held()

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        return split(self.search, pieces)


class Batch(SamplingEngine):
    name, version = "batch", SEARCH_VERSION

    def walk(self, settings: "Settings") -> Walk:
        shuffling = tuple(
            (name, getattr(settings, name)) for name in ("shuffle_first_pass", "shuffle_top_left")
        )
        return Walk(self.name, self.version, complete=True, restart=settings.restart, parameters=shuffling)

    def start(self, course: Course, processor: Processor) -> BatchWalker:
        return BatchWalker(course, processor.kernel)

    def sample(self, tree: Tree, seed: int, processor: Processor) -> list[tuple[int, int]]:
        search = search_for(plan_of(tree), None, processor.kernel)
        return [(moves, min(moves, SAMPLE_WIDTH)) for moves in search.sample(seed)]


ENGINE = Batch()
