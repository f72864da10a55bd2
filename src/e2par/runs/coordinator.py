"""Keeps workers busy with a schedule's leases: events in, commands out, with no I/O and no clock."""

from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from e2par.errors import InputError, RunError
from e2par.runs.lease import Lease, Part, Progress, Result
from e2par.runs.ledger import Ledger
from e2par.runs.schedule import Schedule, Seat, Terms
from e2par.workers.driver import HOLD, Event, Joined, Lost, Notice, Reported, Returned

SAVE_SECONDS = 5.0  # a solution, or a new best of the whole run, is saved at once
MAX_LOSSES = 5  # workers that one part may lose in a row
MAX_PIECES = 32


class Tick(NamedTuple):
    seconds: float  # the run's total


class Halt(NamedTuple):
    """Lend no more, and bring every lease back."""


class Pause(NamedTuple):
    on: bool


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
    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        self.ledger = ledger
        self.schedule: Schedule = ledger.settings.method.schedule(ledger, terms)
        self.loans: dict[int, Loan] = {}  # by worker, the oldest first
        self.idle: deque[int] = deque()
        self.halted = self.paused = False
        self.incidents: deque[str] = deque(maxlen=5)
        self._pieces_due = 0  # parts that the recalls now out will add
        self._saved_at = ledger.seconds

    @property
    def finished(self) -> bool:
        return not self.loans and (self.halted or self.ledger.finished)

    def handle(self, event: Event | Tick | Halt | Pause) -> list[Command]:
        """Raises RunError when the run cannot go on; the ledger is then still fit to save."""
        commands: list[Command] = []
        match event:
            case Reported(worker, progress):
                self.loans[worker].progress = progress
                return []
            case Tick(seconds):
                self.ledger.seconds = seconds
                return [self._save()] if seconds - self._saved_at >= SAVE_SECONDS else []
            case Notice(text):
                self.incidents.append(text)
            case Joined():
                self._seat(event)
            case Returned():
                commands = self._take_back(event)
            case Lost():
                self._lose(event)
            case Halt():
                commands = self._halt()
            case Pause(on):
                commands = self._pause(on)
        return commands if self.halted or self.paused else [*self._lend(), *self._split(), *commands]

    def _seat(self, event: Joined) -> None:
        if not (seat := Seat.of(event, self.ledger.settings)):
            return
        seats = self.schedule.seats
        seats[event.worker] = seat  # first, since it takes a share of the memory
        try:
            self.schedule.check(seat)
        except InputError as error:
            del seats[event.worker]
            if not seats:
                raise
            self.incidents.append(f"left out worker {event.worker}: {error}")
        else:
            self.idle.append(event.worker)

    def _save(self) -> Save:
        self._saved_at = self.ledger.seconds
        return Save()

    def _halt(self) -> list[Command]:
        self.halted = True
        return [self._recall(worker, 1) for worker, loan in self.loans.items() if not loan.pieces]

    def _pause(self, on: bool) -> list[Command]:
        """A lease that can be saved comes back. Any other is held where it is, so as not to cut it short."""
        self.paused = on
        running = {worker: loan.lease.part.walk for worker, loan in self.loans.items() if not loan.pieces}
        holds = [Recall(worker, HOLD if on else 0) for worker, walk in running.items() if not walk.complete]
        recalls = [self._recall(worker, 1) for worker, walk in running.items() if on and walk.complete]
        return [*holds, *recalls, *([self._save()] if self._at_rest else [])]

    def _recall(self, worker: int, pieces: int) -> Recall:
        self.loans[worker].pieces = pieces
        self._pieces_due += pieces - 1
        return Recall(worker, pieces)

    def _close(self, worker: int, result: Result | None) -> Part:
        loan = self.loans.pop(worker)
        self._pieces_due -= max(loan.pieces - 1, 0)
        self.schedule.take_back(worker, loan.lease, result)
        return loan.lease.part

    def _take_back(self, event: Returned) -> list[Command]:
        ledger = self.ledger
        known = len(ledger.solutions) + len(ledger.records)
        part = self._close(event.worker, event.result)
        self.idle.append(event.worker)
        commands: list[Command] = self._halt() if ledger.solved or ledger.reached else []
        if event.result.covered is not None:
            rivals = [
                w
                for w, loan in self.loans.items()
                if loan.lease.part.corner == part.corner and not loan.pieces
            ]
            commands += [self._recall(worker, 1) for worker in rivals]
        found = len(ledger.solutions) + len(ledger.records) > known
        return [*commands, self._save()] if found or self._at_rest else commands

    @property
    def _at_rest(self) -> bool:
        """Paused, with every recalled lease back. The clock has stopped, so no tick will save the run."""
        return self.paused and not any(loan.pieces for loan in self.loans.values())

    def _lose(self, event: Lost) -> None:
        part = None
        if loan := self.loans.get(event.worker):
            self.schedule.losses[loan.lease.part.id].append(event)
            part = self._close(event.worker, None)
        if self.schedule.seats.pop(event.worker, None) and part is None:
            self.idle.remove(event.worker)
        if self.halted:  # a signal to the whole job takes the workers too
            return
        self.ledger.workers_lost += 1
        self.incidents.append(
            f"worker {event.worker} {event.cause}" + ("; its lease is lent again" if part else "")
        )
        if part and sum(loss.suspect for loss in self.schedule.losses[part.id]) >= MAX_LOSSES:
            tree = f"corner {part.corner}" if self.ledger.settings.by_corner else "the search"
            raise RunError(
                f"a part of {tree} lost {MAX_LOSSES} workers in a row; "
                f"the last {event.cause}. The part is saved, unsearched"
            )

    def _lend(self) -> list[Command]:
        """The longest idle first. Once a worker gets nothing, no other of its engine is asked."""
        commands: list[Command] = []
        unserved: set[str] = set()
        for worker in list(self.idle):
            if (engine := self.schedule.seats[worker].engine.name) in unserved:
                continue
            if lease := self.schedule.lend(worker):
                self.idle.remove(worker)
                self.loans[worker] = Loan(lease, Progress(0, lease.part.held, None))
                commands.append(Lend(worker, lease))
            else:
                unserved.add(engine)
        return commands

    def _split(self) -> list[Command]:
        """Recall the oldest leases, in enough pieces for every idle worker."""
        lacking = len(self.idle) - self._pieces_due
        if lacking <= 0 or not (roomy := self.schedule.worth_splitting()):
            return []
        donors = (w for w, loan in self.loans.items() if not loan.pieces and loan.lease.part.corner in roomy)
        chosen = list(islice(donors, lacking))
        return [self._recall(worker, min(1 + lacking // len(chosen), MAX_PIECES)) for worker in chosen]
