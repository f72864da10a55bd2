from decimal import Decimal

import pytest
from stats.trees import by_rows, exact_sizes

from e2par.estimates.forecast import Forecast, forecast
from e2par.methods.planning import settings_for
from e2par.puzzle.generate import generate, stand_in
from e2par.search.restart import FixedLength
from e2par.search.settings import Shard
from e2par.views.reports.forecast import forecast_line

SMALL = generate(5, 5, seed=1)[0]


@pytest.mark.parametrize("options", [{}, {"symmetry": True}, {"by_corner": False}, {"corners": (2, 7)}])
def test_the_forecast_sizes_the_trees_that_are_searched(options):
    result = forecast(SMALL, by_rows(SMALL, **options), "portable")
    assert result.sizes == pytest.approx(exact_sizes(SMALL, **options), rel=0.3)
    assert result.sampled


def test_the_solutions_are_those_of_the_trees_that_are_searched():
    def solutions(**options):
        return float(forecast(SMALL, by_rows(SMALL, **options)).solutions)

    whole = solutions(by_corner=False)
    assert whole > 4  # the turns of the one that it was made from
    assert solutions() == pytest.approx(whole)
    assert solutions(symmetry=True) == pytest.approx(whole / 4)
    assert solutions(symmetry=True, by_corner=False) == pytest.approx(whole / 4)
    assert solutions(corners=(2, 7)) == pytest.approx(whole / 12)


def test_a_shard_has_its_share_of_each_tree():
    whole, third = (forecast(SMALL, by_rows(SMALL, **o)) for o in ({}, {"shard": Shard(2, 3), "shares": 3}))
    assert third.sizes == pytest.approx({tree: size / 3 for tree, size in whole.sizes.items()}, rel=0.3)


def test_percent_done_means_nothing_with_restarts_or_huge_trees():
    assert not forecast(SMALL, by_rows(SMALL, restart=FixedLength(9))).sizes
    for puzzle in (stand_in(), generate(16, 16, frame_colours=1, inner_colours=1)[0]):
        result = forecast(puzzle, by_rows(puzzle))
        assert not result.sizes and not result.sampled
        assert "years at 100M/s" in forecast_line(result, 1e8)


def test_the_forecast_of_a_board_of_clues():
    puzzle = generate(3, 3, clues=9)[0]
    assert forecast(puzzle, by_rows(puzzle)).sizes == {1: 0}


def test_a_score_run_has_no_forecast():
    assert forecast(SMALL, settings_for(SMALL, by_corner=True, goal="score")) is None


def test_times_are_for_what_is_left_at_the_measured_rate():
    expected = Forecast(Decimal("4e9"), Decimal(3), True, {1: 4e9})
    assert forecast_line(expected, 0) == ""
    assert forecast_line(expected, 1e8) == (
        "Exhausting would take about 40 s at 100M/s: 4.0e9 placements by a quick sample."
        " Expect a first solution in about 10 s."
    )
    assert "take about 10 s at 200M/s" in forecast_line(expected, 2e8, done=2 * 10**9)
    assert "passed its forecast" in forecast_line(expected, 2e8, done=5 * 10**9)
    assert "first solution" not in forecast_line(Forecast(Decimal("4e9"), None, True, {}), 1e8)
