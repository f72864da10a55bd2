"""The benchmark. Whatever is compared takes turns in short slices, so that noise hits all alike."""

import platform
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from operator import truediv
from pathlib import Path
from typing import Any, TypeVar

from e2par import __version__
from e2par.bench import device, workload
from e2par.bench.classic import classic_search
from e2par.bench.result import Bench, DeviceCheck, Speed, Spread, read_saved
from e2par.bench.workload import Call, Challenger, Classic, Contender, Entry, entries_for, tree_size
from e2par.engines.batch.kernel_names import COMPILER, KERNELS, choose_kernel
from e2par.engines.opencl import list_devices
from e2par.errors import InputError, RunError
from e2par.puzzle.generate import generate
from e2par.puzzle.model import Puzzle
from e2par.puzzle.soundness import validate
from e2par.search.goal import SOLVE
from e2par.system.clocks import slice_time
from e2par.workers.cpus import default_workers
from e2par.workers.driver import Driver, Job, Joined, Lost, Returned
from e2par.workers.drivers import open_driver

SECONDS = 20.0
SIGNATURE = 1_698_596  # placements that exhaust `signature_puzzle` by rows
_CORE_SLICE, _WORKER_SLICE, _DEVICE_SLICE = 0.05, 0.25, 1.0  # seconds, at most
_WARM_UP = 0.25  # of a device's time, in which it finds its pace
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
    gpu: bool = False,
    devices: Sequence[int] | None = None,
    pin: bool = False,
    compare: str | Path | None = None,
    progress: Progress | None = None,
) -> Bench:
    """Check the signature, time each engine on a core and on each device, and then 1 to `workers` cores."""
    started, seconds = time.monotonic(), SECONDS if seconds is None else seconds
    if not seconds > 0:
        raise InputError(f"the time must be above 0 seconds, not {seconds!r}")
    validate(puzzle)
    fastest = Entry(SOLVE.name, choose_kernel(kernel))
    kernels = [Entry(SOLVE.name, name) for name in KERNELS] if kernel == "auto" else [fastest]
    on_cores = [*kernels, *(entry for entry in entries_for(fastest.kernel) if entry != fastest)]
    saved = None if compare is None else read_saved(compare, puzzle)

    def show(stage: str) -> None:
        if progress:
            progress(stage, min(1, (time.monotonic() - started) / seconds))

    # The pool refuses bad options now, but starts no worker until it is polled.
    with closing(open_driver(workers, fastest.kernel, gpu=gpu, devices=devices or (), pin=pin)) as driver:
        kinds = {worker.device is None for worker in driver.expected}
        share = seconds / (1 + len(kinds))  # for each stage
        tree, small = workload.tree_to_time(puzzle)
        show("Signature")
        check_signature("classic", classic_search(signature_puzzle()).step(2 * SIGNATURE))
        for entry in kernels:
            check_signature(entry.kernel, tree_size(signature_puzzle(), entry, 2 * SIGNATURE))
        classic, engines = _time_cores(tree, on_cores, started + share, partial(show, "Kernels"))
        team = _Team(driver, partial(show, "Workers"))
        on_devices = [worker for worker in team.workers if worker.device]
        checks = [_try_device(tree, team, worker, classic, share / len(on_devices)) for worker in on_devices]
        engines |= {entry: speed for check in checks for entry, speed in check.engines.items()}
        scaling = _time_workers(tree, fastest, team, max(started + seconds, time.monotonic() + share / 2))
    return Bench(
        version=__version__,
        cpu=cpu_name(),
        cpus=default_workers(),
        compiler=COMPILER.strip(),
        puzzle=puzzle,
        small_tree=small,
        signature=SIGNATURE,
        classic=classic,
        engines=engines,
        scaling_kernel=fastest.kernel,
        scaling=scaling,
        devices=checks,
        saved=saved,
    )


def check_signature(name: str, placements: int) -> None:
    if placements != SIGNATURE:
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


def _time_cores(
    tree: Puzzle, entries: Sequence[Entry], end: float, tick: Callable[[], None]
) -> tuple[Spread, dict[Entry, Speed]]:
    """The classic backtracker's rate, and the entries' speeds. Each has a thread, and one runs at a time."""

    def cpu_rate(contender: Contender, seconds: float) -> float:
        before = slice_time()
        return contender.run(seconds) / (slice_time() - before)

    def rate(key: Entry | None, seconds: float) -> float:
        return threads[key].submit(cpu_rate, contenders[key], seconds).result()

    with ExitStack() as stack:
        keys = [None, *entries]
        threads = {key: stack.enter_context(ThreadPoolExecutor(1)) for key in keys}
        contenders: dict[Entry | None, Contender] = {None: Classic(tree)}
        contenders |= {entry: threads[entry].submit(Challenger, tree, entry).result() for entry in entries}
        speeds = _take_turns(keys, rate, _CORE_SLICE, end, tick)
    return speeds[None].rate, {e: speeds[e] if e.backtracks else Speed(speeds[e].rate, None) for e in entries}


class _Team:
    """A driver's workers, once all have joined."""

    def __init__(self, driver: Driver, tick: Callable[[], None]) -> None:
        self._driver, self.tick = driver, tick
        joined = self._collect(Joined, len(driver.expected))
        self.workers = sorted(joined, key=lambda event: event.worker)  # by seat, for the sake of --pin

    def _collect(self, kind: type[K], count: int) -> list[K]:
        events: list[K] = []
        while len(events) < count:
            for event in self._driver.poll(0.1):
                if isinstance(event, Lost):
                    raise RunError(f"a worker {event.cause}")
                if isinstance(event, kind):
                    events.append(event)
            self.tick()
        return events

    def results(self, workers: Sequence[Joined], job: Job) -> list[Any]:
        for worker in workers:
            self._driver.lend(worker.worker, job)
        return [event.result for event in self._collect(Returned, len(workers))]

    def rate(self, workers: Sequence[Joined], job: Job) -> float:
        """By the clock."""
        before = time.perf_counter()
        return sum(self.results(workers, job)) / (time.perf_counter() - before)


def _try_device(tree: Puzzle, team: _Team, worker: Joined, classic: Spread, seconds: float) -> DeviceCheck:
    """Its engines one after another, since it has jobs in flight between slices. A failure ends only this."""
    assert worker.device
    check, entries = DeviceCheck(list_devices()[worker.device.id]), entries_for(worker.kernel, worker.device)
    seconds /= len(entries)

    def ask(*call: Any) -> Any:
        return team.results([worker], Call(*call))[0]

    def rate(entry: Entry, seconds: float) -> float:
        return team.rate([worker], Call(workload.time_slice, tree, entry, seconds))

    try:
        for entry in entries:
            if entry.backtracks:
                check_signature(entry.runs_on, ask(tree_size, signature_puzzle(), entry, 2 * SIGNATURE))
            elif (found := ask(device.beam_signature, entry)) != device.BEAM_SIGNATURE:
                raise RunError(f"wrong signature: the beam's board is {found}, not {device.BEAM_SIGNATURE}")
            rate(entry, min(seconds * _WARM_UP, 2 * _DEVICE_SLICE))
            end = time.monotonic() + seconds * (1 - _WARM_UP)
            rates = _take_turns([entry], rate, _DEVICE_SLICE, end, team.tick)[entry].rate
            ratios = Spread(*(each / classic.median for each in rates)) if entry.backtracks else None
            check.engines[entry] = Speed(rates, ratios)
            if entry.backtracks:
                check.geometry = ask(device.geometry, worker.device.id, worker.kernel)
    except RunError as error:
        check.failure = str(error)
    return check


def _time_workers(tree: Puzzle, entry: Entry, team: _Team, end: float) -> dict[int, Speed]:
    def rate(count: int, seconds: float) -> float:
        return team.rate(cores[:count], Call(workload.time_slice, tree, entry, seconds))

    if not (cores := [worker for worker in team.workers if not worker.device]):
        return {}
    rate(len(cores), 0)  # each builds its plan
    counts = sorted({len(cores), *(1 << power for power in range(len(cores).bit_length()))})
    return _take_turns(counts, rate, _WORKER_SLICE, end, team.tick)


def cpu_name() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if platform.system() == "Darwin":
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
        if match := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text(errors="replace")):
            return match[1].strip()
    return platform.processor() or platform.machine()
