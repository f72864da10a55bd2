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

# Credits that change a lot, and a rank that is the promise alone once the first cells' noise is over.
PLAIN = TUNED._replace(
    frontier_credit=((-2, -0.5), (1, 1.5)),
    waiting_credit=((-2, 0.6), (1, -0.8)),
    rim_credit=((-2, 1), (1, -0.5)),
    **dict.fromkeys(("choice", "dead", "lookahead", "dominoes", "noise"), ((0, 0),)),
    watchfulness=0,
    optimism=30,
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


@pytest.mark.parametrize(("columns", "rows", "clues"), [(7, 7, 0), (8, 6, 5), (3, 14, 2)])
def test_a_beam_of_one_makes_the_most_promising_move(columns, rows, clues):
    puzzle = generate(columns, rows, seed=clues, clues=clues)[0]
    plan = make_plan(puzzle, PLAIN)
    assert len({step.stage.credits for step in plan.steps[16:]}) > 1
    for step, laid, free, chosen in list(prefixes(plan, finished(plan, 1).board()))[16:]:
        weights, outside = (
            [w / 256 for w in step.stage.credits],
            [puzzle.neighbour(step.cell, s) for s in SIDES],
        )
        promises = {
            edges: promise(
                puzzle, laid | {step.cell: edges}, free[:at] + free[at + 1 :], weights, PLAIN.price
            )
            for at, tile in enumerate(free)
            for edges in (turned(tile, turn) for turn in range(4))
            if all((colour == GREY) == (other is None) for colour, other in zip(edges, outside, strict=True))
        }
        assert promises[chosen] > max(promises.values()) - 0.06  # ranks are rounded


@pytest.mark.parametrize("left", [3, 15, 40])
def test_the_gauge_is_the_promise_without_credits_and_changes_no_choice(left):
    puzzle = generate(8, 8, seed=left, clues=3)[0]
    plan = make_plan(puzzle, PLAIN)
    beam = finished(plan, 1, gauge_at=left)
    _, laid, free, _ = list(prefixes(plan, beam.board()))[-left]
    assert beam.gauged == pytest.approx(promise(puzzle, laid, free, (0, 0, 0), 5), abs=0.05)
    wide = finished(plan, 500, gauge_at=left)
    assert wide.board() == finished(plan, 500).board()


def test_the_gauge_sums_over_the_level():
    puzzle = generate(8, 8, seed=1)[0]
    plan = make_plan(puzzle)
    assert plan.steps[0].shape.bit_count() == 2
    corners = [
        (tile, edges)
        for tile in puzzle.tiles
        for edges in (turned(tile, turn) for turn in range(4))
        if all(
            (edges[side] == GREY) == (puzzle.neighbour(plan.steps[0].cell, side) is None) for side in SIDES
        )
    ]
    each = [
        promise(puzzle, {plan.steps[0].cell: edges}, [t for t in puzzle.tiles if t != tile], (0, 0, 0), 5)
        for tile, edges in corners
    ]
    assert finished(plan, 200, gauge_at=63).gauged == pytest.approx(logsumexp(each), abs=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_breaks_are_counted_exactly_whatever_the_credits(seed):
    dice = random.Random(seed)
    puzzle = scrambled(12, 9, dice.choice([1, 3, 8, 40]), dice.randint(20, 108), seed) if seed else stand_in()
    plan = make_plan(puzzle, PLAIN._replace(optimism=1))
    beam = finished(plan, 200, seed)
    checked_score(puzzle, beam)
    assert finished(plan, 200, seed, kernel="portable").board() == beam.board()
