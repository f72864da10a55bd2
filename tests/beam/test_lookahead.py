"""The lookahead's tables against ways that are counted by trying every move, and what they gain."""

import random
from collections import Counter
from functools import cache
from math import exp, log
from statistics import mean

import numpy as np
import pytest
from beam.test_beam import finished, scrambled

from e2par.engines.beam._beam import SURVEY_BYTES, NativeLookahead
from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import make_plan
from e2par.engines.beam.tuning import TUNED
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.model import EAST, NORTH, SIDES, SOUTH, WEST, turned

PAIR = np.dtype([("slot", "i4"), ("steps", "i4", 2), ("change", "i4")])
INDEX = np.dtype(
    [
        ("by_move", "i4", 1024),
        ("by_slot", "i4", (3, 128)),
        ("next", "i2", (1024, 2)),
        ("slots", "i4", 3),
        ("broken", "i4"),
        ("labels", "i4"),
        ("pairs", PAIR, 64),
    ]
)
DEAD = 2
# With no scarcities in the survey, these make each table the log of a plain count.
COUNTING = TUNED._replace(
    **dict.fromkeys(("lookahead", "temperature", "dominoes"), ((0, 1),)), dead=((0, DEAD),), tail=0.45
)
ROUNDING = 0.15  # nats: its logs and exponentials are piecewise linear


class Counts:
    """A plan whose tiles are each free in a random number of boards."""

    def __init__(self, puzzle, width):
        self.plan, self.dice = make_plan(puzzle, COUNTING), random.Random(width)
        self.free = [self.dice.randint(1, 9) for _ in self.plan.tiles]
        native = NativeLookahead(self.plan, [width] * len(self.plan.steps))
        survey = np.array(self.free, "i4").tobytes().ljust(SURVEY_BYTES, b"\0")
        self.tables = [
            (
                np.frombuffer(index, INDEX)[0],
                np.frombuffer(window, "i2") / NAT,
                np.frombuffer(pairs, "i2") / NAT,
            )
            for index, window, pairs in (native.tables(depth, survey) for depth in range(len(self.free)))
        ]
        self.moves = cache(self._moves)

    def _moves(self, depth):
        """Each move's labels and weight."""
        step, moves = self.plan.steps[depth], {}
        for number, tile in enumerate(self.plan.tiles):
            turns = [turned(tile.labels, rotation) for rotation in range(4)]
            for labels in set(turns):
                if sum((not labels[side]) << side for side in SIDES) == step.shape:
                    breaks = sum(step.fixed[side] not in (0, labels[side]) for side in (EAST, SOUTH))
                    weight = self.free[number] * exp(-breaks * self.plan.price / NAT)
                    moves[4 * number + turns.index(labels)] = labels, weight
        return moves

    def after(self, frontier, depth, labels):
        slots = self.plan.steps[depth].slots
        return frontier | {slots[EAST]: labels[EAST], slots[SOUTH]: labels[SOUTH], 0: 0}

    def ways(self, frontier, depth, last):
        """Over what the usual frontier has."""
        if depth > last:
            return 1
        step, moves = self.plan.steps[depth], self.moves(depth).values()
        met = [frontier[step.slots[side]] | step.fixed[side] for side in (NORTH, WEST)]
        keys, outcomes = self.keys(step), Counter()
        for labels, weight in moves:
            fits = [labels[NORTH], labels[WEST]] == met
            outcomes[labels[EAST], labels[SOUTH]] += weight * (keys * fits + exp(-DEAD))
        return sum(
            weight * self.ways(self.after(frontier, depth, (0, *shown)), depth + 1, last)
            for shown, weight in outcomes.items()
        ) / sum(weight for _, weight in moves)

    def keys(self, step):
        kinds = Counter()
        for _, rim in {
            (labels[side], not (labels[side - 1] and labels[side - 3]))
            for labels in (tile.labels for tile in self.plan.tiles)
            for side in SIDES
            if labels[side]
        }:
            kinds[rim] += 1
        grey = [bool(step.shape >> side & 1) for side in SIDES]
        return np.prod(
            [1 if grey[side] else kinds[grey[side - 1] or grey[side - 3]] for side in (NORTH, WEST)]
        )

    def frontiers(self):
        """Before each step of a random board."""
        frontier = {0: 0}
        for depth in range(len(self.plan.steps)):
            yield frontier
            frontier = self.after(frontier, depth, self.dice.choice(list(self.moves(depth).values()))[0])


@pytest.mark.parametrize(("columns", "rows", "clues"), [(6, 6, 0), (7, 5, 4), (2, 9, 1)])
def test_the_window_is_the_log_of_the_ways_to_fill_it(columns, rows, clues):
    counts = Counts(generate(columns, rows, seed=1, clues=clues, frame_colours=3, inner_colours=3)[0], 30)
    cells, spans = len(counts.plan.steps), Counter()
    for depth, parent in list(enumerate(counts.frontiers()))[:-1]:
        (index, window, _), found, children = counts.tables[depth], [], []
        start = sum(index["by_slot"][at][parent[slot]] for at, slot in enumerate(index["slots"]))
        for _ in range(3):
            move, then = (counts.dice.choice(list(counts.moves(at))) for at in (depth, depth + 1))
            found.append(window[start + index["by_move"][move] + index["next"][then][0]])
            child = counts.after(parent, depth, counts.moves(depth)[move][0])
            children.append(counts.after(child, depth + 1, counts.moves(depth + 1)[then][0]))
        span = next(
            span
            for span in range(1, min(6, cells - depth))
            if found
            == pytest.approx(
                [log(counts.ways(each, depth + 2, depth + span)) for each in children], abs=ROUNDING
            )
        )
        spans[span] += 1
    assert spans[1] < cells / 3 and max(spans) >= 3


def test_a_pair_is_worth_its_dominoes_over_the_usual_count_until_it_is_taken_back():
    counts = Counts(generate(9, 8, seed=2, clues=3)[0], 1)
    steps, counted, sides = counts.plan.steps, {}, Counter()
    for depth, (index, _, dominoes) in enumerate(counts.tables):
        by_slot = dominoes.reshape(-1, index["labels"], index["labels"])
        for slot, pair in enumerate(index["pairs"]):
            if pair["change"] < 0:
                assert depth <= pair["steps"][0] and (counted.pop(slot) == by_slot[slot]).all()
            if pair["change"] <= 0:
                continue
            assert slot not in counted
            counted[slot], (first, second) = by_slot[slot], pair["steps"]
            side, along = (NORTH, WEST) if steps[second].slots[NORTH] == slot else (WEST, NORTH)
            assert steps[first].slots[side] == pair["slot"]
            assert (
                counts.plan.puzzle.neighbour(steps[second].cell, (along + counts.plan.turn) % 4)
                == steps[first].cell
            )
            ways = np.zeros_like(by_slot[slot])
            for one, weight in counts.moves(first).values():
                for other, more in counts.moves(second).values():
                    if one[along ^ 2] == other[along] and steps[first].fixed[along] in (0, one[along]):
                        ways[one[side], other[side]] += weight * more
            usual = np.outer(ways.sum(1), ways.sum(0)) / ways.sum()
            expected = np.log(0.85 * ways[usual > 0] / usual[usual > 0] + 0.15)
            assert by_slot[slot][usual > 0] == pytest.approx(expected, abs=ROUNDING)
            sides[side] += 1
    assert not counted and sides[NORTH] > 20 and sides[WEST]


@pytest.mark.parametrize("seed", range(12))
def test_any_survey_of_any_puzzle_gives_rows_inside_the_window(seed):
    dice = random.Random(seed)
    columns, rows = dice.choice([(2, 40), (16, 16), (21, 12), (6, 5)])
    holes = dice.choice([columns * rows, dice.randint(1, columns * rows)])
    plan = make_plan(scrambled(columns, rows, dice.choice([1, 2, 5, 22, 63]), holes, seed))
    native = NativeLookahead(plan, [dice.choice([1, 50, 10**6]) for _ in plan.steps])
    for depth in range(holes):
        free = [dice.choice([0, 128]) * (seed % 4 > 0) for _ in range(256)]
        survey = np.array([*free, *(dice.randint(-2000, 0) for _ in range(128)), *[1] * 128], "i4")
        index, window, _ = native.tables(depth, survey.tobytes())
        index = np.frombuffer(index, INDEX)[0]
        assert index["next"][:, 0].max() <= index["broken"] < 256
        assert index["by_move"].max() + index["by_slot"].max(1).sum() + index["broken"] < len(window) // 2


@pytest.mark.parametrize("part", ["lookahead", "dominoes"])
def test_a_beam_is_better_for_each_part_than_for_its_opposite(part):
    def outlook(weight):
        plan = make_plan(stand_in(), TUNED._replace(**{part: ((0, weight),)}))
        return mean(finished(plan, 400, seed).outlook for seed in range(16))

    assert outlook(0.6) > outlook(-0.6) + 0.4
