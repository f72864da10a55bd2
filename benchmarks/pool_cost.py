"""The share of a score run's CPU time that keeping boards takes.

    python benchmarks/pool_cost.py [--seconds 10]

Two runs differ by over 2% from noise alone, so the keeping is timed within one: building a pass's boards,
sending them, rechecking and pooling them, and writing their rows. The first passes cost most, as the pool
is not yet full. Leases run in this process, so that one clock sees it all.
"""

import argparse
import pickle
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import e2par
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.protocol import Processor
from e2par.folder.store import Store
from e2par.running import invocation
from e2par.runs.lease import _LeaseRunner
from e2par.runs.ledger import Ledger
from e2par.workers.driver import Joined, Returned


class Meter:
    seconds = 0.0

    def timing(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **keywords: Any) -> Any:
            began = time.process_time()
            result = function(*arguments, **keywords)
            self.seconds += time.process_time() - began
            return result

        return timed


class Here:
    """A driver with one worker, and that worker's link."""

    job_seconds, round_trip = 60.0, 0.001

    def __init__(self, meter: Meter) -> None:
        self.processor, self.jobs = Processor(choose_kernel("auto")), []
        self.expected = [Joined(0, self.processor.kernel)]
        self.events = list(self.expected)
        self.send = meter.timing(lambda claims: pickle.loads(pickle.dumps(claims)))

    def lend(self, worker: int, job: Any) -> None:
        self.jobs.append(job)

    def poll(self, timeout: float) -> list[Any]:
        events, self.events = self.events, []
        if self.jobs:
            events.append(Returned(0, result := self.jobs.pop().run(self)))
            self.send(result.claims)
        return events

    def recalled(self, *_: object) -> int:
        return 0

    report = recall = close = recalled


def measure(puzzle: e2par.Puzzle, **options: Any) -> str:
    meter, began = Meter(), time.process_time()
    with (
        TemporaryDirectory() as scratch,
        patch.object(invocation, "open_driver", lambda *_, **__: Here(meter)),
        patch.object(_LeaseRunner, "offer_boards", meter.timing(_LeaseRunner.offer_boards)),
        patch.object(Ledger, "credit", meter.timing(Ledger.credit)),
        patch.object(Store, "_update", meter.timing(Store._update)),  # with the other rows, so it errs high
    ):
        summary = e2par.solve(puzzle, goal="score", seed=1, out=Path(scratch, "run"), **options)
        share = meter.seconds / (time.process_time() - began)
        return f"{summary.passes:6,} passes {len(e2par.kept_boards(summary)):6,} boards {share:7.2%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=10, help="for each width")
    parser.add_argument("--widths", nargs="+", default=["auto", "65536", "16384", "4096", "1024"])
    options, puzzle = parser.parse_args(), e2par.generate(16, 16, seed=1)[0]
    for width in options.widths:
        print(f"width {width:>6}: {measure(puzzle, width=width, seconds=options.seconds)}", flush=True)


if __name__ == "__main__":
    main()
