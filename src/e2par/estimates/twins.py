"""Twins: corner placements that only swap the two corners which the fill order meets last."""

from collections.abc import Sequence
from typing import NamedTuple

from e2par.puzzle.corners import corner_cells
from e2par.puzzle.model import SIDES, Puzzle
from e2par.puzzle.score import check_board
from e2par.search.order import searched
from e2par.search.theory import theory
from e2par.search.trees import Tree

# Twins get one sample if theory puts all but this fraction of their trees before they part. Smaller trees are
# sampled apart, since they may be counted exactly, and theory knows nothing of a puzzle's own solution.
_AFTER_PARTING = 10**-4
_LARGE = 10**12


class Parting(NamedTuple):
    depth: int  # the index of the first searched cell that touches a far corner. Up to it, twins are one tree
    near: tuple[int, ...]  # the other two corners, as indices of a placement's tiles

    def shared(self, tiles: Sequence[int]) -> tuple[int, ...]:
        """Equal for twins."""
        return tuple(tiles[corner] for corner in self.near)


def parting(puzzle: Puzzle, order: Sequence[int]) -> Parting:
    corners = corner_cells(puzzle)
    cells = [cell for cell in searched(puzzle, order) if cell not in corners]

    def first_met(corner: int) -> int:
        beside = {puzzle.neighbour(corners[corner], side) for side in SIDES}
        return next((index for index, cell in enumerate(cells) if cell in beside), len(cells))

    *near, far, _ = sorted(range(4), key=first_met)
    return Parting(first_met(far), tuple(near))


def stand_ins(puzzle: Puzzle, trees: Sequence[Tree]) -> dict[int, Tree]:
    """By corner id, the tree to sample for its size: its own, or its first twin's."""
    apart, predicted = parting(puzzle, trees[0].cells), theory(trees[0].puzzle, trees[0].cells)
    size = predicted.placements
    if size < _LARGE or sum(predicted.widths[apart.depth :]) / size > _AFTER_PARTING:
        return {tree.id: tree for tree in trees}
    first: dict[object, Tree] = {}
    return {tree.id: first.setdefault((apart.shared(tree.tiles), can_start(tree)), tree) for tree in trees}


def can_start(tree: Tree) -> bool:
    """Its corner tiles clash with no clue, nor with each other."""
    return check_board(tree.puzzle, tree.puzzle.clues).flawless
