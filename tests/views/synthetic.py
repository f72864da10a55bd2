"""Summaries of runs that never took place."""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

from e2par.methods import BACKTRACK, BEAM
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import generate
from e2par.puzzle.score import check_board
from e2par.runs.summary import CornerSummary, PassUnderWay, Record, Summary
from e2par.search.settings import Settings
from e2par.search.walk import Walk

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
        corners.append(
            CornerSummary(
                index + 1, tiles, "running", index, *counts, best, workers=index < 2, worth=len(best)
            )
        )
    settings = Settings(BACKTRACK, "rows", tuple(range(len(solution))), 7, by_corner)
    run = Path("e2par-runs/first")
    summary = Summary("running", run, puzzle, settings, "avx2", 3000, 5990, tuple(corners), (), 2, 412e6)
    return replace(summary, **changes)


def beam_walk(width):
    return Walk("beam", 1, complete=False, parameters=(("width", width),))


def scored(columns=16, rows=16, *, swapped=True, by_corner=True, **changes):
    """A score run whose boards are the solution, with two inner tiles swapped."""
    summary = summary_of(columns, rows, by_corner=by_corner)
    puzzle, board = solved(columns, rows, 0)
    if swapped:
        one, other = board[columns + 1], board[-columns - 2]
        moved = {
            one: one._replace(tile=other.tile, rotation=other.rotation),
            other: other._replace(tile=one.tile, rotation=one.rotation),
        }
        board = tuple(moved.get(placed, placed) for placed in board)
    score = check_board(puzzle, board).score
    passes = {beam_walk(4096): {score: 1, score - 2: 3}, beam_walk(256): {score - 9: 2}}
    summary = with_corners(summary, best=board, max_placed=len(board), worth=score, best_score=score)
    summary = with_corners(summary, passes=6, passes_by_walk=passes)
    summary = with_settings(summary, method=BEAM, order="auto", cells=())
    return replace(
        summary, records=(Record(12, score, 1),), under_way=(PassUnderWay(1, 65536, 0.43),), **changes
    )


def with_settings(summary, **changes):
    return replace(summary, settings=replace(summary.settings, **changes))


def with_corners(summary, ids=None, **changes):
    corners = (replace(c, **changes) if ids is None or c.id in ids else c for c in summary.corners)
    return replace(summary, corners=tuple(corners))
