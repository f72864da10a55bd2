"""A lease: a part lent to a worker for a bounded number of placements, and what the worker does with it."""

import time
from dataclasses import dataclass, field
from operator import sub
from typing import NamedTuple

from e2par._core import MAX_WIDTH, Search
from e2par.engines.batch.plan import search_for
from e2par.engines.batch.snapshot import restore, split
from e2par.puzzle.model import Board
from e2par.runs.settings import Restart, Settings
from e2par.runs.summary import LivePass, Pass, PassTotals, add_counts
from e2par.runs.trees import Tree
from e2par.workers.driver import Link

STEP = 1 << 21  # placements between looks at the clock: a few milliseconds
RECALL_SECONDS = 0.02
REPORT_SECONDS = 0.5


class Part(NamedTuple):
    """A piece of one pass over a tree, and then whole passes up to `end_pass`."""

    id: int
    corner: int
    pass_number: int = 0
    end_pass: int = 1
    snapshot: bytes | None = None  # None: the pass has not begun
    placements: int = 0  # of the pass so far
    held: int = 0  # of those, the ones that this part has yet to take back
    seconds: float = 0.0  # E2C's clocks, which a checkpoint does not keep: since the pass began,
    stalled: float = 0.0  # and since its last record


class Progress(NamedTuple):
    """Cumulative over one lease."""

    placements: int
    held: int
    live: LivePass | None


@dataclass
class Result:
    """All that a lease did. It counts once, when it returns."""

    placements_by_depth: list[int] = field(default_factory=list)
    remains: list[Part] = field(default_factory=list)  # what is left of the part; they all bear its id
    covered: list[int] | None = None  # the profile of a restarting pass that reached the end of the tree
    solutions: int = 0
    boards: list[Board] = field(default_factory=list)  # the first solutions
    best: Board = ()  # only if it is fuller than the lease's `best_placed`
    passes: list[Pass] = field(default_factory=list)
    pass_totals: PassTotals = field(default_factory=PassTotals)
    live: LivePass | None = None
    cpu_seconds: float = 0.0


@dataclass(frozen=True)
class Lease:
    tree: Tree
    settings: Settings
    part: Part
    budget: int  # placements; the worker stops at the first batch that reaches it
    seconds: float
    wanted: int  # solutions to bring back; the lease returns once it has them
    best_placed: int
    passes_wanted: int  # to bring back singly
    watch: bool = False

    def run(self, link: Link) -> Result:
        return _Tenure(self, link).run()


class _Tenure:
    """One worker's time with one lease."""

    def __init__(self, lease: Lease, link: Link) -> None:
        self.lease, self.link, self.result = lease, link, Result()
        self.started, self.cpu_started = time.monotonic(), time.thread_time()
        self.plan = lease.tree.plan()
        self.restart = lease.settings.restart or Restart()
        self.placements = 0
        self.best_placed = lease.best_placed
        self.begin(lease.part)

    def begin(self, part: Part) -> None:
        settings = self.lease.settings
        shuffled = part.pass_number > 0 or settings.shuffle_first_pass
        self.part = part
        self.search: Search = search_for(
            self.plan,
            self.lease.tree.pass_seed(part.pass_number) if shuffled else None,
            self.link.kernel,
            width=1 if self.restart.at_dead_end else MAX_WIDTH,
            keep_first=not settings.shuffle_top_left and self.plan.cells[:1] == [0],
        )
        if part.snapshot is not None:
            restore(self.search, part.snapshot)
        self.counted = self.search.placements_by_depth
        now = time.monotonic()
        self.pass_began, self.last_record = now - part.seconds, now - part.stalled

    def run(self) -> Result:
        lease, result = self.lease, self.result
        next_report, next_recall, pieces = self.started + REPORT_SECONDS, 0.0, 0
        if not self.plan.depths and self.plan.viable:  # the clues fill the board
            result.solutions, result.boards = 1, [self.plan.board([])][: lease.wanted]
        while True:
            pass_over = self.step()
            now = time.monotonic()
            if now >= next_recall:
                pieces, next_recall = self.link.recalled(), now + RECALL_SECONDS
            if now >= next_report:
                held = 0 if pass_over else self.search.held()
                self.link.report(Progress(self.placements, held, self.live()))
                next_report = now + REPORT_SECONDS
            due = self.placements >= lease.budget or now - self.started >= lease.seconds
            done = pieces or due or 0 < lease.wanted <= len(result.boards)
            if done or pass_over or self.search.exhausted:
                following = self.settle(pass_over, pieces)
                if done or following is None:
                    break
                self.begin(following)
        result.live = self.live()
        result.cpu_seconds = time.thread_time() - self.cpu_started
        return result

    def step(self) -> bool:
        """Search for a moment. True when the pass is due to restart."""
        search, restart, result = self.search, self.restart, self.result
        record, limit = search.deepest, restart.placements or 1 << 63
        budget = min(STEP, self.lease.budget - self.placements)
        self.placements += search.step(
            budget, limit, self.lease.wanted - len(result.boards), restart.at_dead_end
        )
        result.boards += map(self.plan.board, search.found())
        if search.deepest > record:
            self.last_record = time.monotonic()
        return not search.exhausted and (
            search.placements >= limit
            or (restart.at_dead_end and search.at_dead_end)
            or (
                restart.stall_seconds is not None
                and time.monotonic() - self.last_record >= restart.stall_seconds
            )
        )

    def settle(self, pass_over: bool, pieces: int) -> Part | None:
        """Book the pass so far, and what remains. Returns the part's next pass, if that is what remains."""
        search, result, part, now = self.search, self.result, self.part, time.monotonic()
        profile, max_placed = search.placements_by_depth, self.max_placed()
        made = list(map(sub, profile, self.counted))
        result.placements_by_depth = add_counts(result.placements_by_depth, made)
        result.solutions += made[-1] if made else 0
        if (
            max_placed > self.best_placed
            and self.plan.viable
            and search.deepest == len(path := search.best_path())
        ):
            self.best_placed, result.best = max_placed, self.plan.board(path)
        result.remains = []
        if search.exhausted:
            result.covered = profile if self.lease.settings.restart else None
        elif pass_over:
            result.pass_totals.add(PassTotals(profile, {max_placed: 1}))
            if len(result.passes) < self.lease.passes_wanted:
                seed = self.lease.tree.pass_seed(part.pass_number)
                result.passes.append(Pass(part.corner, part.pass_number, seed, max_placed, tuple(profile)))
            if part.pass_number + 1 < part.end_pass:
                result.remains = [Part(part.id, part.corner, part.pass_number + 1, part.end_pass)]
                return result.remains[0]
        else:
            part = part._replace(
                placements=search.placements, seconds=now - self.pass_began, stalled=now - self.last_record
            )
            result.remains = [part._replace(snapshot=data, held=held) for data, held in split(search, pieces)]
        return None

    def max_placed(self) -> int:
        return len(self.plan.puzzle.clues) + self.search.deepest

    def live(self) -> LivePass | None:
        if not self.lease.watch:
            return None
        search, best = self.search, self.search.best_path()
        return LivePass(
            time.monotonic() - self.pass_began,
            search.placements,
            search.placements - search.held(),
            self.max_placed(),
            self.plan.board(best) if best else (),
            self.plan.board(search.current_path()),
        )
