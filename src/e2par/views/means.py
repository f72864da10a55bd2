"""The mean worth of each corner's passes: what tells corners apart while they all advance level."""

import math
from typing import NamedTuple

from e2par.runs.summary import Summary
from e2par.views.scores import main_walk

FEWEST_DEGREES = 20  # of freedom, for the normal interval to be near enough


class Mean(NamedTuple):
    value: float
    margin: float  # of a 95% interval; 0 while there are too few passes


def corner_means(summary: Summary) -> dict[int, Mean]:
    """By corner id, over the passes of one walk. The corners share one estimate of the variance."""
    if not (walk := main_walk(summary)):
        return {}
    means, squares = {}, 0.0
    for corner in summary.corners:
        if passes := corner.passes_by_walk.get(walk):
            size = sum(passes.values())
            mean = sum(worth * n for worth, n in passes.items()) / size
            squares += sum((worth - mean) ** 2 * n for worth, n in passes.items())
            means[corner.id] = mean, size
    degrees = sum(size - 1 for _, size in means.values())
    variance = squares / degrees if degrees >= FEWEST_DEGREES else 0
    return {id: Mean(mean, 1.96 * math.sqrt(variance / size)) for id, (mean, size) in means.items()}
