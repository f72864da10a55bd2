"""The state of a run that outlasts a process: what is counted, what was found, and what is left to search."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from e2par.errors import RunError
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import check_board
from e2par.runs.lease import Part, Result
from e2par.runs.settings import KEPT_PASSES, Settings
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
        budget = self.settings.placements or float("inf")
        return self.solved or all(
            account.exhausted or account.placements >= budget for account in self.searched
        )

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
        """Count a returned lease, and return the parts that remain of it."""
        account = self.accounts[part.corner]
        if account.exhausted:  # another pass covered the tree meanwhile
            return []
        self._recheck(account.tree, result)
        self.changes.accounts.add(part.corner)
        self.cpu_seconds += result.cpu_seconds
        account.placements_by_depth = add_counts(account.placements_by_depth, result.placements_by_depth)
        account.pass_totals.add(result.pass_totals)
        kept = result.passes[: KEPT_PASSES - account.passes_kept]
        account.passes_kept += len(kept)
        self.changes.passes += kept
        self._book_finds(account, result)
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

    def _recheck(self, tree: Tree, result: Result) -> None:
        for board in [*result.boards, result.best] if result.best else result.boards:
            if not check_board(tree.puzzle, board).flawless:
                raise self._false(tree)
        if any(len(board) != len(self.puzzle.tiles) for board in result.boards):
            raise self._false(tree)

    def _false(self, tree: Tree) -> RunError:
        return RunError(
            f"a board from corner {tree.id} failed its recheck, so its lease was not counted. "
            "Suspect the machine's memory or overclocking, or try --kernel portable"
        )

    def _book_finds(self, account: Account, result: Result) -> None:
        tree, count, boards = account.tree, result.solutions, result.boards
        if self.settings.restart and boards:  # two passes can reach one solution at the same moment
            boards = [board for board in boards if Solution(tree.id, board) not in self.solutions]
            count = len(boards)
        account.solutions += count
        for copy in tree.copies if count else ():
            self.accounts[copy.tree].solutions += count
            self.changes.accounts.add(copy.tree)
        for board in boards:
            if len(self.solutions) < self.settings.keep_solutions:
                self.solutions += self._with_copies(tree, board)
        del self.solutions[self.settings.keep_solutions :]
        if len(result.best) > len(account.best):
            for corner, board in reversed(self._with_copies(tree, result.best)):
                self.accounts[corner].best = board
                self.changes.accounts.add(corner)
                self.changes.bests.add(corner)

    def _with_copies(self, tree: Tree, board: Board) -> list[Solution]:
        copies = [Solution(copy.tree, tree.copied(board, copy)) for copy in tree.copies]
        if not all(check_board(self.accounts[corner].tree.puzzle, copy).flawless for corner, copy in copies):
            raise self._false(tree)
        return [Solution(tree.id, board), *copies]

    def mark_time(self) -> None:
        """Extend the timeline. Points that crowd together are dropped, so it spans any run in fixed space."""
        self.timeline.append((round(self.seconds, 3), sum(a.placements for a in self.accounts.values())))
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
