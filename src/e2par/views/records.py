"""How a board stands to the known records."""

from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.records import KnownRecord, record_met


def record_text(record: KnownRecord) -> str:
    return f"the known record with {record.words}: {record.score}, by {record.holder}"


def record_news(puzzle: Puzzle, board: Board, score: int) -> str:
    """Empty unless it equals or beats one."""
    if not (record := record_met(puzzle, board, score)):
        return ""
    return f"This board {'BEATS' if score > record.score else 'EQUALS'} {record_text(record)}."
