"""The benchmark. Whatever is compared takes turns in short slices, so that noise hits all alike."""

import platform
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from operator import truediv
from pathlib import Path
from typing import TypeVar

from e2par import __version__
from e2par._core import COMPILER, KERNELS
from e2par.bench.result import Bench, Speed, Spread, read_saved
from e2par.bench.workload import CLASSIC, Contender, Slice, tree_to_time
from e2par.engines.batch.kernel_names import choose_kernel
from e2par.errors import InputError, RunError
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Puzzle
from e2par.puzzle.soundness import validate
from e2par.workers.cpus import default_workers
from e2par.workers.driver import Driver, Joined, Lost, Returned
from e2par.workers.drivers import open_driver

SECONDS = 20.0
SIGNATURE = 1_698_596  # placements that exhaust `signature_puzzle` by rows
_KERNEL_SHARE = 0.55  # of the time; the rest goes to scaling
_KERNEL_SLICE, _WORKER_SLICE = 0.05, 0.25  # seconds, at most
_LEAST_ROUNDS = 3

K = TypeVar("K")
Progress = Callable[[str, float], None]
"""Takes what is being measured, and the share of the time that has passed."""


def signature_puzzle() -> Puzzle:
    return generate(6, 6, seed=1, frame_colours=3, inner_colours=6)[0]


def bench(
    puzzle: Puzzle,
    *,
    seconds: float | None = None,
    workers: int | None = None,
    kernel: str = "auto",
    pin: bool = False,
    compare: str | Path | None = None,
    progress: Progress | None = None,
) -> Bench:
    """Check the signature, time every kernel or the one named, and then the fastest on 1 to `workers`."""
    started, seconds = time.monotonic(), SECONDS if seconds is None else seconds
    if not seconds > 0:
        raise InputError(f"the time must be above 0 seconds, not {seconds!r}")
    validate(puzzle)
    chosen = choose_kernel(kernel)
    names = (CLASSIC, *(KERNELS if kernel == "auto" else [chosen]))
    saved = None if compare is None else read_saved(compare, puzzle)
    workers = default_workers() if workers is None else workers

    def show(stage: str) -> None:
        if progress:
            progress(stage, min(1, (time.monotonic() - started) / seconds))

    # The pool refuses bad options now, but starts no worker until it is polled.
    with closing(open_driver(workers, chosen, pin=pin)) as driver:
        tree, small = tree_to_time(puzzle)
        show("Signature")
        check_signature(names)
        kernels = _time_kernels(tree, names, started + seconds * _KERNEL_SHARE, lambda: show("Kernels"))
        scaling = _time_workers(tree, driver, workers, started + seconds, lambda: show("Workers"))
    return Bench(
        version=__version__,
        cpu=cpu_name(),
        cpus=default_workers(),
        compiler=COMPILER.strip(),
        puzzle=puzzle,
        small_tree=small,
        signature=SIGNATURE,
        seconds=time.monotonic() - started,
        classic=kernels.pop(CLASSIC).rate,
        kernels=kernels,
        scaling_kernel=chosen,
        scaling=scaling,
        saved=saved,
    )


def check_signature(names: Sequence[str]) -> None:
    puzzle = signature_puzzle()
    for name in names:
        if (placements := Contender(puzzle, name).search.step(2 * SIGNATURE)) != SIGNATURE:
            raise RunError(
                f"wrong signature: the {name} search made {placements:,} placements, not {SIGNATURE:,}."
                " Do not trust this build on this machine"
            )


def _take_turns(
    keys: Sequence[K], rate: Callable[[K, float], float], longest: float, end: float, tick: Callable[[], None]
) -> dict[K, Speed]:
    """Time each key in every round, until `end`. Ratios are to the first key's rate in the same round."""
    seconds = min(longest, (end - time.monotonic()) / (_LEAST_ROUNDS * len(keys)))
    rates: dict[K, list[float]] = {key: [] for key in keys}
    baseline = rates[keys[0]]
    while len(baseline) < _LEAST_ROUNDS or time.monotonic() + seconds * len(keys) / 2 < end:
        for key in keys[:: -1 if len(baseline) % 2 else 1]:  # there and back, which cancels a drift
            rates[key].append(rate(key, seconds))
            tick()
    return {
        key: Speed(Spread.of(rounds), Spread.of(list(map(truediv, rounds, baseline))))
        for key, rounds in rates.items()
    }


def _time_kernels(
    tree: Puzzle, names: Sequence[str], end: float, tick: Callable[[], None]
) -> dict[str, Speed]:
    contenders = {name: Contender(tree, name) for name in names}

    def rate(name: str, seconds: float) -> float:
        before, placements = time.thread_time(), 0
        while not placements or time.thread_time() == before:  # some systems' CPU clocks are coarse
            placements += contenders[name].run(seconds)
        return placements / (time.thread_time() - before)

    return _take_turns(names, rate, _KERNEL_SLICE, end, tick)


def _time_workers(
    tree: Puzzle, driver: Driver, workers: int, end: float, tick: Callable[[], None]
) -> dict[int, Speed]:
    def collect(count: int) -> list[Joined | Returned]:
        events: list[Joined | Returned] = []
        while len(events) < count:
            for event in driver.poll(0.1):
                if isinstance(event, Lost):
                    raise RunError(f"the benchmark cannot go on: a worker {event.cause}")
                if isinstance(event, Joined | Returned):
                    events.append(event)
            tick()
        return events

    def rate(count: int, seconds: float) -> float:
        before = time.perf_counter()
        for worker in joined[:count]:
            driver.lend(worker, Slice(tree, seconds))
        placements: int = sum(event.result for event in collect(count) if isinstance(event, Returned))
        return placements / (time.perf_counter() - before)

    joined = sorted(event.worker for event in collect(workers))  # by seat, for the sake of --pin
    rate(workers, 0)  # each builds its plan
    counts = sorted({workers, *(1 << power for power in range(workers.bit_length()))})
    return _take_turns(counts, rate, _WORKER_SLICE, end, tick)


def cpu_name() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if platform.system() == "Darwin":
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
        if match := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text(errors="replace")):
            return match[1].strip()
    return platform.processor() or platform.machine()
