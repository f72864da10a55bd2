"""The walk depends on the plan, the seed and the width alone."""

import random
from collections import Counter
from hashlib import sha256
from statistics import mean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st
from search.cases import (
    AWKWARD,
    EVERYTHING,
    case_of,
    cases,
    fewer,
    finish,
    hopeless_plan,
    kernels,
    seeds,
    stepped,
    widths,
)

from e2par._core import KERNELS, MAX_WIDTH, SAMPLE_WIDTH, SEARCH_VERSION, Search
from e2par.engines.batch.plan import Plan, search_for
from e2par.puzzle.generate import generate, stand_in
from e2par.search.order import scan

# Stored runs depend on the walk. Never edit an entry: raise SEARCH_VERSION, and add one.
SIGNATURES = {1: "2540b6c12082f265"}


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_walk_changes_only_with_the_search_version(kernel):
    plans = [Plan(stand_in(), scan(stand_in(), order)) for order in ("rows", "columns-bottom-right")]
    loose = generate(6, 5, seed=1, frame_colours=1, inner_colours=2)[0]
    digest = sha256()
    for plan in [*plans, Plan(loose, scan(loose, "rows"))]:
        for seed, width, keep_first in ((None, 1, False), (7, MAX_WIDTH, False), (2**53 - 1, 64, True)):
            search = Search(plan, seed, kernel, width, keep_first)
            search.step(5000 if width == 1 else 1_000_000)
            digest.update(repr((search.fingerprint, search.snapshot(), search.best_path())).encode())
    # Far enough for the shallow depths' share of the placements to limit their width.
    digest.update(repr(stepped(plans[0], 3, kernel, 30_000_000).snapshot()).encode())
    assert digest.hexdigest()[:16] == SIGNATURES[SEARCH_VERSION]


@pytest.mark.parametrize("name", AWKWARD)
def test_every_kernel_takes_the_same_walk(name):
    plan = hopeless_plan(AWKWARD[name])
    searches = [Search(plan, 4, kernel) for kernel in KERNELS]
    for budget in (1, 50, 3000, 100_000, 400_000):
        states = [(s.step(budget), s.snapshot(), s.best_path(), s.current_path()) for s in searches]
        assert states == states[:1] * len(searches)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("size", "clues", "order"), [(16, 0, "rows"), (16, 5, "columns"), (9, 1, "rows-top-right")]
)
def test_thinning_the_tables_never_changes_the_walk(kernel, size, clues, order):
    """No batch lives long enough to be thinned for in a search that is restored this often."""
    puzzle = generate(size, size, seed=2, clues=clues)[0]
    plan, total = Plan(puzzle, scan(puzzle, order)), 12_000_000
    thinned, whole = Search(plan, 5, kernel), Search(plan, 5, KERNELS[0])
    thinned.step(total)
    while whole.placements < thinned.placements:
        whole.step(min(200_000, thinned.placements - whole.placements))
        whole.restore(*whole.snapshot())
    assert thinned.placements >= total
    assert whole.snapshot() == thinned.snapshot()


@pytest.mark.parametrize("name", AWKWARD)
def test_pauses_never_change_the_walk(name):
    plan, rng = hopeless_plan(AWKWARD[name]), random.Random(name)
    search = Search(plan, 9, KERNELS[0])
    for _ in range(300):
        budget = rng.choice([0, 1, 2, 7, 61, 997, 4099])
        made = search.step(budget)
        assert made < budget + MAX_WIDTH
        assert made or not budget or search.exhausted
        if rng.random() < 0.05:  # these borrow the spare buffers
            search.snapshot()
            search.sample(0)
    assert search.snapshot() == stepped(plan, 9, KERNELS[0], search.placements).snapshot()


@pytest.mark.parametrize("limit", [1, 2, 97, 1023, 1025, 54_321, 300_007])
def test_a_pass_stops_at_exactly_its_limit_however_it_is_paused(limit):
    plan = hopeless_plan(AWKWARD["256 tiles, 63 colours"])
    straight, paused = Search(plan, 1, KERNELS[0]), Search(plan, 1, KERNELS[-1])
    assert straight.step(EVERYTHING, limit) == limit == sum(straight.placements_by_depth)
    while paused.step(331, limit):
        pass
    assert paused.snapshot() == straight.snapshot()


@fewer
@given(cases, seeds, kernels, widths, st.randoms(use_true_random=True))
def test_odd_limits_and_few_wanted_solutions_lose_nothing(case, seed, kernel, width, rng):
    search, paths = Search(case.plan, seed, kernel, width), []
    while not search.exhausted:
        limit, wanted = search.placements + rng.randint(1, 40), rng.randint(1, 5)
        search.step(rng.randint(1, 60), limit, wanted)
        assert search.placements <= limit and len(search.found()) <= wanted
        paths += search.found()
    assert search.placements_by_depth == case.tree.placements_by_depth
    assert paths == finish(Search(case.plan, seed, kernel, width=1))


@fewer
@given(cases, kernels, widths, st.lists(st.integers(1, 200), min_size=1, max_size=6))
def test_held_counts_the_placements_that_pending_moves_descend_from(case, kernel, width, budgets):
    """Unshuffled, each depth's placements come in the reference's order, so counts tell which were made."""
    by_depth = [[path for path in case.tree.paths if len(path) == n + 1] for n in range(case.plan.depths)]
    search = Search(case.plan, None, kernel, width)
    for budget in [0, *budgets, EVERYTHING]:
        search.step(budget)
        counts = search.placements_by_depth
        made = {()}.union(*(paths[:count] for paths, count in zip(by_depth, counts, strict=True)))
        pending = [path for path in case.tree.paths if path not in made and path[:-1] in made]
        assert search.held() == len({path[:n] for path in pending for n in range(1, len(path))})


def test_seeds_shuffle_the_candidates_evenly():
    plan = hopeless_plan(AWKWARD["2x2"])
    search, firsts, kept = Search(plan, 0, KERNELS[0]), Counter(), set()
    for seed in range(2000):
        search.begin(plan, seed, KERNELS[0])
        search.step(1)
        firsts[search.best_path()[0][0]] += 1
        search.begin(plan, seed, KERNELS[0], keep_first=True)
        search.step(1)
        kept.add(search.best_path()[0][0])
    assert sorted(firsts) == [0, 1, 2, 3] and all(420 < n < 580 for n in firsts.values())
    assert kept == {0}


@fewer
@given(cases, kernels)
def test_a_sample_of_a_narrow_tree_is_its_count(case, kernel):
    assert search_for(case.plan, None, kernel).sample(0) == case.tree.placements_by_depth


def test_samples_are_unbiased_at_every_depth():
    case = case_of(AWKWARD["full batches"])
    search, estimates = Search(case.plan, None, KERNELS[0]), []
    for seed in range(600):
        weight, widths = 1, []
        for moves in search.sample(seed):
            widths.append(weight * moves)
            weight *= max(1, moves / SAMPLE_WIDTH)
        estimates.append(widths)
    assert len(set(map(tuple, estimates))) > 100
    for count, values in zip(case.tree.placements_by_depth, zip(*estimates, strict=True), strict=True):
        assert abs(mean(values) - count) <= 4 * stdev(values) / len(values) ** 0.5 + 1e-6
    assert len({tuple(search_for(case.plan, None, kernel).sample(1)) for kernel in KERNELS}) == 1
