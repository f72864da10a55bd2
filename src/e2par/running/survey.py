"""A run that has no folder, and is made only for what its passes measure."""

from collections.abc import Callable
from pathlib import Path

from e2par.folder.reading import summarise
from e2par.runs.coordinator import Coordinator, Lend, Recall, Tick
from e2par.runs.ledger import Ledger
from e2par.runs.schedule import Terms
from e2par.runs.summary import Summary
from e2par.system.clocks import Stopwatch
from e2par.workers.driver import Driver

POLL_SECONDS = 0.1
FEWEST_PASSES = 8  # however short the time, unless one solves the puzzle


def survey(
    ledger: Ledger, driver: Driver, terms: Terms, progress: Callable[[float, int, tuple[str, ...]], None]
) -> Summary:
    """It ends at `terms.ends_at`. `progress` gets the fraction done, the passes and any new incidents."""
    coordinator, clock = Coordinator(ledger, terms), Stopwatch()
    while not coordinator.finished:
        events = driver.poll(POLL_SECONDS)
        passes = sum(account.passes for account in ledger.searched)
        if (now := clock()) >= terms.ends_at and passes >= FEWEST_PASSES:
            break
        for event in (Tick(now), *events):
            for command in coordinator.handle(event):
                if isinstance(command, Lend):
                    driver.lend(*command)
                elif isinstance(command, Recall):
                    driver.recall(*command)
        progress(min(now / terms.ends_at, 1), passes, tuple(coordinator.incidents))
        coordinator.incidents.clear()
    return summarise(ledger, Path(), ())
