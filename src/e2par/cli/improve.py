"""e2par improve"""

from typing import Annotated, Any

import typer

from e2par import api
from e2par.api import IMPROVE_SECONDS
from e2par.cli.options import takes
from e2par.cli.puzzle_options import Unread, reads_puzzle
from e2par.cli.watching import Watch
from e2par.inputs.boards import pool_of
from e2par.inputs.resolve import resolve

Start = Annotated[
    str,
    typer.Argument(
        metavar="BOARD|RUN", help="A board's file, a viewer link, or a run folder for its boards."
    ),
]


@reads_puzzle
@takes(
    *("keep", "region", "workers", "seconds", "target", "passes", "width", "memory", "seed"),
    *("kernel", "out", "scheduler", "pin", "nice", "keep_boards", "on_best"),
    seconds=f"Stop after 90s, 10m or 2h. Default: {IMPROVE_SECONDS}s, unless --target or --passes is given.",
)
def improve(puzzle: Unread, start: Start, options: dict[str, Any], as_json: bool) -> None:
    """Fill a board's gaps, and then look for a better board near it.

    It frees regions and rebuilds them, and never returns a worse board. Given a run, it works through its
    best boards. A run's clues stay in place, and so do the official clues that a board holds.
    `e2par resume` goes on.

    \b
    Example:
      e2par improve e2.txt e2par-runs/20260301-091500 --time 5m
    """
    loaded, [board] = resolve(puzzle.path, start, puzzle.keywords, for_score=True)
    with Watch(options) as watch:
        watch.finish(api.improve(loaded, board, others=pool_of(start), **watch.controls, **options), as_json)
