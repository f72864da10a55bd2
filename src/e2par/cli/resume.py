"""e2par resume"""

from typing import Any

from e2par import api
from e2par.cli.options import RESUME, takes
from e2par.cli.runs import RunOrNewest, named_or_newest
from e2par.cli.watching import Watch


@takes(*RESUME, corners="Spend this invocation on these corner placements.")
def resume(
    options: dict[str, Any],
    as_json: bool,
    run: RunOrNewest = None,
) -> None:
    """Go on from a run folder, with any workers and any kernel.

    It keeps --workers, --memory, --nice, --pin, --gpu and --device, unless you give them again or they do not
    fit this machine. A larger --placements extends the run. A finished run is only reported.

    \b
    Example:
      e2par resume e2par-runs/20260301-091500 --time 8h
    """
    run = named_or_newest(run)
    with Watch(options) as watch:
        watch.finish(api.resume(run, **watch.controls, **options), as_json)
