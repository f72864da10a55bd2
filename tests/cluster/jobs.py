"""Jobs for the driver's tests. Workers import this module."""

import os
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Wait:
    """Reports its process id until it is recalled, and returns the number of pieces."""

    ended: Path | None = None

    def run(self, link):
        try:
            while (pieces := link.recalled()) <= 0:
                link.report(pieces or os.getpid())
                time.sleep(0.01)
            return pieces
        finally:
            if self.ended:
                self.ended.touch()


@dataclass
class Divide:
    divisor: int

    def run(self, link):
        return 2**70 // self.divisor, link.processor.kernel
