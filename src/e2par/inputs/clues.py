"""The clues that come with a board, and the one that comes with the goal. Each function says what it did."""

from dataclasses import replace

from e2par.formats.source import Source
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.official import official_clues
from e2par.puzzle.score import check_laid
from e2par.puzzle.soundness import clue_faults, placing


def with_run_clues(puzzle: Puzzle, source: Source, run: Puzzle, *, strict: bool) -> Puzzle:
    """Clues that are given join the run's. Where the two conflict, that is refused if `strict`."""
    if puzzle.clues_chosen and not puzzle.clues:
        if run.clues:
            source.note(f"--clues none drops the run's {_many(run.clues)}")
        return puzzle
    extended, conflicts = _extended(puzzle, run.clues)
    if conflicts and strict:
        raise source.error(
            f"the run's clues conflict with those given: {conflicts[0]}; --clues none drops them all"
        )
    if added := extended.clues[len(puzzle.clues) :]:
        source.note(f"keeping {_many(added)} from the run")
    borrowed = (*puzzle.borrowed, *(clue for clue in added if clue in run.borrowed))
    return replace(extended, borrowed=borrowed, clues_chosen=puzzle.clues_chosen or run.clues_chosen)


def with_held_clues(puzzle: Puzzle, source: Source, board: Board) -> Puzzle:
    """Records are classed by the official clues that they hold, so those stay unless others were chosen."""
    official = official_clues(puzzle, board)
    held = tuple(clue for clue in official if clue in board and clue not in puzzle.clues)
    if not held:
        return puzzle
    if puzzle.clues_chosen:
        source.note(
            f"the board holds {_many(held, 'official')} besides the chosen ones; --clues official keeps all"
        )
        return puzzle
    source.note(f"keeping the {_many(held, 'official')} that the board holds (--clues none frees them)")
    return _extended(puzzle, held)[0]


def with_centre_clue(puzzle: Puzzle, source: Source, board: Board) -> Puzzle:
    """A score on the official tiles compares with others' only if it holds the mandatory clue."""
    centre = official_clues(puzzle, (*puzzle.clues, *board))[:1]
    if puzzle.clues_chosen or not centre or centre[0] in puzzle.clues:
        return puzzle
    extended, conflicts = _extended(puzzle, centre)
    if conflicts or centre[0] in check_laid(extended, board).contradicted_clues:
        source.note(
            "the tiles given leave no room for the mandatory centre clue, so the scores are without it"
        )
        return puzzle
    source.note(f"pinning the mandatory centre clue, {placing(centre[0])} (--clues none leaves it free)")
    return extended


def _extended(puzzle: Puzzle, more: Board) -> tuple[Puzzle, list[str]]:
    """With those that fit its own clues, and why each of the others does not."""
    clues = tuple(dict.fromkeys((*puzzle.clues, *more)))
    faults = {fault.clue: fault.cause for fault in clue_faults(replace(puzzle, clues=clues))}
    fitting = tuple(clue for index, clue in enumerate(clues) if index not in faults)
    return replace(puzzle, clues=fitting), list(faults.values())


def _many(clues: Board, kind: str = "") -> str:
    return " ".join(filter(None, (str(len(clues)), kind, "clue" if len(clues) == 1 else "clues")))
