import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import kruskal
from stats.records import PLACEMENTS, PUZZLE, record, with_passes, with_rows

from e2par.api import sweep
from e2par.estimates.significance import chi_squared_tail
from e2par.puzzle.generate import generate
from e2par.search.order import scan
from e2par.search.restart import E2cRule
from e2par.stats.compare import compare_corners
from e2par.stats.experiment import experiment_of
from e2par.stats.measures import DeepArrivals
from e2par.stats.ranks import kruskal_wallis, p_of_alike
from e2par.stats.verdict import judge, twin_pairs
from e2par.views.reports.stats_table import short_form


def shallow(run, depths=22):
    """No pass meets the far corners, which a scan of the 6x6 does in its 23rd cell."""
    return with_passes(
        run,
        lambda one: one._replace(
            placements_by_depth=(*one.placements_by_depth[:depths], *[0] * (32 - depths))
        ),
    )


def verdict_of(run):
    return judge(DeepArrivals(experiment_of([shallow(run)])))


@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=9), min_size=2, max_size=6))
def test_the_rank_test_is_scipys(groups):
    assume(len({value for group in groups for value in group}) > 1)
    assert p_of_alike(list(map(Counter, groups))) == pytest.approx(kruskal(*groups).pvalue, abs=1e-6)


def test_passes_that_all_tie_show_no_difference():
    assert chi_squared_tail(kruskal_wallis([Counter({3: 5}), Counter({3: 6})]), 1) == 1


def test_the_threshold_is_the_deepest_that_half_of_the_passes_reach():
    run = record(passes=7)
    depth = DeepArrivals(experiment_of([run])).depth
    here, next_one = (sum(one.placements_by_depth[d] > 0 for one in run.passes) for d in (depth, depth + 1))
    assert here >= len(run.passes) / 2 > next_one


def test_one_distribution_seldom_gives_differ():
    experiment = experiment_of([shallow(record(passes=20))])
    depth, random = DeepArrivals(experiment).depth, Random(0)
    passes = [one for corner in experiment.corners for one in corner.kept_passes]

    def dealt():
        corners = tuple(
            replace(c, kept_passes=tuple(random.choices(passes, k=10))) for c in experiment.corners
        )
        measure = DeepArrivals(replace(experiment, corners=corners))
        measure.depth = depth
        return judge(measure)

    verdicts = [dealt() for _ in range(300)]
    assert 0.01 < sum(verdict.differ for verdict in verdicts) / 300 < 0.08
    assert 0.01 < sum(verdict.twins.p_value < 0.05 for verdict in verdicts) / 300 < 0.08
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
    lucky = run.passes[0]._replace(placements_by_depth=(30_000,) * 32, worth=36)
    assert not verdict_of(with_passes(run, lambda one: lucky if one[:3] == lucky[:3] else one)).differ


@pytest.mark.parametrize(
    ("order", "near"), [("rows", (0, 1)), ("columns", (0, 2)), ("rows-bottom-right", (2, 3))]
)
def test_twins_share_the_corners_that_the_order_meets_first(order, near):
    run = record(passes=1, cells=scan(PUZZLE, order))
    run = with_passes(
        run, lambda one: one._replace(placements_by_depth=(1,) * 32) if one.corner == 5 else one
    )
    pairs = twin_pairs(experiment_of([shallow(run)]))
    assert len(pairs) == 12
    for one, other in pairs:
        assert all(PLACEMENTS[one - 1].tiles[k] == PLACEMENTS[other - 1].tiles[k] for k in near)
    assert (
        twin_pairs(experiment_of([shallow(run, 23)])) == []
    )  # the fifth line's first cell touches a far corner


def test_twins_are_no_control_where_short_passes_go_on_to_the_far_corners(tmp_path):
    run = sweep(
        generate(5, 5, seed=1)[0], restart=20, placements=600, seed=1, workers=1, out=tmp_path / "run"
    )
    comparison = compare_corners(run.run)
    assert comparison.measure.depth < 13  # where twins part
    assert comparison.verdict.p_value is not None and comparison.verdict.twins is None


def test_unequal_passes_are_judged_by_the_placements_that_they_made():
    def stretched(one):
        times = (10 if one.corner <= 12 else 1) * (1 + one.number % 3)
        return one._replace(placements_by_depth=tuple(times * n for n in one.placements_by_depth))

    run = record(passes=30)
    even, uneven = compare_corners(run), compare_corners(with_passes(run, stretched))
    assert uneven.verdict.p_value == pytest.approx(even.verdict.p_value)
    own = [stretched(one).placements_by_depth for one in run.passes if one.corner == 3]
    rate = 1e9 * sum(profile[even.measure.depth] for profile in own) / sum(map(sum, own))
    assert uneven.measure.means[3].estimate == pytest.approx(rate)


def test_an_e2c_run_is_told_only_what_e2c_can_do():
    text = verdict_of(record(passes=0, restart=None, made_by="e2c")).text
    assert "resetafter" in text and "--" not in text
    assert "--restart" in verdict_of(record(passes=0, restart=None)).text
    assert verdict_of(record(passes=6, restart=E2cRule(stall_seconds=2.0), made_by="e2c")).outcome == "alike"


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        (record(passes=4), "too few passes"),
        (record(passes=0), "too few passes"),
        (record(passes={1: 9, 2: 9, 3: 4}), "too few passes"),
        (record(passes=0, restart=None, unfinished=5), "no passes"),
    ],
)
def test_no_test_is_made_without_enough_passes(run, outcome):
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


def test_the_short_form_samples_no_tree_and_imports_little():
    script = (
        "import sys; from records import record; from e2par.views.reports.stats_table import short_form;"
        "import e2par.estimates.sizes; del e2par.estimates.sizes.sample;"
        "assert 'e2par stats run-1' in short_form(record(passes=6));"
        "assert not {'matplotlib', 'scipy.stats'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
