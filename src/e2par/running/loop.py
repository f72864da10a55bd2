"""The loop that joins a coordinator to a driver, a run folder and the clock."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from e2par.errors import E2parError, RunError
from e2par.folder.store import Store
from e2par.running.hook import BestHook
from e2par.runs.coordinator import Coordinator, Halt, Lend, Pause, Recall, Tick
from e2par.runs.monitor import Monitor
from e2par.runs.schedule import Terms
from e2par.runs.summary import Summary
from e2par.system.clocks import Stopwatch, monotonic
from e2par.system.processes import staying_awake
from e2par.workers.driver import Driver, Event, Joined

POLL_SECONDS = 0.2
PROGRESS_SECONDS = 1.0  # and half of that at the start, when most changes
RECALL_SECONDS = 1.5  # a device needs a second to drain, and a beam to narrow

ProgressCallback = Callable[[Summary], None]


def conduct(
    store: Store,
    driver: Driver,
    terms: Terms,
    *,
    seconds: float | None = None,
    progress: ProgressCallback | None = None,
    stop: threading.Event | None = None,
    pause: threading.Event | None = None,
    on_best: Sequence[str] | None = None,
) -> Summary:
    """Search until the run ends, `seconds` pass or `stop` is set. It saves on the way out, errors or not."""
    ledger = store.ledger
    terms.ends_at = ledger.seconds + (seconds or math.inf)
    coordinator = Coordinator(ledger, terms)
    monitor = Monitor(coordinator)
    clock, started, cpu_mark = Stopwatch(ledger.seconds), monotonic(), time.process_time()
    abandon_at, next_progress = math.inf, 0.0
    # An exception from a caller's signal handler can land anywhere. A ledger that it tore is never saved.
    torn = False

    def handle(event: Event | Tick | Halt | Pause) -> None:
        nonlocal torn
        torn = True
        try:
            for command in coordinator.handle(event):
                if isinstance(command, Lend):
                    driver.lend(*command)
                elif isinstance(command, Recall):
                    driver.recall(*command)
                else:
                    save()
        except E2parError:
            torn = False
            raise
        torn = False

    def save(*, last: bool = False) -> None:
        nonlocal cpu_mark
        ledger.cpu_seconds -= cpu_mark - (cpu_mark := time.process_time())
        try:
            store.save(last=last)
        finally:  # a board that cannot be saved is all the more worth a message
            if hook:
                hook.offer(ledger.pool.top)
                coordinator.incidents += hook.news()

    hook = BestHook(on_best, ledger.puzzle, store.path, ledger.pool.top.worth) if on_best else None
    with (
        _holding_interrupts(store.path) as interrupts,
        staying_awake(),
        closing(hook) if hook else nullcontext(),
    ):
        save()  # a folder that cannot be written fails now
        try:
            while not coordinator.finished and (elapsed := monotonic() - started) < abandon_at:
                handle(Tick(clock()))
                if progress and elapsed >= next_progress:
                    progress(monitor.live(store.summary()))
                    clock.count_wait()
                    next_progress = monotonic() - started + PROGRESS_SECONDS / (2 if elapsed < 10 else 1)
                left = math.inf if coordinator.halted or coordinator.paused else terms.ends_at - clock()
                try:
                    events = driver.poll(min(POLL_SECONDS, max(left, 0)))
                except RunError as error:
                    raise RunError(f"{error}. The run is saved in {store.path}, ready to resume") from None
                terms.job_seconds = driver.job_seconds  # it grows with a cluster
                late = clock() >= terms.ends_at
                if not coordinator.halted and (late or interrupts or (stop and stop.is_set())):
                    handle(Halt())
                if pause and pause.is_set() != coordinator.paused:
                    handle(Pause(not coordinator.paused))
                    clock.paused = coordinator.paused
                    next_progress = 0.0
                for event in events:
                    monitor.observe(event)
                    handle(event)
                    if isinstance(event, Joined):
                        ledger.kernel = monitor.kernel
                if coordinator.halted:
                    # A lease that is not back by then is abandoned, and is searched again on resuming.
                    grace = RECALL_SECONDS + 50 * driver.round_trip
                    abandon_at = min(abandon_at, monotonic() - started + grace)
        finally:
            if not torn:
                ledger.seconds = clock()
                save(last=True)
    if hook:
        coordinator.incidents += hook.news()
        if progress and hook.troubled:  # no summary so far may have told of it
            progress(monitor.live(store.summary()))
    return replace(store.summary(), incidents=tuple(coordinator.incidents), devices=monitor.devices())


@contextmanager
def _holding_interrupts(run: Path) -> Iterator[list[int]]:
    """Hold KeyboardInterrupt back until the run is saved, unless the caller handles SIGINT itself."""
    held: list[int] = []
    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield held
        return
    signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield held
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if held:
        raise KeyboardInterrupt(f"the run is saved in {run}")
