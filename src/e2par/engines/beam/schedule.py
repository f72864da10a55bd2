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

from e2par.engines.beam.odds import NAT, nats
from e2par.puzzle.model import GREY

Curve = tuple[tuple[float, float], ...]
"""Points to join with straight lines. It is level before the first and after the last."""

# By plenty.
LOOK: Curve = ((-0.3, 1), (0.3, 0.2))  # a full look while fits are plentiful costs 0.7 of a point
DEAD: Curve = ((-0.3, 0), (0.3, 3))
BREADTH: Curve = ((-0.5, 1), (0, 0.7), (0.45, 0.4), (0.85, 0.06))
NOISE: Curve = ((-0.3, 0.2), (0.3, 0.02))
SCATTER: Curve = ((-0.3, 0.5), (0.3, 2))  # more noise at the start, where it is cheap, sets seeds apart
# By cells filled, and by cells left.
FIRST_SCATTER: Curve = ((8, 1), (16, 0))
LAST_BREADTH: Curve = ((2, 0.1), (6, 1))
SMALL = 30  # cells: few enough that a beam might hold every board, so it keeps its whole width


class Stage(NamedTuple):
    """One step of the schedule. Factors and ranks are in units of NAT."""

    breadth: int  # the fraction of the beam's width that is kept
    look: int  # the factor of the look at the next cell
    dead: int  # the rank that is lost if nothing fits there
    noise: int  # the most that a seed adds to a move's rank


def schedule(tiles: Sequence[Sequence[int]]) -> list[Stage]:
    """The stage of each step that places one of these tiles."""
    halves = Counter(colour for edges in tiles if GREY not in edges for colour in edges)
    total, cells = halves.total(), len(tiles)
    chance = sum(count * (count - 1) for count in halves.values()) / max(total * (total - 1), 1)
    stages = []
    for left in range(cells - 1, 0, -1):
        plenty = log(max(total * left / cells * chance * chance, 1e-9))
        breadth = _at(BREADTH, plenty) * _at(LAST_BREADTH, left) if cells > SMALL else 1
        noise = _at(NOISE, plenty) + _at(SCATTER, plenty) * _at(FIRST_SCATTER, cells - left)
        stages.append(Stage(*map(nats, (breadth, _at(LOOK, plenty), _at(DEAD, plenty), noise))))
    return [*stages, Stage(NAT, 0, 0, 0)][:cells]  # full boards rank by their breaks alone


def _at(curve: Curve, x: float) -> float:
    before, low = curve[0]
    for after, high in curve:
        if x <= after:
            return high if after == before else low + (high - low) * (x - before) / (after - before)
        before, low = after, high
    return low
