"""One pass of the beam search, and the memory that it takes."""

from bisect import bisect_right
from operator import mul

from e2par.engines.beam._beam import KERNELS, NativeBeam, native_bytes
from e2par.engines.beam.lines import Line
from e2par.engines.beam.plan import MAX_WIDTH, Plan, make_plan
from e2par.errors import InputError, RunError
from e2par.puzzle.model import Board, Puzzle
from e2par.search.goal import Claim

GAUGE_AT = 15  # cells left, at least: late enough to foretell the score, while there are many good boards
NATS_A_POINT = 3.8  # of the gauge


class Beam:
    """Fills a puzzle's empty cells one at a time, keeping the `width` most promising boards.

    The same puzzle, width and seed give the same board with any kernel, however the work is cut into steps.
    """

    def __init__(
        self, puzzle: Puzzle | Plan, width: int, seed: int, *, kernel: str = "", gauge_at: int = -1
    ) -> None:
        self.plan = _planned(puzzle)
        self._width, self._widths = width, self.plan.widths(_checked(width))
        stages = zip(self.plan.lines, self.plan.stages, strict=True)
        self._efforts = [stage.effort for line, stage in stages for _ in line.depths]
        cells = len(self.plan.steps)
        filled = cells - (min(GAUGE_AT, cells // 2) if gauge_at < 0 else gauge_at)
        try:
            self._pass = NativeBeam(self.plan, self._widths, seed % 2**64, beam_kernel(kernel), filled)
        except MemoryError:
            raise RunError(f"there is not enough memory for a beam of width {width:,}") from None

    def step(self, budget: int) -> int:
        """Work for about as long as `budget` placements take, and return how many were made.

        That can be none while a wide beam tidies its history.
        """
        before = self.placements
        self._pass.step(min(max(budget, 0), 2**63))
        return self.placements - before

    def narrow(self, width: int) -> None:
        """Go on as a beam of this width, if that is narrower, even in the line at hand."""
        self._width = min(self._width, _checked(width))
        if (widths := self.plan.widths(self._width)) != self._widths:
            self._widths = widths
            self._pass.narrow(widths)

    @property
    def placements_by_depth(self) -> list[int]:
        """The boards built at each step, over both tails: one entry for each cell that is not a clue."""
        return self._pass.placements_by_depth

    @property
    def placements(self) -> int:
        return sum(self.placements_by_depth)

    @property
    def progress(self) -> float:
        """The fraction of the pass's expected cost that is done."""
        if self.done:
            return 1.0
        line, fork = self._line, self.plan.fork
        own, *others = (
            list(map(mul, self._efforts, each.steps)) for each in self._widths[self._pass.route :]
        )
        at_hand = sum(own[line.first : line.depths.stop]) * (1 - self._pass.fraction)
        later = sum(own[line.depths.stop :]) + sum(sum(other[fork:]) for other in others)
        spent: int = sum(map(mul, self._efforts, self.placements_by_depth))
        return spent / (spent + at_hand + later)

    @property
    def levels_left(self) -> int:
        """Of both tails, if there are two. The pass must not be done."""
        return self.plan.routes[self._pass.route].levels_from(self._line.first)

    @property
    def _line(self) -> Line:
        return self.plan.routes[self._pass.route].lines[self._pass.lines]

    @property
    def done(self) -> bool:
        return self._pass.done

    @property
    def score(self) -> int:
        """The matching joins of `board()`, as the search counted them."""
        return self.plan.full_score - self._finished().finalists[0][0]

    @property
    def gauged(self) -> float:
        """The log of the sum of exp(promise) over the last line to end with `gauge_at` cells left or more.

        That promise has no credits and a fixed price, so it compares passes of different tunings. If there
        are two tails, both count.
        """
        return self._finished().gauged

    @property
    def outlook(self) -> float:
        """The score with less noise, and an offset that depends on the puzzle."""
        return self.plan.full_score + self.gauged / NATS_A_POINT

    def board(self) -> Board:
        """The best board: full, with every clue, and with grey on the outside only."""
        _, route, moves = self._finished().finalists[0]
        return self.plan.routes[route].board(moves)

    def finalists(self, most: int | None = None) -> list[Claim]:
        """The best few boards, with `board()` first."""
        full, routes, finalists = self.plan.full_score, self.plan.routes, self._finished().finalists
        claims = (Claim(routes[route].board(moves), full - breaks) for breaks, route, moves in finalists)
        return list(dict.fromkeys(claims))[:most]  # both tails may find a board

    def _finished(self) -> NativeBeam:
        if not self.done:
            raise RuntimeError("the beam has no board until it is done")
        return self._pass


def beam_kernel(wanted: str) -> str:
    """The backtracker has some that the beam lacks. For those it takes its fastest."""
    return wanted if wanted in KERNELS else KERNELS[-1]


def bytes_needed(puzzle: Puzzle | Plan, width: int) -> int:
    """The most memory that a beam of this width takes."""
    plan = _planned(puzzle)
    tables = sum(len(table) * table.itemsize for table in plan.odds)
    return native_bytes(plan, plan.widths(_checked(width))) + tables


def widest(puzzle: Puzzle | Plan, memory: int) -> int:
    """The greatest width that fits in `memory` bytes, or 0 if none does."""
    plan = _planned(puzzle)
    return bisect_right(range(1, MAX_WIDTH + 1), memory, key=lambda width: bytes_needed(plan, width))


def _planned(puzzle: Puzzle | Plan) -> Plan:
    return puzzle if isinstance(puzzle, Plan) else make_plan(puzzle)


def _checked(width: int) -> int:
    if not 1 <= width <= MAX_WIDTH:
        raise InputError(f"a beam's width is from 1 to {MAX_WIDTH:,}, not {width:,}")
    return width
