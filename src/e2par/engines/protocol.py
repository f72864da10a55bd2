"""The engine contract. Leases, estimates and benchmarks know an engine only through it."""

import math
from typing import TYPE_CHECKING, NamedTuple, Protocol

from e2par.puzzle.model import Board
from e2par.search.goal import Claim
from e2par.search.restart import UNLIMITED
from e2par.search.trees import Tree
from e2par.search.walk import Walk

if TYPE_CHECKING:  # a worker has no use for it
    from e2par.search.settings import Settings


class Processor(NamedTuple):
    """What a worker searches with."""

    kernel: str  # of its core
    device: int | None = None  # an OpenCL device, by its number on the worker's machine


class Course(NamedTuple):
    """One pass, or what a snapshot leaves of it."""

    tree: Tree
    walk: Walk
    number: int = 0
    snapshot: bytes | None = None
    seconds: float = math.inf  # until it will be wound up. A pass that cannot be saved may hurry to meet that
    board: Board = ()  # the best so far, for an engine that improves on it

    @property
    def seed(self) -> int:
        return self.tree.pass_seed(self.walk.first_seed + self.number)


class Walker(Protocol):
    """A course under way. The members with a body suit an engine that can pause after any step."""

    @property
    def placements(self) -> int:
        """Of the pass, those before the snapshot included."""

    @property
    def placements_by_depth(self) -> list[int]:
        """Likewise. It need be right only while `paused`."""

    @property
    def solutions(self) -> int:
        """Since this walker started, whether listed or not."""

    @property
    def worth(self) -> int:
        """Of the pass's best board, by the run's goal. The ledger checks this claim."""

    @property
    def ended(self) -> bool:
        """Nothing is left of the course."""

    @property
    def paused(self) -> bool:
        """No work is in flight, so the counts are whole and `split` may be called."""
        return True

    @property
    def cut_short(self) -> bool:
        """The pass left its walk in order to end sooner, so it is no sample of that walk."""
        return False

    @property
    def offloaded(self) -> int:
        """The placements that a device has made since this walker started."""
        return 0

    @property
    def outlook(self) -> float:
        """Once it has ended: its worth with less noise, give or take a constant. Or nan."""
        return math.nan

    @property
    def fraction_done(self) -> float:
        """Of the pass, where that can be told."""
        return 0.0

    def step(self, budget: int, limit: int = UNLIMITED, wanted: int = 0) -> int:
        """Search for a moment, a tenth of a second at most, and return the placements made.

        `budget` is what is left of the lease, and may be overshot. `limit` is where the pass ends, which a
        core meets exactly. Up to `wanted` more solutions are listed in `found`; any others are only counted.
        """

    def wind_up(self) -> None:
        """Take on no more work. Further steps then reach `paused` within about a second."""
        return

    def round_off(self) -> None:
        """Likewise, but nobody is waiting, so it may take longer to save work. `wind_up` may still follow."""
        self.wind_up()

    def found(self) -> list[Board]:
        """The solutions that the last step listed."""

    def best(self) -> Board:
        """The board that has `worth`, or () if the snapshot's maker found it."""

    def claims(self, most: int) -> list[Claim]:
        """Up to so many of the pass's best boards, for the run's pool."""
        return [Claim(board, self.worth)] if (board := self.best()) else []

    def current(self) -> Board:
        """Some board that is being worked on, for display."""
        return ()

    def held(self) -> int:
        """The placements that pending moves still descend from."""

    def split(self, pieces: int) -> list[tuple[bytes, int]]:
        """What is left, as up to `pieces` disjoint snapshots, each with the placements that it holds."""


class Engine(Protocol):
    """A folder's `engine.ENGINE`. The coordinator imports it too, so it loads heavy libraries late."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> int:
        """Of the walks that bear its name. Snapshots and passes of one mean nothing to another."""

    def walk(self, settings: "Settings") -> Walk:
        """What this engine does in such a run."""

    def start(self, course: Course, processor: Processor) -> Walker:
        """A thread has one walker at a time: this may reuse the memory of the last.

        An InputError, here or in a step, means that the course does not suit the processor, and refuses the
        run. A RunError means that the processor cannot be trusted, and retires a device.
        """


class WideEngine(Engine, Protocol):
    """One for scores. The wider a pass, the more time and memory it takes, and the better its board."""

    def walk(self, settings: "Settings", width: int = 1) -> Walk:
        """The walk has a parameter "width"."""

    def widest(self, tree: Tree, memory: int, device_memory: int | None) -> int:
        """The greatest width that fits in so many bytes, or 0."""


class SamplingEngine(Engine, Protocol):
    def sample(self, tree: Tree, seed: int, processor: Processor) -> list[tuple[int, int]]:
        """One repeat of stochastic enumeration: at each depth, the moves found and how many were kept."""
