"""A device's walker against the reference search and the cores."""

import random
from dataclasses import replace

import pytest
from gpu.walkers import EVERYTHING, finish, on_a_core, spend, tree_of, walker
from hypothesis import given, settings
from search.cases import AWKWARD, case_of, cases

from e2par.engines.batch.plan import plan_of
from e2par.engines.opencl import DeviceError
from e2par.puzzle.corners import corner_tiles
from e2par.puzzle.generate import generate
from e2par.puzzle.score import check_board
from e2par.search.trees import Anchor

pytest.importorskip("pyopencl")
from e2par.engines.gpu import epoch, pipeline
from e2par.engines.gpu import walker as walker_module
from e2par.engines.gpu.sizes import Sizes
from e2par.engines.gpu.structs import LAUNCHES

MEDIUM = tree_of(generate(5, 5, seed=2, frame_colours=3, inner_colours=4)[0])
ENDLESS = tree_of(generate(16, 16, seed=1)[0])


def assert_exact(case, state):
    tree = tree_of(case.puzzle, case.order)
    profile, solutions = on_a_core(tree)
    device = walker(tree, state)
    assert sorted(finish(device)) == solutions
    assert device.placements_by_depth == profile == list(case.tree.placements_by_depth)
    assert (device.solutions, device.held()) == (len(solutions), 0)
    assert len(device.best()) == device.worth == len(case.puzzle.tiles)


def limit(monkeypatch, state, **limits):
    monkeypatch.setattr(state.context, "device", state.context.device._replace(**limits))


def fix_ends(monkeypatch, cut, cap):
    """Whatever the jobs turn out to be."""
    monkeypatch.setattr(Sizes, "cut", lambda self, _: cut)
    monkeypatch.setattr(Sizes, "span", lambda *_: (cut, cap))
    monkeypatch.setattr(Sizes, "outgrown", lambda *_: False)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_puzzles_and_orders(state, name):
    assert_exact(case_of(AWKWARD[name]), state)


def test_any_puzzle_and_order_with_any_cut_and_cap(state, monkeypatch):
    @settings(max_examples=30)
    @given(cases)
    def check(case):
        rng, depths = random.Random(str(case.order)), max(case.plan.depths, 2)
        cut = rng.randrange(1, depths)
        fix_ends(monkeypatch, cut, rng.randint(cut + 1, depths))
        assert_exact(case, state)

    check()


def test_an_anchor_is_placed_only_on_its_cell(state):
    tree = replace(MEDIUM, anchor=Anchor(corner_tiles(MEDIUM.puzzle)[1], 24))
    expected, device = on_a_core(tree), walker(tree, state)
    found = sorted(finish(device))
    assert (device.placements_by_depth, found) == expected != on_a_core(MEDIUM)


def test_the_device_makes_most_placements_of_even_a_small_tree(state):
    for tree in tree_of(generate(4, 4, seed=1, frame_colours=2, inner_colours=4)[0]), MEDIUM:
        finish(device := walker(tree, state))
        assert device.offloaded > 0.9 * device.placements


def test_solutions_beyond_those_wanted_are_only_counted(state):
    case = case_of(AWKWARD["full batches"])
    device = walker(tree_of(case.puzzle, case.order), state)
    assert len(set(finish(device, wanted=5))) == 5
    assert device.solutions == len(case.tree.solutions)


@pytest.mark.parametrize("cap", [12, 16])
def test_buffers_that_overflow_drop_nothing(state, monkeypatch, cap):
    monkeypatch.setattr(pipeline.Capacities, "suiting", lambda _: pipeline.Capacities(ring=4, pool=1, deep=3))
    monkeypatch.setattr(walker_module, "WIND_UP_SECONDS", 1000)
    fix_ends(monkeypatch, 2, cap)
    tree = tree_of(generate(4, 4, seed=1, frame_colours=2, inner_colours=3)[0])
    expected, device = on_a_core(tree), walker(tree, state)
    found = sorted(finish(device))
    assert (device.placements_by_depth, found) == expected
    assert expected[0][cap - 1] > 30


@pytest.mark.parametrize("local_bytes", [6000, 2000])
def test_short_local_memory_gets_a_smaller_launch(state, monkeypatch, local_bytes):
    limit(monkeypatch, state, local_bytes=local_bytes)
    case = case_of(AWKWARD["long buckets"])
    fix_ends(monkeypatch, 2, case.plan.depths)
    assert_exact(case, state)
    assert sum(state.pipeline.geometry.local_bytes) < local_bytes


def test_a_gpus_large_groups_on_memory_that_starts_dirty(state, monkeypatch):
    context, allocate = state.context, state.context.buffer

    def dirty(size):
        buffer, queue = allocate(size), context.queue()
        context.cl.enqueue_copy(queue, buffer, random.Random(size).randbytes(size))
        queue.finish()
        return buffer

    def occupancy(self, geometry, count=pipeline.Pipeline._occupancy):
        return max(count(self, geometry), 5) if geometry.group_size == 192 else 0

    monkeypatch.setattr(context, "buffer", dirty)
    limit(monkeypatch, state, kind="gpu", units=1)
    monkeypatch.setattr(pipeline.Pipeline, "_occupancy", occupancy)
    monkeypatch.setattr(state, "pipeline", pipeline.Pipeline(context))
    expected, device = on_a_core(MEDIUM), walker(MEDIUM, state)
    found = sorted(finish(device))
    assert (device.placements_by_depth, found) == expected
    assert state.pipeline.geometry.group_size == 192 and device.offloaded > 0.9 * device.placements


def test_too_little_local_memory_is_refused(state, monkeypatch):
    limit(monkeypatch, state, local_bytes=300)
    with pytest.raises(DeviceError, match=r"has 300 bytes of local memory; this search needs [\d,]+"):
        finish(walker(MEDIUM, state))


def test_a_search_moves_between_a_device_and_a_core_at_any_pause_and_split(state):
    profile, solutions = on_a_core(MEDIUM)
    rng, parts, found = random.Random(1), [None], []
    made, taken_back, offloaded = [0] * len(profile), 0, 0
    while parts:
        part = parts.pop(rng.randrange(len(parts)))
        current = walker(MEDIUM, rng.choice([state, None]), part and part[0])
        before = current.placements_by_depth
        found += spend(current, rng.choice([50, 3000, sum(profile) // 20]))
        made = [
            n + now - then for n, now, then in zip(made, current.placements_by_depth, before, strict=True)
        ]
        taken_back += current.placements - sum(before) + (part[1] if part else 0) - current.held()
        offloaded += current.offloaded
        parts += [] if current.ended else current.split(rng.choice([1, 1, 2]))
    assert (made, sorted(found), taken_back) == (profile, solutions, sum(profile))
    assert 0.1 < offloaded / sum(profile) < 0.9


def test_a_cores_pending_moves_may_lie_below_the_cut_and_the_cap(state, monkeypatch):
    profile, solutions = on_a_core(MEDIUM)
    core = walker(MEDIUM)
    found = spend(core, sum(profile) // 2)
    while len(core.current()) < 18:
        found += spend(core, 1)
    fix_ends(monkeypatch, 5, 16)
    device = walker(MEDIUM, state, core.split(1)[0][0])
    found += finish(device)
    assert (device.placements_by_depth, sorted(found)) == (profile, solutions)


@pytest.mark.parametrize("budget", [1, 1000, 300_000])
def test_a_small_budget_is_not_overshot_wildly(state, budget):
    spend(device := walker(ENDLESS, state), budget)
    assert budget <= device.placements <= 2 * budget + epoch.OVERSHOOT


def test_the_best_board_comes_back_from_above_the_cap(state, monkeypatch):
    fix_ends(monkeypatch, 150, 256)
    spend(device := walker(ENDLESS, state), 300_000)
    assert len(device.best()) == device.worth == sum(map(bool, device.placements_by_depth)) > 160
    assert check_board(ENDLESS.puzzle, device.best()).mismatches == ()


def test_one_huge_job_among_small_ones_is_shared_among_the_work_items(state, monkeypatch):
    """The last corner tile's job is a quarter of the tree. A core's pending moves are the small ones."""
    profile, solutions = on_a_core(MEDIUM)
    core, bursts = walker(MEDIUM), []
    found = spend(core, sum(profile) * 5 // 8)
    fix_ends(monkeypatch, 1, 25)
    monkeypatch.setattr(state.pipeline.tuner, "rounds", 256)
    monkeypatch.setattr(state.pipeline.tuner, "learn", lambda *burst: bursts.append(burst))
    device = walker(MEDIUM, state, core.split(1)[0][0])
    found += finish(device)
    assert (device.placements_by_depth, sorted(found)) == (profile, solutions)
    assert device.offloaded > sum(profile) // 5
    assert 256 * LAUNCHES * len(bursts) < sum(profile) // 8  # one work-item makes a placement a round at most


def test_a_job_that_cannot_drain_is_undone_and_the_next_epoch_succeeds(state, monkeypatch):
    monkeypatch.setattr(walker_module, "WIND_UP_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        fix_ends(patch, 3, 256)
        device = walker(ENDLESS, state)
        while device.placements < 10 * epoch.SLICE:
            device.step(EVERYTHING)
        best = device.worth
        device.round_off()  # which waits for as long as it takes
        for _ in range(3):
            device.step(0)
        assert not device.paused
        device.wind_up()
        while not device.paused:  # the job would take longer than the universe has
            device.step(0)
    assert 0 < device.placements <= 2 * epoch.SLICE and not device.offloaded
    assert len(device.best()) >= best
    snapshot, counts = device.split(1)[0][0], device.placements_by_depth
    core = walker(ENDLESS)
    core.step(sum(counts), limit=sum(counts))
    assert core.placements_by_depth == counts

    monkeypatch.setattr(walker_module, "WIND_UP_SECONDS", 1000)
    spend(device := walker(ENDLESS, state, snapshot), 2_000_000)
    assert device.offloaded > 500_000


def test_counts_stay_exact_however_many_epochs_are_undone(state, monkeypatch):
    monkeypatch.setattr(walker_module, "WIND_UP_SECONDS", -1)
    monkeypatch.setattr(walker_module, "SLICE", 20_000)
    expected, undone = on_a_core(MEDIUM), 0
    for attempt in range(30):  # whether a step ends with jobs in flight is a matter of timing
        monkeypatch.setattr(walker_module, "STEP_SECONDS", 0.004 / (1 + attempt % 3))
        device, found = walker(MEDIUM, state), []
        while not device.ended:
            before = device.epoch
            device.step(EVERYTHING, wanted=10**6)
            found += device.found()
            undone += bool(before and device.paused and before.busy)
            device.wind_up()
        assert (device.placements_by_depth, sorted(found)) == expected
        if undone:
            break
    assert undone


def test_a_pass_at_its_limit_drops_its_jobs_and_is_never_exhausted(state, monkeypatch):
    fix_ends(monkeypatch, 1, 256)
    monkeypatch.setattr(Sizes, "learn", lambda *_, **__: None)
    state.sizes(plan_of(ENDLESS)).below[:] = 1  # so the host deals all four corners, and has nothing left
    device = walker(ENDLESS, state)
    while device.placements < 200_000 or not device.paused:
        device.step(EVERYTHING, limit=200_000)
    assert device.search.exhausted and not device.ended
    assert sum(device.placements_by_depth) == device.placements
    with pytest.raises(RuntimeError, match="leave out"):
        device.split(1)


def stuck_tree(fewest, most):
    """One whose first tiles leave none to fit above a clue, until about so many placements have been made."""
    puzzle, solution = generate(12, 12, seed=1, frame_colours=4)
    for seed in range(1000):
        tree = replace(tree_of(replace(puzzle, clues=(solution[26],))), seed=seed)
        core = walker(tree)
        while core.worth < 30 and core.placements < most:
            core.step(50_000)
        if fewest < core.placements and (core.placements >= most) == (fewest + 1 == most):
            return tree
    raise AssertionError("no seed gives one")


def test_a_search_stuck_above_the_cut_goes_to_the_device_too(state, monkeypatch):
    monkeypatch.setattr(epoch, "STUCK", 50_000)
    spend(device := walker(stuck_tree(2_999_999, 3_000_000), state), 1_500_000)
    assert device.worth < 30
    assert device.offloaded > 0.8 * device.placements


def test_a_stuck_search_gets_past_its_wall(state, monkeypatch):
    monkeypatch.setattr(epoch, "STUCK", 50_000)
    spend(device := walker(stuck_tree(300_000, 1_500_000), state), 3_000_000)
    assert device.worth > 80
