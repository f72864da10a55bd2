"""Goals: which boards a run accepts, and what each is worth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import BoardCheck, check_laid, full_score

WORTHLESS = -1


class Claim(NamedTuple):
    """A board with its worth as an engine gives it."""

    board: Board
    worth: int


class Find(NamedTuple):
    """A board as the recheck found it. An engine's own figures never get this far."""

    board: Board
    worth: int  # the more the better; WORTHLESS if the goal does not accept the board
    score: int  # matching joins
    solved: bool


@dataclass(frozen=True)
class Goal:
    name: str
    accepts: Callable[[BoardCheck], bool] = field(compare=False, repr=False)
    worth: Callable[[BoardCheck], int] = field(compare=False, repr=False)
    most: Callable[[Puzzle], int] = field(compare=False, repr=False)  # that a board can be worth
    by_the_rules: bool = False  # its results are compared with other people's, so mandatory clues apply

    def appraise(self, puzzle: Puzzle, board: Board) -> Find:
        check = check_laid(puzzle, board)
        return Find(board, self.worth(check) if self.accepts(check) else WORTHLESS, check.score, check.solved)

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


SOLVE = Goal(
    "solve",
    accepts=lambda check: check.flawless,
    worth=lambda check: check.placed,
    most=lambda puzzle: len(puzzle.tiles),
)
"""The most tiles with no break, and in the end a solution."""

SCORE = Goal(
    "score",
    accepts=lambda check: check.full and check.legal and not (check.border_faults or check.broken_clues),
    worth=lambda check: check.score,
    most=full_score,
    by_the_rules=True,
)
"""The full board with the fewest breaks. It holds every clue, and has grey outside and nowhere else."""

GOALS = {goal.name: goal for goal in (SOLVE, SCORE)}
