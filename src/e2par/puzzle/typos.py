"""Where to look in a set of tiles that is not sound."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from e2par.puzzle.model import GREY, SIDES, Edges, Puzzle
from e2par.puzzle.official import has_official_counts, recognise
from e2par.puzzle.soundness import listed
from e2par.puzzle.tiles import colour_counts, kind, kind_counts, rim_counts, shared_colours

SHOWN = 12


class Suspects(NamedTuple):
    """Tile numbers, and why those."""

    tiles: tuple[int, ...]
    reason: str


@lru_cache(maxsize=4)
def suspects(puzzle: Puzzle) -> Suspects:
    """The tiles most likely to be mistyped in an unsound puzzle."""
    tiles = puzzle.tiles
    if misfits := tuple(number for number, edges in enumerate(tiles, 1) if kind(edges) is None):
        return Suspects(misfits, "grey on opposite sides")
    cures = [(number, (*tiles[: number - 1], edges, *tiles[number:])) for number, edges in _cures(puzzle)]
    for number, cured in cures:
        if has_official_counts(cured) and recognise(replace(puzzle, tiles=cured)):
            pairs = [
                pair for pair in zip(tiles[number - 1], cured[number - 1], strict=True) if len(set(pair)) > 1
            ]
            old, new = ([colour or "grey" for colour in colours] for colours in zip(*pairs, strict=True))
            return Suspects((number,), f"{listed(old)} where the official set has {listed(new)}")
    if cures:
        # Real puzzles keep the frame's colours to the frame, and have no colour on only a side or two.
        ranks = [(shared_colours(cured), len(colour_counts(cured))) for _, cured in cures]
        best = min(ranks)
        likely = {number for (number, _), rank in zip(cures, ranks, strict=True) if rank == best}
        return Suspects(tuple(sorted(likely)), "one change there would make the set sound")

    odd, (clockwise, anticlockwise) = _odd(tiles), rim_counts(tiles)
    wrong = odd | set((clockwise - anticlockwise) + (anticlockwise - clockwise))
    counts = colour_counts(tiles)
    colour = min(wrong, key=lambda colour: (counts[colour], colour), default=GREY)
    bearers = tuple(number for number, edges in enumerate(tiles, 1) if colour in edges)
    return Suspects(bearers, f"where {f'colour {colour}' if colour else 'grey'} lies")


def some(noun: str, numbers: Sequence[int]) -> str:
    """line 3; lines 3 and 5; or the first few and how many more."""
    more = [f"{len(numbers) - SHOWN} more"] * (len(numbers) > SHOWN)
    return f"{noun}{'s' * (len(numbers) > 1)} {listed([*numbers[:SHOWN], *more])}"


def _cures(puzzle: Puzzle) -> Iterator[tuple[int, Edges]]:
    """Each tile with one side changed, or two swapped, that would leave the puzzle sound."""
    odd, excess = _odd(puzzle.tiles), _tally(puzzle.tiles)
    excess.subtract(kind_counts(puzzle.columns, puzzle.rows))
    for number, edges in enumerate(puzzle.tiles if len(odd) <= 2 else (), 1):
        if odd:
            changes = [{side: colour} for side in SIDES for colour in (*odd, GREY)]
        else:
            changes = [{a: edges[b], b: edges[a]} for a, b in combinations(SIDES, 2)]
        for change in changes:
            north, east, south, west = (change.get(side, edges[side]) for side in SIDES)
            changed = (north, east, south, west)
            if _odd([edges, changed]) == odd:
                removed = _tally([edges])
                removed.subtract(_tally([changed]))
                if removed == excess:
                    yield number, changed


def _odd(tiles: Sequence[Edges]) -> set[int]:
    return {colour for colour, count in colour_counts(tiles).items() if count % 2}


def _tally(tiles: Sequence[Edges]) -> Counter[str | int | None]:
    """The tiles of each kind and, for each colour, how much more often it faces clockwise round the rim."""
    tally: Counter[str | int | None] = Counter(map(kind, tiles))
    clockwise, anticlockwise = rim_counts(tiles)
    tally.update(clockwise)
    tally.subtract(anticlockwise)
    return tally
