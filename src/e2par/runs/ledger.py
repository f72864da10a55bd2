"""The state of a run that outlasts a process: what is counted, what was found, and what is left to search."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from e2par.errors import InputError, RunError
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.boards import BoardPool
from e2par.runs.lease import Part, Result
from e2par.runs.passes import Agenda, Pass, PassTotals, add_counts
from e2par.runs.summary import CornerSummary, Record, Status
from e2par.runs.work import Solution, Work
from e2par.search.goal import WORTHLESS, Claim, Find
from e2par.search.settings import KEPT_PASSES, Settings
from e2par.search.trees import Share, Tree, trees_of
from e2par.search.walk import Walk

TIMELINE_POINTS = 256


@dataclass
class Track:
    """One tree's passes of one walk, over all shares."""

    totals: PassTotals = field(default_factory=PassTotals)
    kept: int = 0  # singly


@dataclass
class Account:
    """One tree's counters. A part stays in `parts`, as it was when lent, until its lease returns."""

    tree: Tree
    placements_by_depth: list[int]
    pool: BoardPool  # the run's
    placements: int = 0
    solutions: int = 0  # its own and those derived for it
    exhausted: bool = False
    parts: dict[int, Part] = field(default_factory=dict)
    held: int = 0  # over all its parts
    tracks: defaultdict[Walk, Track] = field(default_factory=lambda: defaultdict(Track))
    work: dict[tuple[Walk, Share | None], Work] = field(default_factory=dict)  # its counts are their sums
    kept_solutions: set[Solution] = field(default_factory=set)

    @property
    def best(self) -> Find:
        return self.pool.bests[self.tree.id]

    @property
    def shares(self) -> set[int]:
        return {number for work in self.work.values() for number in work.share.numbers}

    @property
    def copies(self) -> int:
        """The solutions of this tree that each one found stands for."""
        return 1 + sum(copy.tree == self.tree.id for copy in self.tree.copies)

    @property
    def passes(self) -> int:
        return sum(track.totals.passes for track in self.tracks.values())


@dataclass
class Changes:
    """What the next checkpoint must write."""

    accounts: set[int] = field(default_factory=set)
    bests: set[int] = field(default_factory=set)
    parts: dict[int, Part | None] = field(default_factory=dict)  # None: finished
    passes: list[tuple[Walk, Pass]] = field(default_factory=list)


class Ledger:
    def __init__(self, puzzle: Puzzle, settings: Settings) -> None:
        """A run with no part yet: follow with `open_shares`, or with what a run folder holds."""
        self.puzzle, self.settings = puzzle, settings
        start = settings.goal.appraise(puzzle, settings.start or puzzle.clues)
        trees = trees_of(puzzle, settings)
        self.pool = BoardPool(settings.pool_size, (tree.id for tree in trees), start)
        if settings.start:
            self.pool.add(trees[0].id, start)
        self.accounts = {
            tree.id: Account(tree, [0] * (len(puzzle.tiles) - len(tree.puzzle.clues)), self.pool)
            for tree in trees
        }
        self.searched = [account for account in self.accounts.values() if account.tree.derived_from is None]
        self.active = self.searched  # in this invocation
        self.walks: dict[Walk, int] = {}  # numbered from 0 as they were first used
        self.solutions: list[Solution] = []  # the first `keep_solutions`
        self.kernel = ""
        self.resources: dict[str, int] = {}  # the options by which the user spared the machine
        self.agendas: dict[str, Agenda] = {}  # by engine, as the schedule last saw them
        self.seconds = self.cpu_seconds = 0.0
        self.workers_lost = 0
        self.next_part = 1
        self.timeline: list[tuple[float, int]] = [(0.0, 0)]
        self.records = [Record(0.0, start.worth, 1)] if settings.start and start.worth > WORTHLESS else []
        self.changes = Changes(set(self.accounts))

    @property
    def solved(self) -> bool:
        """A solution has ended the run."""
        return not self.settings.find_all and bool(self.solutions)

    @property
    def reached(self) -> bool:
        return any(map(self._on_target, self.searched))

    def _on_target(self, account: Account) -> bool:
        """A solution that `improve` is given must still be booked as one."""
        target, best = self.settings.target, account.best
        return target is not None and best.worth >= target and not best.solved

    @property
    def status(self) -> Status:
        if self.solved or self.reached:
            return "solved" if self.solved else "reached"
        return "exhausted" if all(account.exhausted for account in self.searched) else "stopped"

    @property
    def finished(self) -> bool:
        """Nothing is left to search, at least within the limits."""
        return self.status != "stopped" or all(a.exhausted or self.spent(a) for a in self.active)

    def spent(self, account: Account) -> bool:
        budget, passes = self.settings.placements, self.settings.passes
        return bool((budget and account.placements >= budget) or (passes and account.passes >= passes))

    def focus(self, corners: Collection[int]) -> None:
        """Spend this invocation on these placements, or on those that symmetry derives them from."""
        if not self.settings.by_corner:
            raise InputError("this run is one tree, so it has no corner placements to choose from")
        for corner in sorted(set(corners) - self.accounts.keys()):
            held = ", ".join(map(str, self.accounts))
            raise InputError(f"this run has no corner placement {corner}; it has {held}")
        wanted = {self.accounts[corner].tree.derived_from or corner for corner in corners}
        self.active = [account for account in self.searched if account.tree.id in wanted]

    def new_passes(self, account: Account, walk: Walk, count: int) -> Part:
        tree = account.tree
        own = Share(tree.seed, frozenset([min(self.settings.own_shares)]), tree.stride)
        share = next((work.share for work in account.work.values() if work.share.seed == tree.seed), own)
        work = account.work.get((walk, share)) or self.open(Work(tree.id, walk, share))
        first = work.next_pass or min(share.numbers) - 1
        work.next_pass = first + count * tree.stride
        return self.add(Part(0, tree.id, walk, first, work.next_pass, share=share))

    def open(self, work: Work) -> Work:
        """Begin to count it, from its present counts."""
        account = self.accounts[work.tree]
        self.walks.setdefault(work.walk, len(self.walks))
        account.work[work.walk, work.share] = work
        account.tracks[work.walk].totals.add(work.totals)
        self._count(account, work.placements_by_depth)
        return work

    def take_over(self, work: Work) -> None:
        """Another run's work. Of its passes, only those that it had begun will be finished here."""
        self.open(replace(work, totals=deepcopy(work.totals), parts=()))
        self._keep_passes(self.accounts[work.tree], work.walk, work.passes)
        for part in work.parts:
            if part.snapshot or not work.walk.in_passes:
                self.add(part._replace(end_pass=part.pass_number + 1))

    def add(self, part: Part) -> Part:
        """With an id of its own."""
        part = part._replace(id=self.next_part)
        self.next_part += 1
        self.put(part)
        return part

    def put(self, part: Part) -> None:
        account = self.accounts[part.corner]
        account.parts[part.id] = self.changes.parts[part.id] = part
        account.held += part.held
        self.changes.accounts.add(part.corner)

    def _remove(self, part: Part) -> None:
        account = self.accounts[part.corner]
        account.held -= account.parts.pop(part.id).held
        self.changes.parts[part.id] = None

    def book(self, part: Part, result: Result) -> list[Part]:
        """Count a returned lease, and return the parts that remain of it. A RunError changes no count."""
        account = self.accounts[part.corner]
        self.cpu_seconds += result.cpu_seconds
        if account.exhausted:  # another pass covered the tree meanwhile
            return []
        self.credit(account, result.solution_boards, result.claims)  # first, because it may refuse them
        work, track = account.work[part.walk, part.share], account.tracks[part.walk]
        work.placements_by_depth = add_counts(work.placements_by_depth, result.placements_by_depth)
        self._count(account, result.placements_by_depth)
        if result.solutions and not part.walk.in_passes:
            work.solutions += result.solutions * account.copies
            self.count_solutions(account)
        work.totals.add(result.pass_totals)
        track.totals.add(result.pass_totals)
        self._keep_passes(account, part.walk, result.passes[: max(KEPT_PASSES - track.kept, 0)])
        self._remove(part)
        for piece in result.remains[:1]:
            self.put(piece)
        remains = [*result.remains[:1], *map(self.add, result.remains[1:])]
        if result.covered is not None:
            work.placements_by_depth = add_counts(work.totals.placements_by_depth, result.covered)
            self.cover(account, work)
        elif not (part.walk.in_passes or account.parts):
            account.exhausted = account.shares == self.settings.own_shares
        return remains

    def cover(self, account: Account, covering: Work) -> None:
        """A pass reached the end. Unfinished ones walked the same tree again, so they are left out."""
        account.exhausted, account.placements_by_depth = True, [0] * len(account.placements_by_depth)
        for work in account.work.values():
            work.covered = work is covering
            if not work.covered:
                work.placements_by_depth = work.totals.placements_by_depth
            self._count(account, work.placements_by_depth)
        for part in list(account.parts.values()):
            self._remove(part)

    def _count(self, account: Account, placements_by_depth: list[int]) -> None:
        account.placements_by_depth = add_counts(account.placements_by_depth, placements_by_depth)
        account.placements = sum(account.placements_by_depth)
        self.changes.accounts.add(account.tree.id)

    def _keep_passes(self, account: Account, walk: Walk, passes: Sequence[Pass]) -> None:
        account.tracks[walk].kept += len(passes)
        self.changes.passes += [(walk, one) for one in passes]

    def count_solutions(self, account: Account, at_least: int = 0) -> None:
        """Boards may be known from work that does not count. They add nothing when they are found again."""
        searched = sum(work.solutions for work in account.work.values())
        count = max(account.solutions, searched, len(account.kept_solutions), at_least)
        for corner in (account.tree.id, *(copy.tree for copy in account.tree.copies)):
            self.accounts[corner].solutions = count
            self.changes.accounts.add(corner)

    def keep_solutions(self, solutions: Iterable[Solution]) -> None:
        for solution in solutions:
            self.solutions.append(solution)
            self.accounts[solution.corner].kept_solutions.add(solution)

    def credit(self, account: Account, solution_boards: list[Board], claims: list[Claim]) -> None:
        """Recheck the boards that are new, and keep them."""
        tree, room = account.tree, self.settings.keep_solutions - len(self.solutions)
        if not (solution_boards or self.solutions or self.settings.find_all):
            # A device that gives up work keeps its best board, but not its counts.
            solution_boards = [board for board, worth in claims[:1] if self._solves(tree, board, worth)]
        solutions: list[Solution] = []
        for board in solution_boards:
            if len(solutions) < room and Solution(tree.id, board) not in account.kept_solutions:
                solutions += [Solution(corner, find.board) for corner, find in self._rechecked(tree, board)]
        finds = [self._rechecked(tree, *claim) for claim in claims if self.pool.wants(tree.id, claim)]
        if solutions:
            self.keep_solutions(solutions[:room])
            self.count_solutions(account, at_least=account.copies)
        for copies in finds:
            for corner, find in dict(reversed(copies)).items():  # one each: a corner's own turns are no news
                self._add_to_pool(corner, find)

    def adopt(self, boards: Iterable[Board]) -> None:
        """Pool those of another run's boards that suit this run's first tree."""
        tree = self.searched[0].tree
        for board in boards:
            if (find := self.settings.goal.appraise(tree.puzzle, board)).worth > WORTHLESS:
                self._add_to_pool(tree.id, find)

    def _solves(self, tree: Tree, board: Board, worth: int) -> bool:
        goal = self.settings.goal
        return worth == goal.most(self.puzzle) and goal.appraise(tree.puzzle, board).solved

    def _add_to_pool(self, corner: int, find: Find) -> None:
        if self.pool.add(corner, find):
            self.changes.accounts.add(corner)
            self.changes.bests.add(corner)
        if not self.records or find.worth > self.records[-1].worth:
            self.records.append(Record(round(self.seconds, 3), find.worth, corner))

    def _rechecked(self, tree: Tree, board: Board, worth: int | None = None) -> list[tuple[int, Find]]:
        """The board and its copies, each against its own corner's clues: for this worth, or as solutions."""
        finds = []
        for corner, each in [(tree.id, board), *((c.tree, tree.copied(board, c)) for c in tree.copies)]:
            find = self.settings.goal.appraise(self.accounts[corner].tree.puzzle, each)
            if not (find.solved if worth is None else find.worth == worth):
                source = f" from corner {tree.id}" if self.settings.by_corner else ""
                raise RunError(
                    f"a board{source} failed its recheck, so its lease was not counted. "
                    "Suspect the machine's memory or overclocking, or try --kernel portable"
                )
            finds.append((corner, find))
        return finds

    def mark_time(self) -> None:
        """Extend the timeline. Points that crowd together are dropped, so it spans any run in fixed space."""
        now = round(self.seconds, 3)
        if now <= self.timeline[-1][0]:
            return
        self.timeline.append((now, sum(account.placements for account in self.accounts.values())))
        if len(self.timeline) > TIMELINE_POINTS:
            times = [seconds for seconds, _ in self.timeline]
            del self.timeline[min(range(1, len(times) - 1), key=lambda i: times[i + 1] - times[i - 1])]

    def corner_summaries(self) -> list[CornerSummary]:
        def summarise(account: Account) -> CornerSummary:
            tree, best = account.tree, account.best
            source = self.accounts[tree.derived_from or tree.id]
            solved = source.solutions and not self.settings.find_all
            unfinished: Status = "reached" if self._on_target(account) else "stopped"
            return CornerSummary(
                id=tree.id,
                tiles=tree.tiles,
                status="solved" if solved else "exhausted" if source.exhausted else unfinished,
                seed=tree.seed,
                placements=account.placements,
                # A shard holds placements that shard 1 made in dealing.
                backtracks=max(account.placements - account.held, 0),
                solutions=account.solutions,
                max_placed=len(best.board),
                placements_by_depth=tuple(account.placements_by_depth),
                passes=account.passes,
                best=best.board,
                derived_from=tree.derived_from,
                worth=best.worth,
                best_score=best.score,
                passes_by_walk={walk: dict(t.totals.by_worth) for walk, t in account.tracks.items()},
                gauges={walk: t.totals.gauge for walk, t in account.tracks.items() if t.totals.gauge.passes},
            )

        return [summarise(account) for account in self.accounts.values()]

    def extend(self, **limits: Any) -> None:
        self.settings = replace(self.settings, **limits)
        self.pool.resize(self.settings.pool_size)
