"""The moves that led to a device's boards, in layers of trails. Each trail names one of the layer before."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class History:
    def __init__(self) -> None:
        self._layers: list[NDArray[Any]] = []

    def add(self, layer: NDArray[Any]) -> None:
        """Older trails that none of these descends from are dropped."""
        layers = self._layers
        layers.append(layer)
        for at in range(len(layers) - 1, 0, -1):
            needed = np.zeros(len(layers[at - 1]), bool)
            needed[layers[at]["before"]] = True
            if needed.all():
                return
            layers[at]["before"] = (np.cumsum(needed, dtype=np.uint32) - 1)[layers[at]["before"]]
            layers[at - 1] = layers[at - 1][needed]

    def moves(self, trail: np.void) -> list[int]:
        """From the empty board to the end of a trail that follows the last layer. Layer 0 is a stub."""
        path = [trail]
        for layer in self._layers[:0:-1]:
            path.append(layer[path[-1]["before"]])
        return [move for each in reversed(path) for move in each["moves"].tolist()]
