"""The kernel's promise against one that is counted afresh from the tiles, for each board."""

import random
from collections import Counter
from functools import cache
from math import log

import pytest
from beam.test_beam import checked_score, finished, scrambled
from scipy.special import logsumexp

from e2par.engines.beam.odds import RIM_SLACK, SLACK
from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.tuning import TUNED
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.model import GREY, SIDES, turned

# Credits that change a lot, no noise, and every break tried.
PLAIN = TUNED._replace(
    frontier_credit=((-2, -0.2), (1, 0.8)),
    waiting_credit=((-2, 0.3), (1, -0.4)),
    rim_credit=((-2, 0.6), (1, -0.3)),
    noise=0,
    optimism=((0, 30),),
    caution=((0, -30),),
)


@cache
def ways(r, f, rim):
    slack = RIM_SLACK if rim else SLACK
    if r < 0 or r + f == 0:
        return r == 0
    if f:
        return slack * ways(r, f - 1, rim) + r * ways(r - 1, f - 1, rim)
    return slack * ways(r - 1, 0, rim) + (0 if rim else (r - 1) * ways(r - 2, 0, rim))


def promise(puzzle, laid, free, weights, price):
    """`laid` has the edges on each cell, clues included."""
    given = {puzzle.cell(clue) for clue in puzzle.clues}
    halves, breaks = [(edges, side, False, False) for edges in free for side in SIDES], 0
    for cell, edges in laid.items():
        for side in SIDES:
            if (other := puzzle.neighbour(cell, side)) in laid:
                breaks += (laid[other][side ^ 2] != edges[side] and not {cell, other} <= given) / 2
            elif other is not None:
                inner = None not in [puzzle.neighbour(other, each) for each in SIDES]
                halves.append((edges, side, inner, cell not in given))
    bound, loose, frontier = Counter(), Counter(), Counter()
    for edges, side, faces_inner, placed in halves:
        rim = GREY in (edges[side - 1], edges[side - 3])
        is_bound = edges[side - 1] == GREY if rim else faces_inner or GREY in edges
        if edges[side] != GREY:
            (bound if is_bound else loose)[edges[side], rim] += 1
            frontier[edges[side], rim] += placed and (rim or is_bound)
    total = -price * breaks
    for label in bound | loose:
        r, b, f, rim = loose[label], bound[label], frontier[label], label[1]
        scarcity = log(ways(r - 1, b - 1, rim) / ways(r, b, rim)) if r and b else 0
        credit = weights[2] * f if rim else weights[0] * f + weights[1] * (b - f)
        total += log(ways(r, b, rim)) + credit * scarcity
    return total


def prefixes(plan, board):
    """Before each step: the step, the edges that are laid, the free tiles, and the edges that it lays."""
    puzzle = plan.puzzle
    final = {puzzle.cell(clue): puzzle.edges(clue) for clue in board}
    for depth, step in enumerate(plan.steps):
        empty = [later.cell for later in plan.steps[depth:]]
        laid = {cell: edges for cell, edges in final.items() if cell not in empty}
        yield step, laid, [final[cell] for cell in empty], final[step.cell]


@pytest.mark.parametrize(("columns", "rows", "clues"), [(7, 7, 0), (8, 6, 5), (3, 14, 2), (20, 4, 9)])
def test_the_gauge_is_the_promise_without_credits_and_changes_no_choice(columns, rows, clues):
    puzzle = generate(columns, rows, seed=clues, clues=clues)[0]
    plan = make_plan(puzzle, PLAIN)
    for line in plan.lines[1:]:
        beam = finished(plan, 1, gauge_at=len(plan.steps) - line.first)
        _, laid, free, _ = list(prefixes(plan, beam.board()))[line.first]
        assert beam.gauged == pytest.approx(promise(puzzle, laid, free, (0, 0, 0), 5), abs=0.05)
    assert finished(plan, 500, gauge_at=20).board() == finished(plan, 500).board()


def moves_for(puzzle, cell, free):
    """The index of each free tile that has the cell's shape, with the edges of each way to lay it."""
    outside = [puzzle.neighbour(cell, side) is None for side in SIDES]
    return [
        (at, edges)
        for at, tile in enumerate(free)
        for edges in {turned(tile, turn) for turn in range(4)}
        if [colour == GREY for colour in edges] == outside
    ]


def test_the_gauge_sums_over_a_lines_boards():
    puzzle = generate(12, 12, seed=1)[0]
    plan = make_plan(puzzle, PLAIN)
    assert plan.lines[0].cells == 2
    _, laid, free, _ = next(prefixes(plan, finished(plan, 1).board()))
    boards = [(laid, free)]
    for step in plan.steps[: plan.lines[0].cells]:
        boards = [
            (laid | {step.cell: edges}, free[:at] + free[at + 1 :])
            for laid, free in boards
            for at, edges in moves_for(puzzle, step.cell, free)
        ]
    each = [promise(puzzle, laid, free, (0, 0, 0), 5) for laid, free in boards]
    gauged = finished(plan, 10_000, gauge_at=142).gauged
    assert len(boards) > 20 and gauged == pytest.approx(logsumexp(each), abs=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_breaks_are_counted_exactly_whatever_the_credits(seed):
    dice = random.Random(seed)
    puzzle = scrambled(12, 9, dice.choice([1, 3, 8, 40]), dice.randint(20, 108), seed) if seed else stand_in()
    plan = make_plan(puzzle, PLAIN._replace(caution=((0, 0),), frontier_credit=((-2, -0.5), (1, 1.5))))
    beam = finished(plan, 200, seed)
    checked_score(puzzle, beam)
    assert finished(plan, 200, seed, kernel="portable").board() == beam.board()
