"""The memory and CPU time of one beam pass on the built-in 16x16, and how long it takes to stop.

python benchmarks/beam_scaling.py WIDTH [--narrow-at 0.7]
"""

import argparse
import time

import psutil

from e2par.engines.beam.engine import QUICK_WIDTH, STEP
from e2par.engines.beam.search import Beam, bytes_needed
from e2par.puzzle.generate import stand_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("width", type=lambda text: int(float(text)))
    parser.add_argument(
        "--narrow-at", type=float, default=1, help="the fraction of the pass after which to stop"
    )
    options = parser.parse_args()
    width, process = options.width, psutil.Process()
    bound = bytes_needed(stand_in(), width)
    before = peak = process.memory_info().rss
    beam, steps = Beam(stand_in(), width, 1001), []
    while beam.progress < options.narrow_at:
        began = time.process_time()
        beam.step(STEP)
        steps.append(time.process_time() - began)
        peak = max(peak, process.memory_info().rss)
    print(f"{(peak - before) / width:.0f} bytes for each unit of width, of at most {bound / width:.0f}")
    print(f"{sum(steps):.1f} s, {sum(steps) / beam.placements * 1e9:.0f} ns a placement")
    print(f"the longest step took {max(steps) * 1e3:.0f} ms")
    if not beam.done:
        began = time.process_time()
        beam.narrow(QUICK_WIDTH)
        while not beam.done:
            beam.step(STEP)
        print(f"it narrowed and finished in {time.process_time() - began:.2f} s")
    print(f"score {beam.score}")


if __name__ == "__main__":
    main()
