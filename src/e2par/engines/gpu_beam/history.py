"""The moves that led to a device's boards, in layers of trails. Each trail names one of the layer before."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class History:
    def __init__(self, room: int) -> None:
        """Thinning takes longer than a card's search, so it waits until there are more trails than `room`."""
        self._layers: list[NDArray[Any]] = []
        self._room, self._pinned = room, 0

    def add(self, layer: NDArray[Any]) -> None:
        layers = self._layers
        layers.append(layer)
        if sum(map(len, layers)) > self._room:
            for at in range(len(layers) - 1, self._pinned, -1):
                needed = np.zeros(len(layers[at - 1]), bool)
                needed[layers[at]["before"]] = True
                layers[at]["before"] = (np.cumsum(needed, dtype=np.uint32) - 1)[layers[at]["before"]]
                layers[at - 1] = layers[at - 1][needed]

    def pin(self) -> None:
        """Keep the layers so far as they are, to `rewind` to."""
        self._pinned = len(self._layers)

    def rewind(self) -> None:
        del self._layers[self._pinned :]

    def moves(self, trail: np.void, lengths: Sequence[int]) -> list[int]:
        """To the end of a trail that follows the last layer. Each holds so many. Layer 0 is a stub."""
        path = [trail]
        for layer in self._layers[:0:-1]:
            path.append(layer[path[-1]["before"]])
        packed = [int(each["older"]) << 64 | int(each["moves"]) for each in reversed(path)]
        pairs = zip(packed, lengths, strict=True)
        return [bits >> 10 * age & 1023 for bits, length in pairs for age in reversed(range(length))]
