"""e2par bench"""

import json
from typing import Annotated

import typer

from e2par.cli.options import Json, Pin, Workers, parse_time
from e2par.cli.puzzle_options import reads_puzzle
from e2par.puzzle.generate import stand_in
from e2par.puzzle.model import Puzzle

Duration = Annotated[
    float | None,
    typer.Option("--time", metavar="TIME", parser=parse_time, help="Take about this long. Default: 20s."),
]
OnlyKernel = Annotated[
    str, typer.Option("--kernel", metavar="NAME", help="Time only portable, avx2, avx512 or neon. auto: all.")
]
Compare = Annotated[
    str | None, typer.Option("--compare", metavar="FILE", help="Compare with a result saved from --json.")
]


@reads_puzzle(optional=True)
def bench(
    puzzle: Puzzle | None,
    time: Duration = None,
    workers: Workers = None,
    kernel: OnlyKernel = "auto",
    pin: Pin = False,
    compare: Compare = None,
    as_json: Json = False,
) -> None:
    """Measure placements per second, by kernel and by number of workers.

    A fixed search's count is checked first. Then the kernels take turns with a classic backtracker. With
    no PUZZLE it searches a generated 16x16 with Eternity II's colour counts.

    \b
    Example:
      e2par bench --json > before.json
      e2par bench --compare before.json
    """
    from e2par.bench import measure
    from e2par.views.live.progress_bar import progress_bar
    from e2par.views.reports.bench import bench_text

    with progress_bar() as progress:
        result = measure.bench(
            puzzle or stand_in(),
            seconds=time,
            workers=workers,
            kernel=kernel,
            pin=pin,
            compare=compare,
            progress=progress,
        )
    print(json.dumps(result.to_json()) if as_json else bench_text(result))
