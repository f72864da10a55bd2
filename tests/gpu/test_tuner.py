"""The tuner on a simulated device, whose host sees a burst end on time or late."""

import random

import pytest

pytest.importorskip("numpy")
from e2par.engines.gpu.tuner import BURST_SECONDS, Tuner


@pytest.mark.parametrize("lateness", [0.0005, 0.02, 0.2])
@pytest.mark.parametrize("round_seconds", [4e-7, 1e-5])
def test_bursts_come_near_their_time_and_never_far_over(lateness, round_seconds):
    tuner, dice, durations = Tuner(), random.Random(1), []
    for _ in range(400):
        durations.append(seconds := tuner.rounds * round_seconds)
        least, most = seconds - dice.uniform(0, lateness), seconds + dice.uniform(0, lateness)
        tuner.learn(tuner.variant(), tuner.rounds, least, most, int(1e10 * seconds), starved=False)
    assert max(durations) < 1.5 * BURST_SECONDS < 3 * durations[-1]
    assert 0.5e10 < tuner.rate < 1.5e10
