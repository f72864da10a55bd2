"""The beam as an engine. A pass cannot be saved midway, so one that runs out of time narrows and finishes."""

from functools import lru_cache
from typing import Protocol

from e2par.engines.beam.plan import Plan, make_plan
from e2par.engines.beam.schedule import noise_for
from e2par.engines.beam.search import Beam, widest
from e2par.engines.beam.tuning import TUNED
from e2par.engines.protocol import Course, Processor, Walker, WideEngine
from e2par.puzzle.model import Board
from e2par.puzzle.score import full_score
from e2par.search.goal import WORTHLESS, Claim
from e2par.search.restart import UNLIMITED
from e2par.search.settings import Settings
from e2par.search.trees import Tree
from e2par.search.walk import Walk
from e2par.system.clocks import Stopwatch

STEP = 100_000  # placements: some milliseconds
WIND_UP_SECONDS = 0.3
# Narrowing cannot be undone, so it waits for a fair measure of the pace. That leaves out the first levels,
# whose boards have many children each and touch their memory for the first time.
PACE_FROM, NARROW_FROM = 0.12, 0.25  # of the time
QUICK_WIDTH = 256  # a pass this narrow is simply finished

plan_of = lru_cache(maxsize=32)(make_plan)


def plan_for(course: Course) -> Plan:
    noise = noise_for(TUNED, course.number, course.walk["width"])
    return plan_of(course.tree.puzzle, TUNED._replace(noise=noise))


class AnyBeam(Protocol):
    """What `search.Beam` offers. A device's beam offers the same."""

    @property
    def placements_by_depth(self) -> list[int]: ...
    @property
    def progress(self) -> float: ...
    @property
    def levels_left(self) -> int: ...
    @property
    def done(self) -> bool: ...
    @property
    def score(self) -> int: ...
    @property
    def outlook(self) -> float: ...
    def step(self, budget: int) -> int: ...
    def narrow(self, width: int) -> None: ...
    def board(self) -> Board: ...
    def finalists(self, most: int | None = None) -> list[Claim]: ...


class BeamWalker(Walker):
    def __init__(self, course: Course, beam: AnyBeam, width: int) -> None:
        self._beam, self._width, self._full = beam, width, full_score(course.tree.puzzle)
        self._seconds, self._clock = course.seconds, Stopwatch()
        self._busy = 0.0  # seconds in steps, so that a hold does not look like slowness
        self._paced_from = 0.0, 0  # those seconds, and the placements by then
        self._narrowed = self._winding_up = False

    @property
    def placements(self) -> int:
        return sum(self.placements_by_depth)

    @property
    def placements_by_depth(self) -> list[int]:
        return self._beam.placements_by_depth

    @property
    def solutions(self) -> int:
        return int(self.worth == self._full)

    @property
    def worth(self) -> int:
        return self._beam.score if self.ended else WORTHLESS

    @property
    def ended(self) -> bool:
        return self._beam.done

    @property
    def paused(self) -> bool:
        return self.ended

    @property
    def cut_short(self) -> bool:
        return self._narrowed

    @property
    def outlook(self) -> float:
        return self._beam.outlook

    @property
    def fraction_done(self) -> float:
        return self._beam.progress

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        began = self._clock()
        made = self._beam.step(STEP)
        now, done = self._clock(), self._beam.progress
        self._busy += now - began
        if self._busy < PACE_FROM * self._seconds:
            if made:  # a device counts a level's placements only at its end
                self._paced_from = self._busy, self.placements
        elif not self._winding_up and 0 < done < 1 and self._busy > NARROW_FROM * self._seconds:
            placements = self.placements
            busy, before = self._paced_from if placements > self._paced_from[1] else (0.0, 0)
            needed = (self._busy - busy) / (placements - before) * placements * (1 - done) / done
            left = max(self._seconds - now, WIND_UP_SECONDS)
            if needed > 1.02 * left:
                self._narrow(self._width * max(left / needed, 0.9))
        return made

    def wind_up(self) -> None:
        if not (self._winding_up or self.ended):
            self._winding_up = True
            rate = self.placements / max(self._busy, 1e-3)
            self._narrow(rate * WIND_UP_SECONDS / (1 + self._beam.levels_left))

    def _narrow(self, width: float) -> None:
        if (width := max(int(width), QUICK_WIDTH)) < self._width:
            self._beam.narrow(width)
            self._width, self._narrowed = width, True

    def found(self) -> list[Board]:
        return [self.best()] if self.solutions else []

    def best(self) -> Board:
        return self._beam.board() if self.ended else ()

    def claims(self, most: int) -> list[Claim]:
        return self._beam.finalists(most) if self.ended and most > 1 else super().claims(most)

    def held(self) -> int:
        return 0

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        return []  # it pauses only at its end


def wide_walk(engine: WideEngine, width: int) -> Walk:
    """Each width has seeds of its own, or a wider pass would tend to find a narrower one's board again."""
    return Walk(engine.name, engine.version, False, parameters=(("width", width),), first_seed=width << 20)


class BeamEngine(WideEngine):
    name, version = "beam", 5

    def walk(self, settings: Settings, width: int = 1) -> Walk:
        return wide_walk(self, width)

    def widest(self, tree: Tree, memory: int, device_memory: int | None) -> int:
        return widest(plan_of(tree.puzzle, TUNED), memory)

    def start(self, course: Course, processor: Processor) -> Walker:
        width = course.walk["width"]
        beam = Beam(plan_for(course), width, course.seed, kernel=processor.kernel)
        return BeamWalker(course, beam, width)


ENGINE = BeamEngine()
