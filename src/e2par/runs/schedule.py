"""What the coordinator asks of a schedule: which lease a worker gets next."""

import heapq
import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from e2par.engines import engine_named
from e2par.engines.protocol import Engine
from e2par.runs.lease import Lease, Part, Result
from e2par.runs.ledger import Account, Ledger
from e2par.search.settings import KEPT_PASSES, Settings
from e2par.search.walk import Walk
from e2par.workers.driver import Joined, Lost

TIMED_SECONDS = 0.01  # a shorter lease says more about its overheads than about its worker


@dataclass
class Terms:
    """What one invocation allows."""

    job_seconds: float  # the driver's
    round_trip: float
    workers: int = 0  # that are known to be coming
    memory: int | None = None  # bytes, for all workers together. None leaves it to each
    ends_at: float = math.inf  # in the run's seconds
    devices: int = 0  # among `workers`
    worker_memory: int | None = None  # the most for any one, as under `ulimit -v`
    watch: bool = False  # leases report their boards


@dataclass
class Seat:
    """A worker, as a schedule sees it."""

    engine: Engine
    on_device: bool
    memory: int | None = None
    device_memory: int | None = None
    rate: float | None = None  # placements a second, once measured

    @classmethod
    def of(cls, worker: Joined, settings: Settings) -> "Seat | None":
        """None if no engine serves such a run on such a worker."""
        device, method = worker.device, settings.method
        if not (name := method.device_engine if device else method.engine):
            return None
        return cls(engine_named(name), device is not None, worker.memory, device.memory if device else None)

    def measure(self, result: Result) -> None:
        if result.seconds >= TIMED_SECONDS and (rate := sum(result.placements_by_depth) / result.seconds):
            self.rate = (rate + (self.rate or rate)) / 2


class Schedule:
    """Keeps the parts that are not on lease. A subclass decides who gets which, and for how long."""

    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        self.ledger, self.terms = ledger, terms
        self.seats: dict[int, Seat] = {}  # by worker
        self.losses: defaultdict[int, list[Lost]] = defaultdict(list)  # by part, since it last came back
        self._waiting: defaultdict[tuple[int, Walk], list[int]] = defaultdict(list)  # heaps of part ids
        self._lent: defaultdict[int, Counter[Walk]] = defaultdict(Counter)  # budgets that are out, by corner
        for account in ledger.searched:
            for part in account.parts.values():
                self._shelve(part)

    def lend(self, worker: int) -> Lease | None:
        raise NotImplementedError

    def check(self, seat: Seat) -> None:
        """Raise InputError if the run asks too much of such a worker."""

    def worth_splitting(self) -> set[int]:
        """The corners whose leases may be recalled in pieces, for idle workers."""
        return set()

    def take_back(self, worker: int, lease: Lease, result: Result | None) -> None:
        """Book a lease. One with no result was lost, and its part is as it was lent."""
        self._lent[lease.part.corner][lease.part.walk] -= lease.budget
        for part in [lease.part] if result is None else self.ledger.book(lease.part, result):
            self._shelve(part)
        if result is not None:
            self.seats[worker].measure(result)
            self.losses.pop(lease.part.id, None)

    def _to_beat(self, account: Account) -> int:
        """A lease brings back only boards that are worth more.

        Passes bring back ties too, so that the pool does not depend on which returns first.
        """
        best = account.best.worth
        return min(best, self.ledger.pool.floor) - 1 if self.ledger.settings.in_passes else best

    @property
    def _seconds_left(self) -> float:
        return max(self.terms.ends_at - self.ledger.seconds, 0.0)

    def _shelve(self, part: Part) -> None:
        heapq.heappush(self._waiting[part.corner, part.walk], part.id)

    def _next_part(self, account: Account, walk: Walk) -> Part | None:
        """The oldest that waits."""
        waiting = self._waiting[account.tree.id, walk]
        return account.parts[waiting[0]] if waiting else None

    def _take_part(self, account: Account, walk: Walk, new_passes: int) -> Part:
        if waiting := self._waiting[account.tree.id, walk]:
            return account.parts[heapq.heappop(waiting)]
        return self.ledger.new_passes(account, walk, new_passes)

    def _lease(self, seat: Seat, part: Part, budget: int, seconds: float) -> Lease:
        ledger, account = self.ledger, self.ledger.accounts[part.corner]
        self._lent[part.corner][part.walk] += budget
        room = -(-(ledger.settings.keep_solutions - len(ledger.solutions)) // (1 + len(account.tree.copies)))
        return Lease(
            seat.engine.name,
            account.tree,
            part,
            budget,
            seconds,
            # A merged run comes upon the solutions that it was given again.
            wanted=(room and room + len(account.kept_solutions)) if ledger.settings.find_all else 1,
            to_beat=self._to_beat(account),
            passes_wanted=KEPT_PASSES - account.tracks[part.walk].kept if part.walk.restart else 0,
            watch=self.terms.watch,
        )
