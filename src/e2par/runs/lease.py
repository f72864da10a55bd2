"""A lease: a part lent to a worker for a bounded number of placements, and what the worker does with it."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from heapq import nlargest
from operator import attrgetter, sub
from typing import NamedTuple

from e2par.engines import engine_named
from e2par.engines.protocol import Course
from e2par.puzzle.model import Board
from e2par.runs.passes import Gauge, Pass, PassTotals, add_counts
from e2par.search.goal import Claim
from e2par.search.restart import UNLIMITED
from e2par.search.trees import Share, Tree
from e2par.search.walk import Walk
from e2par.system.clocks import Stopwatch
from e2par.workers.driver import HOLD, Link

RECALL_SECONDS = 0.02
REPORT_SECONDS = 0.5
HOLD_SECONDS = 0.2
SOLUTIONS_PER_LEASE = 48  # each is rechecked and written, which must not hold up a stop


class Part(NamedTuple):
    """A piece of one pass over a tree, and then whole passes up to `end_pass`."""

    id: int
    corner: int
    walk: Walk
    pass_number: int = 0
    end_pass: int = 1
    snapshot: bytes | None = None  # None: the pass has not begun
    placements: int = 0  # of the pass so far
    held: int = 0  # of those, the ones that this part has yet to take back
    share: Share | None = None  # by default, the tree's own seed
    seconds: float = 0.0  # Two clocks that a checkpoint does not keep: since the pass began,
    stalled: float = 0.0  # and since its last record


class LivePass(NamedTuple):
    """The pass that one worker is searching now."""

    seconds: float
    placements: int
    backtracks: int
    max_placed: int
    best: Board
    current: Board  # the first board of the deepest open batch


class Progress(NamedTuple):
    """Cumulative over one lease."""

    placements: int
    held: int
    live: LivePass | None
    fraction: float = 0.0  # of the pass, where its engine can tell


@dataclass
class Result:
    """All that a lease did. It counts once, when it returns."""

    placements_by_depth: list[int] = field(default_factory=list)
    remains: list[Part] = field(default_factory=list)  # what is left of the part; they all bear its id
    covered: list[int] | None = None  # the profile of a restarting pass that reached the end of the tree
    solutions: int = 0
    solution_boards: list[Board] = field(default_factory=list)  # the first of them
    claims: list[Claim] = field(default_factory=list)  # the best first, all above the lease's `to_beat`
    passes: list[Pass] = field(default_factory=list)
    pass_totals: PassTotals = field(default_factory=PassTotals)
    live: LivePass | None = None
    offloaded: int = 0  # the placements that a device made
    seconds: float = 0.0
    cpu_seconds: float = 0.0


@dataclass(frozen=True)
class Lease:
    engine: str
    tree: Tree
    part: Part
    budget: int  # placements; the worker winds up at the first step that reaches it
    seconds: float
    wanted: int  # solutions to bring back; the lease returns once it has them
    to_beat: int  # only a board that is worth more is brought back
    passes_wanted: int  # to bring back singly
    boards_wanted: int = 1
    watch: bool = False
    board: Board = ()  # for an engine that starts from one

    def run(self, link: Link) -> Result:
        return _LeaseRunner(self, link).run()


class _LeaseRunner:
    """One worker's time with one lease."""

    def __init__(self, lease: Lease, link: Link) -> None:
        self.lease, self.link, self.result = lease, link, Result()
        self.clock, self.cpu_started = Stopwatch(), time.thread_time()
        self.engine, self.walk = engine_named(lease.engine), lease.part.walk
        self.placements = 0
        self.begin(lease.part)

    def begin(self, part: Part) -> None:
        lease, self.part = self.lease, part
        self.began, self.cpu_began = self.clock(), time.thread_time()  # with the engine's start
        tree = replace(lease.tree, seed=part.share.seed) if part.share else lease.tree
        self.course = Course(tree, part.walk, part.pass_number, part.snapshot, lease.seconds, lease.board)
        self.walker = self.engine.start(self.course, self.link.processor)
        self.counted, self.record = self.walker.placements_by_depth, self.walker.worth
        now = self.clock()
        self.pass_began, self.last_record = now - part.seconds, now - part.stalled

    def run(self) -> Result:
        lease, result = self.lease, self.result
        next_report, next_recall, pieces = REPORT_SECONDS, 0.0, 0
        while True:
            pass_over, walker = self.step(), self.walker
            now = self.clock()
            if now >= next_recall:
                pieces, next_recall = self.recalled(), now + RECALL_SECONDS
            if now >= next_report:
                held = 0 if pass_over else walker.held()
                self.link.report(Progress(self.placements, held, self.live(), walker.fraction_done))
                next_report = now + REPORT_SECONDS
            awaited = pieces or now >= lease.seconds
            enough = 0 < min(lease.wanted, SOLUTIONS_PER_LEASE) <= len(result.solution_boards)
            done = awaited or enough or self.placements >= lease.budget
            if not (done or pass_over or walker.ended):
                continue
            (walker.wind_up if awaited else walker.round_off)()
            if walker.paused:
                following = self.settle(pass_over, pieces)
                if done or following is None:
                    break
                self.begin(following)
        result.live = self.live()
        result.seconds = self.clock()
        result.cpu_seconds = time.thread_time() - self.cpu_started
        return result

    def recalled(self) -> int:
        """Sits out any hold, with the lease's clock stopped."""
        while (pieces := self.link.recalled()) == HOLD:
            self.link.report(Progress(self.placements, self.walker.held(), None, self.walker.fraction_done))
            time.sleep(HOLD_SECONDS)
            self.clock.leave_out_wait()
        return pieces

    def step(self) -> bool:
        """Search for a moment. True when the pass is due to restart."""
        walker, restart, boards = self.walker, self.walk.restart, self.result.solution_boards
        budget = min(max(self.lease.budget - self.placements, 0), restart.stride if restart else UNLIMITED)
        self.placements += walker.step(budget, self.walk.length or UNLIMITED, self.lease.wanted - len(boards))
        boards += walker.found()
        if not restart or walker.ended:
            return False
        now = self.clock()
        if (worth := walker.worth) > self.record:
            self.record, self.last_record = worth, now
        return restart.due(walker, now - self.last_record)

    def settle(self, pass_over: bool, pieces: int) -> Part | None:
        """Book the pass so far, and what remains. Returns the part's next pass, if that is what remains."""
        walker, result, part, now = self.walker, self.result, self.part, self.clock()
        profile, worth = walker.placements_by_depth, walker.worth
        made = list(map(sub, profile, self.counted))
        result.placements_by_depth = add_counts(result.placements_by_depth, made)
        result.solutions += walker.solutions
        result.offloaded += walker.offloaded
        self.offer_boards()
        result.remains = []
        if walker.ended and self.walk.complete:
            result.covered = profile if self.walk.in_passes else None
        elif pass_over or walker.ended:
            if not walker.cut_short:  # such a pass is no sample, but its number is spent: it would repeat
                result.pass_totals.add(PassTotals(profile, Counter([worth]), self.gauge()))
                if len(result.passes) < self.lease.passes_wanted:
                    result.passes.append(
                        Pass(part.corner, part.pass_number, self.course.seed, worth, tuple(profile))
                    )
            if (following := part.pass_number + self.lease.tree.stride) < part.end_pass:
                result.remains = [
                    Part(part.id, part.corner, part.walk, following, part.end_pass, share=part.share)
                ]
                return result.remains[0]
        else:
            part = part._replace(
                placements=walker.placements, seconds=now - self.pass_began, stalled=now - self.last_record
            )
            result.remains = [part._replace(snapshot=data, held=held) for data, held in walker.split(pieces)]
        return None

    def gauge(self) -> Gauge:
        """Only a pass that cannot be saved is made whole in one lease, and so can be timed."""
        if self.walk.complete:
            return Gauge()
        times = self.clock() - self.began, time.thread_time() - self.cpu_began
        return Gauge.of(self.walker.worth, self.walker.outlook, *times)

    def offer_boards(self) -> None:
        claims, wanted = self.result.claims, self.lease.boards_wanted
        to_beat = claims[-1].worth if len(claims) == wanted else self.lease.to_beat
        if self.walker.worth > to_beat:
            claims += (claim for claim in self.walker.claims(wanted) if claim.worth > to_beat)
            claims[:] = nlargest(wanted, claims, key=attrgetter("worth"))

    def live(self) -> LivePass | None:
        if not self.lease.watch:
            return None
        walker, seconds = self.walker, self.clock() - self.pass_began
        backtracks = walker.placements - walker.held()
        return LivePass(seconds, walker.placements, backtracks, walker.worth, walker.best(), walker.current())
