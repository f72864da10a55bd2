"""Decides who searches what. Events go in and commands come out; it does no I/O and reads no clock."""

import heapq
from collections import Counter, deque
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from e2par.errors import RunError
from e2par.runs.lease import Lease, Part, Progress
from e2par.runs.ledger import Account, Ledger
from e2par.runs.settings import KEPT_PASSES, Restart
from e2par.workers.driver import Event, Joined, Lost, Notice, Reported, Returned

SAVE_SECONDS = 5.0
SAVE_BEST_SECONDS = 1.0
MAX_LOSSES = 5  # workers that one part may lose in a row
MAX_PIECES = 32
SOLUTIONS_PER_LEASE = 50  # each is rechecked and written, which must not hold up a stop
NOMINAL_RATE = 1 << 28  # placements a second. Leases are sized by count, so that a run repeats exactly.


class Tick(NamedTuple):
    seconds: float  # the run's total


class Halt(NamedTuple):
    """Lend no more, and bring every lease back."""


class Lend(NamedTuple):
    worker: int
    lease: Lease


class Recall(NamedTuple):
    worker: int
    pieces: int


@dataclass(frozen=True)
class Save:
    pass


Command = Lend | Recall | Save


@dataclass
class Loan:
    lease: Lease
    progress: Progress
    pieces: int = 0  # once recalled


class Coordinator:
    def __init__(self, ledger: Ledger, job_seconds: float, round_trip: float, watch: bool = False) -> None:
        self.ledger, self.job_seconds, self.watch = ledger, job_seconds, watch
        self.restart = ledger.settings.restart or Restart()
        self.loans: dict[int, Loan] = {}  # by worker, the oldest first
        self.idle: deque[int] = deque()
        self.halted = False
        self.incidents: deque[str] = deque(maxlen=5)
        self._waiting = {a.tree.id: sorted(a.parts) for a in ledger.searched}  # heaps of part ids
        self._lent: Counter[int] = Counter()  # budgets that are out, by corner
        self._losses: Counter[int] = Counter()  # by part
        self._pieces_due = 0  # parts that the recalls now out will add
        self._saved_at = ledger.seconds
        # The shortest lease lasts a hundred round trips, but half a second at most, so that every corner
        # soon has its turn. It is shorter still where restarts take most of the time.
        pass_length = 256 if self.restart.at_dead_end else self.restart.placements or 1 << 63
        self._shortest = _power_of_two(min(min(200 * round_trip, 0.5) * NOMINAL_RATE, 512 * pass_length))

    @property
    def finished(self) -> bool:
        return not self.loans and (self.halted or self.ledger.solved or self._neediest() is None)

    def handle(self, event: Event | Tick | Halt) -> list[Command]:
        """Raises RunError when the run cannot go on; the ledger is then still fit to save."""
        commands: list[Command] = []
        match event:
            case Reported(worker, progress):
                self.loans[worker].progress = progress
                return []
            case Tick(seconds):
                self.ledger.seconds = seconds
                due = SAVE_BEST_SECONDS if self.ledger.changes.bests else SAVE_SECONDS
                return [self._save()] if seconds - self._saved_at >= due else []
            case Notice(text):
                self.incidents.append(text)
            case Joined(worker):
                self.idle.append(worker)
            case Returned():
                commands = self._take_back(event)
            case Lost():
                self._lose(event)
            case Halt():
                commands = self._halt()
        return commands if self.halted else [*self._lend(), *self._split(), *commands]

    def _save(self) -> Save:
        self._saved_at = self.ledger.seconds
        return Save()

    def _halt(self) -> list[Command]:
        self.halted = True
        return [self._recall(worker, 1) for worker, loan in self.loans.items() if not loan.pieces]

    def _recall(self, worker: int, pieces: int) -> Recall:
        self.loans[worker].pieces = pieces
        self._pieces_due += pieces - 1
        return Recall(worker, pieces)

    def _close(self, worker: int) -> Part:
        loan = self.loans.pop(worker)
        self._lent[loan.lease.part.corner] -= loan.lease.budget
        self._pieces_due -= max(loan.pieces - 1, 0)
        return loan.lease.part

    def _take_back(self, event: Returned) -> list[Command]:
        part, known = self._close(event.worker), len(self.ledger.solutions)
        self.idle.append(event.worker)
        self._losses.pop(part.id, None)
        for piece in self.ledger.book(part, event.result):
            heapq.heappush(self._waiting[part.corner], piece.id)
        commands: list[Command] = self._halt() if self.ledger.solved else []
        if event.result.covered is not None:
            rivals = [
                w
                for w, loan in self.loans.items()
                if loan.lease.part.corner == part.corner and not loan.pieces
            ]
            commands += [self._recall(worker, 1) for worker in rivals]
        return [*commands, self._save()] if len(self.ledger.solutions) > known else commands

    def _lose(self, event: Lost) -> None:
        part = self._close(event.worker) if event.worker in self.loans else None
        if part is None:
            self.idle.remove(event.worker)
        else:
            heapq.heappush(self._waiting[part.corner], part.id)
        if self.halted:  # a signal to the whole job takes the workers too
            return
        self.ledger.workers_lost += 1
        self.incidents.append(
            f"worker {event.worker} {event.cause}" + ("; its lease is lent again" if part else "")
        )
        if part and event.suspect:
            self._losses[part.id] += 1
            if self._losses[part.id] >= MAX_LOSSES:
                raise RunError(
                    f"a part of corner {part.corner} lost {MAX_LOSSES} workers in a row; "
                    f"the last {event.cause}. The part is saved, unsearched"
                )

    def _lend(self) -> list[Command]:
        commands: list[Command] = []
        while self.idle and (account := self._neediest()):
            worker, lease = self.idle.popleft(), self._lease(account)
            self.loans[worker] = Loan(lease, Progress(0, lease.part.held, None))
            self._lent[account.tree.id] += lease.budget
            commands.append(Lend(worker, lease))
        return commands

    def _split(self) -> list[Command]:
        """Recall the oldest leases, in enough pieces for every idle worker. A restarting pass stays whole."""
        lacking = len(self.idle) - self._pieces_due
        if lacking <= 0 or self.ledger.settings.restart:
            return []
        roomy = {account.tree.id for account in self.ledger.searched if self._room(account) > 0}
        donors = (w for w, loan in self.loans.items() if not loan.pieces and loan.lease.part.corner in roomy)
        chosen = list(islice(donors, lacking)) if roomy else []
        return [self._recall(worker, min(1 + lacking // len(chosen), MAX_PIECES)) for worker in chosen]

    def _committed(self, account: Account) -> int:
        return account.placements + self._lent[account.tree.id]

    def _mark(self, committed: int) -> int:
        """The next count to bring a corner to. Marks double at first, and are soon an eighth apart."""
        step = _power_of_two(max(min(committed, 4 * self._shortest), committed // 8))
        step = max(min(step, _power_of_two(self.job_seconds * NOMINAL_RATE / 4)), self._shortest)
        return (committed // step + 1) * step

    def _room(self, account: Account) -> int:
        """The budget left for a corner's next lease."""
        budget, length = self.ledger.settings.placements, self.restart.placements
        if account.exhausted:
            return 0
        if budget is None:
            return 1 << 63
        if length is None:
            return budget - self._committed(account)
        # The budget buys the first passes, whole, however many workers share them.
        waiting = self._waiting[account.tree.id]
        if not waiting:
            return budget - account.next_pass * length
        part = account.parts[waiting[0]]
        return budget - part.pass_number * length - part.placements

    def _neediest(self) -> Account | None:
        """The first corner that is short of the lowest mark."""
        ready = [
            (self._committed(account), account)
            for account in self.ledger.searched
            if (self.ledger.settings.restart or self._waiting[account.tree.id]) and self._room(account) > 0
        ]
        mark = self._mark(min((committed for committed, _ in ready), default=0))
        return next((account for committed, account in ready if committed < mark), None)

    def _lease(self, account: Account) -> Lease:
        ledger, settings, waiting = self.ledger, self.ledger.settings, self._waiting[account.tree.id]
        committed = self._committed(account)
        budget = min(self._mark(committed) - committed, self._room(account))
        if waiting:
            part = account.parts[heapq.heappop(waiting)]
        else:
            part = ledger.new_passes(account, -(-budget // (self.restart.placements or 256)))
        room = -(-(settings.keep_solutions - len(ledger.solutions)) // (1 + len(account.tree.copies)))
        return Lease(
            account.tree,
            settings,
            part,
            # Shorter after each loss, so that bad luck lets a lease through and a true fault does not.
            budget=max(budget >> 2 * self._losses[part.id], 1),
            seconds=self.job_seconds,
            wanted=min(room, SOLUTIONS_PER_LEASE) if settings.find_all else 1,
            best_placed=len(account.best),
            passes_wanted=KEPT_PASSES - account.passes_kept,
            watch=self.watch,
        )


def _power_of_two(at_most: float) -> int:
    return 1 << max(int(at_most).bit_length() - 1, 0)
