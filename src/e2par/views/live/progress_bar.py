"""A short job's progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

_FRAME_SECONDS, _LINE_SECONDS = 0.5, 10


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Call the result with a stage and the share done. No thread draws, which would disturb a timing."""
    console = Console(stderr=True)
    bar = Progress(
        *("{task.description:9}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    task, shown, due = bar.add_task("", total=1), "", 0.0

    def show(stage: str, done: float) -> None:
        nonlocal shown, due
        if stage == shown and monotonic() < due:
            return
        shown, due = stage, monotonic() + (_LINE_SECONDS if bar.disable else _FRAME_SECONDS)
        if bar.disable:
            print(f"{stage}: {done:.0%}", file=sys.stderr)
        else:
            bar.update(task, description=stage, completed=done, refresh=True)

    with bar:
        yield show
