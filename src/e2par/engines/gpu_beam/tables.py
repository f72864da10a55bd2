"""A beam's plan in the layout of its kernels: the tables that hold for a whole pass."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from e2par.engines.beam.layout import Step
from e2par.engines.beam.lines import Line, along
from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan
from e2par.engines.gpu_beam.layout import CHAINED, LOOK, MOVE, STEP, UNIT, USUAL_MOVE, board_type
from e2par.engines.gpu_beam.sizes import labels_of
from e2par.puzzle.model import EAST, GREY, SIDES, SOUTH, turned

# A board sweeps the far cells, beyond its **stretch** of a line, once. It sweeps the near ones at each level.
STRETCH = 4
NO_SHAPE = 16  # of a rotation that repeats an earlier one


class Sorting(NamedTuple):
    """The moves of a shape, by their labels on two sides. A sweep passes them towards the second."""

    shape: int
    first: int
    second: int
    onward: int  # the side whose lane an entry comes from
    clues: tuple[int, ...]  # by side: a label that the move pays a break for missing, or 0


class Tables(NamedTuple):
    root: NDArray[Any]  # the empty board
    arrays: dict[str, NDArray[Any]]  # by the names of the kernels' arguments
    shapes: NDArray[np.intp]  # by move
    on_rim: NDArray[np.bool_]  # by label
    sortings: dict[int, list[Sorting]]  # by the first step of each line


def tables_of(plan: Plan) -> Tables:
    moves = np.zeros(4 * len(plan.tiles), MOVE)
    turns = [[turned(tile.labels, rotation) for rotation in range(4)] for tile in plan.tiles]
    moves["labels"] = [shown for each in turns for shown in each]
    moves["twin"] = np.repeat([tile.twin for tile in plan.tiles], 4)
    shapes = (moves["labels"] == GREY) @ (1 << np.arange(4))
    shapes[[shown in each[:rotation] for each in turns for rotation, shown in enumerate(each)]] = NO_SHAPE

    weights = list(dict.fromkeys(stage.credits for stage in plan.stages))
    values = plan.odds.ways + np.array(weights) @ plan.odds.credits // NAT
    steps, sortings = np.zeros(len(plan.steps), STEP), {}
    looks = [(0, 0, 0, 0)]  # a buffer cannot be empty
    for name in ("fixed", "slots", "spent", "met"):
        steps[name] = [getattr(step, name) for step in plan.steps]
    steps["last"][-1] = True
    for line, stage in zip(plan.lines, plan.stages, strict=True):
        rows = steps[line.first : line.depths.stop]
        rows["opens"][0], rows["known"], rows["noise"] = True, line.side, stage.noises
        rows["values"] = weights.index(stage.credits) * len(plan.odds.ways)
        rows["handicap"] = stage.handicap * line.cells * 128 // (len(steps) - line.first)
        rows["shadow_weight"], rows["flank_weight"] = stage.shadow_weight, stage.flank_weight
        rows["mismatch"] = min(stage.mismatch // UNIT, 255)
        rows["no_fit"] = min(USUAL_MOVE + stage.no_fit // UNIT, 255)
        sortings[line.first] = _add_sweeps(plan, line, rows, looks)

    on_rim = np.pad(plan.on_rim, (0, labels_of(plan) - len(plan.on_rim)))
    changes = np.array([plan.shown, plan.joined])[:, on_rim.astype(int)]
    changes[:, 0] = changes[:, len(plan.tallies) :] = 0
    root = np.zeros(1, board_type(plan))
    root["tallies"][0, : len(plan.tallies)] = plan.tallies
    for tile in set(range(len(plan.tiles))) - {tile.twin for tile in plan.tiles if tile.twin}:
        root["free"][0, tile >> 5] |= np.uint32(1 << tile % 32)
    arrays = {
        "steps": steps,
        "looks": np.array(looks, LOOK),
        "moves": moves,
        "values": np.array(values, "i4"),
        "changes": np.array(changes, "i4", order="C"),
    }
    return Tables(root, arrays, shapes, on_rim, sortings)


def _add_sweeps(
    plan: Plan, line: Line, rows: NDArray[Any], looks: list[tuple[int, int, int, int]]
) -> list[Sorting]:
    """Give a line's steps their looks, and return the sortings that they name."""
    known, back = line.side, along(line.side)
    sortings: dict[Sorting, int] = {}

    def sorting(step: Step, first: int, second: int, onward: int, priced: tuple[int, ...]) -> int:
        clues = tuple(step.fixed[side] * (side in priced) for side in SIDES)
        return sortings.setdefault(Sorting(step.shape, first, second, onward, clues), len(sortings))

    def look(step: Step, towards: int, source: int, met: int = known) -> None:
        number = sorting(step, met, towards, towards ^ 2, (along(met), EAST, SOUTH))
        looks.append((step.slots[met], step.fixed[met], number, source))

    rows["flank"][0] = len(looks), len(looks) + len(line.flank.depths)
    for depth, chained in zip(line.flank.depths, line.flank.chained, strict=True):
        look(plan.steps[depth], known, CHAINED * chained, met=back)
    rows["joins_flank"][1:2] = plan.steps[line.first].slots[known ^ 2] * line.flank.joined
    for place, link in enumerate(line.links[:-1]):
        start = len(looks)
        if link.shadow >= 0:
            beside = plan.steps[link.shadow]
            look(beside, back ^ 2, (CHAINED if place else beside.slots[back]) * link.shadow_chained)
        rows["shadow"][place + 1] = start, len(looks)
    carries = rows["carries"] = [*(link.chained for link in line.links[1:]), False]
    start = len(looks)
    for place in range(line.cells - 1, 0, -1):
        look(plan.steps[line.first + place], back, CHAINED * carries[place])
    for place, row in enumerate(rows):
        step, after = plan.steps[line.first + place], line.cells - 1 - place
        beyond = start + after - after % STRETCH
        row["far"] = (start, beyond) if not place or after % STRETCH == STRETCH - 1 else (-1, -1)
        row["near"] = beyond, start + after
        row["by_known"] = sorting(step, known, back, back ^ 2, (EAST, SOUTH))
        row["by_carried"] = sorting(step, back, known, back ^ 2, (EAST, SOUTH))
    return list(sortings)
