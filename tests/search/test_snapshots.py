"""Snapshots and splits."""

import random
from itertools import cycle
from operator import add, sub

import pytest
from hypothesis import given
from hypothesis import strategies as st
from search.cases import AWKWARD, boards, case_of, cases, fewer, hopeless_plan, seeds, stepped, widths
from search.fuzz_snapshots import fuzz

from e2par._core import KERNELS, MAX_WIDTH, Search
from e2par.engines.batch.plan import Plan
from e2par.engines.batch.snapshot import SnapshotError, restore, snapshot, split
from e2par.puzzle.corners import corner_placements
from e2par.puzzle.generate import stand_in
from e2par.puzzle.soundness import pinned
from e2par.search.order import scan


@pytest.mark.parametrize("name", AWKWARD)
def test_kernels_resume_each_others_snapshots_on_the_same_walk(name):
    plan, rng = hopeless_plan(AWKWARD[name]), random.Random(name)
    straight = Search(plan, 6, KERNELS[0])
    resumed, data = Search(plan, 6, KERNELS[0]), snapshot(straight)
    for kernel, _ in zip(cycle(KERNELS), range(18)):
        resumed.begin(plan, 6, kernel)
        restore(resumed, data)
        assert snapshot(resumed) == data
        budget = rng.choice([1, 13, 1001, 50_021])
        assert resumed.step(budget) == straight.step(budget)
        data = snapshot(resumed)
        assert data == snapshot(straight)
        assert (resumed.held(), resumed.deepest) == (straight.held(), straight.deepest)


def search_in_parts(case, seed, width, rng, longest_step):
    """Step and split parts at random, as a run does, checking the books at each turn."""
    search = Search(case.plan, seed, KERNELS[0], width)
    parts, counts, paths, splits = [(snapshot(search), 0)], [0] * case.plan.depths, [], 0
    while parts:
        data, held = parts.pop(rng.randrange(len(parts)))
        search.begin(case.plan, seed, rng.choice(KERNELS), width)
        restore(search, data)
        assert search.held() == held
        before = search.placements_by_depth
        made = search.step(rng.randint(1, longest_step), wanted=MAX_WIDTH)
        assert 0 <= search.held() <= held + made  # backtracks never fall
        counts = list(map(add, counts, map(sub, search.placements_by_depth, before)))
        paths += search.found()
        if search.exhausted:
            assert search.held() == 0
            continue
        held, pieces = search.held(), rng.choice([1, 2, 3, 9]) if splits < 60 else 1
        cut = split(search, pieces)
        assert 1 <= len(cut) <= pieces and sum(share for _, share in cut) == held
        parts += cut
        splits += len(cut) - 1
    assert counts == case.tree.placements_by_depth
    assert boards(case.plan, paths) == case.tree.solutions


@fewer
@given(cases, seeds, widths, st.randoms(use_true_random=True))
def test_splits_are_disjoint_and_complete(case, seed, width, rng):
    search_in_parts(case, seed, width, rng, longest_step=150)


@pytest.mark.parametrize("name", AWKWARD)
def test_splits_of_awkward_puzzles(name):
    case = case_of(AWKWARD[name])
    search_in_parts(case, 1, MAX_WIDTH, random.Random(name), longest_step=1 + len(case.tree.paths) // 10)


@fewer
@given(cases, widths, st.integers(0, 60))
def test_a_split_ends_at_one_pending_move_to_a_part_and_each_ancestor_in_one(case, width, budget):
    search = stepped(case.plan, None, KERNELS[0], budget, width)
    left, made = search.placements_by_depth, {()}
    for path in case.tree.paths:
        if left[len(path) - 1]:
            left[len(path) - 1] -= 1
            made.add(path)
    pending = [path for path in case.tree.paths if path not in made and path[:-1] in made]
    shares, parents = 0, []
    for data, held in split(search, 10**6) if pending else []:
        restore(search, data)
        parents.append(tuple(search.current_path()))
        assert search.held() == held <= len(parents[-1])
        shares += held
    assert sorted(parents) == sorted(path[:-1] for path in pending)
    assert shares == len({path[:n] for path in pending for n in range(1, len(path))})


@pytest.mark.parametrize("name", ["long buckets", "128x2", "256 tiles, random order"])
def test_the_search_that_gives_work_away_goes_on_as_its_snapshot_would(name):
    plan = hopeless_plan(AWKWARD[name])
    giver, twin = Search(plan, 2, KERNELS[0]), Search(plan, 2, KERNELS[0])
    for _ in range(40):
        giver.step(500)
        giver.split()
        twin.restore(*giver.snapshot())
        assert giver.step(500) == twin.step(500)
        assert giver.snapshot() == twin.snapshot()


def test_snapshots_of_an_official_size_puzzle_stay_small():
    puzzle = pinned(stand_in(), corner_placements(stand_in())[0].clues)
    search = Search(Plan(puzzle, scan(puzzle, "rows")), 1, KERNELS[0])
    for _ in range(20):
        assert search.step(5_000_000) >= 5_000_000
        assert len(snapshot(search)) < 20_000


def test_damage_and_other_searches_are_refused():
    plan = hopeless_plan(AWKWARD["full batches"])
    search = stepped(plan, 1, KERNELS[0], 5000)
    data = snapshot(search)
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]):
            with pytest.raises(SnapshotError):
                restore(search, damaged)
    for other in (Search(plan, 2, KERNELS[0]), Search(hopeless_plan(AWKWARD["one colour"]), 1, KERNELS[0])):
        with pytest.raises(SnapshotError, match="another puzzle, order, seed"):
            restore(other, data)
    with pytest.raises(SnapshotError, match="batch is out of range"):
        restore(Search(plan, 1, KERNELS[0], width=1), data)


def test_forged_snapshots_are_refused_or_harmless():
    outcomes = fuzz(1000, seed=1)
    assert outcomes["accepted"] > 50 and outcomes["the snapshot is damaged: a level lacks moves"] > 10
