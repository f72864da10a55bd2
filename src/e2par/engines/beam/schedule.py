"""How a beam's width and ranking change with depth.

While a cell has several fitting tiles to choose from, the beam is picking boards that leave good tiles for
the end. A narrow beam does that nearly as well as a wide one, and a board's next fits matter little. Once
fits are scarce, width is what avoids breaks. So the schedule follows the **plenty**: the log of the number of
tiles and rotations that theory expects to fit an inner cell.
"""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from e2par.engines.beam.odds import nats
from e2par.engines.beam.tuning import Curve, Tuning
from e2par.puzzle.model import GREY

FIRST_SCATTER: Curve = ((8, 1), (16, 0))  # by cells filled
LAST_BREADTH: Curve = ((2, 0.1), (6, 1))  # by cells left
SMALL = 30  # cells: few enough that a beam might hold every board, so it keeps its whole width
# A wide beam would find the same best opening for most seeds, and then the same board. So the first cells
# keep only a few boards, which the seed's noise picks, if the later ones have fits to spare.
OPENING_CELLS, OPENING_WIDTH = 10, 100
AMPLE = 40  # the sum of the plenties that are positive: far more than the log of any width
CREDIT_STEPS = 16  # with the same credits, since a change revalues every board


class Stage(NamedTuple):
    """One step of the schedule: the values of `Tuning`'s curves, in units of NAT."""

    breadth: int
    temperature: int
    choice: int
    dead: int
    lookahead: int
    dominoes: int
    noise: int
    credits: tuple[int, ...]
    in_opening: bool


def schedule(tiles: Sequence[Sequence[int]], tuning: Tuning) -> list[Stage]:
    """The stage of each step that places one of these tiles."""
    halves = Counter(colour for edges in tiles if GREY not in edges for colour in edges)
    total, cells = halves.total(), len(tiles)
    chance = sum(count * (count - 1) for count in halves.values()) / max(total * (total - 1), 1)
    plenties = [log(max(total * left / cells * chance * chance, 1e-9)) for left in reversed(range(cells))]
    curves = tuning.frontier_credit, tuning.waiting_credit, tuning.rim_credit
    opening = OPENING_CELLS if sum(max(plenty, 0) for plenty in plenties) > AMPLE else 0
    stages = []
    for depth, plenty in enumerate(plenties):
        if depth % CREDIT_STEPS == 0:
            midway = plenties[min(depth + CREDIT_STEPS // 2, cells - 1)]
            credits = tuple(nats(_at(curve, midway)) for curve in curves)
        left = cells - 1 - depth
        breadth = _at(tuning.breadth, plenty) * _at(LAST_BREADTH, left) if cells > SMALL else 1
        noise = _at(tuning.noise, plenty) + _at(tuning.scatter, plenty) * _at(FIRST_SCATTER, depth + 1)
        weight = nats if left else lambda _: 0  # full boards rank by their breaks alone
        stage = Stage(
            breadth=max(nats(breadth), 1),
            temperature=max(nats(_at(tuning.temperature, plenty)), 1),
            choice=weight(_at(tuning.choice, plenty)),
            dead=weight(_at(tuning.dead, plenty)),
            lookahead=weight(_at(tuning.lookahead, plenty)),
            dominoes=weight(_at(tuning.dominoes, plenty)),
            noise=weight(noise),
            credits=credits,
            in_opening=depth < opening,
        )
        stages.append(stage)
    return stages


def _at(curve: Curve, x: float) -> float:
    before, low = curve[0]
    for after, high in curve:
        if x <= after:
            return high if after == before else low + (high - low) * (x - before) / (after - before)
        before, low = after, high
    return low
