"""Colours that stay apart, for colour-blind readers too."""

from functools import cache
from itertools import product
from math import dist

from e2par.puzzle.model import GREY, MAX_COLOURS, Puzzle
from e2par.puzzle.tiles import colour_counts, rim_counts

RGB = tuple[int, int, int]
_Point = tuple[float, ...]

GREY_RGB: RGB = (128, 128, 128)
_LEVELS = (0, 95, 135, 175, 215, 255)  # the cube that a 256-colour terminal shows exactly

# Linear RGB as seen with full colour vision, protanopia and deuteranopia (Viénot, Brettel and Mollon).
_EYES = (
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0.11238, 0.88762, 0), (0.11238, 0.88762, 0), (0.00401, -0.00401, 1)),
    ((0.29275, 0.70725, 0), (0.29275, 0.70725, 0), (-0.02234, 0.02234, 1)),
)
# Ottosson's Oklab, in which distance follows perceived difference.
_TO_CONES = ((0.4122, 0.5363, 0.0514), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.6300))
_TO_OKLAB = ((0.2105, 0.7936, -0.0041), (1.9780, -2.4286, 0.4506), (0.0259, 0.7828, -0.8087))


def palette(puzzle: Puzzle) -> dict[int, RGB]:
    """An RGB colour for each colour number: grey, then the inner colours, then the frame's."""
    frame = rim_counts(puzzle.tiles)[0]
    numbers = sorted(colour_counts(puzzle.tiles), key=lambda colour: (colour in frame, colour))
    return {GREY: GREY_RGB} | dict(zip(numbers, _spread(), strict=False))


def seen(rgb: RGB) -> tuple[_Point, ...]:
    """The colour in Oklab, for each kind of colour vision."""

    def apply(matrix: tuple[_Point, ...], point: _Point) -> _Point:
        return tuple(a * point[0] + b * point[1] + c * point[2] for a, b, c in matrix)

    linear = tuple((level / 255) ** 2.2 for level in rgb)
    cones = (apply(_TO_CONES, apply(eye, linear)) for eye in _EYES)
    return tuple(apply(_TO_OKLAB, tuple(max(cone, 0) ** (1 / 3) for cone in each)) for each in cones)


@cache
def _spread() -> list[RGB]:
    """Each colour is the one furthest from all before it, for the eye that finds them closest."""
    # Greys and the extremes are left to the border, to empty cells and to a terminal's background.
    cube = [(r, g, b) for r, g, b in product(_LEVELS, repeat=3) if not r == g == b]
    views = {rgb: seen(rgb) for rgb in cube if 95 < sum(rgb) < 725}
    gaps = dict.fromkeys(views, 1.0)
    chosen: list[RGB] = []
    last = seen(GREY_RGB)
    while len(chosen) < MAX_COLOURS:
        gaps = {rgb: min(gap, *map(dist, views[rgb], last)) for rgb, gap in gaps.items()}
        chosen.append(max(gaps, key=gaps.__getitem__))
        last = views[chosen[-1]]
    return chosen
