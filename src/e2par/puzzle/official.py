"""Eternity II's tiles, recognised by a fingerprint: the tiles themselves are not ours to ship."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from e2par.puzzle.model import GREY, SIDES, Board, Clue, Edges, Puzzle, turned
from e2par.puzzle.symmetry import turn_board
from e2par.puzzle.tiles import colour_counts, mirrored, recoloured, upright

# Digests of the relabelled, upright tiles: sorted, and in the order of their printed numbers.
_SET = "9a143fe6fca55bbe3c4cf01e2ffd00cf3d74161bdb564098e45a451099929cb5"
_PRINTED_ORDER = "3413477096e951a36d227c4180cd7258a85f534ab4b34630f0855373ecf668f0"
# By label, the colour's number in e2rs's tile file.
_E2RS_COLOURS = (0, 17, 9, 5, 1, 13, 15, 8, 10, 2, 7, 4, 16, 18, 6, 20, 19, 21, 11, 22, 12, 14, 3)
# Index into the sorted tiles, column, row, and turns from upright. The centre clue comes first.
_CLUES = ((231, 8, 9, 0), (246, 3, 3, 1), (226, 14, 3, 1), (224, 3, 14, 0), (90, 14, 14, 2))
PRINTED_NUMBERS = (139, 208, 255, 181, 249)  # on the backs of the clue tiles, in the same order


@dataclass(frozen=True)
class Official:
    """How one tile file stands to the official set."""

    clues: Board  # for this file's numbers and rotations; the centre clue comes first
    colours: dict[int, int]  # e2rs's number for each of this file's colours
    mirrored: bool  # the file is the set's mirror image, so its boards are flipped left to right
    printed_order: bool  # the file numbers the tiles as the real ones are numbered


def recognise(puzzle: Puzzle) -> Official | None:
    """Whether these are Eternity II's tiles, however they are coloured, ordered, turned or mirrored."""
    return _recognise(puzzle.tiles) if puzzle.columns == puzzle.rows == 16 else None


def official_clues(puzzle: Puzzle, tiles: Board = ()) -> Board:
    """The five clues, the centre first, with the board turned as most of `tiles` have it. Or none."""
    if not (official := recognise(puzzle)):
        return ()
    ways = [tuple(turn_board(puzzle, (clue,), turns)[0] for clue in official.clues) for turns in range(4)]
    return max(ways, key=lambda clues: (len({*clues} & {*tiles}), clues[0] in tiles))


def has_official_counts(tiles: Sequence[Edges]) -> bool:
    """A far quicker test than `recognise`, which other sets pass too."""
    return sorted(colour_counts(tiles).values()) == [24] * 5 + [48] * 5 + [50] * 12


def colour_map(tiles: Sequence[Edges], onto: Sequence[Edges]) -> dict[int, int] | None:
    """The renumbering of colours that makes one set of tiles the other, if their labels reveal one."""
    theirs = {label: colour for colour, label in labels(onto).items()}
    mapping = {colour: theirs.get(label, GREY) for colour, label in labels(tiles).items()}
    same = sorted(upright(recoloured(edges, mapping)) for edges in tiles) == sorted(map(upright, onto))
    return mapping if same and len(set(mapping.values())) == len(mapping) else None


def labels(tiles: Sequence[Edges]) -> dict[int, int]:
    """A label for each colour that depends only on the company it keeps. Grey's is 0.

    Colours start alike, and are split by the labels that follow them round their tiles until no
    more can be. All 22 official colours end up apart.
    """
    label = {colour: int(colour != GREY) for edges in tiles for colour in edges} | {GREY: 0}
    while True:
        company = defaultdict(list)
        for edges in tiles:
            around = recoloured(edges, label)
            for side in SIDES:
                company[edges[side]].append(turned(around, side))
        signatures = {colour: (label[colour], *sorted(company[colour])) for colour in label}
        ranked = sorted(set(signatures.values()))
        if len(ranked) == len(set(label.values())):
            return label
        label = {colour: ranked.index(signature) for colour, signature in signatures.items()}


def digest(tiles: Sequence[Edges]) -> str:
    return sha256(bytes(colour for edges in tiles for colour in edges)).hexdigest()


@lru_cache(maxsize=16)
def _recognise(stored: tuple[Edges, ...]) -> Official | None:
    for flipped in (False, True):
        tiles = [mirrored(edges) for edges in stored] if flipped else stored
        label = labels(tiles)
        named = [upright(recoloured(edges, label)) for edges in tiles]
        ranked = sorted(named)
        if digest(ranked) != _SET:
            continue
        clues = []
        for index, column, row, turns in _CLUES:
            tile = named.index(ranked[index])
            laid = turned(ranked[index], turns)
            rotation = next(r for r in range(4) if turned(recoloured(tiles[tile], label), r) == laid)
            clue = Clue(tile + 1, column, row, rotation)
            clues.append(clue._replace(column=17 - column, rotation=-rotation % 4) if flipped else clue)
        colours = {colour: _E2RS_COLOURS[name] for colour, name in label.items()}
        return Official(tuple(clues), colours, flipped, digest(named) == _PRINTED_ORDER)
    return None
