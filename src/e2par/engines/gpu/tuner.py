"""Tuning a device's launches on its real work, by the host's clock.

Drivers' own timings are not used: Apple's are far too small, or zero, and launches would grow without end.
"""

from collections import defaultdict

from e2par.engines.gpu.geometry import VARIANTS
from e2par.engines.gpu.structs import BLOCK, LAUNCHES

LAUNCH_SECONDS = 0.008  # a desktop draws between launches
BURST_SECONDS = LAUNCHES * LAUNCH_SECONDS
TRIALS = 12  # full bursts of each variant


class Tuner:
    def __init__(self) -> None:
        self.rounds = 4 * BLOCK  # in a launch
        self.rate = 1e6  # placements a second, with every work-item busy
        self.reopen()

    def reopen(self) -> None:
        """Try the variants again, as for another puzzle."""
        self._rates: defaultdict[str, list[float]] = defaultdict(list)

    def variant(self) -> str:
        least_tried = min(VARIANTS, key=lambda variant: len(self._rates[variant]))
        if len(self._rates[least_tried]) < TRIALS:
            return least_tried
        return max(VARIANTS, key=lambda variant: sorted(self._rates[variant])[TRIALS // 2])

    def learn(self, variant: str, rounds: int, least: float, most: float, made: int, starved: bool) -> None:
        """From a burst that took between `least` and `most` seconds: the host is not always looking.

        One that was starved, short or loosely timed gives only bounds on the rate and the rounds.
        """
        least, most = max(least, 1e-6), max(most, 1e-6)

        def suiting(seconds: float) -> int:
            return max(min(int(rounds * BURST_SECONDS / seconds), 4 * rounds), BLOCK)

        if starved or 4 * rounds < self.rounds or most > 2 * least:
            self.rate = max(self.rate, made / most)
            if least > 2 * BURST_SECONDS:
                self.rounds = min(self.rounds, suiting(least))
            elif not starved:
                self.rounds = max(self.rounds, suiting(most))
            return
        seconds = (least + most) / 2
        self.rate += (made / seconds - self.rate) / 4
        self.rounds = suiting(seconds)
        if len(self._rates[variant]) < TRIALS:
            self._rates[variant].append(made / seconds)
