from dataclasses import replace
from decimal import Decimal
from math import exp
from random import Random

import pytest
from stats.records import LENGTH, PUZZLE, record, score_record, with_rows, with_summary
from stats.trees import by_rows, exact_sizes

from e2par.estimates.intervals import Interval
from e2par.estimates.ranking import Observed, ranges, rank
from e2par.estimates.sizes import CornerEstimate, quick_estimates
from e2par.estimates.twins import stand_ins
from e2par.puzzle.generate import generate, stand_in
from e2par.search.options import numbers
from e2par.search.trees import trees_of
from e2par.stats.compare import compare_corners
from e2par.views.notebook import comparison_html
from e2par.views.reports.html import report_html
from e2par.views.reports.stats_table import short_form, stats_table


def ranked(sizes, error=0.05, better=(), exhausted=(), solutions=None):
    """`sizes` are by corner id. Those in `solutions` are exact."""

    def estimate(corner, size):
        exact = corner in (solutions or {})
        reach = 1 if exact else exp(2 * error)
        interval = Interval(*map(Decimal, (size, size / reach, size * reach)))
        return CornerEstimate(
            corner, (), interval, 128, exact, Decimal(solutions[corner] if exact else 2), corner
        )

    estimates = [estimate(*item) for item in sizes.items()]
    return rank(dict.fromkeys(sizes, ()), estimates, Observed(better=frozenset(better)), exhausted)


def ranks(ranking):
    return [(place.id, place.rank, place.tied) for place in ranking.places]


def test_corners_that_cannot_be_told_apart_share_a_rank():
    ranking = ranked({1: 200, 2: 104, 3: 100, 4: 400})
    assert ranks(ranking) == [(3, 1, True), (2, 1, True), (1, 3, False), (4, 4, False)]
    assert ranking.advice.startswith("Back corners 2,3,") and "up to 2.0 times" in ranking.advice


def test_noise_is_seldom_crowned_and_the_best_is_seldom_dropped():
    random = Random(0)

    def back(first):
        return ranked(
            {c: (first if c == 1 else 100) * random.lognormvariate(0, 0.1) for c in range(1, 13)}, 0.1
        ).back

    assert sum(len(back(100)) < 12 for _ in range(200)) <= 15
    assert sum(1 not in back(99) for _ in range(200)) <= 10


def test_depth_parts_corners_of_one_size_and_offsets_a_smaller_tree():
    even = ranked({1: 100, 2: 100}, better=[(2, 1)])
    assert even.back == (2,) and "go deep more often" in even.advice
    torn = ranked({1: 100, 2: 200}, better=[(2, 1)])
    assert torn.back == (1, 2) and "search them all" in torn.advice


def test_a_small_tree_with_no_solution_and_an_exhausted_one_come_last():
    ranking = ranked({1: 0, 2: 500, 3: 900, 4: 10}, solutions={1: 0, 4: 5}, exhausted={4}, better=[(1, 2)])
    assert [place.id for place in ranking.places] == [2, 3, 1, 4] and ranking.back == (2,)
    assert ranked({1: 5, 2: 9}, solutions={1: 0, 2: 0}).advice == "No corner that is left holds a solution."


@pytest.mark.parametrize(("ids", "text"), [([1, 5, 6, 7, 8], "1,5-8"), ([2, 3, 24], "2,3,24")])
def test_ranges_are_what_the_option_reads(ids, text):
    assert ranges(ids) == text and list(numbers("a corner", 1, 24)(text)) == ids


def test_only_twins_on_a_large_board_share_a_sample():
    large = stand_in()
    trees = trees_of(large, by_rows(large))
    sampled = stand_ins(large, trees)
    assert len({tree.id for tree in sampled.values()}) == 12
    assert all(sampled[tree.id].tiles[:2] == tree.tiles[:2] for tree in trees)
    assert all(tree.id == id for id, tree in stand_ins(PUZZLE, trees_of(PUZZLE, by_rows(PUZZLE))).items())


def test_narrow_trees_have_their_solutions_counted():
    puzzle = generate(4, 4, seed=1)[0]
    sizes = quick_estimates(puzzle, trees_of(puzzle, by_rows(puzzle)), 32)
    solutions = [size.solutions for size in sizes]
    assert all(size.exact for size in sizes) and sum(solutions) % 4 == 0 < sum(solutions) and 0 in solutions


def test_a_runs_ranking_follows_the_true_sizes_and_repeats():
    run, sizes = record(passes=0, restart=None), exact_sizes(PUZZLE)
    ranking = compare_corners(run).ranking
    assert min(sizes, key=sizes.get) in ranking.back and max(sizes, key=sizes.get) not in ranking.back
    assert ranking.command == ("e2par", "resume", "run-1", "--corners", ranges(ranking.back))
    assert compare_corners(run).ranking == ranking and "too few" not in compare_corners(run).verdict.text


@pytest.mark.parametrize("run", [record(passes=2), score_record(passes={64: 2}, bonus={3: 9})])
def test_no_corner_is_backed_while_there_are_too_few_passes(run):
    comparison = compare_corners(run, repeats=32)
    ranking = comparison.to_json()["ranking"]
    assert ranking["back"] == list(range(1, 25)) and "--corners" not in ranking["command"]
    for text in (
        stats_table(comparison, 200),
        report_html(comparison),
        comparison_html(comparison),
        short_form(run),
    ):
        assert "too few passes" in text and "Back corner" not in text and "--corners" not in text


def test_a_count_of_all_solutions_backs_every_corner():
    ranking = compare_corners(record(passes=0, restart=None, find_all=True), repeats=32).ranking
    assert ranking.places[-1].rank > 1 and ranking.command == ("e2par", "resume", "run-1")


def test_the_command_raises_a_spent_budget_and_a_finished_run_has_none():
    def ranking(run):
        return compare_corners(run, repeats=0).ranking

    run = record(passes=6, placements=2 * LENGTH)
    assert ranking(run).command == ("e2par", "resume", "run-1", "--placements", str(8 * LENGTH))
    assert ranking(with_summary(run, status="solved")).command == ()
    assert ranking(with_rows(run, lambda row: {"status": "exhausted"})).command == ()
    lone = with_summary(run, settings=replace(run.summary.settings, by_corner=False))
    assert ranking(with_summary(replace(lone, work=run.work[:1]), corners=run.summary.corners[:1])) is None
