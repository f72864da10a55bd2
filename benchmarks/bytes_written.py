"""What checkpoints write in a day, by the operating system's own count.

    python benchmarks/bytes_written.py [--workers 2 16 32] [--only NAME...] [--minutes 1.5]

It measures the e2par that Python imports, in a folder under the current one. The schedule, the ledger and the
run folder are real, on the 16x16 stand-in. The search and the clock are simulated: a lease returns a real
one's counts, scaled and with noise, and a snapshot of a real one's size that cannot be compressed.

"process" is this process's count, in whole pages. "disks" adds the file system's own writes, and those of
every other program, so it needs an idle machine. A journal starts again every 20 minutes, and is folded into
run.sqlite less often: only many more --minutes take those in. The pool is left out: a board enters it ever
more rarely, at under 500 bytes, and a full one adds at most 0.04 GB a day to the journals' fresh starts.
"""

import argparse
import heapq
import random
import sys
import tempfile
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import psutil

import e2par
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.engines.protocol import Processor
from e2par.puzzle.generate import stand_in
from e2par.runs.lease import Result
from e2par.runs.passes import Gauge, Pass, PassTotals
from e2par.workers.driver import Joined, Returned
from e2par.workers.pool import Pool

DAY, GB = 86_400, 1e9
RATE = 300e6  # a worker's placements a second
SHORTEST = 0.02  # seconds: the schedule does not time a shorter lease
WORTHS = range(190, 205)  # of the passes' boards
CASES = {
    "restarts": (e2par.sweep, {}),
    "exhaustive": (e2par.sweep, {"restart": "never"}),
    "solve": (e2par.solve, {}),
    "score": (e2par.sweep, {"goal": "score", "width": 1000, "memory": "32G"}),
}


class Workers:
    """A driver with a clock of its own. `script` yields the seconds and the workers' speed for each phase."""

    job_seconds, round_trip, expected = Pool.job_seconds, Pool.round_trip, ()

    def __init__(self, workers, script, samples):
        self.joining = [Joined(worker, "simulated") for worker in range(workers)]
        self.beam_seconds = max(workers / 24, 0.5)  # a checkpoint finds most corners changed
        self.begun = set()
        self.script, self.samples, self.dice, self.stop = script, samples, random.Random(1), threading.Event()
        self.now, self.phase_ends, self.speed, self.agenda, self.order = 0.0, 0.0, 1, [], count()

    def lend(self, worker, lease):
        backtracks = lease.part.walk.complete
        seconds = min(lease.budget / RATE / self.speed, lease.seconds) if backtracks else self.beam_seconds
        ends = self.now + max(seconds * self.dice.uniform(0.9, 1), SHORTEST)
        sample = self.sample(lease)
        # A corner's first lease brings back a real board.
        result = Result() if lease.tree.id in self.begun else replace(sample, remains=[], passes=[])
        self.begun.add(lease.tree.id)
        result.seconds, result.pass_totals = ends - self.now, PassTotals()
        (self.backtrack if backtracks else self.beam)(lease, sample, result)
        heapq.heappush(self.agenda, (ends, next(self.order), worker, result))

    def recall(self, worker, pieces):
        for result in (each[-1] for each in self.agenda if each[2] == worker):
            result.remains = [
                part._replace(snapshot=part.snapshot and self.dice.randbytes(len(part.snapshot)))
                for part in result.remains * pieces
            ]

    def poll(self, timeout):
        if self.now >= self.phase_ends:
            seconds, self.speed = next(self.script, None) or self.stop.set() or (DAY, 1)
            self.phase_ends = self.now + seconds
        events, self.joining = self.joining, []
        if not events:
            self.now, _, worker, result = heapq.heappop(self.agenda)
            events = [Returned(worker, result)]
        return events

    def close(self):
        pass

    def sample(self, lease):
        if lease.tree.id not in self.samples:
            link = SimpleNamespace(report=id, recalled=int, processor=Processor(choose_kernel("auto")))
            self.samples[lease.tree.id] = replace(lease, budget=2 * 10**7, seconds=600).run(link)
        return self.samples[lease.tree.id]

    def profile(self, sample, placements):
        weights = [n * (0.5 + self.dice.random()) for n in sample.placements_by_depth]
        scale = placements / sum(weights)
        profile = [int(weight * scale) for weight in weights]
        profile[profile.index(max(profile))] += placements - sum(profile)
        return profile

    def backtrack(self, lease, sample, result):
        part, length = lease.part, lease.part.walk.length or 1 << 62
        left = (part.end_pass - part.pass_number) * length - part.placements
        made = min(lease.budget, left)
        passes, rest = divmod(part.placements + made, length)
        result.placements_by_depth = profile = self.profile(sample, made)
        if passes:
            finished = self.profile(sample, passes * length) if rest or part.placements else profile
            result.pass_totals = PassTotals(finished, self.worths(passes))
        if kept := range(part.pass_number, part.pass_number + min(passes, lease.passes_wanted)):
            profile = tuple(self.profile(sample, length))
            result.passes = [Pass(part.corner, n, lease.tree.pass_seed(n), WORTHS[0], profile) for n in kept]
        if made < left:
            part = part._replace(pass_number=part.pass_number + passes, placements=rest)
            result.remains = [part._replace(snapshot=self.dice.randbytes(len(sample.remains[0].snapshot)))]

    def beam(self, lease, sample, result):
        passes = round(self.speed)
        result.placements_by_depth = self.profile(sample, 10 * passes * sum(sample.placements_by_depth))
        one = Gauge.of(self.dice.choice(WORTHS), *(self.dice.uniform(n, n + 1) for n in (WORTHS[0], 1, 1)))
        gauge = Gauge(*(passes * total for total in one))
        result.pass_totals = PassTotals(result.placements_by_depth, self.worths(passes), gauge)

    def worths(self, passes):
        each, rest = divmod(passes, len(WORTHS))
        return Counter(self.dice.choices(WORTHS, k=rest)) + Counter(dict.fromkeys(WORTHS, each))


def written():
    return psutil.Process().io_counters().write_bytes, psutil.disk_io_counters().write_bytes


def measure(case, workers, seconds, samples):
    """Bytes in the first day and in a day a week later, each by the process's count and the disks'."""
    marks = []

    def at_speed(fastest):
        """Then slowing in steps, so that the corners end as level as at the true speed."""
        yield 30, fastest
        while (fastest := fastest / 3) > 1:
            yield 6 + 60 / workers, fastest
        yield 15 + 60 / workers, 1

    def script():
        # First come the single passes that a run keeps, which even two workers find within hours.
        for fastest in (800 / workers, 7 * DAY / 30):
            marks.append(written())
            yield from at_speed(fastest)
            marks.append(written())
            yield seconds, 1
        marks.append(written())

    (search, options), driver = CASES[case], Workers(workers, script(), samples)
    with tempfile.TemporaryDirectory(dir=".") as folder, ExitStack() as patches:
        # By name, since releases keep these in different modules.
        for name, fake in {"open_driver": lambda *_, **__: driver, "monotonic": lambda: driver.now}.items():
            for path, module in list(sys.modules.items()):
                if path.startswith("e2par.") and name in vars(module):
                    patches.enter_context(patch.object(module, name, fake))
        search(stand_in(), out=Path(folder), seed=1, stop=driver.stop, **options)
    phases = ([b - a for a, b in pairwise(counts)] for counts in zip(*marks, strict=True))
    return [(start + young * DAY / seconds, old * DAY / seconds) for start, young, _, old in phases]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 16, 32])
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--minutes", type=float, default=1.5, help="simulated, at each age")
    given = parser.parse_args()
    print(f"{Path(e2par.__file__).parent}: GB a day, on the first day and after a week")
    print(f"{'run':<11}{'workers':>8}{'process':>16}{'disks':>16}")
    for case in given.only:
        samples = {}
        for workers in given.workers:
            days = measure(case, workers, given.minutes * 60, samples)
            print(f"{case:<11}{workers:>8}", *(f"{a / GB:9.2f}{b / GB:6.2f}" for a, b in days), flush=True)


if __name__ == "__main__":
    main()
