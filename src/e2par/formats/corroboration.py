"""Inner clues fit under most conventions. Tiles whose places are known can show which one was meant."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product

from e2par.errors import InputError
from e2par.formats.conventions import ConventionFields, Listed, described
from e2par.formats.readings import COUNTING, Request
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.official import official_clues
from e2par.puzzle.score import check_laid

Read = Callable[[Request], Listed]
Witness = Callable[[Puzzle], Board]
"""The board that came with the clues, as it reads on that puzzle. Empty if there is none."""

# One clue that another convention would mend is more likely to be broken than misread.
_CONVINCING = 2


def corroborated(request: Request, read: Read, witness: Witness) -> Listed:
    """What `read` gives, unless a board or the official clues, turned, bear out another convention."""
    puzzle, refusal = request.puzzle, None
    plain: Board = ()
    try:
        listed, notes = _under({}, request, read)
        plain = _clues(listed)
    except InputError as error:
        refusal = error
    board = witness(replace(puzzle, clues=(*puzzle.clues, *plain)))
    upright = official_clues(puzzle)

    def on_board(clues: Board) -> int:
        return _held(puzzle, clues, board)

    def official(clues: Board) -> int:
        return _held(puzzle, clues, official_clues(puzzle, clues))

    settled = plain and len(plain) in (on_board(plain), official(plain))
    others = _conventions(request, read) if (board or upright) and not settled else {}
    # A lone clue counts where the board chooses among equals, or where the official clue is plainly meant.
    if found := _best(others, on_board, plain, alone=bool(refusal)):
        why = "the board holds them so"
    elif (found := _best(others, official, plain, alone=not refusal)) and {*found}.isdisjoint(upright):
        why = "they are then the official clues, with the board turned"
    elif refusal:
        raise refusal
    else:
        found = None
    if found:
        listed, notes = _under(others[found], request, read)
        notes = [f"read with {described(others[found])}, because {why}"]
    for note in notes:
        request.source.note(note)
    return listed


def _under(convention: ConventionFields, request: Request, read: Read) -> tuple[Listed, list[str]]:
    source = replace(request.source, notes=[])
    return read(replace(request, source=source, stated={**request.stated, **convention})), source.notes


def _clues(listed: Listed) -> Board:
    return tuple(clue for _, clue in listed)


def _conventions(request: Request, read: Read) -> dict[Board, ConventionFields]:
    """The clues under each convention that fits the tiles and leaves the user's flags standing."""
    names = [name for name in (*COUNTING, "row_first") if name not in request.stated]
    found: dict[Board, ConventionFields] = {}
    for values in product(range(2), repeat=len(names)):
        convention = dict(zip(names, values, strict=True))
        with suppress(InputError):
            found.setdefault(_clues(_under(convention, request, read)[0]), convention)
    return found


def _held(puzzle: Puzzle, clues: Board, board: Board) -> int:
    """How many clues the board holds, or 0 if it contradicts as many. Identical tiles may trade places."""
    check = check_laid(replace(puzzle, clues=clues), board)
    faces = {(tile[1:3], puzzle.edges(tile)) for tile in check.tiles}
    held = {clue for clue in check_laid(puzzle, clues).tiles if (clue[1:3], puzzle.edges(clue)) in faces}
    return len(held) if len(held) > len({*check.contradicted_clues} - held) else 0


def _best(
    others: dict[Board, ConventionFields], held: Callable[[Board], int], plain: Board, *, alone: bool
) -> Board | None:
    """The one reading with most clues held, if that is clearly more than the plain reading has."""
    most = max(map(held, others), default=0)
    best = [clues for clues in others if held(clues) == most]
    if len(best) != 1:
        return None
    mended = held(tuple(clue for clue in best[0] if clue not in plain))
    return (
        best[0]
        if most > held(plain) and (mended >= _CONVINCING or (alone and most == len(best[0])))
        else None
    )
