"""A pass under a time limit narrows as far as its pace asks, on a clock that the beam itself moves."""

from types import SimpleNamespace

import pytest

from e2par.engines.beam import engine
from e2par.puzzle.generate import stand_in

WIDTH, LEVELS, SECONDS = 100_000, 100, 10


class ClockedBeam:
    """Each step takes 10 ms. A device's beam counts placements only by whole levels."""

    def __init__(self, rate, *, by_levels=False):
        self.rate, self.by_levels = rate, by_levels
        self.width, self.now, self.levels, self.built = WIDTH, 0, [], 0

    @property
    def placements_by_depth(self):
        return [*self.levels, 0 if self.by_levels else self.built]

    @property
    def done(self):
        return len(self.levels) == LEVELS

    @property
    def progress(self):
        return sum(self.placements_by_depth) / (sum(self.levels) + self.width * (LEVELS - len(self.levels)))

    def step(self, budget):
        before = sum(self.placements_by_depth)
        self.now, self.built = self.now + 0.01, self.built + self.rate(len(self.levels)) // 100
        if self.built >= self.width:
            self.levels, self.built = [*self.levels, self.built], 0
        return sum(self.placements_by_depth) - before

    def narrow(self, width):
        self.width = width


def run(monkeypatch, beam):
    monkeypatch.setattr(engine, "Stopwatch", lambda: lambda: beam.now)
    course = SimpleNamespace(tree=SimpleNamespace(puzzle=stand_in()), seconds=SECONDS)
    walker = engine.BeamWalker(course, beam, WIDTH)
    while not walker.ended:
        walker.step(0)
    return walker


def test_slow_first_levels_do_not_narrow_a_pass_that_fits(monkeypatch):
    beam = ClockedBeam(lambda depth: 400_000 if depth < 4 else 1_250_000)
    assert not run(monkeypatch, beam).cut_short and 8 < beam.now < SECONDS


@pytest.mark.parametrize(("rate", "by_levels"), [(500_000, False), (500_000, True), (70_000, True)])
def test_a_pass_that_is_too_wide_ends_near_its_time(monkeypatch, rate, by_levels):
    beam = ClockedBeam(lambda _: rate, by_levels=by_levels)
    assert run(monkeypatch, beam).cut_short and 0.5 * SECONDS < beam.now < 1.1 * SECONDS
    assert beam.width > 0.3 * rate * SECONDS / LEVELS
