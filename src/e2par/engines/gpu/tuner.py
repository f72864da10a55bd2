"""Tuning a device's launches on its real work, from the driver's own timings."""

from collections import defaultdict

from e2par.engines.gpu.geometry import VARIANTS
from e2par.engines.gpu.structs import BLOCK, LAUNCHES

LAUNCH_SECONDS = 0.008  # a desktop draws between launches
BURST_SECONDS = LAUNCHES * LAUNCH_SECONDS
TRIALS = 24  # full launches of each variant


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

    def learn(self, variant: str, rounds: int, seconds: float, made: int, starved: bool) -> None:
        """A launch that was starved or short gives only bounds on the rate and the rounds."""
        seconds = max(seconds, 1e-6)
        rate, suiting = made / seconds, max(int(rounds * LAUNCH_SECONDS / seconds), BLOCK)
        if starved or 4 * rounds < self.rounds:
            self.rate = max(self.rate, rate)
            if seconds > 2 * LAUNCH_SECONDS:
                self.rounds = min(self.rounds, suiting)
            return
        self.rate += (rate - self.rate) / 4
        self.rounds = min(suiting, 4 * rounds)
        if len(self._rates[variant]) < TRIALS:
            self._rates[variant].append(rate)
