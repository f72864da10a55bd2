"""e2par resume"""

from pathlib import Path
from typing import Annotated, Any

import typer

from e2par import api
from e2par.cli.options import RESUME, takes
from e2par.cli.watching import Watch


@takes(*RESUME, corners="Spend this invocation on these corner placements.")
def resume(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    options: dict[str, Any],
    as_json: bool,
) -> None:
    """Go on from a run folder, with any workers and any kernel.

    A larger --placements extends the run. A finished run is only reported.

    \b
    Example:
      e2par resume e2par-runs/20260301-091500 --time 8h
    """
    with Watch(options) as watch:
        watch.finish(api.resume(run, progress=watch.progress, stop=watch.stop, **options), as_json)
