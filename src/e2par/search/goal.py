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
    label: str  # of the best board's worth
    heading: str  # the same, over a narrow column
    in_brief: Callable[[int], str] = field(compare=False, repr=False)  # a worth in words
    in_full: Callable[[int, int], str] = field(compare=False, repr=False)  # likewise, beside the most
    aim: str = ""  # for a title
    caveat: str = ""  # for a newcomer to the official tiles
    by_the_rules: bool = False  # its results are compared with other people's, so mandatory clues apply

    def appraise(self, puzzle: Puzzle, board: Board) -> Find:
        check = check_laid(puzzle, board)
        return Find(board, self.worth(check) if self.accepts(check) else WORTHLESS, check.score, check.solved)

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name.upper()


def _score_in_full(score: int, most: int) -> str:
    if score == WORTHLESS:
        return "no full board yet"
    breaks = most - score
    return f"{score} of {most}, " + (f"{breaks} break{'s' * (breaks > 1)}" if breaks else "a solution")


SOLVE = Goal(
    "solve",
    accepts=lambda check: check.flawless,
    worth=lambda check: check.placed,
    most=lambda puzzle: len(puzzle.tiles),
    label="max placed",
    heading="max",
    in_brief="{} tiles".format,
    in_full="{} of {} tiles".format,
    caveat="This search takes only flawless boards. For a high score, such as the records, use --goal score.",
)
"""The most tiles with no break, and in the end a solution."""

SCORE = Goal(
    "score",
    accepts=lambda check: check.full and check.legal and not (check.border_faults or check.broken_clues),
    worth=lambda check: check.score,
    most=full_score,
    label="best score",
    heading="best",
    in_brief=lambda score: "no full board" if score == WORTHLESS else f"score {score}",
    in_full=_score_in_full,
    aim="for a score",
    by_the_rules=True,
)
"""The full board with the fewest breaks. It holds every clue, and has grey outside and nowhere else."""

GOALS = {goal.name: goal for goal in (SOLVE, SCORE)}
