"""The clock by which a driver judges that a worker hangs."""

import time


class WakingClock:
    """Time as this process has seen it pass. It stands still while the machine or the job is suspended."""

    def __init__(self) -> None:
        self.now = 0.0
        self._advanced_at = time.monotonic()

    def advance(self, timeout: float) -> None:
        """Call this after each poll. Time well beyond its timeout was spent suspended."""
        real = time.monotonic()
        self.now += min(real - self._advanced_at, timeout + 0.5)
        self._advanced_at = real
