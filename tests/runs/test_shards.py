"""Shards and corner subsets, and merging them."""

from dataclasses import replace
from pathlib import Path

import pytest
from runs.support import ENDLESS, MEDIUM, SMALL, counts, e2par_json, e2par_run, puzzle_file, saved_solutions

import e2par

pytestmark = pytest.mark.usefixtures("inline")

OBLONG = e2par.generate(5, 3, seed=3, frame_colours=2, inner_colours=3)[0]
TINY = e2par.generate(2, 2, seed=1)[0]


def shards(search, puzzle, of, **options):
    return [search(puzzle, shard=(number, of), **options) for number in range(1, of + 1)]


def merge(summaries):
    return e2par.merge([summary.run for summary in summaries])


def assert_same(merged, whole):
    assert merged.status == whole.status and counts(merged) == counts(whole)
    assert sorted(saved_solutions(merged.run)) == sorted(saved_solutions(whole.run))
    assert len(merged.solution_files) == len(whole.solution_files)
    assert counts(e2par.read_run(merged.run).summary) == counts(whole)


@pytest.mark.parametrize(
    ("search", "puzzle", "symmetry"),
    [
        (e2par.sweep, SMALL, True),
        (e2par.sweep, TINY, False),
        (e2par.solve, MEDIUM, False),
        (e2par.solve, OBLONG, True),
    ],
)
def test_shards_merge_to_the_unsharded_counts(search, puzzle, symmetry):
    options = {"find_all": True, "symmetry": symmetry, "seed": 5}
    parts, whole = shards(search, puzzle, 3, **options), search(puzzle, **options)
    assert sum(part.placements for part in parts) == whole.placements
    assert sum(part.solutions for part in parts) == whole.solutions
    assert_same(merge(parts), whole)


def test_seven_shards_of_owens_6x6_are_fair_and_give_the_published_counts(reference_data):
    puzzle = e2par.load_puzzle(reference_data / "puzzles/owen_06x06.txt")
    options = {"find_all": True, "order": "rows", "symmetry": False}
    parts = shards(e2par.solve, puzzle, 7, **options)
    merged = merge(parts)
    assert (merged.status, merged.placements, merged.solutions) == ("exhausted", 69_284_103, 260)
    assert merged.placements_by_depth == e2par.solve(puzzle, **options).placements_by_depth
    assert all(0.8 < 7 * part.placements / merged.placements < 1.2 for part in parts)


def test_what_is_missing_is_left_to_search_and_no_part_counts_twice():
    options = {"find_all": True, "symmetry": False}
    whole = e2par.solve(MEDIUM, seed=0, **options)
    one, two, three = shards(e2par.solve, MEDIUM, 3, **options)
    begun = e2par.solve(MEDIUM, shard="2/3", placements=5000, **options)
    assert begun.status == "stopped" and 0 <= begun.backtracks <= begun.placements
    short = merge([one, one, begun, two])
    assert (short.status, short.placements) == ("stopped", one.placements + two.placements)
    assert_same(merge([short, three, two]), whole)
    assert_same(e2par.resume(short.run), whole)
    unfinished = merge([one, begun, three])
    assert unfinished.status == "stopped"
    assert_same(merge([unfinished, two]), whole)
    assert_same(e2par.resume(unfinished.run, workers=3), whole)


@pytest.mark.parametrize("symmetry", [False, True])
def test_corner_subsets_merge_whatever_their_seeds(symmetry):
    options = {"find_all": True, "symmetry": symmetry}
    whole = e2par.sweep(SMALL, **options)
    subsets = [e2par.sweep(SMALL, corners=corners, **options) for corners in ("9-16", "15-24", "1-2")]
    short = merge(subsets[2:])
    assert short.status == "stopped" and len(short.corners) == 24
    for merged in (e2par.resume(short.run), e2par.resume(merge(subsets).run)):
        assert merged.status == "exhausted"
        assert [c.solutions for c in merged.corners] == [c.solutions for c in whole.corners]
        assert sorted(saved_solutions(merged.run)) == sorted(saved_solutions(whole.run))
        assert symmetry or counts(merged) == counts(whole)


def test_an_unfinished_subset_keeps_its_seed_in_a_merge():
    options = {"find_all": True, "symmetry": False}
    subsets = [e2par.sweep(SMALL, corners=corners, placements=50, **options) for corners in ("1-12", "13-24")]
    assert_same(e2par.resume(merge(subsets).run, placements=1e9), e2par.sweep(SMALL, **options))


def test_shards_of_passes_make_the_passes_of_one_longer_run():
    options = {"restart": 500, "seed": 3, "corners": [1, 2]}
    merged = merge(shards(e2par.sweep, ENDLESS, 3, placements=2000, workers=2, **options))
    whole = e2par.sweep(ENDLESS, placements=6000, **options)
    assert counts(merged)[:2] == counts(whole) and merged.status == "stopped"
    assert e2par.read_run(merged.run).passes == e2par.read_run(whole.run).passes
    e2par.resume(merged.run, corners=[1], placements=8000)
    assert len({one.seed for one in e2par.read_run(merged.run).passes}) == 16 + 12


def test_shards_of_a_score_run_make_the_passes_of_one_longer_run():
    options = {"goal": "score", "width": 20, "seed": 3}
    merged = merge(shards(e2par.solve, ENDLESS, 2, passes=3, **options))
    whole = e2par.solve(ENDLESS, passes=6, **options)
    assert (merged.passes_by_worth, merged.best_score) == (whole.passes_by_worth, whole.best_score)
    assert e2par.check_board(ENDLESS, e2par.load_board(ENDLESS, merged.best_board)).score == whole.best_score
    assert e2par.resume(merged.run, passes=7).passes == 7


def test_a_solution_in_any_shard_solves_the_merge():
    parts = shards(e2par.solve, MEDIUM, 2, symmetry=False)
    merged = merge(parts)
    assert merged.status == "solved" and merged.solutions == sum(part.solutions for part in parts)


def test_a_solution_is_kept_though_a_turn_of_its_corner_got_further():
    corners = e2par.sweep(MEDIUM, find_all=True).corners
    twin = next(corner for corner in corners if corner.derived_from and corner.solutions)
    tries = [e2par.sweep(MEDIUM, corners=[twin.id], seed=seed) for seed in range(8)]
    solved = min(tries, key=lambda summary: summary.placements)
    tries = (
        e2par.sweep(MEDIUM, corners=[twin.derived_from], seed=seed, placements=solved.placements + 1)
        for seed in range(50)
    )
    merged = merge([solved, next(summary for summary in tries if summary.status == "stopped")])
    assert merged.status == "solved" and solved.best in saved_solutions(merged.run)
    assert merged.max_placed == len(MEDIUM.tiles)


@pytest.mark.parametrize("search", [e2par.solve, e2par.sweep])
def test_trees_too_small_to_share_survive_merges_of_merges_and_a_resume(search):
    options = {"find_all": True, "symmetry": False, "seed": 0}
    whole, parts = search(TINY, **options), shards(search, TINY, 3, **options)
    assert_same(merge([merge([part]) for part in parts]), whole)
    assert_same(e2par.resume(merge(parts[1:]).run), whole)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("puzzle", {"puzzle": MEDIUM}),
        (
            "clues",
            {
                "puzzle": replace(
                    SMALL, clues=e2par.generate(4, 4, seed=1, frame_colours=2, inner_colours=3)[1][5:6]
                )
            },
        ),
        ("seed", {"seed": 9}),
        ("the number of shards", {"shard": "2/3"}),
        ("fill order", {"order": "columns"}),
        ("--all", {"find_all": False}),
        ("use of symmetry", {"symmetry": False}),
    ],
)
def test_runs_that_differ_are_refused(name, change):
    options = {"puzzle": SMALL, "find_all": True, "order": "rows", "placements": 10}
    parts = [e2par.solve(**options, shard="1/2"), e2par.solve(**options | {"shard": "2/2"} | change)]
    with pytest.raises(e2par.InputError, match=f"differ in {name}"):
        e2par.merge([part.run for part in parts], out="joined")
    assert not Path("joined").exists()


@pytest.mark.parametrize("shard", ["0/3", "4/3", "2", "1/2/3", "1/101", "a/b", 2, (1,)], ids=str)
def test_a_bad_shard_is_refused(shard):
    with pytest.raises(e2par.InputError, match="shard"):
        e2par.sweep(SMALL, shard=shard)


def test_the_commands_share_a_search_and_warn_against_splitting_by_corner():
    file = puzzle_file(SMALL)
    for number in (1, 2):
        assert e2par_json(f"solve {file} --all --workers 1 --shard {number}/2 --out s{number}")["shard"]
    merged = e2par_json("merge s1 s2 --out both")
    assert (merged["status"], merged["shard"]) == ("exhausted", None)
    assert merged["placements"] == e2par.solve(SMALL, find_all=True).placements
    assert "use --shard" in e2par_run(f"sweep {file} --corners 1-12 --workers 1").stderr
