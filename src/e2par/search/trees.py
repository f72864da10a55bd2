"""The search trees of a run: one for each corner placement, or the whole puzzle's."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from e2par.errors import InputError
from e2par.puzzle.corners import corner_cells, corner_placements, corner_tiles
from e2par.puzzle.model import Board, Puzzle, in_row_order
from e2par.puzzle.symmetry import board_turns, turn_board, turns_between
from e2par.search.walk import SEED_LIMIT

if TYPE_CHECKING:  # a worker has no use for it
    from e2par.search.settings import Settings


class Anchor(NamedTuple):
    """A tile that is placed by the search, but only ever on one cell."""

    tile: int
    cell: int


class Copy(NamedTuple):
    """How a tree's boards become those of a tree that is not searched: turn them, then swap the corners."""

    tree: int
    turns: int
    corners: Board = ()


class Share(NamedTuple):
    """A shard's piece of a tree: every nth pass, or every nth subtree. An unsharded run has share 1 of 1."""

    seed: int  # of the tree
    numbers: frozenset[int]  # from 1. Only a merge of format 2 has several, which it counted together
    of: int


@dataclass(frozen=True)
class Tree:
    id: int
    tiles: tuple[int, ...]  # on the corners; none for `solve`
    puzzle: Puzzle  # with those tiles among its clues
    cells: tuple[int, ...]
    seed: int
    anchor: Anchor | None = None
    derived_from: int | None = None
    copies: tuple[Copy, ...] = ()
    stride: int = 1  # from one pass's number to the next. Other shards make those between

    def pass_seed(self, number: int) -> int:
        return (self.seed + number) % SEED_LIMIT

    def copied(self, board: Board, copy: Copy) -> Board:
        turned = {self.puzzle.cell(clue): clue for clue in turn_board(self.puzzle, board, copy.turns)}
        return in_row_order(list((turned | {self.puzzle.cell(clue): clue for clue in copy.corners}).values()))


def trees_of(puzzle: Puzzle, settings: "Settings") -> list[Tree]:
    trees = _corner_trees(puzzle, settings) if settings.by_corner else _whole_trees(puzzle, settings)
    return [replace(tree, stride=settings.shares) for tree in sorted(trees, key=lambda tree: tree.id)]


def _seed(settings: "Settings", tree: int) -> int:
    """A hash, so that runs with neighbouring seeds share no pass."""
    from hashlib import blake2b  # it loads OpenSSL, which a worker has no use for

    if tree in (adopted := dict(settings.adopted)):
        return adopted[tree]
    name = f"{settings.seed} {'corner' if settings.by_corner else 'whole'} {tree}"
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest()) % SEED_LIMIT


def _corner_trees(puzzle: Puzzle, settings: "Settings") -> list[Tree]:
    placements = corner_placements(puzzle)
    if settings.corners is not None:
        for number in settings.corners:
            if not 1 <= number <= len(placements):
                raise InputError(
                    f"there is no corner placement {number}: this puzzle has 1 to {len(placements)}"
                )
        placements = [placement for placement in placements if placement.id in settings.corners]
    placements = sorted(placements, key=lambda placement: placement.id not in dict(settings.adopted))
    trees: dict[int, Tree] = {}
    for target in placements:
        pinned = replace(puzzle, clues=puzzle.clues + target.clues)
        tree = Tree(target.id, target.tiles, pinned, settings.cells, _seed(settings, target.id))
        # Likeness is transitive, so the first match is always a placement that is searched.
        for source in placements[: len(trees)] if settings.symmetry else ():
            if (turns := turns_between(puzzle, source, target)) is not None:
                copies = (*trees[source.id].copies, Copy(target.id, turns, target.clues))
                trees[source.id] = replace(trees[source.id], copies=copies)
                tree = replace(tree, derived_from=source.id)
                break
        trees[target.id] = tree
    return list(trees.values())


def _whole_trees(puzzle: Puzzle, settings: "Settings") -> list[Tree]:
    """With symmetry, one corner tile keeps to the first corner searched; on a rectangle, to each of two."""
    if settings.keep and settings.start:
        puzzle = replace(puzzle, clues=settings.start)
    if not settings.symmetry:
        return [Tree(1, (), puzzle, settings.cells, _seed(settings, 1))]
    first, *others = (cell for cell in settings.cells if cell in corner_cells(puzzle))
    beside = next(cell for cell in others if cell + first != len(puzzle.tiles) - 1)
    turns = board_turns(puzzle)
    return [
        Tree(
            number,
            (),
            puzzle,
            settings.cells,
            _seed(settings, number),
            Anchor(corner_tiles(puzzle)[0], cell),
            copies=tuple(Copy(number, turn) for turn in turns[1:]),
        )
        for number, cell in enumerate([first, beside][: 4 // len(turns)], 1)
    ]
