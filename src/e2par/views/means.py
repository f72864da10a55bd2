"""The mean worth of each corner's passes: what tells corners apart while they all advance level."""

from e2par.runs.summary import Summary
from e2par.stats.means import Mean, pooled_means
from e2par.views.scores import main_walk


def corner_means(summary: Summary) -> dict[int, Mean]:
    """By corner id, over the passes of one walk."""
    if not (walk := main_walk(summary)):
        return {}
    return pooled_means({corner.id: corner.passes_by_walk.get(walk, {}) for corner in summary.corners})
