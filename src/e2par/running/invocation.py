"""One invocation of a run: its workers, its time and its callbacks. None of it changes what is counted."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from e2par.engines.batch.kernel_names import choose_kernel
from e2par.errors import InputError
from e2par.folder.store import Store
from e2par.puzzle.model import Board, Puzzle
from e2par.running.hook import command_words
from e2par.running.loop import conduct
from e2par.running.survey import survey
from e2par.runs.ledger import Ledger
from e2par.runs.schedule import Seat, Terms
from e2par.runs.sharding import open_shares
from e2par.runs.summary import Summary
from e2par.search.options import (
    Option,
    as_given,
    byte_size,
    chosen,
    declared,
    duration,
    instance,
    numbers,
    switch,
    whole,
)
from e2par.search.settings import Settings
from e2par.system import native, processes
from e2par.system.memory import free_memory
from e2par.workers.cpus import default_workers
from e2par.workers.driver import MAX_WORKERS, Driver
from e2par.workers.drivers import open_driver

SURVEY_SECONDS = 20

PathLike = str | os.PathLike[str]


def read_path(name: str) -> Callable[[Any], Path]:
    check = instance(name, "a path", lambda value: isinstance(value, str | os.PathLike))
    return lambda value: Path(check(value))


def _event(name: str) -> Callable[[Any], Any]:
    return instance(name, "a threading.Event", lambda value: hasattr(value, "is_set"))


def _option(usage: str, help: str, read: Callable[[Any], Any], default: Any = None) -> Any:
    """One with no usage is for programs only."""
    return field(default=default, metadata={"option": Option(usage, help, read, default)})


def _has_devices(gpu: bool, ids: Sequence[int]) -> bool:
    from e2par.engines.opencl import choose

    with suppress(InputError):
        return bool(choose(gpu, ids))
    return False


_FITS: dict[str, Callable[[Any], bool]] = {
    "workers": lambda workers: workers <= default_workers(),
    "memory": lambda memory: memory <= free_memory(),
    "nice": bool,
    "pin": lambda _: processes.CAN_PIN,
    "gpu": lambda gpu: gpu and _has_devices(True, ()),
    "devices": lambda ids: ids and _has_devices(False, ids),
}
"""A run remembers how much of a machine it may take. For each such option: whether a value suits this one."""


@dataclass(frozen=True)
class Invocation:
    workers: int | None = _option(
        "--workers N",
        "Worker processes. Default: the CPUs that e2par may use. With a device, it may be 0.",
        whole("the number of workers", 0, MAX_WORKERS),
    )
    seconds: float | None = _option("--time TIME", "Stop after 90s, 10m, 2h or 7d.", duration)
    kernel: str = _option("--kernel NAME", "auto, portable, avx2, avx512 or neon.", str, "auto")
    gpu: bool | None = _option("--gpu/--no-gpu", "Use every GPU, beside the CPU workers.", switch)
    devices: tuple[int, ...] | None = _option(
        "--device N...",
        "Use this device, as `e2par devices` numbers them. Repeatable.",
        numbers("a device", 0, 999),
    )
    memory: int | None = _option(
        "--memory 4G",
        "For a score: the most for all workers together. Default: half of what is free.",
        byte_size,
    )
    out: Path | None = _option(
        "--out DIR", "The run folder. Default: a new one under e2par-runs/.", read_path("the run folder")
    )
    scheduler: Any = _option(
        "--scheduler ADDRESS", "Use a Dask cluster in place of local processes.", as_given
    )
    pin: bool | None = _option(
        "--pin/--no-pin", "Keep each worker on a CPU of its own, physical cores first.", switch
    )
    nice: bool | None = _option("--nice/--no-nice", "Run the workers at the lowest priority.", switch)
    on_best: tuple[str, ...] | None = _option(
        "--on-best COMMAND",
        "Run this for each new best board, with E2PAR_SCORE, E2PAR_BOARD and E2PAR_LINK set. Never stored.",
        command_words,
    )
    progress: Callable[[Any], None] | None = _option("", "", instance("progress", "a function", callable))
    stop: threading.Event | None = _option("", "", _event("stop"))
    pause: threading.Event | None = _option("", "", _event("pause"))
    watch: bool = False  # summaries carry a `live_pass`

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Removes its own keywords from `options`."""
        return cls(**chosen(cls, {name: options.pop(name) for name in declared(cls) if name in options}))

    def _remembering(self, ledger: Ledger) -> Self:
        """With the resources that the run was last given, unless they are given again or do not fit here."""
        if self.scheduler is not None:
            return self
        given = {name: value for name in _FITS if (value := getattr(self, name)) is not None}
        if given.keys() & {"gpu", "devices"}:  # either replaces both
            given = {"gpu": False, "devices": ()} | given
        earlier = {name: value for name, value in ledger.resources.items() if name not in given}
        ledger.resources = earlier | given
        fitting: dict[str, Any] = {
            name: value for name, value in earlier.items() if _FITS[name](value)
        } | given
        if earlier.get("workers") == 0 and not (fitting.get("gpu") or fitting.get("devices")):
            del fitting["workers"]
        return replace(self, **fitting)

    @contextmanager
    def driver(self, ledger: Ledger) -> Iterator[Driver]:
        """Refuses, before any worker starts, what local workers cannot do."""
        self, method = self._remembering(ledger), ledger.settings.method
        if (self.gpu or self.devices) and not method.device_engine:
            raise InputError("this kind of run cannot use a device; leave out --gpu and --device")
        workers, memory = self.workers, self._memory(ledger)
        if workers is None and self.scheduler is None and memory:
            room = memory // (2 if self.gpu or self.devices else 1) // method.least_memory
            workers = min(default_workers(), max(room, 1))
        driver = open_driver(
            workers,
            self.kernel,
            self.scheduler,
            gpu=bool(self.gpu),
            devices=self.devices or (),
            pin=bool(self.pin),
            nice=bool(self.nice),
        )
        with closing(driver):
            schedule = method.schedule(ledger, self._terms(ledger, driver))
            for worker in driver.expected:
                if seat := Seat.of(worker, ledger.settings):
                    schedule.check(seat)
            yield driver

    def _memory(self, ledger: Ledger) -> int | None:
        if not ledger.settings.method.least_memory:
            return None
        if self.scheduler is not None:
            return self.memory
        # Swap may make good a machine's lack, but a container ends whatever passes its limit.
        return int(min(self.memory, max(native.memory_quota(), 1))) if self.memory else free_memory() // 2

    def _terms(self, ledger: Ledger, driver: Driver) -> Terms:
        return Terms(
            driver.job_seconds,
            driver.round_trip,
            len(driver.expected),
            self._memory(ledger),
            devices=sum(worker.device is not None for worker in driver.expected),
            worker_memory=native.memory_cap() if self.scheduler is None else None,
            watch=self.watch,
        )

    def conduct(self, store: Store, driver: Driver) -> Summary:
        if self.scheduler is None:
            store.ledger.kernel = choose_kernel(self.kernel)
        terms = self._remembering(store.ledger)._terms(store.ledger, driver)
        return conduct(
            store,
            driver,
            terms,
            seconds=self.seconds,
            progress=self.progress,
            stop=self.stop,
            pause=self.pause,
            on_best=self.on_best,
        )

    def survey(
        self, puzzle: Puzzle, settings: Settings, progress: Callable[[float, int, tuple[str, ...]], None]
    ) -> Summary:
        ledger = Ledger(puzzle, settings)
        with self.driver(ledger) as driver:
            terms = replace(self._terms(ledger, driver), ends_at=self.seconds or SURVEY_SECONDS)
            return survey(ledger, driver, terms, progress)

    def start(self, puzzle: Puzzle, settings: Settings, boards: Iterable[Board] = ()) -> Summary:
        """The pool begins with `boards`."""
        ledger = Ledger(puzzle, settings)
        ledger.adopt(boards)
        open_shares(ledger)
        # The driver comes first, so that options which it refuses leave no folder behind.
        with self.driver(ledger) as driver, Store.create(self.out, ledger) as store:
            return self.conduct(store, driver)
