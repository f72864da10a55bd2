"""The tables of one line, from a survey of its first boards.

They hold only the moves of tiles that some board has free, which shortens a wide beam's sweeps. An **entry**
is a move in four bytes: its tile; the lane that it comes from, plus 16 times its rotation; the lane that it
goes to; and its cost.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.layout import LANES, UNIT, USUAL_MOVE
from e2par.engines.gpu_beam.tables import Sorting, Tables

SHOWING, MATCHING = range(2)
_USES = np.array([MATCHING, SHOWING, SHOWING, MATCHING])  # by side


def line_tables(
    plan: Plan, tables: Tables, first: int, survey: NDArray[Any], free: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    """By the names of `expand`'s arguments, from what `survey` summed and `gather_free` found."""
    labels = tables.arrays["moves"]["labels"].astype(int)
    excess, lanes = _excess_of(survey, tables.on_rim), _lanes_of(survey[-1], tables.on_rim)
    live = np.unpackbits(free.view("u1"), count=len(plan.tiles), bitorder="little")
    prices = excess.sum(axis=0)[labels[::4]].sum(axis=1)
    twins = [(number, tile.twin) for number, tile in enumerate(plan.tiles) if tile.twin]
    for tile, twin in twins:  # a free tile stands for its later twins too
        live[twin] |= live[tile]
    for tile, twin in reversed(twins):
        prices[tile] += prices[twin]

    shapes, sortings = np.where(np.repeat(live, 4), tables.shapes, -1), tables.sortings[first]
    starts, entries, n = np.zeros((len(sortings), len(lanes), len(lanes) + 1), "u4"), [], 0
    for rows, sorting in zip(starts, sortings, strict=True):
        moves = _sorted(np.flatnonzero(shapes == sorting.shape), labels, sorting, rows)
        shown, clues = labels[moves], np.array(sorting.clues)
        costs = np.where(clues, plan.price * (shown != clues), excess[_USES, shown]).sum(axis=1)
        costs = np.clip(USUAL_MOVE + (costs + UNIT // 2) // UNIT, 0, 255)
        source, target = lanes[shown[:, sorting.onward]], lanes[shown[:, sorting.second]]
        entries.append(moves // 4 | source << 8 | moves % 4 << 12 | target << 16 | costs << 24)
        rows += n
        n += len(moves)
    arrays = {"starts": starts, "entries": np.concatenate([*entries, [0]]).astype("u4")}
    return arrays | {"lanes": lanes.astype("u1"), "prices": prices.astype("i4")}


def _sorted(
    moves: NDArray[Any], labels: NDArray[Any], sorting: Sorting, starts: NDArray[Any]
) -> NDArray[Any]:
    """Fill in the starts. A sweep reads four entries at once, so each row is padded with its last."""
    n = len(starts)
    keys = labels[moves, sorting.first] * n + labels[moves, sorting.second]
    starts[:, 1:] = np.bincount(keys, minlength=n * n).reshape(n, n).cumsum(axis=1)
    lengths = starts[:, -1].astype(int)
    padding, copies = -lengths % 4, np.ones(len(moves), int)
    copies[(lengths.cumsum() - 1)[lengths > 0]] += padding[lengths > 0]
    starts[1:] += (lengths + padding).cumsum()[:-1, None].astype("u4")
    return np.repeat(moves[np.argsort(keys, kind="stable")], copies)


def _excess_of(survey: NDArray[Any], on_rim: NDArray[np.bool_]) -> NDArray[Any]:
    """How much more than usual it costs to show each label, and to match it."""
    sums, (possible, free) = survey[:2].astype(int), survey[2:].astype(int)
    costs, excess = sums // np.maximum(possible, 1), np.zeros(sums.shape, int)
    for kind in (on_rim, ~on_rim):
        chosen = kind & (possible > 0) & (free > 0)
        usual = costs[:, chosen] @ free[chosen] // max(free[chosen].sum(), 1)
        excess[:, chosen] = costs[:, chosen] - usual[:, None]
    return excess


def _lanes_of(free: NDArray[Any], on_rim: NDArray[np.bool_]) -> NDArray[Any]:
    """The commonest labels of a kind each lead a lane. Others join the scarcest, for fewer false fits."""
    lanes = np.zeros(len(free), int)
    for kind in (on_rim, ~on_rim):
        labels = np.flatnonzero(kind[1:]) + 1
        places = np.arange(len(labels))
        lanes[labels[np.argsort(-free[labels], kind="stable")]] = np.where(
            places < LANES, places, ~places % LANES
        )
    return lanes
