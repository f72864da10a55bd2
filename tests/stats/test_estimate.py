import json
from dataclasses import replace
from decimal import Decimal
from math import factorial
from statistics import fmean
from types import SimpleNamespace

import pytest
from stats.trees import exact_sizes

from e2par.engines.protocol import Processor
from e2par.errors import RunError
from e2par.estimates import estimate as module
from e2par.estimates import sampler
from e2par.estimates.intervals import Moments
from e2par.estimates.sampling import Sample, Sampling
from e2par.puzzle.generate import generate, stand_in
from e2par.search.order import scan
from e2par.views.notebook import estimate_html
from e2par.views.reports.estimate import estimate_text
from e2par.workers.driver import Joined, Lost, Notice, Returned

SMALL = generate(4, 4, seed=1)[0]
MEDIUM = generate(6, 6, seed=1)[0]
LOOSE = generate(16, 16, frame_colours=1, inner_colours=1)[0]


class InProcess:
    """A driver whose workers take turns. `kills` says which jobs lose theirs."""

    def __init__(self, workers=1, kills=lambda job: False):
        self.events = [Joined(worker, "portable") for worker in range(workers)]
        self.workers, self.kills, self.closed = workers, kills, False

    def lend(self, worker, job):
        if self.kills(job):
            self.events += [Lost(worker, "killed"), Joined(self.workers, "portable")]
            self.workers += 1
        else:
            link = SimpleNamespace(
                processor=Processor("portable"), report=lambda progress: None, recalled=lambda: 0
            )
            self.events.append(Returned(worker, job.run(link)))

    def recall(self, worker, pieces):
        pass

    def poll(self, timeout):
        return [self.events.pop(0)]

    def close(self):
        self.closed = True


@pytest.fixture
def estimate(monkeypatch):
    def run(puzzle, driver=None, seed=1, **options):
        monkeypatch.setattr(module, "open_driver", lambda *_: driver or InProcess())
        return module.estimate(puzzle, order="rows", cells=scan(puzzle, "rows"), seed=seed, **options)

    monkeypatch.setattr("e2par.estimates.sampling._REPORT_SECONDS", 0.001)
    return run


def with_corners_given(columns, rows, corners, **options):
    """A puzzle with fewer corner placements to sample."""
    puzzle, solution = generate(columns, rows, **options)
    given = [solution[0], solution[columns - 1], solution[-columns], solution[-1]][:corners]
    return replace(puzzle, clues=tuple(given))


@pytest.mark.parametrize("puzzle", [SMALL, generate(2, 2)[0], generate(5, 2)[0], generate(3, 3, clues=9)[0]])
def test_narrow_trees_are_counted_exactly(estimate, puzzle):
    result, sizes = estimate(puzzle), exact_sizes(puzzle)
    assert {corner.id: corner.placements for corner in result.corners} == {
        c: (n, n, n) for c, n in sizes.items()
    }
    assert f"exactly {sum(sizes.values()):,} placements" in estimate_text(result)
    assert "under a second" in estimate_text(result)


def test_intervals_are_tight_and_hold_the_exact_count(estimate):
    sizes = exact_sizes(MEDIUM)
    corners = [corner for seed in range(4) for corner in estimate(MEDIUM, seed=seed).corners]
    assert not any(corner.exact for corner in corners)
    assert 0.89 <= fmean(c.placements.low <= sizes[c.id] <= c.placements.high for c in corners) < 1
    assert all(0.8 < c.placements.low / sizes[c.id] < c.placements.high / sizes[c.id] < 1.2 for c in corners)


def test_a_noisy_tree_gets_more_repeats(estimate, monkeypatch):
    monkeypatch.setattr(sampler, "_DEFAULT_TARGET", sampler._DEFAULT_TARGET._replace(margin=Decimal("0.01")))
    (corner,) = estimate(with_corners_given(9, 9, 4)).corners
    assert 128 < corner.repeats < 4096
    assert corner.placements.high / corner.placements.estimate < 1.01


def test_sizes_past_the_range_of_floats(estimate, monkeypatch):
    monkeypatch.setattr("e2par.estimates.sampler._BLOCK", 2)  # these repeats are slow, and all alike
    puzzle = with_corners_given(16, 16, 4, frame_colours=1, inner_colours=1)
    result = estimate(puzzle, seconds=0)
    solutions = factorial(56) * factorial(196) * 4**196
    parsed = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert parsed["theory"]["solutions"] / solutions == pytest.approx(1)
    assert parsed["corners"][0]["placements"]["estimate"] / parsed["theory"]["placements"] == pytest.approx(1)
    assert "3.1e543 years" in estimate_text(replace(result, rate=1e8))


def test_a_time_limit_still_gives_every_corner_an_interval(estimate):
    assert {corner.repeats for corner in estimate(MEDIUM, seconds=0).corners} == {32}


def test_more_workers_and_lost_workers_change_nothing(estimate):
    puzzle, lost, heard = with_corners_given(6, 6, 2), set(), []

    def once(job):
        first_time = isinstance(job, Sampling) and (job.tree.id, job.repeats) not in lost
        if first_time:
            lost.add((job.tree.id, job.repeats))
        return first_time

    driver = InProcess(3, once)
    driver.events.append(Notice("hello"))
    troubled, calm = estimate(puzzle, driver, progress=heard.append), estimate(puzzle)
    for one, other in zip(troubled.corners, calm.corners, strict=True):
        assert one.repeats == other.repeats
        assert one.placements == pytest.approx(other.placements, rel=Decimal("1e-12"))
    assert sum(len(progress.notices) for progress in heard) == len(lost) + 1
    assert [progress.done for progress in heard] == sorted(progress.done for progress in heard)
    assert heard[-1].done == 1


def test_the_bar_follows_the_fewest_repeats_once_the_time_is_up(estimate):
    heard = []
    estimate(MEDIUM, seconds=0, progress=heard.append)
    assert all(state.done <= state.repeats / (24 * 32) for state in heard)


def test_the_bar_keeps_moving_when_one_tree_needs_most_of_the_repeats(estimate, monkeypatch):
    def sample(tree, seed, repeat, kernel):
        freak = tree.id == 1 and repeat % 100 == 99 and repeat
        return Sample(Moments.of(Decimal(freak or 1)), False)

    monkeypatch.setattr("e2par.estimates.sampling.sample", sample)
    heard = []
    assert estimate(SMALL, progress=heard.append).corners[0].repeats == 4096
    assert max(state.done for state in heard if state.repeats < 0.8 * heard[-1].repeats) < 0.9


def test_twins_that_share_a_sample_both_count_in_the_total(estimate, monkeypatch):
    monkeypatch.setattr("e2par.estimates.sampler._BLOCK", 2)
    result = estimate(stand_in(), seconds=0)
    assert result.corners[0].placements == result.corners[1].placements != result.corners[2].placements
    total = sum(corner.placements.estimate for corner in result.corners)
    assert result.placements.estimate / total == pytest.approx(1)


def test_the_time_to_a_first_solution_and_the_ranking(estimate):
    result = estimate(MEDIUM, seconds=0)
    parsed = result.to_json()
    assert parsed["expected_solutions"] == pytest.approx(parsed["theory"]["solutions"] + 4)
    assert parsed["seconds_to_first_solution"] == pytest.approx(
        parsed["seconds_to_exhaust"] / (parsed["expected_solutions"] + 1)
    )
    assert parsed["ranking"]["command"][:4] == ["e2par", "sweep", "PUZZLE", "--corners"]
    assert "Expect a first solution in" in estimate_text(result)
    assert estimate_html(result).count("<tr>") == 25 and len(repr(result)) < 100


def test_a_clusters_rate_leaves_out_workers_that_were_replaced(estimate):
    fates = iter([True] * 2)
    driver = InProcess(3, lambda job: isinstance(job, Sampling) and next(fates, False))
    assert estimate(MEDIUM, driver, scheduler="a cluster").workers == 3 and driver.workers == 5


def test_a_job_that_kills_every_worker_ends_the_estimate(estimate):
    driver = InProcess(kills=lambda job: True)
    with pytest.raises(RunError, match="3 workers were lost"):
        estimate(SMALL, driver)
    assert driver.closed


def test_symmetry_shortens_the_time(estimate):
    assert estimate(SMALL).placements_with_symmetry == sum(exact_sizes(SMALL, symmetry=True).values())
