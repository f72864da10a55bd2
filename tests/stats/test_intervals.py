from decimal import Decimal
from math import exp
from random import Random
from statistics import fmean, stdev

import pytest
from stats.records import LENGTH, one_pass, record, with_passes

from e2par.estimates.intervals import Moments, bootstrap_mean, sum_of_means
from e2par.stats.compare import compare_corners


def test_the_bootstrap_covers_a_skewed_mean_where_half_are_zeros():
    random = Random(0)
    samples = [[random.getrandbits(1) * random.lognormvariate(0, 1) for _ in range(30)] for _ in range(300)]
    covered = [low <= exp(0.5) / 2 <= high for _, low, high in map(bootstrap_mean, samples)]
    assert 0.9 <= fmean(covered) <= 0.98


def test_the_bootstrap_is_the_usual_interval_on_normal_values():
    random = Random(0)
    sample = [random.gauss(100, 5) for _ in range(400)]
    mean, low, high = bootstrap_mean(sample)
    assert mean == pytest.approx(fmean(sample))
    assert (mean - low, high - mean) == pytest.approx([1.96 * stdev(sample) / 20] * 2, rel=0.15)


def test_one_arrival_in_five_passes_gives_a_wide_but_finite_interval():
    mean, low, high = bootstrap_mean([0, 0, 0, 0, 10])
    assert (mean, low) == (2, 0)
    assert 6 < high < 30


def test_rates_are_per_billion_placements_of_finished_passes():
    run = record(passes=6, unfinished=12345)
    comparison = compare_corners(run)
    arrivals = sum(one.placements_by_depth[comparison.measure.depth] for one in run.passes if one.corner == 5)
    assert comparison.measure.means[5].estimate == pytest.approx(arrivals / (6 * LENGTH) * 1e9)
    assert comparison.threshold == 4 + comparison.measure.depth + 1


def test_a_corner_with_no_arrival_is_not_said_to_have_none():
    run = with_passes(
        record(passes=6), lambda one: one_pass(1, one.number, one.seed, 1) if one.corner == 1 else one
    )
    estimate, low, high = compare_corners(run).measure.means[1]
    assert estimate == low == 0 < high


def test_sums_of_means_work_past_the_range_of_floats():
    unit = Decimal("1e400")
    sample = sum((Moments.of(n * unit) for n in (9, 10, 11) * 10), Moments())
    estimate, low, high = sum_of_means([sample, sample])
    error = stdev((9, 10, 11) * 10) / 30**0.5 * 2**0.5
    assert estimate == 20 * unit
    assert float((high - low) / unit) == pytest.approx(4 * error, rel=0.001)
    assert sum_of_means([Moments.of(Decimal(0))]) == (0, 0, 0)
