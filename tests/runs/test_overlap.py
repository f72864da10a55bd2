"""However work is sharded, stopped, merged, resumed and listed, `merge` and `stats` count it once."""

from itertools import product
from pathlib import Path
from random import Random

import pytest
from runs.support import ENDLESS, MEDIUM, SMALL, plain_search, plain_sweep, saved_solutions

import e2par
from e2par.folder.reading import summarise
from e2par.runs.merging import merged
from e2par.runs.work import Work, overlap
from e2par.search.trees import Share
from e2par.search.walk import Walk

pytestmark = pytest.mark.usefixtures("inline")

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "format-2"


@pytest.fixture(autouse=True)
def _few_pieces(monkeypatch):
    monkeypatch.setattr("e2par.runs.sharding.MAX_PIECES", 8)


def totals(corners):
    return {c.id: (c.placements_by_depth, c.backtracks, c.solutions) for c in corners}


def agreed(runs, random=None):
    """The merge's summary, which `stats` agrees with, also in another sequence and with runs listed twice."""
    listed = [e2par.read_run(run) for run in runs]
    summary = summarise(merged(listed), Path(), ())
    again = listed * 2
    (random or Random(0)).shuffle(again)
    assert totals(summarise(merged(again), Path(), ()).corners) == totals(summary.corners)
    for each in (listed, again):
        comparison = e2par.compare_corners(each, repeats=0)
        assert totals(comparison.corners).items() <= totals(summary.corners).items()
        exhausted = {c.id for c in summary.corners if c.status == "exhausted"}
        assert all(c.exhausted == (c.id in exhausted) for c in comparison.corners)
        assert sum(walk["passes"] for walk in comparison.to_json()["walks"]) == summary.passes
    return summary


def history(random, start, go_on, steps):
    """Folders of runs that were started, merged, or copied and resumed, at random."""
    runs = [start(), start()]
    for _ in range(steps):
        if (choice := random.random()) < 0.3:
            runs.append(start())
        elif choice < 0.6:
            runs.append(e2par.merge(random.sample(runs, 2)).run)
        else:
            e2par.back_up(random.choice(runs), copy := Path(f"copy-{len(runs)}"))
            runs.append(go_on(copy))
    return runs


@pytest.mark.parametrize("seed", range(8))
def test_any_history_of_an_exhaustive_search_finishes_with_exact_counts(seed):
    random, by_corner, symmetry, of = Random(seed), *[seed >> bit & 1 for bit in (0, 1)], 1 + 2 * (seed >> 2)
    exact = plain_sweep(SMALL) if by_corner else {1: plain_search(SMALL)}
    size = max(sum(each.by_depth) for each in exact.values())

    def start():
        options = {"shard": (random.randint(1, of), of), "seed": random.randrange(2) if of == 1 else 4}
        options |= {"corners": random.sample(range(1, 25), 12)} if by_corner else {}
        options |= {"placements": random.randint(1, size // of), "symmetry": bool(symmetry)}
        return (e2par.sweep if by_corner else e2par.solve)(SMALL, find_all=True, order="rows", **options).run

    runs = history(random, start, lambda run: e2par.resume(run, placements=random.randint(1, size)).run, 4)
    found = {board for run in runs for board in saved_solutions(run)}
    summary, joined = agreed(runs, random), e2par.merge(runs)
    assert found <= set(saved_solutions(joined.run)) and joined.solutions == len(saved_solutions(joined.run))
    assert totals(e2par.read_run(joined.run).summary.corners) == totals(summary.corners)
    finished = e2par.resume(joined.run, placements=1e9, workers=2)
    assert finished.status == "exhausted"
    assert sorted(saved_solutions(finished.run)) == sorted(b for e in exact.values() for b in e.solutions)
    for early, corner in zip(summary.corners, finished.corners, strict=True):
        assert early.solutions <= corner.solutions == len(exact[corner.id].solutions)
        assert symmetry or corner.placements_by_depth == exact[corner.id].by_depth
        assert early.status != "exhausted" or totals([early]) == totals([corner])
    after = agreed([*runs, finished.run], random)
    assert (after.status, after.solutions) == ("exhausted", finished.solutions)


@pytest.mark.parametrize("seed", range(6))
def test_any_history_of_shards_in_passes_counts_each_pass_once(seed):
    random = Random(seed)

    def start():
        shard = random.choice(["1/3", "2/3", "3/3"])
        options = {"seed": random.randrange(2), "placements": random.randint(100, 900), "shard": shard}
        return e2par.solve(ENDLESS, restart=200, **options).run

    def go_on(run):
        return e2par.resume(run, placements=e2par.read_run(run).summary.placements + 500).run

    runs = history(random, start, go_on, 6)
    every = {one for run in runs for one in e2par.read_run(run).passes}
    joined = e2par.merge(runs)
    assert agreed(runs, random).passes == len(every) == len({one.seed for one in every})
    assert e2par.read_run(joined.run).passes == tuple(sorted(every))
    staged = e2par.merge([e2par.merge(runs[::2]).run, e2par.merge(runs[1::2]).run])
    assert totals(staged.corners) == totals(joined.corners)


def test_a_merge_that_is_resumed_repeats_nothing_of_a_shard_that_goes_on():
    options = {"goal": "score", "width": 4, "passes": 2, "seed": 5}
    one, two, three = (e2par.solve(ENDLESS, shard=(n, 3), **options).run for n in (1, 2, 3))
    both = e2par.merge([one, two]).run
    assert agreed([both, three]).passes == agreed([one, two, three]).passes == 6
    assert e2par.resume(both, passes=7).passes == 7 and e2par.resume(two, passes=5).passes == 5
    assert agreed([both, two, three]).passes == 7 + 3 + 2


def test_runs_of_one_seed_overlap_just_where_their_pass_numbers_do():
    walk = Walk("beam", 1, complete=False)
    shards = [(number, of) for of in range(1, 7) for number in range(1, of + 1)]
    for pair in product(shards, repeat=2):
        one, other = (set(range(number - 1, 60, of)) for number, of in pair)
        work = (Work(1, walk, Share(7, frozenset([number]), of)) for number, of in pair)
        assert overlap(*work) == bool(one & other)

    def run(shard, passes=2):
        return e2par.solve(ENDLESS, goal="score", width=4, passes=passes, seed=5, shard=shard).run

    assert agreed([run(None, 3), run("1/3"), run("2/3"), run("3/3")]).passes == 6
    assert agreed([run("1/2"), run("2/4")]).passes == 4


def test_stats_takes_the_furthest_dealing_of_a_tree_and_never_mixes_two():
    def run(shard, seed):
        return e2par.solve(MEDIUM, find_all=True, symmetry=False, order="rows", shard=shard, seed=seed)

    halves, others = [run("1/2", 1), run("2/2", 1)], [run("2/2", 2), run("2/3", 1)]
    (mixed,) = e2par.compare_corners([each.run for each in (halves[0], *others)]).corners
    assert not mixed.exhausted and mixed.placements == max(each.placements for each in (halves[0], *others))
    (whole,) = e2par.compare_corners([each.run for each in (*others, *halves)]).corners
    exact = plain_search(MEDIUM)
    assert whole.exhausted and whole.placements_by_depth == exact.by_depth
    assert whole.solutions == len(exact.solutions)


def test_shards_in_passes_take_seeds_of_their_own_and_merge_whatever_their_widths():
    def campaign():
        return [e2par.solve(ENDLESS, goal="score", passes=1, shard=(n, 2), width=n) for n in (1, 2)]

    joined = e2par.merge([each.run for each in (*campaign(), *campaign())])
    assert joined.passes == 4 and len(joined.passes_by_walk) == 2 and joined.settings.width is None
    restarts = [e2par.solve(ENDLESS, restart=10, placements=10, shard="1/2").run for _ in range(2)]
    assert agreed(restarts).passes == 2
    assert e2par.solve(SMALL, shard="1/2").settings.seed == 0


def test_a_pass_that_covered_the_tree_leaves_out_all_unfinished_ones():
    barren = next(corner for corner, exact in plain_sweep(MEDIUM).items() if not exact.solutions)
    options = {"corners": [barren], "order": "rows", "restart": 10**9}
    runs = [e2par.sweep(MEDIUM, placements=budget, **options).run for budget in (5, 10**9, 10**9)]
    corner = agreed(runs).corners[barren - 1]
    assert (corner.status, corner.placements_by_depth) == ("exhausted", plain_sweep(MEDIUM)[barren].by_depth)


def test_a_merge_of_format_2_stands_for_the_shards_that_it_holds():
    shards = [FORMAT_2 / f"score-shard-{number}" for number in (1, 2, 3)]
    both = e2par.read_run(FORMAT_2 / "score-merged").summary
    assert agreed([*shards, both.run]).passes == both.passes + e2par.read_run(shards[2]).summary.passes
    e2par.merge([FORMAT_2 / name for name in ("merged", "shard-1", "shard-2", "shard-3")], out="all")
    finished = e2par.resume("all", placements=1e12)
    exact = plain_sweep(finished.puzzle, finished.settings.cells)
    assert [c.solutions for c in finished.corners] == [len(each.solutions) for each in exact.values()]
    assert all(c.derived_from or c.placements_by_depth == exact[c.id].by_depth for c in finished.corners)
