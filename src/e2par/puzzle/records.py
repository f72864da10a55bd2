"""The best scores known on Eternity II's tiles, which are classed by the clues that a board holds."""

from typing import NamedTuple

from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.official import official_clues


class KnownRecord(NamedTuple):
    score: int
    holder: str
    clues: int  # so many of the official ones, the centre first
    words: str  # for those clues


RECORDS = (
    KnownRecord(466, "Eternity@Home", 5, "all five clues"),
    KnownRecord(470, "Joshua Blackwood", 1, "the centre clue"),
)


def records_for(puzzle: Puzzle, tiles: Board) -> list[KnownRecord]:
    """Those open to a board that holds these tiles, the one with most clues first. Other sets have none."""
    clues = official_clues(puzzle, tiles)
    return [record for record in RECORDS if clues and {*clues[: record.clues]} <= {*tiles}]


def records_to_aim_at(puzzle: Puzzle) -> list[KnownRecord]:
    """The one for a search's clues. With no clue, the highest is the only mark there is."""
    return (records_for(puzzle, puzzle.clues) or [RECORDS[-1]])[:1] if official_clues(puzzle) else []


def record_met(puzzle: Puzzle, board: Board, score: int) -> KnownRecord | None:
    """The highest that a board with this score equals or beats."""
    return max((record for record in records_for(puzzle, board) if score >= record.score), default=None)


def record_json(puzzle: Puzzle, board: Board, score: int) -> dict[str, int | bool] | None:
    record = record_met(puzzle, board, score)
    return record and {"score": record.score, "clues": record.clues, "beaten": score > record.score}
