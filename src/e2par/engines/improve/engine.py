"""A pass is a series of rebuilds. It moves on to any board that is no worse, and ends at a better one."""

from dataclasses import replace
from random import Random

from e2par.engines.beam.engine import ENGINE as BEAM
from e2par.engines.beam.engine import QUICK_WIDTH, BeamWalker, wide_walk
from e2par.engines.beam.search import Beam
from e2par.engines.improve.regions import movable, region
from e2par.engines.protocol import Course, Processor, Walker, WideEngine
from e2par.puzzle.model import Board
from e2par.puzzle.score import full_score
from e2par.search.goal import SCORE, WORTHLESS
from e2par.search.restart import UNLIMITED
from e2par.search.settings import Settings
from e2par.search.trees import Tree
from e2par.search.walk import Walk
from e2par.system.clocks import Stopwatch

EFFORT = 3  # a pass makes the placements of about this many beams of its width over the whole board
SIDES = ("left", "top", "right", "bottom")  # the walk's parameters, if the user named a region
MAX_REBUILDS = 500  # in a pass. Small regions have too few boards to use up a great width


class Improver(Walker):
    def __init__(self, course: Course, kernel: str) -> None:
        self._course, self._puzzle, self._kernel = course, course.tree.puzzle, kernel
        self._clock, self._dice = Stopwatch(), Random(course.seed)
        self._board = course.board
        self._worth = self._to_beat = SCORE.appraise(self._puzzle, course.board).worth
        self._made = [0] * (len(self._puzzle.tiles) - len(self._puzzle.clues))  # by depth within each region
        sides = [value for name, value in course.walk.parameters if name in SIDES]
        self._movable = movable(self._puzzle, sides)
        self._effort = EFFORT * course.walk["width"] * len(self._movable)
        self._rebuilds, self._winding_up = 0, False
        self._rebuild: BeamWalker | None = None
        self._begin()

    def _begin(self) -> None:
        spent = self.placements >= self._effort or self._rebuilds >= MAX_REBUILDS
        if self._worth == WORTHLESS:  # the gaps come first
            held = self._board
        elif spent or self.cut_short or self.solutions:
            return
        else:
            freed = region(self._puzzle, self._board, self._movable, self._dice)
            held = tuple(clue for clue in self._board if self._puzzle.cell(clue) not in freed)
        fraction = (len(self._puzzle.tiles) - len(held)) / max(len(self._movable), 1)
        most = self._course.walk["width"]
        width = min(max(int(most * fraction**1.5), QUICK_WIDTH), most)
        beam = Beam(replace(self._puzzle, clues=held), width, self._dice.getrandbits(64), kernel=self._kernel)
        course = self._course._replace(seconds=max(self._course.seconds - self._clock(), 0))
        self._rebuild, self._rebuilds = BeamWalker(course, beam, width), self._rebuilds + 1

    @property
    def placements(self) -> int:
        return sum(self._made) + (self._rebuild.placements if self._rebuild else 0)

    @property
    def placements_by_depth(self) -> list[int]:
        return list(self._made)

    @property
    def solutions(self) -> int:
        return int(self._worth == full_score(self._puzzle))

    @property
    def worth(self) -> int:
        return self._worth

    @property
    def ended(self) -> bool:
        return self._rebuild is None

    @property
    def paused(self) -> bool:
        return self.ended

    @property
    def cut_short(self) -> bool:
        """A better board goes back at once, to be saved and to be shared with the other workers."""
        return self._winding_up or self._worth > self._to_beat

    @property
    def fraction_done(self) -> float:
        return min(max(self.placements / max(self._effort, 1), self._rebuilds / MAX_REBUILDS), 1.0)

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        if not (rebuild := self._rebuild):
            return 0
        made = rebuild.step(budget)
        self._clock()
        if rebuild.ended:
            for depth, placements in enumerate(rebuild.placements_by_depth):
                self._made[depth] += placements
            if rebuild.worth >= self._worth:
                self._board, self._worth = rebuild.best(), rebuild.worth
            self._rebuild = rebuild = None  # its memory goes before the next one's comes
            self._begin()
        return made

    def wind_up(self) -> None:
        if self._rebuild:
            self._winding_up = True
            self._rebuild.wind_up()

    def found(self) -> list[Board]:
        return [self._board] if self.solutions else []

    def best(self) -> Board:
        return self._board

    def held(self) -> int:
        return 0

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        return []  # it pauses only at its end


class ImproveEngine(WideEngine):
    name, version = "improve", 5

    def walk(self, settings: Settings, width: int = 1) -> Walk:
        walk = wide_walk(self, width)
        return replace(walk, parameters=(*walk.parameters, *zip(SIDES, settings.region or (), strict=False)))

    def widest(self, tree: Tree, memory: int, device_memory: int | None) -> int:
        # A region can have a longer frontier than the whole board, and so larger boards.
        return BEAM.widest(tree, memory // 2, device_memory)

    def start(self, course: Course, processor: Processor) -> Improver:
        return Improver(course, processor.kernel)


ENGINE = ImproveEngine()
