from dataclasses import replace
from itertools import product

from e2par.puzzle.generate import generate
from e2par.puzzle.soundness import tile_faults
from e2par.puzzle.tiles import mirrored
from e2par.puzzle.typos import some, suspects

PUZZLE, _ = generate(5, 5, seed=2, frame_colours=3, inner_colours=4)


def mistyped(changes):
    return replace(PUZZLE, tiles=tuple(changes.get(n, edges) for n, edges in enumerate(PUZZLE.tiles, 1)))


def test_any_one_wrong_side_is_among_a_few_suspects():
    for (number, edges), side, colour in product(enumerate(PUZZLE.tiles, 1), range(4), (0, 1, 7, 99)):
        if edges[side] != colour:
            found = suspects(mistyped({number: (*edges[:side], colour, *edges[side + 1 :])})).tiles
            assert number in found
            assert len(found) == 1 or (colour in (1, 7) and len(found) < 18)


def test_a_flipped_edge_tile_is_suspected():
    flipped = {n: mistyped({n: mirrored(edges)}) for n, edges in enumerate(PUZZLE.tiles, 1)}
    unsound = {number: puzzle for number, puzzle in flipped.items() if any(tile_faults(puzzle))}
    assert unsound
    for number, puzzle in unsound.items():
        found = suspects(puzzle).tiles
        assert number in found
        assert all(0 in puzzle.tiles[tile - 1] for tile in found)


def test_two_typos_point_to_the_rarest_odd_colour():
    first, second = [n for n, edges in enumerate(PUZZLE.tiles, 1) if 0 not in edges][:2]
    puzzle = mistyped({n: (colour, *PUZZLE.tiles[n - 1][1:]) for n, colour in ((first, 98), (second, 99))})
    assert suspects(puzzle).tiles[0] == first


def test_long_lists_are_cut():
    assert some("line", [3]) == "line 3"
    assert some("line", range(1, 21)).endswith("11, 12 and 8 more")
