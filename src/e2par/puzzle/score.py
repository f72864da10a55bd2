"""The recheck of a board against its puzzle. It shares nothing with the search."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from e2par.puzzle.model import EAST, GREY, NORTH, SOUTH, WEST, Board, Clue, Edges, Puzzle
from e2par.puzzle.soundness import as_board, check_form


class Mismatch(NamedTuple):
    """Two touching tiles that do not match: the second is across the first's east or south side."""

    first: Clue
    second: Clue
    side: int
    colours: tuple[int, int]


@dataclass(frozen=True)
class BoardCheck:
    tiles: Board  # the puzzle's tiles on cells of the board
    score: int  # matching joins between two tiles; grey against grey is no match
    mismatches: tuple[Mismatch, ...]
    border_faults: tuple[tuple[Clue, int], ...]  # a tile and its side: grey inwards, or a colour outwards
    repeated: tuple[int, ...]  # tiles on more than one cell
    foreign: tuple[Clue, ...]  # no such tile, cell or rotation, or a second tile on a cell
    broken_clues: tuple[Clue, ...]  # the puzzle's clues that are not on the board
    full: bool

    def __repr__(self) -> str:
        counts = f"placed={self.placed} score={self.score} mismatches={len(self.mismatches)}"
        return f"<BoardCheck {counts} legal={self.legal} solved={self.solved}>"

    @property
    def placed(self) -> int:
        return len(self.tiles)

    @property
    def legal(self) -> bool:
        """The board could be laid with the puzzle's tiles."""
        return not (self.repeated or self.foreign)

    @property
    def contradicted_clues(self) -> Board:
        """The broken clues that filling the gaps cannot mend: their tile or their cell is taken."""
        tiles, cells = {laid.tile for laid in self.tiles}, {laid[1:3] for laid in self.tiles}
        return tuple(clue for clue in self.broken_clues if clue.tile in tiles or clue[1:3] in cells)

    @property
    def flawless(self) -> bool:
        """Nothing is wrong, though cells may be empty."""
        return self.legal and not (self.mismatches or self.border_faults or self.broken_clues)

    @property
    def solved(self) -> bool:
        return self.full and self.flawless


def check_board(puzzle: Puzzle, board: Board) -> BoardCheck:
    """Score a full or partial board, and list everything that is wrong with it."""
    check_form(puzzle)
    return check_laid(puzzle, as_board(board))


def check_laid(puzzle: Puzzle, board: Board) -> BoardCheck:
    """check_board, for a puzzle and a board whose types are known to be right."""
    columns, rows, count = puzzle.columns, puzzle.rows, len(puzzle.tiles)
    laid: dict[tuple[int, int], tuple[Clue, Edges]] = {}
    foreign = []
    for clue in board:
        tile, column, row, rotation = clue
        exists = 1 <= tile <= count and 1 <= column <= columns and 1 <= row <= rows and 0 <= rotation <= 3
        if exists and (column, row) not in laid:
            laid[column, row] = clue, puzzle.edges(clue)
        else:
            foreign.append(clue)

    score = 0
    mismatches = []
    border_faults = []
    for (column, row), (clue, edges) in laid.items():
        if GREY in edges or not (1 < column < columns and 1 < row < rows):
            for side, outside in enumerate((row == 1, column == columns, row == rows, column == 1)):
                if outside != (edges[side] == GREY):
                    border_faults.append((clue, side))
        for side, facing, cell in ((EAST, WEST, (column + 1, row)), (SOUTH, NORTH, (column, row + 1))):
            if other := laid.get(cell):
                if edges[side] == other[1][facing] != GREY:
                    score += 1
                else:
                    mismatches.append(Mismatch(clue, other[0], side, (edges[side], other[1][facing])))

    placed = dict.fromkeys(clue for clue, _ in laid.values())
    uses = Counter(clue.tile for clue in placed)
    return BoardCheck(
        tiles=tuple(placed),
        score=score,
        mismatches=tuple(mismatches),
        border_faults=tuple(border_faults),
        repeated=tuple(sorted(tile for tile, times in uses.items() if times > 1)),
        foreign=tuple(foreign),
        broken_clues=tuple(clue for clue in puzzle.clues if clue not in placed),
        full=len(laid) == columns * rows,
    )


def full_score(puzzle: Puzzle) -> int:
    """The joins between two tiles: 480 on a 16x16."""
    return 2 * puzzle.columns * puzzle.rows - puzzle.columns - puzzle.rows
