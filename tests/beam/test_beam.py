"""The beam against a simple exact search, and its promises about boards, seeds and memory."""

import random
from dataclasses import replace

import pytest

from e2par.engines.beam._beam import KERNELS
from e2par.engines.beam.plan import FINALISTS, MAX_WIDTH, make_plan
from e2par.engines.beam.search import Beam, bytes_needed, widest
from e2par.errors import InputError
from e2par.puzzle.generate import OFFICIAL_CELLS, generate, stand_in
from e2par.puzzle.model import GREY, SIDES, Puzzle, turned
from e2par.puzzle.score import check_board, full_score


def finished(puzzle, width, seed=0, budget=10**12, **options):
    beam = Beam(puzzle, width, seed, **options)
    while not beam.done:
        beam.step(budget)
    return beam


def checked_score(puzzle, beam):
    check = check_board(puzzle, beam.board())
    assert check.full and check.legal and not check.border_faults and not check.broken_clues
    assert check.score == beam.score
    boards, scores = zip(*beam.finalists(), strict=True)
    assert boards[0] == beam.board() and len(set(boards)) == len(boards)
    assert list(scores) == sorted((check_board(puzzle, board).score for board in boards), reverse=True)
    assert beam.finalists(2) == beam.finalists()[:2]
    return check.score


def scrambled(columns, rows, colours, holes, seed):
    """Random colours, the same ones along the rim and inside, and clues that need not match."""
    dice = random.Random(seed)
    puzzle, solution = generate(columns, rows, seed=seed)
    tiles = tuple(tuple(colour and dice.randint(1, colours) for colour in edges) for edges in puzzle.tiles)
    return Puzzle(columns, rows, tiles, tuple(dice.sample(solution, len(solution) - holes)))


def optimum(puzzle, reached=-1):
    """The best score, by trying every board that could still beat the best so far, or a score `reached`."""
    laid = {puzzle.cell(clue): puzzle.edges(clue) for clue in puzzle.clues}
    empty = [cell for cell in range(len(puzzle.tiles)) if cell not in laid]
    around = [[puzzle.neighbour(cell, side) for side in SIDES] for cell in range(len(puzzle.tiles))]

    def clashes(cell, edges):
        return sum(
            other in laid and laid[other][side ^ 2] != edges[side] for side, other in enumerate(around[cell])
        )

    def fewest(free, breaks, best):
        if breaks >= best or not free:
            return min(breaks, best)
        cell = empty[-len(free)]
        for tile in free:
            for edges in {turned(puzzle.tiles[tile], rotation) for rotation in range(4)}:
                if all((edges[side] == GREY) == (around[cell][side] is None) for side in SIDES):
                    laid[cell] = edges
                    best = fewest(free - {tile}, breaks + clashes(cell, edges), best)
                    del laid[cell]
        return best

    between_clues = sum(clashes(cell, edges) for cell, edges in laid.items()) // 2
    free = set(range(len(puzzle.tiles))) - {clue.tile - 1 for clue in puzzle.clues}
    return full_score(puzzle) - fewest(free, between_clues, full_score(puzzle) - reached)


@pytest.mark.parametrize(
    ("columns", "rows", "holes"),
    [(2, 2, 4), (3, 2, 6), (2, 4, 8), (3, 3, 9), (4, 3, 9), (5, 4, 7), (7, 7, 5)],
)
@pytest.mark.parametrize("colours", [2, 4, 9])
def test_an_unlimited_width_finds_the_optimum(columns, rows, holes, colours):
    for seed in range(3):
        puzzle = scrambled(columns, rows, colours, holes, seed)
        assert checked_score(puzzle, finished(puzzle, MAX_WIDTH, seed)) == optimum(puzzle)


@pytest.mark.parametrize("seed", range(80))
def test_any_puzzle_gets_the_same_full_board_from_each_kernel_and_budget(seed):
    dice = random.Random(seed)
    columns, rows = dice.choice([(2, 2), (2, 128), (128, 2), (3, 85), (16, 16), (16, 16), (21, 12), (6, 5)])
    holes = dice.choice([columns * rows, dice.randint(0, columns * rows)])
    puzzle = scrambled(columns, rows, dice.choice([1, 2, 5, 22, 63]), holes, seed)
    width = dice.choice([1, 2, 30, 300])
    beam = finished(puzzle, width, seed)
    checked_score(puzzle, beam)
    assert len(beam.placements_by_depth) == holes
    assert all(1 <= made <= width * len(beam.plan.routes) for made in beam.placements_by_depth)
    for kernel in KERNELS[:-1]:
        other = finished(puzzle, width, seed, budget=dice.choice([1, 200]), kernel=kernel)
        assert (other.board(), other.placements_by_depth) == (beam.board(), beam.placements_by_depth)


def test_a_board_of_clues_is_done_at_once():
    puzzle, solution = generate(4, 3)
    beam = Beam(replace(puzzle, clues=solution), 10, 0)
    assert (beam.done, beam.step(100), beam.progress, beam.board(), beam.score) == (True, 0, 1, solution, 17)


def test_a_solvable_puzzle_and_a_hole_are_solved():
    puzzle, _ = generate(6, 6, seed=1)
    assert checked_score(puzzle, finished(puzzle, 100_000)) == 60
    puzzle, solution = generate(16, 16, seed=1)
    rest = tuple(clue for clue in solution if abs(clue.row - 7) + abs(clue.column - 9) > 5)
    assert finished(replace(puzzle, clues=rest), 1000).score == 480


def test_the_one_perfect_board_is_found_among_those_with_many_breaks():
    puzzle, solution = generate(7, 7, frame_colours=10, inner_colours=50)
    rest = tuple(clue for clue in solution if clue.row not in (2, 4) or clue.column % 2)
    assert finished(replace(puzzle, clues=rest), MAX_WIDTH).score == 84


def test_a_wide_beam_is_the_same_with_each_kernel():
    puzzle = scrambled(7, 6, 12, 42, 0)
    beams = [finished(puzzle, 70_000, kernel=kernel) for kernel in KERNELS]
    assert (
        len({(checked_score(puzzle, each), each.board(), *each.placements_by_depth) for each in beams}) == 1
    )


@pytest.mark.parametrize(("cells", "rows"), [(OFFICIAL_CELLS[2:3], 4), (OFFICIAL_CELLS, 5)])
def test_the_tail_is_taller_where_it_holds_a_clue(cells, rows):
    puzzle, solution = generate(16, 16, seed=0)
    plan = make_plan(replace(puzzle, clues=tuple(c for c in solution if (c.column, c.row) in cells)))
    assert next(line.cells for line in reversed(plan.lines) if line.first < len(plan.steps) - 40) == rows


def test_wide_passes_open_differently_by_seed():
    plan = make_plan(generate(16, 16, seed=3, clues=5)[0])
    openings = set()
    for seed in range(8):
        beam = Beam(plan, 200_000, seed)
        while not beam.placements_by_depth[40]:
            beam.step(10_000)
        beam.narrow(1)
        beam.step(10**9)
        cells = {step.cell for step in plan.steps[:30]}
        openings.add(tuple(clue for clue in beam.board() if plan.puzzle.cell(clue) in cells))
    assert len(openings) >= 6


def test_clues_near_the_start_do_not_lead_seeds_to_one_opening():
    puzzle, solution = generate(16, 16, seed=0)
    puzzle = replace(puzzle, clues=tuple(c for c in solution if (c.column, c.row) in OFFICIAL_CELLS))
    plan = make_plan(puzzle)
    cells = {step.cell for step in plan.steps[:64]}
    boards = [finished(plan, 5000, seed).board() for seed in range(40)]
    assert len({frozenset(c.tile for c in board if puzzle.cell(c) in cells) for board in boards}) >= 39


def test_a_small_puzzles_seeds_find_different_boards():
    plan = make_plan(generate(10, 10, seed=1)[0])
    assert len({finished(plan, 30_000, seed).board() for seed in range(20)}) >= 17


def test_scores_are_high_and_seeds_differ():
    beams = [finished(stand_in(), 2000, seed) for seed in range(20)]
    assert sum(checked_score(stand_in(), beam) for beam in beams) / 20 > 457.3  # the mean less 3 errors
    boards = [board for beam in beams for board, _ in beam.finalists()]
    assert 15 * FINALISTS < len(set(boards)) == len(boards) <= 20 * FINALISTS


def test_a_step_keeps_to_its_budget_and_progress_rises():
    beam = Beam(stand_in(), 50_000, 0)
    with pytest.raises(RuntimeError, match="no board"):
        beam.board()
    total, progress = 0, [beam.progress]
    while not beam.done:
        made = beam.step(1000)
        assert made < 200_000  # a batch is about 16,000, but may have a large family
        total += made
        progress.append(beam.progress)
    assert total == beam.placements
    assert progress == sorted(progress) and (progress[0], progress[-1]) == (0, 1)


@pytest.mark.parametrize("seed", range(20))
def test_narrowing_takes_effect_at_once(seed):
    dice = random.Random(seed)
    puzzle, _ = generate(8, 8, seed=seed)
    beam = Beam(puzzle, 5000, seed)
    beam.step(dice.randrange(150_000))
    before, width = beam.placements_by_depth, dice.choice([1, 7, 200])
    beam.narrow(width)
    beam.step(10**9)
    checked_score(puzzle, beam)
    assert all(now - then <= width for now, then in zip(beam.placements_by_depth, before, strict=True))


def test_memory_is_at_most_180_bytes_for_a_unit_of_width():
    plan = make_plan(stand_in())
    assert all(bytes_needed(plan, width) <= 180 * width for width in (10**6, 10**7, MAX_WIDTH))
    width = widest(stand_in(), 10**9)
    assert bytes_needed(plan, width) <= 10**9 < bytes_needed(plan, width + 1)
    assert widest(plan, 1000) == 0


@pytest.mark.parametrize("width", [0, -1, MAX_WIDTH + 1])
def test_a_width_out_of_range_is_refused(width):
    with pytest.raises(InputError, match="width is from 1"):
        Beam(stand_in(), width, 0)
