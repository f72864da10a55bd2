"""How much lies below a board of each depth, and so where to cut the tree and cap the stack."""

from collections.abc import Sequence
from math import exp, inf

import numpy as np
from numpy.typing import NDArray

from e2par._core import SAMPLE_WIDTH

GUESS_WEIGHT = 32  # boards, that a depth must show before they outweigh the guess
CAUTION = 1.06  # for each depth that is only guessed at
DEEP_BOARD = 5000  # what it costs the host to take one over, in placements
HOST_ALLOWANCE = 1e7  # placements a second for deep boards: about a twentieth of a core
SPARE_ROWS = 4
LEAST_REACH = 1 << 14
_HUGE = 1e30


class Sizes:
    """Branching ratios: at first a guess, and then those of recent jobs."""

    def __init__(self, guess: NDArray[np.float64], reach: float = inf) -> None:
        self._guess = guess
        self._parents, self._children = np.zeros((2, len(guess)))
        self._span = 0, 0
        self.reach = reach
        """The placements that one epoch may risk. It shrinks when one fails, to corner the cause."""
        self._update()

    @classmethod
    def sampled(cls, samples: Sequence[Sequence[int]]) -> "Sizes":
        """From repeats of stochastic enumeration of the whole tree.

        They can be out by a factor of a hundred. A cut that is too deep is soon mended, and one that is too
        shallow loses an epoch, so the guess errs on the large side.
        """
        found = np.array(samples, float)
        kept = np.minimum(np.roll(found, 1, axis=1), SAMPLE_WIDTH)
        return cls(CAUTION * (found.sum(axis=0) + 0.5) / (kept.sum(axis=0) + 1))

    def walled(self, placements_by_depth: NDArray[np.int64], reach: float) -> "Sizes":
        """For a search that is stuck, as when an early tile leaves none to fit beside a clue further on.

        Its boards are nothing like the average one, which has vastly more below it.
        """
        wall = np.flatnonzero(placements_by_depth)[-1]
        sizes = Sizes(np.where(np.arange(len(self._guess)) <= wall, self._guess, 0), reach)
        sizes.learn(placements_by_depth, 1, inf)
        return sizes

    def _update(self) -> None:
        self._ratios = (self._children + GUESS_WEIGHT * self._guess) / (self._parents + GUESS_WEIGHT)
        below = [0.0]
        for ratio in reversed(self._ratios.tolist()):
            below.append(min(ratio * (1 + below[-1]), _HUGE))
        self.below = np.array(below[::-1])
        """The mean placements below a board, by its number of tiles."""

    def learn(self, placements_by_depth: NDArray[np.int64], cut: int, memory: float) -> None:
        """Above the cut the walk is one unfinished path, which says nothing. `memory` is in placements."""
        kept = exp(-placements_by_depth.sum() / memory)
        self._children[cut:] = kept * self._children[cut:] + placements_by_depth[cut:]
        self._parents[cut:] = kept * self._parents[cut:] + placements_by_depth[cut - 1 : -1]
        self._update()

    def cut(self, job_size: float) -> int:
        """The fewest tiles from which on a job averages no more than this.

        Just above a cell that few boards pass, jobs are small on average only: most are nothing, a few huge.
        """
        return 1 + int(np.flatnonzero(self.below > job_size).max(initial=0))

    def cap(self, cut: int, rate: float, leniency: float = 1) -> int:
        """The fewest tiles from which the host can finish every board, with the device at this rate."""
        boards = np.exp(np.minimum(np.cumsum(np.log(self._ratios[cut:] + 1e-300)), 100))  # from one job
        costs = boards * (DEEP_BOARD + self.below[cut + 1 :]) / max(self.below[cut], 1)
        dear = np.flatnonzero(costs > leniency * HOST_ALLOWANCE / max(rate, 1e9))
        return min(cut + 2 + int(dear.max(initial=-1)), len(self._ratios))

    def outgrown(self, top: int, cap: int, job_size: float, rate: float, leniency: float) -> bool:
        """Whether a stack for only these depths costs the host so many times too much."""
        cut = self.cut(job_size)
        too_small = cut < top and leniency * self.below[top:cap].max() < job_size
        return bool(too_small) or cut >= cap or self.cap(max(cut, top), rate, leniency) > cap

    def span(self, job_size: float, rate: float) -> tuple[int, int]:
        """A stack's top and cap. Each row costs work-items, but each change costs new tables."""
        cut, depths = self.cut(job_size), len(self._guess)
        wanted = self.cap(cut, rate)
        wanted = wanted if wanted + SPARE_ROWS < depths else depths  # the device then counts solutions itself
        top, cap = self._span
        if self.outgrown(top, cap, job_size, rate, 2) or (cap - top) - (wanted - cut) > SPARE_ROWS:
            self._span = cut, wanted
        return self._span

    def lost(self, placements: int) -> None:
        self.reach = max(min(placements, self.reach) / 4, LEAST_REACH)

    def kept(self, placements: int) -> None:
        self.reach = max(self.reach, 2 * placements)
