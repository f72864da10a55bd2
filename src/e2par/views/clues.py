"""A puzzle's clues, in the words that all results share."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from e2par.puzzle.model import Clue, Puzzle
from e2par.puzzle.official import official_clues
from e2par.puzzle.soundness import placing
from e2par.views.text import many

if TYPE_CHECKING:  # `check` and `corners` load nothing of runs
    from e2par.runs.summary import CornerSummary

_SHOWN = 8


def described(clue: Clue) -> str:
    return f"{placing(clue)}, rotation {clue.rotation}"


def clue_count(puzzle: Puzzle) -> str:
    """Such as "no clues", "1 clue (centre)", "5 clues (official)" or "60 clues (5 official)"."""
    count, official = many(len(puzzle.clues), "clue", zero="no"), official_clues(puzzle, puzzle.clues)
    held = tuple(clue for clue in official if clue in puzzle.clues)
    if not held:
        return count
    if held == official[:1]:
        return f"{count} (centre)" if len(puzzle.clues) == 1 else f"{count} (with the centre)"
    return f"{count} (official)" if len(held) == len(puzzle.clues) else f"{count} ({len(held)} official)"


def clue_lines(puzzle: Puzzle) -> list[str]:
    """For wherever there is no solution. A misread clue is the usual cause, and only the user can tell."""
    if not puzzle.clues:
        return []
    lines = [
        f"{described(clue)}: N E S W show {' '.join(map(str, puzzle.edges(clue)))}"
        for clue in puzzle.clues[:_SHOWN]
    ]
    if len(puzzle.clues) > _SHOWN:
        lines.append(f"and {len(puzzle.clues) - _SHOWN} more")
    lines.append("Tiles and cells count from 1 at the top left, and rotations are anticlockwise.")
    return ["The clues, as they were understood:", *(f"  {line}" for line in lines)]


def clues_in_doubt(puzzle: Puzzle, corners: Collection["CornerSummary"]) -> list[str]:
    """The clues, once a tree is exhausted, unless a solution has borne them out."""
    exhausted = any(corner.status == "exhausted" for corner in corners)
    return clue_lines(puzzle) if exhausted and not any(corner.solutions for corner in corners) else []
