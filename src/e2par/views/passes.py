"""A run's finished passes, as the dashboard, the log and the summary show them."""

from e2par.runs.summary import Summary
from e2par.search.walk import Walk
from e2par.stats.means import Mean, pooled_means
from e2par.stats.walks import engine_text, weightiest


def main_walk(summary: Summary) -> Walk | None:
    """The one that `stats` would compare."""
    passes = {
        walk: [sum(corner.passes_by_walk.get(walk, {}).values()) for corner in summary.corners]
        for walk in summary.passes_by_walk
    }
    return weightiest(passes, sum(corner.status != "exhausted" for corner in summary.corners))


def corner_means(summary: Summary) -> dict[int, Mean]:
    """By corner id, over the passes of one walk: what tells corners apart while they all advance level."""
    if not (walk := main_walk(summary)):
        return {}
    return pooled_means({corner.id: corner.passes_by_walk.get(walk, {}) for corner in summary.corners})


def width_text(width: int | None) -> str:
    return f"width {width:,}" if width else ""


def scores_by_walk(summary: Summary, most: int = 8) -> list[str]:
    """The widest first, each with its `most` best scores: "width 4,096: 462, 461 x3"."""
    lines, walks = [], summary.passes_by_walk if summary.shows("scores") else {}
    for walk, passes in sorted(walks.items(), key=lambda item: -(item[0].width or 0)):
        scores = [f"{worth} x{n:,}" if n > 1 else str(worth) for worth, n in reversed(passes.items())]
        if lower := sum(passes[score] for score in sorted(passes)[:-most]):
            scores[most:] = [f"{lower:,} lower"]
        name, alike = width_text(walk.width), [other for other in walks if other.width == walk.width]
        if not name or len(alike) > 1:
            name = f"{name} {engine_text(walk, alike)}".strip()
        lines.append(f"{name}: {', '.join(scores)}")
    return lines
