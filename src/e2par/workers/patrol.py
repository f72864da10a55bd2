"""How a driver finds the workers that hang."""

from collections import OrderedDict
from itertools import takewhile
from time import monotonic


class Patrol:
    """Its clock stands still while the machine or the job is suspended, so that is never a hang."""

    def __init__(self) -> None:
        self.now = 0.0
        self._advanced_at = monotonic()
        self._heard: OrderedDict[int, float] = OrderedDict()  # the longest silent first

    def advance(self, timeout: float) -> None:
        """Call this after each poll. Time well beyond its timeout was spent suspended."""
        real = monotonic()
        self.now += min(real - self._advanced_at, timeout + 0.5)
        self._advanced_at = real

    def expect(self, worker: int, owing: bool = True) -> None:
        """Say whether the worker owes a message from now on."""
        self._heard.pop(worker, None)
        if owing:
            self._heard[worker] = self.now

    def silent_since(self, moment: float) -> list[int]:
        return list(takewhile(lambda worker: self._heard[worker] < moment, self._heard))
