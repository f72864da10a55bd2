"""e2par e2c"""

from pathlib import Path
from typing import Annotated, Any

import typer

from e2par.cli.options import takes
from e2par.cli.puzzle_options import notice
from e2par.cli.watching import Watch
from e2par.e2c.config import read_config
from e2par.e2c.run import export_solution, run_e2c
from e2par.e2c.screen import E2cScreen
from e2par.inputs.resolve import load_puzzle
from e2par.views.text import plain


@takes("workers", "seconds", "seed", "kernel", "out", "pin", "nice")
def e2c(
    options: dict[str, Any],
    as_json: bool,
    path: Annotated[Path, typer.Argument(metavar="CONFIG", help="An E2C.cfg, or its folder.")] = Path(
        "E2C.cfg"
    ),
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Search all the corner placements side by side.")
    ] = False,
) -> None:
    """Run an E2C folder as it is, on all cores.

    A solution is written beside the config, as <date>-<time>-<size>.E2O.

    \b
    Example:
      e2par e2c E2C.cfg --sweep --time 8h
    """
    config = read_config(path, notice)
    puzzle = load_puzzle(config.piecefile, board=config.boardfile, notify=notice)
    with Watch(options, screen=E2cScreen(config)) as watch:
        summary = run_e2c(puzzle, config, sweep=sweep, **watch.controls, **options)
    if summary.solution_files:
        file = export_solution(summary, path if path.is_dir() else path.parent)
        notice(f"Wrote {plain(file)}")
    watch.finish(summary, as_json)
