"""A beam's plan in the layout of beam.cl."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.lines import Line, along
from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan, Step
from e2par.engines.gpu_beam.sizes import TRAIL, labels_of, slots_of
from e2par.puzzle.model import EAST, GREY, NORTH, SOUTH, WEST, turned

BINS = 8192
BIN_SHIFT = NAT.bit_length() - 5  # 16 bins to a nat
CHAINED = -1
NO_SHAPE = 16  # of a rotation that repeats an earlier one
MOST_SAMPLES = 1 << 20

TRAILS = np.dtype([("before", "u4"), ("moves", "u2", TRAIL)])
MOVE = np.dtype([("labels", "u1", 4), ("shape", "u2"), ("twin", "u2")])
STEP = np.dtype(
    [
        ("shape", "i4"),
        *((name, "i4", 4) for name in ("fixed", "slots", "spent", "met")),
        *((name, "i4") for name in ("noise", "fitting", "by_north", "by_west", "values")),
        *((name, "i4") for name in ("shadow_weight", "mismatch", "no_fit", "handicap")),
        ("sweeps", "i4", 4),
        ("carried", "i4"),
    ]
)
LOOK = np.dtype(
    [*((name, "i4") for name in ("slot", "fixed", "starts", "onward")), ("clues", "i4", 4), ("from", "i4")]
)
LAUNCH = np.dtype(
    [
        *((name, "u4") for name in ("first", "end")),
        *((name, "i4") for name in ("listed", "floor", "mode", "depth", "breaks", "base", "bar")),
        ("cut", "u4"),
        ("reach", "i4", 3),
        *((name, "u4") for name in ("room", "sample_cut", "probe_cut", "seed")),
    ]
)


class Tables(NamedTuple):
    defines: dict[str, int]
    root: NDArray[Any]  # the empty board
    arrays: dict[str, NDArray[Any]]  # by the names of the kernels' arguments
    on_rim: NDArray[np.bool_]  # by label


def tables_of(plan: Plan) -> Tables:
    labels, slots = labels_of(plan), slots_of(plan)
    moves = np.zeros(4 * len(plan.tiles), MOVE)
    turns = [[turned(tile.labels, rotation) for rotation in range(4)] for tile in plan.tiles]
    moves["labels"] = [shown for each in turns for shown in each]
    moves["shape"] = (moves["labels"] == GREY) @ (1 << np.arange(4))
    repeats = [shown in each[:rotation] for each in turns for rotation, shown in enumerate(each)]
    moves["shape"][repeats] = NO_SHAPE
    moves["twin"] = np.repeat([tile.twin for tile in plan.tiles], 4)
    sets, looks, steps = _Sets(moves, labels), _Looks(plan, moves, labels), np.zeros(len(plan.steps), STEP)
    weights = list(dict.fromkeys(stage.credits for stage in plan.stages))
    values = plan.odds.ways + np.array(weights) @ plan.odds.credits // NAT
    for line, stage in zip(plan.lines, plan.stages, strict=True):
        rows = steps[line.first : line.depths.stop]
        for name in ("shadow_weight", "mismatch", "no_fit"):
            rows[name] = getattr(stage, name)
        rows["handicap"] = stage.handicap * line.cells
        rows["values"], rows["noise"] = weights.index(stage.credits) * len(plan.odds.ways), stage.noises
        rows["sweeps"], rows["carried"] = looks.sweeps(line), along(line.side) ^ 2
    for row, step in zip(steps, plan.steps, strict=True):
        for name in ("shape", "fixed", "slots", "spent", "met"):
            row[name] = getattr(step, name)
        row["fitting"] = sets.start(step, (NORTH, WEST))
        row["by_north"], row["by_west"] = (sets.start(step, (side,), clues=()) for side in (NORTH, WEST))
    on_rim = np.pad(plan.on_rim, (0, labels - len(plan.on_rim)))
    changes = np.array([plan.shown, plan.joined])[:, on_rim.astype(int)]
    changes[:, 0] = changes[:, len(plan.tallies) :] = 0

    board = [("free", "u4", 8), ("promise", "i4"), ("rank", "i4"), ("hash", "u4"), ("breaks", "u4")]
    fields: list[Any] = [*board, ("trail", TRAILS), ("tallies", "u2", labels), ("frontier", "u1", slots)]
    root = np.zeros(1, np.dtype(fields))
    root["tallies"][0, : len(plan.tallies)] = plan.tallies
    for tile in set(range(len(plan.tiles))) - {tile.twin for tile in plan.tiles if tile.twin}:
        root["free"][0, tile >> 5] |= np.uint32(1 << tile % 32)
    defines = {"LABELS": labels, "SLOTS": slots, "TRAIL": TRAIL, "NAT": NAT, "BINS": BINS}
    defines |= {"BIN_SHIFT": BIN_SHIFT, "MOST_SAMPLES": MOST_SAMPLES}
    arrays = {
        "steps": steps,
        "moves": moves,
        "sets": np.concatenate(sets.blocks),
        "values": np.array(values, "i4"),
        "changes": np.array(changes, "i4", order="C"),
        "looks": np.array(looks.rows, LOOK),
        "lists": np.array(looks.lists, "u2"),
    }
    return Tables(defines, root, arrays, on_rim)


def excess_of(survey: NDArray[Any], on_rim: NDArray[np.bool_]) -> NDArray[np.int16]:
    """How much more than usual it costs to show each label, and to match it, from what `survey` summed."""
    sums, (possible, free) = survey[:2].astype(int), survey[2:].astype(int)
    costs, excess = sums // np.maximum(possible, 1), np.zeros(sums.shape, np.int16)
    for kind in (on_rim, ~on_rim):
        chosen = kind & (possible > 0) & (free > 0)
        usual = costs[:, chosen] @ free[chosen] // max(free[chosen].sum(), 1)
        excess[:, chosen] = costs[:, chosen] - usual[:, None]
    return excess


class _Looks:
    """The cells of all the sweeps, and their moves by the label that the frontier shows them."""

    def __init__(self, plan: Plan, moves: NDArray[Any], labels: int) -> None:
        self.rows: list[tuple[Any, ...]] = [(0, 0, 0, 0, (0, 0, 0, 0), 0)]  # a buffer cannot be empty
        self.lists: list[int] = [0]
        self._steps, self._moves, self._labels, self._starts = plan.steps, moves, labels, dict[object, int]()

    def sweeps(self, line: Line) -> list[tuple[int, int, int, int]]:
        """For each of its steps: where the looks start and end, for the shadow so far and for the rest."""
        back, shadows = along(line.side), [len(self.rows)]
        for place, link in enumerate(line.links[:-1]):
            if link.shadow >= 0:
                beside = self._steps[link.shadow]
                source = CHAINED if place else beside.slots[back]
                self._add(beside, line.side, back ^ 2, source * link.shadow_chained)
            shadows.append(len(self.rows))
        for place in range(line.cells - 1, 0, -1):
            chained = place + 1 < line.cells and line.links[place + 1].chained
            self._add(self._steps[line.first + place], line.side, back, CHAINED * chained)
        return [(shadows[0], end, shadows[-1], len(self.rows) - at) for at, end in enumerate(shadows)]

    def _add(self, step: Step, known: int, onward: int, source: int) -> None:
        if (kind := (step.shape, known)) not in self._starts:
            fitting = np.flatnonzero(self._moves["shape"] == step.shape)
            shown = self._moves["labels"][fitting, known]
            self._starts[kind] = start = len(self.lists)
            starts = np.cumsum([start + self._labels + 1, *np.bincount(shown, minlength=self._labels)])
            self.lists += [*starts.tolist(), *fitting[np.argsort(shown, kind="stable")].tolist()]
        clues = tuple(0 if side == known else label for side, label in enumerate(step.fixed))
        self.rows.append((step.slots[known], step.fixed[known], self._starts[kind], onward, clues, source))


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
