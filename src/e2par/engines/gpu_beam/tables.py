"""A beam's plan in the layout of beam.cl."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan, Step
from e2par.engines.gpu_beam.sizes import TRAIL, labels_of, slots_of
from e2par.puzzle.model import EAST, GREY, NORTH, SOUTH, WEST, turned

BINS = 8192
BIN_SHIFT = NAT.bit_length() - 7  # 64 bins to a nat
WATCHES = 4
NO_SHAPE = 16  # of a rotation that repeats an earlier one
MOST_SAMPLES = 1 << 20

TRAILS = np.dtype([("before", "u4"), ("moves", "u2", TRAIL)])
MOVE = np.dtype([("labels", "u1", 4), ("shape", "u2"), ("twin", "u2")])
STEP = np.dtype(
    [
        ("shape", "i4"),
        *((name, "i4", 4) for name in ("fixed", "slots", "spent", "met")),
        *((name, "i4") for name in ("choice", "noise", "fitting", "by_north", "by_west")),
        *((name, "i4") for name in ("n_watches", "values")),
        *((name, "i4", WATCHES) for name in ("watched_slots", "watched_sets")),
    ]
)
LAUNCH = np.dtype(
    [
        *((name, "u4") for name in ("first", "end")),
        *((name, "i4") for name in ("listed", "floor", "mode", "depth", "breaks", "base", "bar")),
        ("cut", "u4"),
        ("reach", "i4", 3),
        *((name, "u4") for name in ("room", "sample_cut", "probe_cut")),
    ]
)


class Tables(NamedTuple):
    defines: dict[str, int]
    root: NDArray[Any]  # the empty board
    arrays: dict[str, NDArray[Any]]  # in the order of the kernel's arguments


def tables_of(plan: Plan) -> Tables:
    labels, slots = labels_of(plan), slots_of(plan)
    moves = np.zeros(4 * len(plan.tiles), MOVE)
    turns = [[turned(tile.labels, rotation) for rotation in range(4)] for tile in plan.tiles]
    moves["labels"] = [shown for each in turns for shown in each]
    moves["shape"] = (moves["labels"] == GREY) @ (1 << np.arange(4))
    repeats = [shown in each[:rotation] for each in turns for rotation, shown in enumerate(each)]
    moves["shape"][repeats] = NO_SHAPE
    moves["twin"] = np.repeat([tile.twin for tile in plan.tiles], 4)
    sets, steps = _Sets(moves, labels), np.zeros(len(plan.steps) + 1, STEP)  # the last looks at no cell
    weights = list(dict.fromkeys(step.stage.credits for step in plan.steps))
    values = plan.odds.ways + np.array(weights) @ plan.odds.credits // NAT
    for row, step in zip(steps, plan.steps, strict=False):
        for name in ("shape", "fixed", "slots", "spent", "met"):
            row[name] = getattr(step, name)
        for name in ("choice", "noise"):
            row[name] = getattr(step.stage, name)
        row["values"] = weights.index(step.stage.credits) * len(plan.odds.ways)
        row["fitting"] = sets.start(step, (NORTH, WEST))
        row["by_north"], row["by_west"] = (sets.start(step, (side,), clues=()) for side in (NORTH, WEST))
        row["n_watches"] = len(watches := step.watches[:WATCHES])
        for at, (depth, side) in enumerate(watches):
            row["watched_slots"][at] = plan.steps[depth].slots[side]
            row["watched_sets"][at] = sets.start(plan.steps[depth], (side,), clues=(NORTH, EAST, SOUTH, WEST))

    board = [("free", "u4", 8), ("promise", "i4"), ("rank", "i4"), ("hash", "u4"), ("breaks", "u4")]
    fields: list[Any] = [*board, ("trail", TRAILS), ("tallies", "u2", labels), ("frontier", "u1", slots)]
    root = np.zeros(1, np.dtype(fields))
    root["tallies"][0, : len(plan.tallies)] = plan.tallies
    for tile in set(range(len(plan.tiles))) - {tile.twin for tile in plan.tiles if tile.twin}:
        root["free"][0, tile >> 5] |= np.uint32(1 << tile % 32)
    defines = {"LABELS": labels, "SLOTS": slots, "TRAIL": TRAIL, "WATCHES": WATCHES, "NAT": NAT, "BINS": BINS}
    defines |= {"BIN_SHIFT": BIN_SHIFT, "MOST_FITS": len(plan.log_fits) - 1, "MOST_SAMPLES": MOST_SAMPLES}
    odds = {"values": values, "scarcity": plan.odds.scarcity, "log_fits": plan.log_fits}
    arrays = {"steps": steps, "moves": moves, "sets": np.concatenate(sets.blocks)}
    return Tables(defines, root, arrays | {name: np.array(each, "i4") for name, each in odds.items()})


class _Sets:
    """Sets of the tiles that fit a kind of cell, by the labels that meet some of its sides."""

    def __init__(self, moves: NDArray[Any], labels: int) -> None:
        self.blocks: list[NDArray[np.uint32]] = []
        self._moves, self._labels, self._starts = moves, labels, dict[object, int]()

    def start(self, step: Step, sides: tuple[int, ...], clues: tuple[int, ...] = (EAST, SOUTH)) -> int:
        """Tiles must also match any clue on the sides in `clues`."""
        demands = tuple((side, step.fixed[side]) for side in clues if step.fixed[side])
        if (kind := (step.shape, sides, demands)) not in self._starts:
            shown, fitting = self._moves["labels"].astype(int), self._moves["shape"] == step.shape
            for side, label in demands:
                fitting &= shown[:, side] == label
            keys = np.ravel_multi_index(tuple(shown[fitting][:, sides].T), [self._labels] * len(sides))
            tiles, block = np.flatnonzero(fitting) // 4, np.zeros((self._labels ** len(sides), 8), np.uint32)
            np.bitwise_or.at(block, (keys, tiles >> 5), (1 << tiles % 32).astype(np.uint32))
            self._starts[kind] = sum(map(len, self.blocks))
            self.blocks.append(block)
        return self._starts[kind]
