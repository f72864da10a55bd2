"""The forecast of scores, against passes whose law is known, and in each view."""

import json
from dataclasses import replace
from functools import reduce
from math import nan

import numpy as np
import pytest
from runs.support import Inline, e2par_json, puzzle_file, until

import e2par
from e2par.estimates import scores
from e2par.estimates.pass_model import PassModel
from e2par.methods.beam.schedule import WORKER_BYTES, ladder
from e2par.running import invocation
from e2par.runs.lease import Lease
from e2par.runs.passes import Agenda, Gauge
from e2par.views.live.outlook import Outlook
from e2par.views.reports.html import report_html
from e2par.views.reports.score_forecast import estimate_text, next_scores_text
from e2par.views.reports.stats_table import stats_table
from e2par.views.reports.summary import summary_text

HARD = e2par.generate(12, 12, seed=1)[0]
SECONDS = 1e-5  # for each unit of width


@pytest.fixture(autouse=True)
def _inline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(invocation, "open_driver", Inline)


def passes(dice, width, n):
    """Scores and outlooks, by a law that is not quite the model's."""
    outlooks = dice.normal(472 - 40 * width**-0.15, 0.45, n)
    return np.round(outlooks + dice.normal(0, 0.2, n) + dice.gumbel(0, 0.3, n)).astype(int), outlooks + 9


def forecast(seed, agenda, targets, *, device=False, begun=0):
    dice, gauges = np.random.default_rng(seed), {}
    for width in ladder(256, 1 << 18):
        made = zip(*(each.tolist() for each in passes(dice, width, int(2000 / width**0.5))), strict=True)
        each = (Gauge.of(score, nan if device else smooth, *[width * SECONDS] * 2) for score, smooth in made)
        gauges[width] = reduce(Gauge.plus, each)
    return list(scores._times(PassModel(gauges), agenda, agenda.passes, begun, targets, 467))


def real_median(agenda, target):
    dice, spent, short = np.random.default_rng(0), 0.0, np.ones(4000, bool)
    for width in [*agenda.widths, *agenda.widths[-1:] * 1000]:
        spent += agenda.workers * width * SECONDS
        for _ in range(agenda.workers):
            short &= passes(dice, width, len(short))[0] < target
        if short.mean() <= 0.5:
            return spent
    raise AssertionError


@pytest.mark.parametrize(
    ("workers", "most", "device"), [(1, 1 << 26, False), (4, 1 << 18, False), (2, 1 << 26, True)]
)
def test_forecasts_come_near_the_real_medians_and_their_intervals_hold_them(workers, most, device):
    agenda, targets = Agenda(workers, (256, *ladder(4096, most)), workers, 0), range(466, 469)
    real = [real_median(agenda, target) for target in targets]
    pairs = [
        (time.cpu_seconds, median)
        for seed in range(12)
        for time, median in zip(forecast(seed, agenda, targets, device=device), real, strict=True)
    ]
    assert np.mean([1 / 3 <= time.estimate / median <= 3 for time, median in pairs]) >= 0.8
    assert np.mean([time.low <= median <= time.high for time, median in pairs]) >= 0.8


def test_a_cap_on_width_costs_time_and_what_was_not_seen_is_marked():
    capped, free = (
        forecast(1, Agenda(1, tuple(ladder(256, n)), 1, 0), range(460, 470)) for n in (4096, 10**8)
    )
    assert capped[-2].cpu_seconds.estimate > 10 * free[-2].cpu_seconds.estimate
    assert [time.score for time in capped if time.extrapolated] == [468, 469]
    assert next(time.score for time in free if time.extrapolated) == 467  # it needs a wider pass


def test_a_pass_under_way_counts_down():
    agenda = Agenda(2, (1 << 24,), 2, 0)
    fresh, later = (forecast(1, agenda, range(466, 467), begun=begun)[0].seconds for begun in (0, 60))
    assert later.estimate == pytest.approx(fresh.estimate - 60, abs=10)


def test_an_estimate_plans_the_widths_that_a_run_then_takes(monkeypatch):
    resources = {"goal": "score", "workers": 2, "memory": 2 * (WORKER_BYTES + (20 << 20)), "seed": 1}
    estimate, run, widths = e2par.estimate(HARD, seconds=0.3, **resources), Lease.run, []
    monkeypatch.setattr(
        Lease, "run", lambda self, link: widths.append(self.part.walk.width) or run(self, link)
    )
    planned = [width for width in estimate.agenda.widths for _ in range(2)]
    e2par.solve(HARD, placements=100 * sum(planned), **resources)
    assert widths[: len(planned)] == planned and len(set(planned)) > 2
    assert sum(gauge.passes for gauge in estimate.gauges.values()) >= 8
    times = [each["cpu_seconds"] for each in estimate.to_json()["scores"]]
    assert all(0 < time["low"] <= time["estimate"] <= time["high"] for time in times)
    assert [time["estimate"] for time in times] == sorted(time["estimate"] for time in times)
    assert estimate.scores[-1].score > estimate.best_score and estimate.scores[-1].extrapolated
    assert "extrapolated" in estimate_text(estimate) and "extrapolated" in estimate._repr_html_()


def test_the_command_copes_with_a_puzzle_that_its_first_pass_solves():
    printed = e2par_json(f"estimate {puzzle_file(e2par.generate(3, 3)[0])} --goal score --workers 1")
    assert printed["scores"][-1]["score"] == printed["best_score"] == 12


def test_options_of_the_other_goal_are_refused():
    for options in ({"memory": "1G"}, {"goal": "score", "order": "rows"}):
        with pytest.raises(e2par.InputError, match="only for"):
            e2par.estimate(HARD, **options)


def test_every_view_of_a_run_has_the_same_forecast():
    run = e2par.solve(HARD, goal="score", width=50, passes=12, seed=1)
    comparison, outlook = e2par.compare_corners(run.run), Outlook()
    times = comparison.forecast
    assert times == scores.from_now(run) and times[0].score == run.best_score + 1
    assert json.loads(json.dumps(comparison.to_json()))["forecast"][0]["score"] == times[0].score
    assert next_scores_text(times[:1]) in summary_text(run, picture=None, link=None)
    assert until(lambda: outlook.notes(replace(run, seconds=60))) == [f"{next_scores_text(times)}."]
    assert "extrapolated" in stats_table(comparison, 100) and "The next scores" in report_html(comparison)
    assert scores.from_now(e2par.merge([run.run])) == times
    assert not scores.from_now(e2par.improve(HARD, run.run, width=1, passes=3))
