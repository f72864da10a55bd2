"""The beam's OpenCL kernel, against a simple exact search and against the beam of a core."""

import random
from dataclasses import replace

import pytest
from beam.test_beam import checked_score, finished, optimum, scrambled
from beam.test_optimum import HARD_ENDINGS, STRIP, pinned, tiny
from beam.test_sweeps import count_foreseen_lines, flank_losses

import e2par
from e2par.bench.workload import Entry
from e2par.engines.beam.odds import NAT
from e2par.engines.beam.plan import Plan, make_plan
from e2par.engines.beam.schedule import noise_for
from e2par.engines.beam.tuning import TUNED
from e2par.engines.gpu_beam import engine, launcher, search, sizes
from e2par.engines.gpu_beam.history import History
from e2par.engines.gpu_beam.search import DeviceBeam
from e2par.engines.gpu_beam.tables import tables_of
from e2par.engines.opencl import DeviceError
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import stand_in
from e2par.puzzle.model import GREY, SIDES, turned
from e2par.puzzle.tiles import upright
from e2par.workers.driver import Device

HARD = e2par.generate(10, 10, seed=1, clues=2)[0]
FORKED = e2par.generate(14, 14, seed=1, clues=2)[0]


def on_device(device, puzzle, width, seed=0, narrow_at=None, tuning=TUNED):
    beam = DeviceBeam(puzzle if isinstance(puzzle, Plan) else make_plan(puzzle, tuning), width, seed, device)
    while not beam.done:
        beam.step(1)
        if narrow_at and beam.progress > narrow_at:
            beam.narrow(20)
            narrow_at = None
    return beam


@pytest.mark.parametrize(
    ("columns", "rows", "holes"), [(2, 2, 4), (3, 2, 6), (3, 3, 9), (4, 3, 8), (7, 7, 4)]
)
def test_an_unlimited_width_finds_the_optimum(device, columns, rows, holes):
    for colours in (2, 4, 9):
        puzzle = scrambled(columns, rows, colours, holes, seed=colours)
        assert checked_score(puzzle, on_device(device, puzzle, 200_000)) == optimum(puzzle)


@pytest.mark.parametrize("seed", range(6))
def test_an_unlimited_width_makes_each_move_once_and_drops_each_repeat(device, seed):
    """Twins count as one tile. Nearly every move is a break, so the groups' lists of offers overflow."""
    puzzle = scrambled(5, 4, [2, 3, 9][seed % 3], 7, seed)
    plan, counts = make_plan(puzzle), []
    stock = tuple(sorted(upright(puzzle.tiles[tile.number - 1]) for tile in plan.tiles))
    boards, empty = [(stock, frozenset())], {step.cell for step in plan.steps}
    for depth, step in enumerate(plan.steps[:-1]):
        parents = set(boards) if any(line.first == depth for line in plan.lines) else boards
        around, boards = [puzzle.neighbour(step.cell, side) for side in SIDES], []
        empty.remove(step.cell)
        for stock, frontier in parents:
            for edges in {turned(tile, rotation) for tile in stock for rotation in range(4)}:
                if [colour == GREY for colour in edges] == [cell is None for cell in around]:
                    shown = {(around[side], side, edges[side]) for side in SIDES}
                    at, joins = stock.index(upright(edges)), frontier | shown
                    boards.append(
                        (stock[:at] + stock[at + 1 :], frozenset(j for j in joins if j[0] in empty))
                    )
        counts.append(len(boards))
    assert on_device(device, puzzle, 200_000).placements_by_depth[:-1] == counts


def test_the_best_board_is_not_lost_at_the_last_cell(device, monkeypatch):
    monkeypatch.setattr(search, "OPTIMISM", -20 * NAT)  # however poorly a break's gain is estimated
    for puzzle in (pinned(STRIP, corner_placements(STRIP)[19]), *map(tiny, HARD_ENDINGS)):
        score = checked_score(puzzle, on_device(device, puzzle, 200_000))
        assert score == optimum(puzzle, score)


@pytest.mark.parametrize("seed", range(8))
def test_any_puzzle_gets_a_full_board(device, seed):
    dice = random.Random(seed)
    columns, rows = dice.choice([(2, 20), (20, 2), (6, 5), (9, 8), (8, 8)])
    puzzle = scrambled(columns, rows, [1, 2, 5, 11][seed % 4], dice.randint(8, columns * rows), seed)
    width = dice.choice([1, 2, 30, 300])
    beam = on_device(device, puzzle, width, seed)
    checked_score(puzzle, beam)
    assert all(1 <= made <= sizes.room_for(width) for made in beam.placements_by_depth)


def test_the_board_depends_on_the_seed_and_not_on_the_order_of_work(device, monkeypatch):
    whole = on_device(device, HARD, 6000, seed=1)
    monkeypatch.setattr(launcher, "FIRST_LAUNCH", 700)
    monkeypatch.setattr(launcher, "GROUP", 8)
    monkeypatch.setattr(launcher, "LARGEST_FILL", 1000)
    pieces = on_device(device, HARD, 6000, seed=1)
    assert (pieces.board(), pieces.placements_by_depth) == (whole.board(), whole.placements_by_depth)
    assert on_device(device, HARD, 100, seed=1).board() != on_device(device, HARD, 100, seed=2).board()


def test_it_scores_as_a_core_does_and_fills_its_width(device):
    beams = [on_device(device, stand_in(), 1500, seed) for seed in range(3)]
    cores = [finished(stand_in(), 1500, seed) for seed in range(3)]
    assert sum(checked_score(stand_in(), beam) for beam in beams) >= sum(core.score for core in cores) - 7
    planned = make_plan(stand_in()).placements(1500)
    assert all(0.9 < sum(beam.placements_by_depth) / planned < 1.05 for beam in beams)


@pytest.mark.parametrize(("columns", "rows", "colours"), [(2, 40, 40), (10, 10, 30)])
def test_it_fills_its_width_where_breaks_are_common(device, monkeypatch, columns, rows, colours):
    monkeypatch.setattr(search, "OPTIMISM", 0)  # however poorly their ranks are estimated
    puzzle = scrambled(columns, rows, colours, columns * rows, seed=1)
    made = on_device(device, puzzle, 300).placements_by_depth
    assert 0.95 < sum(made) / make_plan(puzzle).placements(300) < 1.05


def test_narrowing_scales_every_level(device):
    beam = DeviceBeam(plan := make_plan(HARD), 2000, 0, device)
    beam.narrow(1000)
    while not beam.done:
        beam.step(1)
    assert 0.95 < sum(beam.placements_by_depth) / plan.placements(1000) < 1.05


def test_a_handicap_the_wrong_way_hurts_it_as_it_does_a_core(device):
    """It then hoards scarce colours."""
    right, wrong = (TUNED._replace(handicap=((0, weight),)) for weight in (2, -30))
    losses = [
        sum(run(right, seed).score - run(wrong, seed).score for seed in range(3)) / 3
        for run in (
            lambda tuning, seed: on_device(device, stand_in(), 400, seed, tuning=tuning),
            lambda tuning, seed: finished(make_plan(stand_in(), tuning), 400, seed),
        )
    ]
    assert min(losses) > 3


def test_a_flank_the_wrong_way_hurts_it_as_it_does_a_core(device):
    swept, joined = flank_losses(lambda plan, seed: on_device(device, plan, 400, seed).score, 10)
    assert swept > 1.5 and joined > 0.4


def test_a_full_boards_promise_is_its_breaks_and_noise_however_the_credits_changed(device, monkeypatch):
    plan, finish, boards = make_plan(FORKED), DeviceBeam._take_finalists, []

    def spy(beam):
        boards.extend(beam._device.boards(beam._count))
        return finish(beam)

    monkeypatch.setattr(DeviceBeam, "_take_finalists", spy)
    on_device(device, FORKED, 50)
    first, odds = plan.stages[0].credits, plan.odds
    assert any(first) and first != plan.stages[-1].credits
    credits = [
        sum(w * each[tally] for w, each in zip(first, odds.credits, strict=True)) for tally in plan.tallies
    ]
    start = sum(odds.ways[tally] for tally in plan.tallies) + sum(credit // NAT for credit in credits)
    noises = [-start - int(board["promise"]) - plan.price * int(board["breaks"]) for board in boards]
    assert 0 < min(noises) <= max(noises) < sum(sum(stage.noises) for stage in plan.stages)


def test_a_beam_of_one_sees_to_the_end_of_its_line(device, monkeypatch):
    def beam_of_one(plan):
        beam = DeviceBeam(plan, 1, 0, device)
        while not beam.done:
            beam.step(1)
        return beam

    assert count_foreseen_lines(beam_of_one) > 15


def test_a_line_of_many_labels_is_still_solved(device):
    """More than a sweep has lanes for."""
    puzzle, solution = e2par.generate(16, 16, frame_colours=20, inner_colours=40, seed=2)
    assert on_device(device, replace(puzzle, clues=solution[:20]), 200).score == 480


def test_thinning_the_history_changes_no_board(device, monkeypatch):
    histories, boards = [History(0), History(10**9)], []
    for history in histories:
        monkeypatch.setattr(search, "History", lambda _, history=history: history)
        boards.append(on_device(device, FORKED, 2000).finalists())
    thinned, whole = (sum(map(len, history._layers)) for history in histories)
    assert boards[0] == boards[1] and 5 * thinned < whole


def test_a_narrowed_pass_still_gives_a_full_board(device, monkeypatch):
    monkeypatch.setattr(search, "STEP_SECONDS", 1e-4)
    beam = on_device(device, HARD, 3000, narrow_at=0.2)
    checked_score(HARD, beam)
    assert max(beam.placements_by_depth) > 1000 > 100 > max(beam.placements_by_depth[-30:])


def test_both_tails_give_finalists_and_start_from_the_same_boards(device, monkeypatch):
    plan, expand, starts, firsts = replace(make_plan(FORKED), finalists=100), DeviceBeam._expand, [], set()

    def spy(beam):
        if beam._depth == plan.fork:
            starts.append(beam._device.boards(beam._count).tobytes())
            firsts.update(beam._finalists)
        return expand(beam)

    monkeypatch.setattr(DeviceBeam, "_expand", spy)
    both = set(on_device(device, plan, 3000).finalists())
    assert len(starts) == 2 and starts[0] == starts[1]
    assert both & firsts and both - firsts


@pytest.mark.parametrize("narrow_at", [0.5, 0.7, 0.9])
def test_it_can_be_narrowed_in_either_tail(device, monkeypatch, narrow_at):
    monkeypatch.setattr(search, "STEP_SECONDS", 1e-4)
    beam = on_device(device, FORKED, 3000, narrow_at=narrow_at)
    checked_score(FORKED, beam)
    assert sum(beam.placements_by_depth) < (narrow_at + 0.05) * make_plan(FORKED).placements(3000)


def test_a_false_board_blames_the_device(device, monkeypatch):
    monkeypatch.setattr(search.History, "moves", lambda *_: [0] * 98)
    with pytest.raises(DeviceError, match="fails its recheck"):
        on_device(device, HARD, 10)


def test_a_survey_stays_within_the_tallies_of_a_label_that_only_a_clue_has():
    puzzle, solution = e2par.generate(8, 8, seed=1)
    clue = next(clue for clue in solution if (clue.column, clue.row) == (1, 1))
    tiles = [tuple(c and 60 for c in t) if n == clue.tile else t for n, t in enumerate(puzzle.tiles, 1)]
    plan = make_plan(replace(puzzle, tiles=tuple(tiles), clues=(clue,)))
    tables = tables_of(plan)
    assert (tables.root["tallies"] + tables.arrays["changes"]).min() >= 0


def test_the_widest_beam_fits_with_both_its_tails():
    plan = make_plan(FORKED, TUNED._replace(breadth=((0, 2),)))
    for room in (*range(520, 600), *range(9000, 9040)):
        width = sizes.widest(plan, 1 << 40, 4 * room * sizes.board_bytes(plan))
        assert room - 24 < search._room_of(plan, search._widths_of(plan, width)) <= room


def test_the_coordinator_knows_a_boards_size():
    for puzzle in (HARD, stand_in(), scrambled(16, 16, 63, 256, 1)):
        plan = make_plan(puzzle)
        assert tables_of(plan).root.itemsize == sizes.board_bytes(plan)


def test_a_run_shares_its_passes_with_cores_and_keeps_them_apart(device):
    options = {"goal": "score", "width": 50, "seed": 1, "corners": [1, 2]}
    alone = e2par.sweep(HARD, devices=[device], workers=0, passes=2, **options)
    assert alone.devices[0].placements == alone.placements and alone.passes == 4
    assert len(e2par.kept_boards(alone)) > 4 and e2par.compare_corners(alone.run).forecast
    record = e2par.read_run(e2par.resume(alone.run, passes=3, workers=1, gpu=False).run)
    passes = {walk.engine: sum(tally.values()) for walk, tally in record.summary.passes_by_walk.items()}
    assert passes == {"gpu_beam": 4, "beam": 2} and list(record.summary.agendas) == ["beam"]
    with pytest.raises(e2par.InputError, match="the widest that fits"):
        e2par.sweep(HARD, devices=[device], workers=0, memory="400M", **options | {"width": 1e8})


@pytest.mark.parametrize(("card", "host", "cured"), [(1 << 20, "1G", False), (1 << 40, "400M", True)])
def test_more_memory_is_advised_only_where_it_would_help(device, monkeypatch, card, host, cured):
    monkeypatch.setattr(engine, "widest", lambda plan, memory, _: sizes.widest(plan, memory, card))
    with pytest.raises(e2par.InputError, match="the widest that fits") as refusal:
        e2par.solve(HARD, goal="score", devices=[device], workers=0, memory=host, width=1e7)
    assert ("more --memory" in str(refusal.value)) == cured != ("device's buffers" in str(refusal.value))


def test_a_rotation_that_repeats_another_is_no_move(device):
    puzzle = scrambled(4, 4, 1, 16, seed=1)
    assert on_device(device, puzzle, 100).placements_by_depth == [1] * 16


def test_a_late_pass_gets_more_noise(device):
    number, width = 2**40, 300
    walker = Entry("score", "portable", Device(device, "", 0)).start(HARD, number, width)
    while not walker.ended:
        walker.step(0)
    seed, noisier = (width << 20) + number, TUNED._replace(noise=noise_for(TUNED, number, width))
    assert walker.best() == on_device(device, HARD, width, seed, tuning=noisier).board()
    assert walker.best() != on_device(device, HARD, width, seed).board()
