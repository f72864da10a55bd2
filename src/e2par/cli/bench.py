"""e2par bench"""

import json
from typing import Annotated, Any

import typer

from e2par.cli.options import takes
from e2par.cli.puzzle_options import reads_puzzle
from e2par.errors import RunError
from e2par.puzzle.generate import stand_in
from e2par.puzzle.model import Puzzle

Compare = Annotated[
    str | None, typer.Option("--compare", metavar="FILE", help="Compare with a result saved from --json.")
]


@reads_puzzle(optional=True)
@takes(
    "workers",
    "pin",
    gpu="Also check and time every GPU.",
    devices="Also check and time this device, as `e2par devices` numbers them. Repeatable.",
    seconds="Take about this long. Default: 20s.",
    kernel="Time only portable, avx2, avx512 or neon. auto: all.",
)
def bench(puzzle: Puzzle | None, options: dict[str, Any], as_json: bool, compare: Compare = None) -> None:
    """Measure placements per second, by engine and by number of workers.

    A fixed search's count is checked first. Then the engines take turns with a classic backtracker. With
    no PUZZLE it searches a generated 16x16 with Eternity II's colour counts.

    \b
    Example:
      e2par bench --gpu
      e2par bench --json > before.json
      e2par bench --compare before.json
    """
    from e2par.bench import measure
    from e2par.views.live.progress_bar import progress_bar
    from e2par.views.reports.bench import bench_text

    with progress_bar() as progress:
        result = measure.bench(puzzle or stand_in(), compare=compare, progress=progress, **options)
    print(json.dumps(result.to_json()) if as_json else bench_text(result))
    if failed := [check.device.name for check in result.devices if check.failure]:
        raise RunError(f"do not search with {' or '.join(failed)}: it failed its check")
