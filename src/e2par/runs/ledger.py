"""The state of a run that outlasts a process: what is counted, what was found, and what is left to search."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from e2par.errors import RunError
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board
from e2par.runs.lease import Part, Result
from e2par.runs.settings import KEPT_PASSES, Restart, Settings
from e2par.runs.summary import CornerSummary, Pass, PassTotals, Status, add_counts
from e2par.runs.trees import Tree, trees_of

TIMELINE_POINTS = 256


class Solution(NamedTuple):
    corner: int
    board: Board


@dataclass
class Account:
    """One tree's counters. A part stays in `parts`, as it was when lent, until its lease returns."""

    tree: Tree
    placements_by_depth: list[int]
    best: Board
    placements: int = 0
    solutions: int = 0  # its own and those derived for it
    exhausted: bool = False
    next_pass: int = 0  # the first that no part has taken
    parts: dict[int, Part] = field(default_factory=dict)
    held: int = 0  # over all its parts
    pass_totals: PassTotals = field(default_factory=PassTotals)
    passes_kept: int = 0


@dataclass
class Changes:
    """What the next checkpoint must write."""

    accounts: set[int] = field(default_factory=set)
    bests: set[int] = field(default_factory=set)
    parts: dict[int, Part | None] = field(default_factory=dict)  # None: finished
    passes: list[Pass] = field(default_factory=list)


class Ledger:
    def __init__(self, puzzle: Puzzle, settings: Settings) -> None:
        """A run with no part yet: follow with `open_parts`, or with what a run folder holds."""
        self.puzzle, self.settings = puzzle, settings
        self.accounts = {
            tree.id: Account(tree, [0] * (len(puzzle.tiles) - len(tree.puzzle.clues)), puzzle.clues)
            for tree in trees_of(puzzle, settings)
        }
        self.solutions: list[Solution] = []  # the first `keep_solutions`
        self.kernel = ""
        self.seconds = self.cpu_seconds = 0.0
        self.workers_lost = 0
        self.next_part = 1
        self.timeline: list[tuple[float, int]] = [(0.0, 0)]
        self.changes = Changes(set(self.accounts))

    @property
    def searched(self) -> list[Account]:
        return [account for account in self.accounts.values() if account.tree.derived_from is None]

    @property
    def solved(self) -> bool:
        """A solution has ended the run."""
        return not self.settings.find_all and bool(self.solutions)

    @property
    def status(self) -> Status:
        if self.solved:
            return "solved"
        return "exhausted" if all(account.exhausted for account in self.searched) else "stopped"

    @property
    def finished(self) -> bool:
        """Nothing is left to search, at least within the budget."""
        return self.solved or all(account.exhausted or self.spent(account) for account in self.searched)

    def spent(self, account: Account) -> bool:
        """The budget is used up. With passes of a set length, it buys the first ones, whole."""
        budget, length = self.settings.placements, (self.settings.restart or Restart()).placements
        if budget is None:
            return False
        if length is None:
            return account.placements >= budget
        reached = (part.pass_number * length + part.placements for part in account.parts.values())
        return min([*reached, account.next_pass * length]) >= budget

    def open_parts(self) -> None:
        for account in self.searched:
            self.new_passes(account, 1)

    def new_passes(self, account: Account, count: int) -> Part:
        part = Part(self.next_part, account.tree.id, account.next_pass, account.next_pass + count)
        self.next_part += 1
        account.next_pass += count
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
        self._book_finds(account, result)  # first, because it may refuse the lease
        self.changes.accounts.add(part.corner)
        account.placements_by_depth = add_counts(account.placements_by_depth, result.placements_by_depth)
        account.pass_totals.add(result.pass_totals)
        kept = result.passes[: KEPT_PASSES - account.passes_kept]
        account.passes_kept += len(kept)
        self.changes.passes += kept
        self._remove(part)
        remains = result.remains[:1]
        for piece in result.remains[1:]:
            remains.append(piece._replace(id=self.next_part))
            self.next_part += 1
        for piece in remains:
            self.put(piece)
        if result.covered is not None:
            # Unfinished passes walked the same tree again. Leaving them out makes the count exact.
            account.placements_by_depth = add_counts(account.pass_totals.placements_by_depth, result.covered)
            for other in list(account.parts.values()):
                self._remove(other)
        account.exhausted = result.covered is not None or not (self.settings.restart or account.parts)
        account.placements = sum(account.placements_by_depth)
        return remains

    def _book_finds(self, account: Account, result: Result) -> None:
        tree, count, boards = account.tree, result.solutions, result.boards
        if self.settings.restart:  # two passes can reach one solution at the same moment
            boards = [board for board in boards if Solution(tree.id, board) not in self.solutions]
            count = len(boards)
        room, solutions = self.settings.keep_solutions - len(self.solutions), list[Solution]()
        for board in boards:
            if len(solutions) < room:
                solutions += self._rechecked(tree, board, full=True)
        bests = self._rechecked(tree, result.best, full=False) if len(result.best) > len(account.best) else []
        self.solutions += solutions[:room]
        for corner in [tree.id, *(copy.tree for copy in tree.copies)] if count else ():
            self.accounts[corner].solutions += count
            self.changes.accounts.add(corner)
        for corner, board in reversed(bests):  # `solve` keeps its copies in the same account
            self.accounts[corner].best = board
            self.changes.accounts.add(corner)
            self.changes.bests.add(corner)

    def _rechecked(self, tree: Tree, board: Board, full: bool) -> list[Solution]:
        """The board and its copies, each checked against its own corner's clues."""
        boards = [Solution(tree.id, board), *(Solution(c.tree, tree.copied(board, c)) for c in tree.copies)]
        for corner, each in boards:
            check = check_board(self.accounts[corner].tree.puzzle, each)
            if not (check.solved if full else check.flawless):
                raise RunError(
                    f"a board from corner {tree.id} failed its recheck, so its lease was not counted. "
                    "Suspect the machine's memory or overclocking, or try --kernel portable"
                )
        return boards

    def mark_time(self) -> None:
        """Extend the timeline. Points that crowd together are dropped, so it spans any run in fixed space."""
        now = round(self.seconds, 3)
        if now <= self.timeline[-1][0]:
            return
        self.timeline.append((now, sum(account.placements for account in self.accounts.values())))
        if len(self.timeline) > TIMELINE_POINTS:
            times = [seconds for seconds, _ in self.timeline]
            del self.timeline[min(range(1, len(times) - 1), key=lambda i: times[i + 1] - times[i - 1])]

    def corner_summaries(self, unfinished: Status = "stopped") -> list[CornerSummary]:
        def summarise(account: Account) -> CornerSummary:
            tree = account.tree
            source = self.accounts[tree.derived_from or tree.id]
            solved = source.solutions and not self.settings.find_all
            return CornerSummary(
                id=tree.id,
                tiles=tree.tiles,
                status="solved" if solved else "exhausted" if source.exhausted else unfinished,
                seed=tree.seed,
                placements=account.placements,
                backtracks=account.placements - account.held,
                solutions=account.solutions,
                max_placed=len(account.best),
                placements_by_depth=tuple(account.placements_by_depth),
                passes=account.pass_totals.passes,
                best=account.best,
                derived_from=tree.derived_from,
            )

        return [summarise(account) for account in self.accounts.values()]

    def extend(self, placements: int) -> None:
        self.settings = replace(self.settings, placements=placements)
