import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import scipy.stats
from hypothesis import assume, given
from hypothesis import strategies as st
from stats.records import PLACEMENTS, PUZZLE, record, with_rows

from e2par.e2c.restart import E2cRule
from e2par.search.order import scan
from e2par.stats.merge import merge
from e2par.stats.ranks import chi_squared_tail, kruskal_wallis
from e2par.stats.verdict import judge, threshold_depth, twin_pairs
from e2par.views.reports.stats_table import short_form


def verdict_of(run):
    pool = merge([run])
    return judge(pool, threshold_depth(pool))


@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=9), min_size=2, max_size=6))
def test_the_rank_test_is_scipys(groups):
    assume(len({value for group in groups for value in group}) > 1)
    expected = scipy.stats.kruskal(*groups)
    assume(expected.statistic > 1e-9)
    assert kruskal_wallis(groups) == pytest.approx(expected.statistic)
    assert chi_squared_tail(kruskal_wallis(groups), len(groups) - 1) == pytest.approx(expected.pvalue)


def test_passes_that_all_tie_show_no_difference():
    assert chi_squared_tail(kruskal_wallis([[3] * 5, [3] * 6]), 1) == 1


def test_the_threshold_is_the_deepest_that_half_of_the_passes_reach():
    run = record(passes=7)
    depth = threshold_depth(merge([run]))
    here, next_one = (sum(one.placements_by_depth[d] > 0 for one in run.passes) for d in (depth, depth + 1))
    assert here >= len(run.passes) / 2 > next_one


def test_one_distribution_seldom_gives_differ():
    pool = merge([record(passes=20)])
    depth, random = threshold_depth(pool), Random(0)
    passes = [one for corner in pool.corners for one in corner.kept_passes]

    def dealt():
        corners = tuple(replace(c, kept_passes=tuple(random.choices(passes, k=10))) for c in pool.corners)
        return judge(replace(pool, corners=corners), depth)

    verdicts = [dealt() for _ in range(600)]
    assert 0.01 < sum(verdict.differ for verdict in verdicts) / 600 < 0.065
    assert 0.01 < sum(verdict.twins.p_value < 0.05 for verdict in verdicts) / 600 < 0.065
    assert not any(verdict.higher or verdict.lower for verdict in verdicts if not verdict.differ)


def test_a_planted_difference_is_found_and_named_while_twins_agree():
    verdict = verdict_of(record(passes=40, boost={3: 4, 4: 4, 9: 0.1, 10: 0.1}))
    assert (verdict.outcome, verdict.differ, verdict.higher, verdict.lower) == (
        "differ",
        True,
        (3, 4),
        (9, 10),
    )
    assert "more often in corners 3, 4" in verdict.text
    assert verdict.twins.p_value > 0.05
    assert verdict.twins.gap < verdict.twins.gap_of_all


def test_twins_that_differ_raise_a_warning():
    assert "be wary" in verdict_of(record(passes=40, boost={3: 10})).text


def test_one_lucky_pass_does_not_make_a_difference():
    run = record(passes=20)
    lucky = run.passes[0]._replace(placements_by_depth=(30_000,) * 32, max_placed=36)
    series = {walk: each._replace(passes=(lucky, *each.passes[1:])) for walk, each in run.series.items()}
    assert not verdict_of(replace(run, series=series)).differ


@pytest.mark.parametrize(
    ("order", "near"), [("rows", (0, 1)), ("columns", (0, 2)), ("rows-bottom-right", (2, 3))]
)
def test_twins_share_the_corners_that_the_order_meets_first(order, near):
    pool = merge([record(passes=0, cells=scan(PUZZLE, order))])
    pairs = twin_pairs(pool, 21)
    assert len(pairs) == 12
    for one, other in pairs:
        assert all(PLACEMENTS[one - 1].tiles[k] == PLACEMENTS[other - 1].tiles[k] for k in near)
    assert twin_pairs(pool, 22) == []  # the first cell of the fifth line touches a far corner


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        (record(passes=4), "too few passes"),
        (record(passes=0), "too few passes"),
        (record(passes={1: 9, 2: 9, 3: 4}), "too few passes"),
        (record(passes=0, restart=None, unfinished=5), "no passes"),
        (record(passes=6, restart=E2cRule(stall_seconds=2.0)), "unequal passes"),
        (record(passes=6, restart=E2cRule(at_dead_end=True)), "unequal passes"),
    ],
)
def test_no_test_is_made_without_enough_equal_passes(run, outcome):
    verdict = verdict_of(run)
    assert (verdict.outcome, verdict.differ, verdict.p_value) == (outcome, False, None)


def test_corners_with_few_passes_are_left_out_and_named():
    verdict = verdict_of(record(passes=dict.fromkeys(range(1, 23), 6)))
    assert "compared 22 corners, over 132 passes" in verdict.text
    assert "corners 23, 24." in verdict.text


def test_exhausted_corners_need_no_test():
    run = with_rows(record(passes=0), lambda row: {"status": "exhausted", "placements": 1000 * row.id})
    verdict = verdict_of(run)
    assert (verdict.outcome, verdict.differ, verdict.p_value) == ("exact", True, None)
    assert "searched corner: 1,000 to 24,000." in verdict.text


def test_the_short_form():
    assert short_form(record(passes=0, restart=None)) == ""
    assert "too few passes" in short_form(record(passes=2))
    assert short_form(record(passes=20, boost={1: 9, 2: 9})).startswith("The corners differ beyond noise")


@pytest.mark.parametrize(("passes", "unwanted"), [(2, "numpy"), (6, "scipy.stats")])
def test_the_short_form_imports_little(passes, unwanted):
    script = (
        "import sys; from records import record; from e2par.views.reports.stats_table import short_form;"
        f"assert short_form(record(passes={passes})); assert {unwanted!r} not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
