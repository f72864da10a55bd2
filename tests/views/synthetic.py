"""Summaries of runs that never took place."""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate
from e2par.runs.summary import CornerSummary, Summary
from e2par.search.settings import Settings

solved = cache(lambda columns, rows, clues: generate(columns, rows, seed=1, clues=clues))


def summary_of(columns=16, rows=16, *, clues=0, placed=None, by_corner=True, **changes):
    """A run whose first corner has the best board: the first `placed` tiles of the solution."""
    puzzle, solution = solved(columns, rows, clues)
    placed = len(solution) * 4 // 5 if placed is None else placed
    dice = random.Random(1)
    pinned = [placement.tiles for placement in corner_placements(puzzle)] if by_corner else [()]
    corners = []
    for index, tiles in enumerate(pinned):
        placements = 51_000_000_000 + dice.randrange(10**9)
        best = solution[: max(0, placed - (index and dice.randrange(1, 9)))]
        depths = tuple(
            int(1e10 ** max(0, 1 - (k / len(solution) * 3 - 1.5) ** 2)) for k in range(len(solution))
        )
        counts = (placements, placements - 150, 0, len(best), depths, 0)
        corners.append(CornerSummary(index + 1, tiles, "running", index, *counts, best, workers=index < 2))
    settings = Settings("rows", tuple(range(len(solution))), 7, by_corner)
    run = Path("e2par-runs/first")
    summary = Summary("running", run, puzzle, settings, "avx2", 3000, 5990, tuple(corners), (), 2, 412e6)
    return replace(summary, **changes)


def with_settings(summary, **changes):
    return replace(summary, settings=replace(summary.settings, **changes))


def with_corners(summary, ids=None, **changes):
    corners = (replace(c, **changes) if ids is None or c.id in ids else c for c in summary.corners)
    return replace(summary, corners=tuple(corners))
