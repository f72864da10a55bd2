"""Starting and resuming runs. docs/python-api.md describes the keywords."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any, TypedDict, Unpack

from e2par.engines.batch.kernel_names import choose_kernel
from e2par.errors import InputError
from e2par.estimates import estimate as sampling
from e2par.planning import Order, PassLength, resolve_order, settings_for, whole_number
from e2par.puzzle.model import Puzzle
from e2par.puzzle.soundness import validate
from e2par.runs.folder.store import Store, UnwritableError, read_run, summarise
from e2par.runs.ledger import Ledger
from e2par.runs.run import ProgressCallback, conduct
from e2par.runs.settings import Settings
from e2par.runs.summary import Summary
from e2par.workers.driver import Driver
from e2par.workers.drivers import open_driver
from e2par.workers.pool import MAX_WORKERS

PathLike = str | os.PathLike[str]


class ResumeOptions(TypedDict, total=False):
    """What one invocation may use. None of it changes what is counted."""

    workers: int | None
    seconds: float | None
    kernel: str
    scheduler: Any  # a Dask scheduler's address, or a Client
    pin: bool
    nice: bool
    progress: ProgressCallback | None
    stop: threading.Event | None


class SearchOptions(ResumeOptions, total=False):
    out: PathLike | None
    placements: float | None
    find_all: bool
    order: Order
    seed: int | None
    restart: PassLength
    symmetry: bool
    keep_solutions: int


@dataclass(frozen=True)
class Invocation:
    """ResumeOptions with their defaults."""

    workers: int | None = None
    seconds: float | None = None
    kernel: str = "auto"
    scheduler: Any = None
    pin: bool = False
    nice: bool = False
    progress: ProgressCallback | None = None
    stop: threading.Event | None = None
    watch: bool = False

    def __post_init__(self) -> None:
        if self.seconds is not None and not (isinstance(self.seconds, Real) and self.seconds > 0):
            raise InputError(f"the time limit must be above 0 seconds, not {self.seconds!r}")

    def driver(self) -> "closing[Driver]":
        workers = self.workers
        if workers is not None:
            workers = whole_number("the number of workers", workers, 1, MAX_WORKERS)
        return closing(open_driver(workers, self.kernel, self.scheduler, pin=self.pin, nice=self.nice))

    def conduct(self, store: Store, driver: Driver) -> Summary:
        if self.scheduler is None:
            store.ledger.kernel = choose_kernel(self.kernel)
        return conduct(
            store, driver, seconds=self.seconds, progress=self.progress, stop=self.stop, watch=self.watch
        )

    def start(self, puzzle: Puzzle, settings: Settings, out: PathLike | None) -> Summary:
        ledger = Ledger(puzzle, settings)
        ledger.open_parts()
        # The driver comes first, so that options which it refuses leave no folder behind.
        with self.driver() as driver, Store.create(None if out is None else Path(out), ledger) as store:
            return self.conduct(store, driver)


def sweep(
    puzzle: Puzzle, *, corners: Iterable[int] | None = None, **options: Unpack[SearchOptions]
) -> Summary:
    """Search every placement of the corner tiles, or those numbered in `corners`, and return the totals."""
    return _start(puzzle, by_corner=True, corners=corners, **options)


def solve(puzzle: Puzzle, **options: Unpack[SearchOptions]) -> Summary:
    """Search the puzzle as one tree, shared among the workers, and return the totals."""
    return _start(puzzle, by_corner=False, **options)


def _start(puzzle: Puzzle, out: PathLike | None = None, **options: Any) -> Summary:
    invocation = Invocation(**{f.name: options.pop(f.name) for f in fields(Invocation) if f.name in options})
    return invocation.start(puzzle, settings_for(puzzle, **options), out)


def resume(run: PathLike, *, placements: float | None = None, **options: Unpack[ResumeOptions]) -> Summary:
    """Go on from a run folder. `placements` replaces its budget. A finished run is only reported."""
    invocation = Invocation(**options)
    budget = None if placements is None else whole_number("the placement budget", placements, 1)
    try:
        store = Store.open(Path(run))
    except UnwritableError:
        if (summary := read_run(run).summary).status == "stopped":
            raise
        return summary
    with store:
        store.write_finds()
        if budget:
            store.ledger.extend(budget)
        if store.ledger.finished:
            return summarise(store.ledger, store.path, tuple(store.solution_files))
        with invocation.driver() as driver:
            return invocation.conduct(store, driver)


def estimate(
    puzzle: Puzzle,
    *,
    order: Order = "auto",
    seconds: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    kernel: str = "auto",
    scheduler: Any = None,
    progress: Callable[[sampling.EstimateProgress], None] | None = None,
) -> sampling.Estimate:
    """Owen's theory, and each corner placement's tree sampled to within 10%, or for `seconds`."""
    validate(puzzle)
    name, cells = resolve_order(puzzle, order)
    return sampling.estimate(
        puzzle,
        order=name,
        cells=cells,
        seconds=seconds,
        seed=seed,
        workers=workers,
        kernel=kernel,
        scheduler=scheduler,
        progress=progress,
    )
