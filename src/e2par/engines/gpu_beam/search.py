"""One pass of the beam on a device. A sample's ranks set each level's bar, and all above it are built."""

from collections.abc import Generator, Iterator
from itertools import pairwise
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
        self._plan, self._width, self._widths = plan, width, _widths_of(plan, width)
        self._route, self._room = plan, _room_of(plan, self._widths)
        self._device = Launcher(plan, device, self._room, seed)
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
        made, (own, *others) = sum(self._made), self._widths[self._route.mirrored :]
        return made / (
            made + sum(own[self._depth :]) + sum(sum(other[self._plan.fork :]) for other in others)
        )

    @property
    def levels_left(self) -> int:
        return self._route.levels_from(self._depth)

    def step(self, budget: int) -> int:
        """A device's step is a set time, whatever the budget."""
        before, end = sum(self._made), monotonic() + STEP_SECONDS
        with self._faults():
            while not self.done and monotonic() < end:
                next(self._work, None)
        return sum(self._made) - before

    def narrow(self, width: int) -> None:
        self._width = min(self._width, width)
        self._widths = _widths_of(self._plan, self._width)
        if self._count > 8 * self._width:  # start the level again, from its best boards
            self._floor, self._samples = self._ranks.bar(4 * self._width)[0], 0
            self._level = None

    def board(self) -> Board:
        return self._finalists[0].board

    def finalists(self, most: int | None = None) -> list[Claim]:
        return self._finalists[:most]

    def _search(self) -> Iterator[None]:
        if self._plan.mirror:
            yield from self._fill_to(self._plan.fork)
            yield from self._first_tail(self._plan.mirror)
        yield from self._fill_to(len(self._made))
        yield from self._take_finalists()
        self.score = self._finalists[0].worth
        del self._device, self._history
        self.done = True

    def _first_tail(self, mirror: Plan) -> Iterator[None]:
        """Finish the plan, and come back to its fork to follow the mirror."""
        fork = self._depth, self._count, self._ranks, self._top
        self._device.hold(self._count)
        self._history.pin()
        yield from self._fill_to(len(self._made))
        yield from self._take_finalists()
        self._depth, self._count, self._ranks, self._top = fork
        self._route, self._trails, self._samples, self._floor = mirror, self._count, 0, _NO_FLOOR
        self._device.follow(mirror)
        self._device.restore(self._count)
        self._history.rewind()
        self.narrow(self._width)  # it may have been narrowed since those boards were made

    def _fill_to(self, stop: int) -> Iterator[None]:
        while self._depth < stop:
            depth = self._depth
            while self._depth == depth:
                self._level = self._level or self._expand()
                next(self._level, None)
                yield
            self._level = None
            if self._depth < len(self._plan.steps) and self._depth in _trail_ends(self._plan):
                yield from self._flush_trails()

    @property
    def _wanted(self) -> int:
        return self._widths[self._route.mirrored][self._depth]

    def _expand(self) -> Iterator[None]:
        device, depth = self._device, self._depth
        launch = np.zeros((), LAUNCH)
        launch["depth"], launch["floor"], launch["room"] = depth, self._floor, self._room
        halved = self._plan.mirror and depth + 1 >= self._plan.fork
        launch["most"] = most = self._room // 2 if halved else self._room
        launch["seed"] = device.seed
        launch["base"] = self._top + HEADROOM - (BINS << BIN_SHIFT)
        yield from self._probe(launch)
        wanted = float(self._wanted)
        ranks = yield from self._sample(launch, wanted)
        for _ in range(MAX_TRIES):
            expected = min(wanted, float(ranks.counts.sum()))
            launch["mode"], launch["breaks"], launch["listed"] = BUILD, EXACT, False
            launch["bar"], launch["cut"] = ranks.bar(wanted)
            launch["sample_cut"] = int(_ALL * min(_samples_of(expected) / max(expected, 1), 1))
            device.fill(device.counters, 0)
            yield from device.expand(launch, self._count)
            made, sampled = device.read(device.counters, 4)[[MADE, SAMPLED]].tolist()
            if 0 < made <= most:
                break
            wanted *= 0.9 * most / made if made else 2
            if self._samples:  # the sample has misled
                self._samples = 0
                ranks = yield from self._sample(launch, wanted)
        else:
            raise device.context.error("gives counts that do not add up")
        device.next_level()
        self._made[depth] += made
        self._count = made
        self._samples = sampled if sampled < min(made, MOST_SAMPLES) else 0
        self._ranks, self._floor = ranks, _NO_FLOOR
        self._top = ranks.rank(int(np.flatnonzero(ranks.counts).max(initial=int(launch["bar"]))))
        self._depth += 1

    def _probe(self, launch: NDArray[Any]) -> Iterator[None]:
        device, boards = self._device, self._samples or self._count
        launch["mode"], launch["breaks"], launch["listed"] = PROBE, ONE_BREAK, bool(self._samples)
        living = boards if self._floor == _NO_FLOOR else 4 * self._wanted
        if any(line.first == self._depth for line in self._route.lines):
            launch["probe_cut"] = int(_ALL * min(SURVEYED / living, 1))
            yield from device.open_line(launch, boards, self._count)
        launch["probe_cut"] = int(_ALL * min(PROBES / living, 1))
        device.fill(device.counters, 0)
        yield from device.expand(launch, boards)
        probed, gains = device.read(device.counters, 4, "i4")[[PROBED, GAINS]].tolist()
        last = self._depth + 1 == len(self._made)  # only the best full boards are kept, so all are offered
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

    def _take_finalists(self) -> Iterator[None]:
        """The boards are rechecked here too, so that a false one costs the device and not the run."""
        device, plan, claims = self._device, self._plan, self._finalists
        boards, lengths = device.boards(self._count), [b - a for a, b in pairwise([0, *_trail_ends(plan)])]
        try:
            yield from self._flush_trails()
            for at in np.lexsort((boards["hash"], boards["breaks"]))[: plan.finalists].tolist():
                moves = self._history.moves(device.read(device.earlier, 1, TRAILS, at)[0], lengths)
                claims.append(Claim(self._route.board(moves), plan.full_score - int(boards["breaks"][at])))
            sound = all(SCORE.appraise(plan.puzzle, board).worth == score for board, score in claims)
        except IndexError:
            sound = False
        if not sound:
            raise device.context.error("gave a board that fails its recheck")
        self._finalists = sorted(dict.fromkeys(claims), key=lambda claim: -claim.worth)[: plan.finalists]


def _widths_of(plan: Plan, width: int) -> list[list[int]]:
    """By route."""
    return [[*widths.steps[:-1], widths.lines[-1]] for widths in plan.widths(width)]


def _room_of(plan: Plan, widths: list[list[int]]) -> int:
    """A tail takes half, and the boards at the fork wait in the rest."""
    tails = max(max(route[plan.fork - 1 :]) for route in widths) if plan.mirror else 0
    return max(room_for(max(widths[0])), 2 * room_for(tails))


def _trail_ends(plan: Plan) -> list[int]:
    return sorted({*range(len(plan.steps), 0, -TRAIL), plan.fork})


def _samples_of(boards: float) -> float:
    """Enough to set the next bar to within a few percent."""
    return min(max(boards / 16, 4096), MOST_SAMPLES / 4)
