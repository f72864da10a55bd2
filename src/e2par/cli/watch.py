"""e2par watch"""

from contextlib import suppress

from e2par.cli.puzzle_options import Json, notice
from e2par.cli.runs import RunOrNewest, named_or_newest
from e2par.cli.watching import Watch
from e2par.folder.tailing import follow

NOTE = "These figures are from the run's last checkpoint."


def watch(run: RunOrNewest = None, as_json: Json = False) -> None:
    """Show the dashboard of a run that another process holds, until it ends.

    It only reads. q and Ctrl-C leave the run going. A run that has ended is reported.

    \b
    Example:
      e2par watch
    """
    folder = named_or_newest(run)
    with Watch({}, note=NOTE, ours=False) as watcher:
        summary = follow(folder, watcher.progress, watcher.stop)
    if summary.status == "running":
        with suppress(OSError):
            notice("The run goes on.")
    if summary.status != "running" or as_json:
        watcher.finish(summary, as_json)
    raise SystemExit(watcher.exit_code)
