"""Leases that keep the corners level: each is brought to a milestone of placements before any goes on."""

from math import inf

from e2par.runs.lease import Lease, Part
from e2par.runs.ledger import Account
from e2par.runs.schedule import Schedule
from e2par.search.restart import UNLIMITED
from e2par.search.walk import Walk

ASSUMED_RATE = 1 << 28  # placements a second, of a worker not yet measured
DEVICE_SECONDS = 0.25  # at least, for a lease: a device takes a while to fill and to drain


class LevelSchedule(Schedule):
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
        # As a time limit nears, every corner must still get two leases, so that they end level.
        longest = self._seconds_left * len(self.seats) / (2 * len(ready)) if len(ready) > 1 else inf
        if seat.on_device:
            _, room, account = min(ready, key=lambda each: each[0])
            seconds = min(self.terms.job_seconds / 2, max(longest / len(self.seats), DEVICE_SECONDS))
            budget = max(int((seat.rate or ASSUMED_RATE) * seconds), 1)
        else:
            # A lone core's run must repeat exactly, so it is taken for a fast one, whatever it measures.
            rate = (seat.rate or ASSUMED_RATE) if len(self.seats) > 1 else 2 * ASSUMED_RATE
            most = longest * (seat.rate or ASSUMED_RATE / 4)  # against a time limit, it may be slow
            lowest = self._milestone(min(committed for committed, _, _ in ready), rate, walk, most)
            committed, room, account = next(each for each in ready if each[0] < lowest)
            budget = min(self._milestone(committed, rate, walk, most) - committed, self._usual(rate))
        budget = min(budget, room)
        part = self._take_part(account, walk, -(-budget // (walk.length or 256)))
        if walk.length and not seat.on_device and 16 * walk.length <= account.placements:
            # A lease that ends with a pass leaves no snapshot to save. Passes overrun, hence the margin.
            whole = _left(part, walk.length, account.tree.stride) + walk.length // 16
            if whole <= min(room, most, rate * self.terms.job_seconds / 2):
                budget = whole
        # Shorter after each loss, so that bad luck lets a lease through and a true fault does not.
        budget >>= 2 * len(self.losses.get(part.id, ()))
        return self._lease(seat, part, max(budget, 1), self.terms.job_seconds)

    def worth_splitting(self) -> set[int]:
        """A restarting pass stays whole."""
        budget = self.ledger.settings.placements or UNLIMITED
        accounts = () if self.ledger.settings.in_passes else self.ledger.active
        return {a.tree.id for a in accounts if not a.exhausted and self._committed(a) < budget}

    def _committed(self, account: Account) -> int:
        return account.placements + self._lent[account.tree.id].total()

    def _usual(self, rate: float) -> int:
        """The placements in a lease, once a run is under way."""
        return _power_of_two(max(self.terms.job_seconds / 4, min(400 * self.terms.round_trip, 0.5)) * rate)

    def _milestone(self, committed: int, rate: float, walk: Walk, most: float) -> int:
        """The next count to bring a corner to. Milestones are a sixteenth apart, or as leases' lengths allow.

        Steps are powers of two, so the milestones of fast workers are among those of slow ones.
        """
        # The shortest lease lasts 200 round trips, but half a second at most, so that every corner
        # is soon served. It is shorter still where restarts take most of the time.
        shortest = min(400 * self.terms.round_trip, 0.5) * rate
        least = _power_of_two(min(shortest, 512 * walk.restart.shortest) if walk.restart else shortest)
        # In a long run a worker stays with a corner for many leases, so that a checkpoint has few to write.
        step = max(min(committed // 16, self._usual(rate)), committed // 256, least)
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
