"""An estimate's progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from e2par.stats.estimate import EstimateProgress
from e2par.views.text import plain

_LINE_SECONDS = 10


@contextmanager
def progress_bar() -> Iterator[Callable[[EstimateProgress], None]]:
    console = Console(stderr=True)
    bar = Progress(
        *(
            "Sampling",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            "{task.fields[repeats]:,} repeats",
        ),
        console=console,
        transient=True,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    task = bar.add_task("", total=1, repeats=0)
    last_line = time.monotonic()

    def show(progress: EstimateProgress) -> None:
        nonlocal last_line
        for notice in progress.notices:
            print(plain(notice), file=sys.stderr)
        bar.update(task, completed=progress.done, repeats=progress.repeats)
        if bar.disable and time.monotonic() > last_line + _LINE_SECONDS:
            print(f"Sampling: {progress.done:.0%}, {progress.repeats:,} repeats", file=sys.stderr)
            last_line = time.monotonic()

    with bar:
        yield show
