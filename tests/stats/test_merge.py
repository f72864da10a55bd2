from dataclasses import replace

import pytest
from stats.records import LENGTH, PUZZLE, SOLUTION, record, with_rows, with_summary

from e2par.errors import InputError
from e2par.puzzle.generate import generate
from e2par.search.order import scan
from e2par.search.restart import FixedLength
from e2par.stats.compare import compare_corners
from e2par.stats.merge import merge


def test_runs_with_different_seeds_add_up_with_their_unfinished_passes():
    pool = merge([record(1, passes=3, unfinished=7), record(2, passes=4, unfinished=5)])
    assert not pool.overlapped
    for corner in pool.corners:
        assert corner.passes == len(corner.kept_passes) == 7
        assert corner.placements == sum(corner.placements_by_depth) == 7 * LENGTH + 12
        assert corner.backtracks == 7 * LENGTH


def test_a_seed_counts_once_even_past_the_cap_and_in_unfinished_passes():
    short, long = record(1, passes=8, kept=5, unfinished=9), record(1, passes=11, kept=5, unfinished=2)
    for runs in ([short, long], [long, short], [long, long]):
        pool = merge(runs)
        assert pool.overlapped
        assert pool.corners == merge([long]).corners
    assert len(compare_corners([short, long]).notes) == 2


def test_unshuffled_runs_count_once_whatever_their_seeds():
    runs = [record(n, passes=0, unfinished=n, restart=None, shuffle_first_pass=False) for n in (5, 8)]
    assert merge(runs).corners[0].placements == 8


def test_each_corner_comes_from_the_run_that_took_it_furthest():
    pool = merge([record(1, passes={1: 9, 2: 2}), record(1, passes={1: 3, 2: 6})])
    assert [corner.passes for corner in pool.corners[:3]] == [9, 6, 0]


def test_an_exhausted_corner_keeps_its_exact_counts():
    def exhausted(seed):
        exact = {"status": "exhausted", "placements": 500, "solutions": 3}
        return with_rows(record(seed, passes=0, restart=None), lambda row: exact)

    partial = with_rows(record(3, passes=0, restart=None), lambda row: {"placements": 900, "solutions": 1})
    derived = with_rows(exhausted(4), lambda row: {"placements": 0, "derived_from": 1})
    for corner in merge([exhausted(1), exhausted(2), partial, derived]).corners:
        assert (corner.exhausted, corner.placements, corner.solutions, corner.derived_from) == (
            True,
            500,
            3,
            None,
        )


def test_the_sequence_of_the_runs_does_not_matter():
    one, other = record(1, passes=4), record(2, passes=3)
    assert (
        compare_corners([one, other]).to_json()["corners"]
        == compare_corners([other, one]).to_json()["corners"]
    )


@pytest.mark.parametrize(
    ("trait", "other"),
    [
        ("puzzle", with_summary(record(2, 1), puzzle=generate(6, 6, seed=2)[0])),
        ("clues", with_summary(record(2, 1), puzzle=replace(PUZZLE, clues=SOLUTION[14:15]))),
        ("fill order", record(2, 1, cells=scan(PUZZLE, "columns"))),
        ("pass length", record(2, 1, restart=FixedLength(5))),
        ("pass length", record(2, 1, restart=None)),
        ("kind", record(2, 1, by_corner=False)),
        (
            "search version",
            replace(run := record(2, 1), series={replace(w, version=2): s for w, s in run.series.items()}),
        ),
    ],
)
def test_runs_of_different_experiments_are_refused(trait, other):
    with pytest.raises(InputError, match=f"run-2 cannot be merged with run-1: they differ in {trait}"):
        merge([record(1, 1), other])


def test_quantiles_of_max_placed():
    corner = replace(merge([record(passes=0)]).corners[0], by_max_placed={10: 1, 12: 3, 20: 1})
    assert [corner.max_placed_at(share) for share in (0, 0.5, 0.75, 1)] == [10, 12, 12, 20]
