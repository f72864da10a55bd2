"""The loop that joins a coordinator to a driver, a run folder and the clock."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from e2par.runs.coordinator import Command, Coordinator, Halt, Lend, Recall, Tick
from e2par.runs.driver import Driver, Joined
from e2par.runs.monitor import Monitor
from e2par.runs.store import Store, summarise
from e2par.runs.summary import Summary

POLL_SECONDS = 0.1
PROGRESS_SECONDS = 0.5

ProgressCallback = Callable[[Summary], None]


def conduct(
    store: Store,
    driver: Driver,
    *,
    seconds: float | None = None,
    progress: ProgressCallback | None = None,
    stop: threading.Event | None = None,
    watch: bool = False,
) -> Summary:
    """Search until the run ends, `seconds` pass or `stop` is set. Whatever happens, it saves on the way out."""
    ledger, halt = store.ledger, stop or threading.Event()
    coordinator = Coordinator(ledger, driver.job_seconds, driver.round_trip, watch)
    monitor = Monitor(coordinator)
    started, cpu_mark, earlier = time.monotonic(), time.process_time(), ledger.seconds
    # A lease that is not back this long after a halt is abandoned, and is searched again on resuming.
    grace, abandon_at, next_progress = 1 + 50 * driver.round_trip, float("inf"), 0.0

    def obey(commands: list[Command]) -> None:
        for command in commands:
            if isinstance(command, Lend):
                driver.lend(*command)
            elif isinstance(command, Recall):
                driver.recall(*command)
            else:
                save()

    def save() -> None:
        nonlocal cpu_mark
        ledger.cpu_seconds -= cpu_mark - (cpu_mark := time.process_time())
        store.save()

    def summary() -> Summary:
        return summarise(ledger, store.path, tuple(store.solution_files))

    with _interrupt_sets(halt):
        try:
            while not coordinator.finished and (elapsed := time.monotonic() - started) < abandon_at:
                obey(coordinator.handle(Tick(earlier + elapsed)))
                if progress and elapsed >= next_progress:
                    next_progress = elapsed + PROGRESS_SECONDS
                    progress(monitor.live(summary()))
                events = driver.poll(POLL_SECONDS)
                if not coordinator.halted and (halt.is_set() or (seconds is not None and elapsed >= seconds)):
                    obey(coordinator.handle(Halt()))
                for event in events:
                    monitor.observe(event)
                    obey(coordinator.handle(event))
                    if isinstance(event, Joined):
                        ledger.kernel = monitor.kernel
                if coordinator.halted:
                    abandon_at = min(abandon_at, time.monotonic() - started + grace)
        finally:
            ledger.seconds = earlier + time.monotonic() - started
            save()
    return replace(summary(), incidents=tuple(coordinator.incidents))


@contextmanager
def _interrupt_sets(halt: threading.Event) -> Iterator[None]:
    """Hold KeyboardInterrupt back until the run is saved, unless the caller handles SIGINT itself."""
    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        halt.set()

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupted:
        raise KeyboardInterrupt
