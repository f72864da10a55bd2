"""The schedule of a score run: whole passes, to the corners in rounds, at widths that fit time and memory.

Ten times the width is worth far more than ten passes. So one tree gets ever wider passes, and under a time
limit a last one that fills it. Corners that are to be compared get many passes of one width.
"""

from collections import Counter
from dataclasses import dataclass, replace
from math import inf
from typing import cast

from e2par.engines.protocol import WideEngine
from e2par.errors import InputError
from e2par.runs.lease import Lease, Result
from e2par.runs.ledger import Account, Ledger
from e2par.runs.passes import Agenda, Gauge, PassTotals
from e2par.runs.schedule import Schedule, Seat, Terms
from e2par.search.restart import UNLIMITED
from e2par.search.walk import Walk

SCOUT_WIDTH = 256  # a pass takes a moment
FIRST_WIDTH = 16 * SCOUT_WIDTH  # after the scout, where there is no limit
USUAL_WIDTH = 1 << 16  # for a set number of passes, with no time to fit
ROUNDS = 6  # at least, of one width: enough for a verdict
WIDTH_PER_BOARD = 16_384  # that a pass offers to the pool: keeping one takes about 2% of that width's time
FIRST_PASSES = 48  # of a width, over all corners, offer two however narrow they are
TIMING_FRACTION = 0.02  # of a pass's time, for the narrower pass that predicts it
WORKER_BYTES = 48 << 20  # a worker's own memory, before any beam


@dataclass
class _Timing:
    """What a worker's whole passes took. The first is left out, since it loads or compiles the engine."""

    width: int = 0  # of the widest
    seconds: float = 0.0
    quickest: float = inf  # about what a pass takes at any width
    quickest_width: int = 0

    def add(self, width: int, seconds: float) -> None:
        self.width, self.seconds = max((self.width, self.seconds), (width, seconds))
        self.quickest, self.quickest_width = min((self.quickest, self.quickest_width), (seconds, width))

    @property
    def overhead(self) -> float:
        """What a line through those two passes gives for no width, within reason."""
        if self.width <= self.quickest_width:
            return 0.0
        slope = (self.seconds - self.quickest) / (self.width - self.quickest_width)
        return min(max(self.quickest - slope * self.quickest_width, 0.0), self.seconds / 4)

    def fitting(self, seconds: float, most: int) -> tuple[int, bool]:
        """The width that takes so long; or, with True, a step towards it while the timing is too rough."""
        overhead = min(self.overhead, seconds / 4)
        scale = (seconds - overhead) / max(self.seconds - overhead, 1e-4)
        width = min(max(int(self.width * scale), SCOUT_WIDTH), most)
        step = min(int(width * TIMING_FRACTION), 32 * self.width)
        if self.seconds < min(4 * self.quickest, seconds):  # mostly overhead, as on a device that is not full
            step = min(max(step, 4 * self.width), most)
        return (step, True) if step >= 2 * self.width else (width, False)


class WidthSchedule(Schedule):
    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        super().__init__(ledger, terms)
        self._out: Counter[tuple[int, Walk]] = Counter()  # passes on lease, by corner and walk
        # Workers whose pass is no sample: it times them, or gets a first board.
        self._scouts: set[int] = set()
        self._timings: dict[int, _Timing] = {}  # by worker, once it has finished a pass
        self._common: dict[str, int] = {}  # by engine: the width that fits all the passes into the time
        self._agendas: dict[str, Agenda] = {}  # by engine
        self._ceilings: dict[str, int] = {}  # by engine: below a width that kept losing its workers
        self._widest: dict[tuple[str, int, int | None], int] = {}

    def lend(self, worker: int) -> Lease | None:
        seat, limit = self.seats[worker], self.ledger.settings.passes or UNLIMITED
        short = [a for a in self.ledger.active if not self.ledger.spent(a) and self._passes(a) < limit]
        if not short:
            return None
        width, scouting = self._width(worker)
        walk = self._walk(seat, width)
        account = min(short, key=lambda a: (self._passes(a, walk), self._passes(a), a.best.worth >= 0))
        if scouting:
            self._scouts.add(worker)
        else:
            self._out[account.tree.id, walk] += 1
        self._agendas[seat.engine.name] = self._agenda(worker, width)
        self.ledger.agendas = self._agendas  # in place of an earlier invocation's, whose workers are gone
        lease = self._lease(seat, self._take_part(account, walk, 1), UNLIMITED, self._seconds_left)
        early = lease.part.pass_number * len(self.ledger.searched) < FIRST_PASSES
        return replace(lease, boards_wanted=max(width // WIDTH_PER_BOARD, 2 if early else 1))

    def take_back(self, worker: int, lease: Lease, result: Result | None) -> None:
        part = lease.part
        if result and worker in self._scouts and worker not in self._timings and not result.solutions:
            result.pass_totals.gauge = Gauge()  # most of its time went to loading or compiling the engine
        if result is None:
            self._lose(lease)
        elif result.pass_totals.passes and worker in self._timings:
            self._timings[worker].add(part.walk["width"], result.seconds)
        elif result.pass_totals.passes:
            self._timings[worker] = _Timing()
        if worker not in self._scouts:
            self._out[part.corner, part.walk] -= 1
        elif result:
            result.pass_totals = PassTotals(gauge=result.pass_totals.gauge)
        self._scouts.discard(worker)
        super().take_back(worker, lease, result)

    def _agenda(self, worker: int, width: int) -> Agenda:
        """After a pass that fills the time, the run is taken to be resumed with no limit."""
        seat, settings = self.seats[worker], self.ledger.settings
        peers, most = sum(s.engine is seat.engine for s in self.seats.values()), max(self._most(seat), 1)
        if (
            settings.width
            or seat.engine.name in self._common
            or (settings.passes and worker not in self._scouts)
        ):
            widths = [min(settings.width or width, most)]
        else:
            widths = [width, *(wider for wider in ladder(FIRST_WIDTH, most) if wider > width)]
        passes = self._passes_per_width * len(self.ledger.active)
        return Agenda(peers, tuple(widths), passes, round(self.ledger.seconds, 3))

    def _lose(self, lease: Lease) -> None:
        """Memory may be scarcer than it seemed, beside another program."""
        if len(self.losses[lease.part.id]) >= 2 and not self.ledger.settings.width:
            self._ceilings[lease.engine] = max(lease.part.walk["width"] // 2, SCOUT_WIDTH)

    def check(self, seat: Seat) -> None:
        wanted, widest = self.ledger.settings.width or SCOUT_WIDTH, self._most(seat)
        if wanted > widest:
            fits = f"the widest that fits is {widest:,}" if widest else "none does"
            room = f"the {self._memory(seat) / 2**20:,.0f} MiB that each worker may use"
            cure = "more --memory, fewer --workers or a smaller --width"
            if not widest:
                cure = "more --memory or fewer --workers"
            engine, tree = cast(WideEngine, seat.engine), self.ledger.active[0].tree
            if seat.on_device and wanted > engine.widest(tree, UNLIMITED, seat.device_memory):
                room, cure = "its device's buffers", "a smaller --width"
            raise InputError(f"a beam of width {wanted:,} does not fit in {room}; {fits}. Give {cure}")

    def _walk(self, seat: Seat, width: int) -> Walk:
        return cast(WideEngine, seat.engine).walk(self.ledger.settings, width)

    def _passes(self, account: Account, walk: Walk | None = None) -> int:
        """Finished or on lease: of one walk, or of all."""
        return sum(
            track.totals.passes + self._out[account.tree.id, each]
            for each, track in account.tracks.items()
            if walk in (None, each)
        )

    def _memory(self, seat: Seat) -> int:
        """Equal for all, but the devices get at least half: one is worth many cores, and needs far more."""
        if self.terms.memory is None:
            return seat.memory or 0
        workers = max(self.terms.workers, len(self.seats), 1)
        devices = max(self.terms.devices, sum(each.on_device for each in self.seats.values()))
        if 0 < 2 * devices < workers:
            workers = 2 * (devices if seat.on_device else workers - devices)
        return min(self.terms.memory // workers, self.terms.worker_memory or UNLIMITED)

    def _most(self, seat: Seat) -> int:
        """The widest beam that the worker has room for."""
        key = seat.engine.name, max(self._memory(seat) - WORKER_BYTES, 0), seat.device_memory
        if key not in self._widest:
            self._widest[key] = cast(WideEngine, seat.engine).widest(self.ledger.active[0].tree, *key[1:])
        return min(self._widest[key], self._ceilings.get(seat.engine.name, UNLIMITED))

    def _width(self, worker: int) -> tuple[int, bool]:
        """Of the worker's next pass, and whether that is only a scout."""
        most, given = max(self._most(self.seats[worker]), 1), self.ledger.settings.width
        return self._fixed(min(given, most)) if given else self._chosen_width(worker, most)

    def _fixed(self, width: int) -> tuple[int, bool]:
        """A long first pass is preceded by a scout, so that the run soon has a board."""
        awaited = not self.ledger.records and not self._scouts and width > 16 * SCOUT_WIDTH
        return (SCOUT_WIDTH, True) if awaited else (width, False)

    def _chosen_width(self, worker: int, most: int) -> tuple[int, bool]:
        seat, settings, unlimited = self.seats[worker], self.ledger.settings, self._seconds_left == inf
        if settings.passes and unlimited:
            return self._fixed(_rounded(min(USUAL_WIDTH, most), 1))
        timed = self._timings.get(worker)
        if timed is None or not (unlimited or timed.width):
            return min(SCOUT_WIDTH, most), True
        if unlimited:
            return self._climbing(seat, most, FIRST_WIDTH, self._passes_per_width), False
        if settings.by_corner or settings.passes:
            return self._fitting_all(worker, most)
        width, timing = timed.fitting(self._seconds_left, most)
        return _rounded(width, 5), timing

    @property
    def _passes_per_width(self) -> int:
        """For each corner, with no time limit."""
        return ROUNDS if self.ledger.settings.by_corner else len(self.seats)

    def _climbing(self, seat: Seat, most: int, least: int, passes: int) -> int:
        """The first of ever greater widths that lacks its passes, or else the widest."""
        *lower, widest = ladder(least, most)
        for width in lower:
            walk = self._walk(seat, width)
            if any(self._passes(account, walk) < passes for account in self.ledger.active):
                return width
        return widest

    def _fitting_all(self, worker: int, most: int) -> tuple[int, bool]:
        seat, accounts, limit = self.seats[worker], self.ledger.active, self.ledger.settings.passes
        if seat.engine.name not in self._common:
            passes = sum(max(limit - self._passes(a), 0) if limit else ROUNDS for a in accounts)
            peers = max(sum(s.engine is seat.engine for s in self.seats.values()), 1)
            width, timing = self._timings[worker].fitting(
                0.9 * self._seconds_left / -(-passes // peers), most
            )
            if timing:
                return width, True
            # Powers of two, and an earlier invocation's if it is near, so that more passes can be pooled.
            width = _rounded(width, 1)
            near = [w for w in (width, width // 2, width // 4) if w and self._sampled(self._walk(seat, w))]
            self._common[seat.engine.name] = (near or [width])[0]
        return min(self._common[seat.engine.name], _rounded(most, 1)), False

    def _sampled(self, walk: Walk) -> bool:
        return any(self._passes(account, walk) for account in self.ledger.active)


def ladder(width: int, most: int) -> list[int]:
    """Each four times the last, and then the widest that fits."""
    return [width, *ladder(4 * width, most)] if width < most else [_rounded(most, 3)]


def _rounded(width: int, bits: int) -> int:
    """Down, to so many significant bits."""
    shift = max(width.bit_length() - bits, 0)
    return width >> shift << shift
