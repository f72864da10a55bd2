"""The schedule of a backtracker. It brings the corners to shared marks in turn, which keeps them level."""

from collections import Counter
from math import inf

from e2par.runs.lease import Lease, Part, Result
from e2par.runs.ledger import Account, Ledger
from e2par.runs.schedule import Schedule, Terms
from e2par.search.restart import UNLIMITED
from e2par.search.walk import Walk

# Placements a second: of a worker not yet measured, and of a lone core, whose run must repeat exactly.
ASSUMED_RATE = 1 << 28
DEVICE_SECONDS = 0.25  # at least, for a lease: a device takes a while to fill and to drain


class Turns(Schedule):
    def __init__(self, ledger: Ledger, terms: Terms) -> None:
        super().__init__(ledger, terms)
        self._losses: Counter[int] = Counter()  # by part

    def lend(self, worker: int) -> Lease | None:
        seat = self.seats[worker]
        walk = seat.engine.walk(self.ledger.settings)
        ready = [
            (self._committed(account), room, account)
            for account in self.ledger.active
            if (walk.in_passes or self._next_part(account, walk)) and (room := self._room(account, walk)) > 0
        ]
        if not ready:
            return None
        # As a time limit nears, every corner must still get two turns, so that they end level.
        turn = self._seconds_left * len(self.seats) / (2 * len(ready)) if len(ready) > 1 else inf
        if seat.on_device:
            _, room, account = min(ready, key=lambda each: each[0])
            seconds = min(self.terms.job_seconds / 2, max(turn / len(self.seats), DEVICE_SECONDS))
            budget = max(int((seat.rate or ASSUMED_RATE) * seconds), 1)
        else:
            rate = seat.rate if seat.rate and len(self.seats) > 1 else ASSUMED_RATE
            most = turn * (seat.rate or ASSUMED_RATE)
            lowest = self._mark(min(committed for committed, _, _ in ready), rate, walk, most)
            committed, room, account = next(each for each in ready if each[0] < lowest)
            budget = self._mark(committed, rate, walk, most) - committed
        budget = min(budget, room)
        part = self._take_part(account, walk, -(-budget // (walk.length or 256)))
        # Shorter after each loss, so that bad luck lets a lease through and a true fault does not.
        return self._lease(seat, part, max(budget >> 2 * self._losses[part.id], 1), self.terms.job_seconds)

    def take_back(self, worker: int, lease: Lease, result: Result | None) -> None:
        super().take_back(worker, lease, result)
        if result is None:
            self._losses[lease.part.id] += 1
        else:
            del self._losses[lease.part.id]

    def worth_splitting(self) -> set[int]:
        """A restarting pass stays whole."""
        budget = self.ledger.settings.placements or UNLIMITED
        accounts = () if self.ledger.settings.in_passes else self.ledger.active
        return {a.tree.id for a in accounts if not a.exhausted and self._committed(a) < budget}

    def _committed(self, account: Account) -> int:
        return account.placements + self._lent[account.tree.id].total()

    def _mark(self, committed: int, rate: float, walk: Walk, most: float) -> int:
        """The next count to bring a corner to. Marks are a sixteenth apart, or as leases' lengths allow.

        Steps are powers of two, so the marks of fast workers are among those of slow ones.
        """
        # The shortest lease lasts 200 round trips, but half a second at most, so that every corner
        # soon has its turn. It is shorter still where restarts take most of the time.
        shortest = min(400 * self.terms.round_trip, 0.5) * rate
        least = _power_of_two(min(shortest, 512 * walk.restart.shortest) if walk.restart else shortest)
        step = max(min(committed // 16, self.terms.job_seconds * rate / 4), least)
        step = _power_of_two(min(step, max(most, least / 8)))
        return (committed // step + 1) * step

    def _room(self, account: Account, walk: Walk) -> int:
        """The budget left for a corner's next lease."""
        budget = self.ledger.settings.placements
        if account.exhausted:
            return 0
        if budget is None:
            return UNLIMITED
        if walk.length is None:
            return budget - self._committed(account)
        # The budget buys the first passes, whole, however many workers share them.
        part = self._next_part(account, walk)
        older = (p for p in account.parts.values() if p.walk == walk and (part is None or p.id < part.id))
        promised = sum(_left(each, walk.length, account.tree.stride) for each in older)
        return budget - self._committed(account) + self._lent[account.tree.id][walk] - promised


def _left(part: Part, length: int, stride: int) -> int:
    return (part.end_pass - part.pass_number) // stride * length - part.placements


def _power_of_two(at_most: float) -> int:
    return 1 << max(int(at_most).bit_length() - 1, 0)
