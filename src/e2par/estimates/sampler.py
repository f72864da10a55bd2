"""Deals the repeats of an estimate to workers, and says when there are enough."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from e2par.errors import RunError
from e2par.estimates.intervals import Moments, margin
from e2par.estimates.sampling import Sample, Sampling, Timing
from e2par.estimates.sizes import FEWEST_REPEATS
from e2par.search.trees import Tree
from e2par.system.clocks import monotonic
from e2par.workers.driver import Driver, Event, Joined, Lost, Notice, Reported, Returned

_BLOCK = FEWEST_REPEATS  # the fewest repeats in a job
_LARGEST_BLOCK = 1024
_LOSSES = 3  # of one job, before the estimate fails


class _Target(NamedTuple):
    """A tree's repeats double until its interval is this tight, or they are this many."""

    margin: Decimal
    repeats: float


_DEFAULT_TARGET = _Target(Decimal("0.1"), 4096)
_TIMED_TARGET = _Target(Decimal("0.001"), float("inf"))


@dataclass
class Tally:
    """One tree's repeats. It is judged only between rounds, so the workers' pace does not affect it."""

    tree: Tree
    sizes: Moments = field(default_factory=Moments)
    exact: bool = False
    solutions: int = 0  # if exact
    lent: int = 0
    wanted: int = 4 * _BLOCK  # by the end of this round

    @property
    def settled(self) -> bool:
        return self.exact or self.sizes.count == self.wanted

    def next_block(self) -> range:
        start = self.lent
        self.lent += min(max(self.wanted // 16, _BLOCK), _LARGEST_BLOCK)
        return range(start, self.lent)

    def add(self, sample: Sample, target: _Target) -> None:
        if sample.exact:
            self.sizes, self.exact, self.solutions = sample
        elif not self.exact:
            self.sizes += sample.sizes
            if self.settled and self.needed(target) > self.wanted:
                self.wanted *= 2

    def needed(self, target: _Target) -> float:
        """About how many repeats would meet the target."""
        return min(self.sizes.count * float(margin(self.sizes) / target.margin) ** 2, target.repeats)

    def planned(self, target: _Target) -> int:
        """The repeats at the end of the round that should be its last."""
        planned, needed = self.wanted, self.needed(target) if self.sizes.count else 0
        while planned < needed:
            planned *= 2
        return planned


class Sampler:
    """Each worker is timed first. Then the tree with the fewest repeats gets the next job."""

    def __init__(self, trees: Sequence[Tree], seed: int, seconds: float | None) -> None:
        self.tallies = {tree.id: Tally(tree) for tree in trees}
        self.rates: dict[int, float] = {}  # placements per second, by worker
        self.lost: set[int] = set()  # workers; their rates still tell of the others'
        self._timing = Timing(trees)
        self._seed, self._seconds, self._start = seed, seconds, monotonic()
        self._target = _DEFAULT_TARGET if seconds is None else _TIMED_TARGET
        self._idle: list[int] = []
        self._jobs: dict[int, Sampling | Timing] = {}
        self._recalled: set[int] = set()
        self._again: list[Sampling] = []
        self._losses: Counter[tuple[int, int] | None] = Counter()
        self._reported: dict[int, int] = {}  # repeats made in jobs that are still out, by worker
        self._done, self._made = 0.0, 0

    @property
    def finished(self) -> bool:
        return self._enough and not self._jobs

    @property
    def done(self) -> float:
        """A fraction of the work, for display. It never falls."""
        if self.finished:
            return 1.0
        done = self._done_of_plan() if self._seconds is None else self._done_of_time(self._seconds)
        self._done = min(max(self._done, done), 0.99)
        return self._done

    def handle(self, event: Event) -> str | None:
        """Take in one event, and return what the user should hear of it."""
        match event:
            case Joined():
                self._idle.append(event.worker)
            case Reported():
                self._reported[event.worker] = event.progress
            case Returned():
                self._reported.pop(event.worker, 0)
                self._idle.append(event.worker)
                job = self._jobs.pop(event.worker)
                if isinstance(job, Sampling):
                    self.tallies[job.tree.id].add(event.result, self._target)
                else:
                    self.rates[event.worker] = event.result
            case Lost():
                self._lose(event)
                return f"A worker was lost ({event.cause}); its work goes to another."
            case Notice():
                return event.text
        return None

    def direct(self, driver: Driver) -> None:
        """Lend jobs to idle workers, or call all back once there are enough repeats."""
        if self._enough:
            for worker in self._jobs.keys() - self._recalled:
                driver.recall(worker, 1)
                self._recalled.add(worker)
            return
        while self._idle and (job := self._next_job(self._idle[-1])):
            worker = self._idle.pop()
            self._jobs[worker] = job
            driver.lend(worker, job)

    @property
    def _enough(self) -> bool:
        late = self._seconds is not None and monotonic() > self._start + self._seconds
        return all(tally.settled or (late and tally.sizes.count >= _BLOCK) for tally in self.tallies.values())

    def _next_job(self, worker: int) -> Sampling | Timing | None:
        if worker not in self.rates:
            return self._timing
        if self._again:
            return self._again.pop()
        short = [tally for tally in self.tallies.values() if not tally.exact and tally.lent < tally.wanted]
        tally = min(short, key=lambda tally: tally.lent, default=None)
        return Sampling(tally.tree, self._seed, tally.next_block()) if tally else None

    def _lose(self, event: Lost) -> None:
        self.lost.add(event.worker)
        self._reported.pop(event.worker, 0)
        if event.worker in self._idle:
            self._idle.remove(event.worker)
        if job := self._jobs.pop(event.worker, None):
            key = None
            if isinstance(job, Sampling):
                key = job.tree.id, job.repeats.start
                self._again.append(job)
            self._losses[key] += event.suspect
            if self._losses[key] >= _LOSSES:
                raise RunError(f"{_LOSSES} workers were lost on the same job, the last with: {event.cause}")

    def _done_of_time(self, seconds: float) -> float:
        """Slow repeats can keep it going long after its time, until every tree has the fewest."""
        made = sum(_BLOCK if t.exact else min(t.sizes.count, _BLOCK) for t in self.tallies.values())
        fewest = (made + sum(self._reported.values())) / (_BLOCK * len(self.tallies))
        return min((monotonic() - self._start) / max(seconds, 1e-9), fewest)

    def _done_of_plan(self) -> float:
        """Each repeat takes its part of the rest of the bar, so a longer plan slows it and never stops it.

        One freak repeat can multiply what a tree needs, so room is kept for the worst tree to double twice.
        """
        out, tallies = sum(self._reported.values()), self.tallies.values()
        plans = [(tally.planned(self._target), tally.sizes.count) for tally in tallies if not tally.settled]
        longest = max((planned for planned, _ in plans), default=0)
        reserve = min(3 * longest, self._target.repeats - longest)
        left = sum(planned - made for planned, made in plans) - out + reserve
        new = max(sum(tally.sizes.count for tally in tallies) + out - self._made, 0)
        self._made += new
        return self._done + (1 - self._done) * new / max(new + left, 1)
