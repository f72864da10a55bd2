"""How a beam's width and ranking change with depth.

While a cell has several fitting tiles to choose from, the beam is picking boards that leave good tiles for
the end. A narrow beam does that nearly as well as a wide one, and a board's next fits matter little. Once
fits are scarce, width is what avoids breaks. So the schedule follows the **plenty**: the log of the number of
tiles and rotations that theory expects to fit an inner cell.
"""

from collections import Counter
from collections.abc import Sequence
from math import exp, log, sqrt
from typing import NamedTuple

from e2par.engines.beam.lines import Line
from e2par.engines.beam.odds import NAT, nats
from e2par.engines.beam.tuning import Curve, Tuning
from e2par.puzzle.model import GREY

# The first cells' noise stays in a board's rank. It must reach well in, or many seeds find one fine opening.
NOISY_SHARE, LEAST_NOISY = 3 / 16, 16  # of the cells, and in cells
ASSUMED_PASSES = 32  # before a run's first, so that short runs with different seeds differ too
QUIET_DOUBLINGS = 28  # of the passes' total width, before they repeat each other enough to need more noise
NOISE_GROWTH = 0.3  # of its square, for each further doubling
LAST_BREADTH: Curve = ((2, 0.1), (6, 1))  # by cells left
SMALL = 30  # cells: few enough that a beam might hold every board, so it keeps its whole width
# The time for a placement, which grows as breaks and flanks come in
EFFORT: Curve = ((-3, 3.4), (-2, 2.7), (-1.2, 1.6), (-0.3, 1.35), (0, 1))


class Stage(NamedTuple):
    """One line's part of the schedule: the values of the curves, in units of NAT."""

    breadths: tuple[int, ...]  # these two are by step
    noises: tuple[int, ...]
    kept: int
    credits: tuple[int, ...]
    effort: int
    shadow_weight: int
    flank_weight: int
    handicap: int
    mismatch: int
    no_fit: int
    caution: int
    optimism: int


def noise_for(tuning: Tuning, number: int, width: int) -> float:
    """For a run's pass of this number: enough that most of its boards are new. More would cost score."""
    doublings = ((number + ASSUMED_PASSES) * width).bit_length()
    return tuning.noise * sqrt(1 + NOISE_GROWTH * max(doublings - QUIET_DOUBLINGS, 0))


def schedule(tiles: Sequence[Sequence[int]], lines: Sequence[Line], fork: int, tuning: Tuning) -> list[Stage]:
    """The stage of each line, where the lines place these tiles. `fork` is as in `Plan`."""
    halves = Counter(colour for edges in tiles if GREY not in edges for colour in edges)
    total, cells = halves.total(), len(tiles)
    chance = sum(count * (count - 1) for count in halves.values()) / max(total * (total - 1), 1)
    plenties = [log(max(total * left / cells * chance * chance, 1e-9)) for left in reversed(range(cells))]
    credits = tuning.frontier_credit, tuning.waiting_credit, tuning.rim_credit
    others = (
        tuning.shadow_weight,
        tuning.flank_weight,
        tuning.handicap,
        tuning.mismatch,
        tuning.no_fit,
        tuning.caution,
        tuning.optimism,
    )
    noise = nats(tuning.noise * (256 / max(cells, SMALL)) ** 0.75)  # a small puzzle has fewer good openings
    noisy = max(NOISY_SHARE * cells, LEAST_NOISY)

    def fraction(value: float) -> int:
        return min(max(nats(value), 1), NAT) if cells > SMALL else NAT

    stages = []
    for line in lines:
        plenty, middle = plenties[line.first + line.cells // 2], line.first + (line.cells - 1) / 2
        taper = _at(tuning.taper, plenty) / line.cells
        breadths = [
            _at(tuning.breadth, plenties[depth])
            * _at(LAST_BREADTH, cells - 1 - depth)
            * exp(taper * (depth - middle))
            for depth in line.depths
        ]
        # Two tails share the width. The line before them is narrowed too: more boards would gain nothing.
        shares = 2 if line.depths.stop >= fork and fork < cells else 1
        stage = Stage(
            tuple([-(-fraction(breadth) // shares) for breadth in breadths]),
            tuple([noise * (depth < noisy) for depth in line.depths]),
            fraction(_at(tuning.kept, plenty)),
            tuple([nats(_at(curve, plenty)) for curve in credits]),
            nats(_at(EFFORT, plenty) * (1 + 1 / line.cells)),  # a root takes about as long as a placement
            *(nats(_at(curve, plenty)) for curve in others),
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
