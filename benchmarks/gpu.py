"""Every measurement of the backtracker on a device.

    python benchmarks/gpu.py DATA [--device N] [--small] [--baseline COMMAND] [--only NAME...]

DATA holds e2.txt and Owen's puzzles, itself or under puzzles/. --small suits PoCL.

counts   Owen's 7x7 with tile 1 at the top left, and his 8x8, against the published counts. Small: the 6x6.
sweep    A sweep of the official tiles for 60 s, timed as a whole process, and then how long Ctrl-C takes.
         COMMAND runs first, on the same device, and prints JSON with "placements" and "device_seconds".
profile  The launch that the device tuned itself to, and where its time goes.
feed     The share of one core that the host would need to feed 100 billion placements a second.
"""

import argparse
import json
import shlex
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from owen_7x7 import PLACEMENTS, SOLUTIONS

import e2par
from e2par._core import KERNELS
from e2par.engines.batch.plan import plan_of, search_for
from e2par.engines.gpu import epoch, structs
from e2par.engines.gpu.engine import ENGINE
from e2par.engines.gpu.sizes import DEEP_BOARD, HOST_ALLOWANCE, Sizes
from e2par.engines.gpu.state import state_for
from e2par.engines.gpu.tables import tables_for
from e2par.engines.opencl.context import context_for
from e2par.engines.protocol import Course, Processor
from e2par.methods.planning import settings_for
from e2par.puzzle.corners import on_corner
from e2par.search.restart import UNLIMITED
from e2par.search.trees import trees_of
from e2par.system.clocks import monotonic

FED = 100e9  # placements a second


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.data = options.data / "puzzles" if (options.data / "puzzles").is_dir() else options.data
        self.device, self.small, self.baseline = options.device, options.small, options.baseline
        self.scratch, self.wrong = scratch, False

    def counts(self) -> None:
        cases = [("owen_07x07.txt", True, SOLUTIONS, PLACEMENTS), ("owen_08x08.txt", False, 52, None)]
        small = [("owen_06x06.txt", False, 260, 69_284_103)]
        for name, pinned, solutions, placements in small if self.small else cases:
            puzzle = e2par.load_puzzle(self.data / name)
            puzzle = replace(puzzle, clues=(on_corner(puzzle, 1, 0),) * pinned)
            options = {"find_all": True, "order": "rows", "symmetry": placements is None}
            run = e2par.solve(puzzle, workers=0, devices=[self.device], out=self.scratch / name, **options)
            right = (
                run.status == "exhausted"
                and run.solutions == solutions
                and placements in (None, run.placements)
            )
            self.wrong |= not right
            print(f"{name}: {run.solutions:,} solutions in {run.placements:,} placements", end=", ")
            print(f"{run.devices[0].placements / run.placements:.1%} on the device, in {run.seconds:.1f} s")
            print("These are the published counts." if right else "WRONG")

    def sweep(self) -> None:
        def command(name: str, *more: str) -> list[str]:
            puzzle = str(self.data / "e2.txt"), "--clues", "official", "--out", str(self.scratch / name)
            device = "--device", str(self.device), "--workers", "0"
            return [sys.executable, "-m", "e2par", "sweep", *puzzle, *device, "--json", *more]

        def told(line: list[str]) -> Any:
            return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)

        baseline = self.baseline and told(shlex.split(self.baseline))
        began = monotonic()
        run = told(command("timed", "--time", "10s" if self.small else "60s"))
        rate, share = (
            run["placements"] / (monotonic() - began),
            run["devices"][0]["placements"] / run["placements"],
        )
        print(f"{rate:,.0f} placements a second, {share:.1%} on the device; max placed {run['max_placed']}")
        if baseline:
            ratio = rate * baseline["device_seconds"] / baseline["placements"]
            print(f"{ratio:.0%} of the baseline; the aim is 85%")
        if sys.platform != "win32":
            with subprocess.Popen(
                command("stopped"), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as process:
                time.sleep(8)
                process.send_signal(signal.SIGINT)
                began, run = monotonic(), json.loads(process.communicate()[0])
            print(f"Ctrl-C saved {run['placements']:,} placements in {monotonic() - began:.2f} s")

    def courses(self, count: int) -> Iterator[Course]:
        puzzle = e2par.load_puzzle(self.data / "e2.txt", clues="official")
        settings = settings_for(puzzle, by_corner=True, seed=1)
        for tree in trees_of(puzzle, settings)[:count]:
            yield Course(tree, ENGINE.walk(settings))

    def walkers(self, count: int, seconds: float) -> Iterator[Any]:
        """Each has searched for so long, and has jobs in flight."""
        for course in self.courses(count):
            walker, until = (
                ENGINE.start(course, Processor(KERNELS[0], self.device)),
                monotonic() + seconds,
            )
            while monotonic() < until or walker.paused:
                walker.step(UNLIMITED)
            yield walker

    def profile(self) -> None:
        began, state = monotonic(), state_for(context_for(self.device), KERNELS[0])
        print(f"{state.context.device.name}: opened and checked in {monotonic() - began:.1f} s")
        bursts, wind_ups, undone, tuner = [], [], 0, state.pipeline.tuner
        began, learn = monotonic(), tuner.learn
        with patch.object(tuner, "learn", lambda *burst: (bursts.append(burst), learn(*burst))):
            for walker in self.walkers(4 if self.small else 12, 2):
                last, wound = walker.epoch, monotonic()
                walker.wind_up()
                while not walker.paused:
                    walker.step(0)
                wind_ups.append(monotonic() - wound)
                undone += last.busy
        elapsed, geometry, tables = monotonic() - began, state.pipeline.geometry, last.tables
        own = sum(geometry.local_bytes[-2:])
        print(
            f"{geometry.group_size} work-items a group, {geometry.groups} groups; "
            f"depths {tables.top} to {tables.cap}; {own // geometry.group_size} bytes a work-item, "
            f"and {sum(geometry.local_bytes) - own:,} a group for the tables"
        )
        rates, seconds = defaultdict(list), Counter[bool]()
        for variant, _, least, most, made, starved in bursts:
            duration = (max(least, 0) + most) / 2
            rates[variant] += [made / duration] * (not starved)
            seconds[bool(starved)] += duration
        for variant, full in rates.items():
            print(f"{variant}: {median(full or [0]):,.0f} placements a second in {len(full)} full bursts")
        print(
            f"{seconds[False] / elapsed:.0%} of the time in full bursts, {seconds[True] / elapsed:.0%} in "
            f"starved ones; the longest took {1000 * max(burst[2] for burst in bursts):.0f} ms"
        )
        print(f"Winding up took {median(wind_ups):.2f} s, {max(wind_ups):.2f} s at most; {undone} undone")

    def feed(self) -> None:
        """The device searches real jobs at the cut that a device of that speed would choose."""
        state, count = state_for(context_for(self.device), KERNELS[0]), 12
        guide = Sizes.sampled(state.checker.sample(plan_of(next(self.courses(1)).tree)))
        for course in self.courses(count):  # what such a device would soon learn
            search = search_for(plan_of(course.tree), course.seed, KERNELS[0])
            search.step(10**8)
            guide.learn(np.array(search.placements_by_depth), 80, np.inf)
        cut, cap = guide.span(epoch.LARGEST_JOB, FED)
        made = jobs = 0
        began, cpu = monotonic(), time.thread_time()
        with patch.multiple(Sizes, span=lambda *_: (cut, cap), cut=lambda *_: cut, outgrown=lambda *_: False):
            for walker in self.walkers(count, 4):  # a job that is taken but unfinished makes the mean too low
                made, jobs = made + walker.epoch.offloaded, jobs + state.pipeline.taken
        upkeep = (time.thread_time() - cpu) / (monotonic() - began)

        room, queue = np.zeros(20_000, structs.job(cap)), state.context.queue()
        buffer, dealing, dealt = state.context.buffer(room.nbytes), 0.0, 0
        for course in self.courses(count):
            tables = tables_for(plan := plan_of(course.tree), cut, cap)
            search, cpu, n = search_for(plan, course.seed, KERNELS[0]), time.process_time(), 0
            while n < len(room) and search.placements < 10**7:
                n += tables.deal(search, room[n:], guide.below, cut, np.inf)[0]
            state.context.cl.enqueue_copy(queue, buffer, room[: max(n, 1)])
            dealing, dealt = dealing + time.process_time() - cpu, dealt + n

        while search.deepest < 185:
            search.step(1 << 20)
        board = np.array([4 * tile + rotation for tile, rotation in search.best_path()], np.uint16)
        finisher, cpu = state.finisher(plan), time.thread_time()
        for _ in range(1000):
            state.checker.plant(plan, board, finisher)
            finisher.step(epoch.SLICE)
        deep, most_deep = (time.thread_time() - cpu) / 1000, HOST_ALLOWANCE / DEEP_BOARD

        shares = FED * jobs / made * dealing / dealt, most_deep * deep, upkeep
        print(
            f"Cut {cut}, cap {cap}: {jobs:,} jobs of {count} corners averaged {made / jobs:,.0f} placements"
        )
        print(
            f"{shares[0]:6.1%}  {FED * jobs / made:,.0f} jobs/s, dealt in {1e9 * dealing / dealt:.0f} ns each"
        )
        print(f"{shares[1]:6.1%}  {most_deep:,.0f} deep boards/s, finished in {1e6 * deep:.0f} us each")
        print(f"{shares[2]:6.1%}  launching, polling, booking and recounting")
        print(f"{sum(shares):6.1%}  of one core")


def main() -> None:
    names = ["counts", "sweep", "profile", "feed"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--baseline")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.only:
            print(f"\n{name}", flush=True)
            getattr(bench, name)()
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
