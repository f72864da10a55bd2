"""One pass of the beam on a device. A sample's ranks set each level's bar, and all above it are built."""

from collections.abc import Generator, Iterator
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.history import History
from e2par.engines.gpu_beam.launcher import Launcher
from e2par.engines.gpu_beam.layout import BIN_SHIFT, BINS, LAUNCH, MOST_SAMPLES, TRAILS
from e2par.engines.gpu_beam.sizes import TRAIL, room_for
from e2par.puzzle.model import Board
from e2par.search.goal import SCORE, Claim
from e2par.system.clocks import monotonic

EXACT, ONE_BREAK, TWO_BREAKS = range(3)
PROBE, SAMPLE, BUILD = range(3)
MADE, SAMPLED, PROBED, GAINS = range(4)

STEP_SECONDS = 0.03
SURVEYED = 64  # boards whose tallies stand for a line's, in its sweeps
PROBES = 24  # boards whose every single break is ranked, to learn what one costs
OPTIMISM = 2 * NAT  # a break is ranked if its estimate, with this added, would be kept
HEADROOM = 200 * NAT  # of the histogram, over the last level's best: a new line's sweeps can shift every rank
MAX_TRIES = 64  # at a level's bar
_ALL, _NO_FLOOR, _ALWAYS = 2**32 - 1, 0, 2**28


class _Ranks(NamedTuple):
    """About how many of a level's children there are in each bin."""

    counts: NDArray[Any]
    base: int

    def bar(self, boards: float) -> tuple[int, int]:
        """The lowest bin to keep, and its cut, that let so many through."""
        above = np.cumsum(self.counts[::-1])
        if above[-1] <= boards:
            return 0, _ALL
        at = int(np.searchsorted(above, boards))
        count = self.counts[BINS - 1 - at]
        return BINS - 1 - at, int(_ALL * (1 - (above[at] - boards) / count))

    def rank(self, bin: int) -> int:
        return self.base + (bin << BIN_SHIFT)


class DeviceBeam:
    """What `beam.search.Beam` offers. The same plan, width and seed give the same board on any device."""

    outlook = nan  # a sum over a level would depend on the order of its boards

    def __init__(self, plan: Plan, width: int, seed: int, device: int) -> None:
        self._plan, self._widths = plan, _widths_of(plan, width)
        self._room = room_for(max(self._widths))
        self._device = Launcher(plan, device, self._room, seed)
        self._line_starts = {line.first for line in plan.lines}
        self._faults = self._device.context.faults
        self._made = [0] * len(plan.steps)
        self.done, self.score = False, 0
        self._finalists: list[Claim] = []
        self._history, self._trails = History(self._room), 1
        self._depth, self._count, self._samples = 0, 1, 0  # of the boards; no samples means all of them
        self._ranks, self._floor = _Ranks(np.ones(BINS), 0), _NO_FLOOR  # those that the boards came from
        self._top = 0
        self._level: Iterator[None] | None = None
        self._work = self._search()

    @property
    def placements_by_depth(self) -> list[int]:
        return list(self._made)

    @property
    def progress(self) -> float:
        made = sum(self._made)
        return made / (made + sum(self._widths[self._depth :]))

    def step(self, budget: int) -> int:
        """A device's step is a set time, whatever the budget."""
        before, end = sum(self._made), monotonic() + STEP_SECONDS
        with self._faults():
            while not self.done and monotonic() < end:
                next(self._work, None)
        return sum(self._made) - before

    def narrow(self, width: int) -> None:
        self._widths = list(map(min, self._widths, _widths_of(self._plan, width)))
        if self._count > 8 * width:  # start the level again, from its best boards
            self._floor, self._samples = self._ranks.bar(4 * width)[0], 0
            self._level = None

    def board(self) -> Board:
        return self._finalists[0].board

    def finalists(self, most: int | None = None) -> list[Claim]:
        return self._finalists[:most]

    def _search(self) -> Iterator[None]:
        while self._depth < len(self._widths):
            depth = self._depth
            while self._depth == depth:
                self._level = self._level or self._expand()
                next(self._level, None)
                yield
            self._level = None
            if (left := len(self._widths) - self._depth) and left % TRAIL == 0:
                yield from self._flush_trails()
        yield from self._finish()

    def _expand(self) -> Iterator[None]:
        device, depth = self._device, self._depth
        launch = np.zeros((), LAUNCH)
        launch["depth"], launch["floor"], launch["room"] = depth, self._floor, self._room
        launch["seed"] = device.seed
        launch["base"] = self._top + HEADROOM - (BINS << BIN_SHIFT)
        yield from self._probe(launch)
        wanted = float(self._widths[depth])
        ranks = yield from self._sample(launch, wanted)
        for _ in range(MAX_TRIES):
            expected = min(wanted, float(ranks.counts.sum()))
            launch["mode"], launch["breaks"], launch["listed"] = BUILD, EXACT, False
            launch["bar"], launch["cut"] = ranks.bar(wanted)
            launch["sample_cut"] = int(_ALL * min(_samples_of(expected) / max(expected, 1), 1))
            device.fill(device.counters, 0)
            yield from device.expand(launch, self._count)
            made, sampled = device.read(device.counters, 4)[[MADE, SAMPLED]].tolist()
            if 0 < made <= self._room:
                break
            wanted *= 0.9 * self._room / made if made else 2
            if self._samples:  # the sample has misled
                self._samples = 0
                ranks = yield from self._sample(launch, wanted)
        else:
            raise device.context.error("gives counts that do not add up")
        device.next_level()
        self._made[depth] = self._count = made
        self._samples = sampled if sampled < min(made, MOST_SAMPLES) else 0
        self._ranks, self._floor = ranks, _NO_FLOOR
        self._top = ranks.rank(int(np.flatnonzero(ranks.counts).max(initial=int(launch["bar"]))))
        self._depth += 1

    def _probe(self, launch: NDArray[Any]) -> Iterator[None]:
        device, boards = self._device, self._samples or self._count
        launch["mode"], launch["breaks"], launch["listed"] = PROBE, ONE_BREAK, bool(self._samples)
        living = boards if self._floor == _NO_FLOOR else 4 * self._widths[self._depth]
        if self._depth in self._line_starts:
            launch["probe_cut"] = int(_ALL * min(SURVEYED / living, 1))
            yield from device.open_line(launch, boards, self._count)
        launch["probe_cut"] = int(_ALL * min(PROBES / living, 1))
        device.fill(device.counters, 0)
        yield from device.expand(launch, boards)
        probed, gains = device.read(device.counters, 4, "i4")[[PROBED, GAINS]].tolist()
        last = self._depth + 1 == len(self._widths)  # only the best full boards are kept, so all are offered
        reach = gains // probed + OPTIMISM if probed and not last else _ALWAYS
        launch["reach"] = reach, reach - self._plan.price + OPTIMISM

    def _sample(self, launch: NDArray[Any], wanted: float) -> Generator[None, None, _Ranks]:
        """Each class of move is ranked only where it could clear the bar that those before it set."""
        device, boards = self._device, self._samples or self._count
        launch["mode"], launch["listed"], launch["bar"] = SAMPLE, bool(self._samples), 0
        device.fill(device.histogram, 0)
        for breaks in (EXACT, ONE_BREAK, TWO_BREAKS):
            launch["breaks"] = breaks
            yield from device.expand(launch, boards)
            ranks = _Ranks(device.read(device.histogram, BINS) * (self._count / boards), int(launch["base"]))
            launch["bar"] = ranks.bar(wanted)[0]
        return ranks

    def _flush_trails(self) -> Iterator[None]:
        self._history.add((yield from self._device.flush_trails(self._count, self._trails)))
        self._trails = self._count

    def _finish(self) -> Iterator[None]:
        """The boards are rechecked here too, so that a false one costs the device and not the run."""
        device, plan = self._device, self._plan
        boards = device.boards(self._count)
        try:
            yield from self._flush_trails()
            for at in np.lexsort((boards["hash"], boards["breaks"]))[: plan.finalists].tolist():
                moves = self._history.moves(device.read(device.earlier, 1, TRAILS, at)[0])
                score = plan.full_score - int(boards["breaks"][at])
                self._finalists.append(Claim(plan.board(moves[-len(plan.steps) :]), score))
            sound = all(SCORE.appraise(plan.puzzle, board).worth == score for board, score in self._finalists)
        except IndexError:
            sound = False
        if not sound:
            raise device.context.error("gave a board that fails its recheck")
        self.score = self._finalists[0].worth
        del self._device, self._history
        self.done = True


def _widths_of(plan: Plan, width: int) -> list[int]:
    widths = plan.widths(width)
    return [*widths.steps[:-1], widths.lines[-1]]


def _samples_of(boards: float) -> float:
    """Enough to set the next bar to within a few percent."""
    return min(max(boards / 16, 4096), MOST_SAMPLES / 4)
