"""e2par runs"""

import json
import time
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from e2par.cli.puzzle_options import Json, notice
from e2par.folder.reading import DEFAULT_PARENT, ListedRun, list_runs, newest_run
from e2par.views.clues import clue_count
from e2par.views.text import aligned, plain
from e2par.views.units import count, duration

RunOrNewest = Annotated[
    Path | None, typer.Argument(metavar="[RUN]", help="A run folder. Default: the newest in e2par-runs.")
]

_HEADER = ("run", "status", "puzzle", "clues", "best", "solutions", "placements", "run time", "saved")
_TOTALS = ("status", "goal", "placements", "solutions", "max_placed", "best_score", "best_board", "seconds")


def runs(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A folder of runs. Default: e2par-runs.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List runs, the one saved last first. It changes none of them.

    \b
    Example:
      e2par runs
    """
    listed = list_runs(folder)
    if as_json:
        print(json.dumps({"runs": [_json(one) for one in listed]}))
    elif listed:
        print(aligned(_HEADER, map(_row, listed), left=_HEADER[:5]))
    else:
        notice(f"There is no run in {plain(folder or DEFAULT_PARENT)}. `e2par sweep` starts one.")
    for one in listed:
        if one.error:
            notice(plain(one.error))


def named_or_newest(run: Path | None) -> Path:
    if run is None:
        run = newest_run()
        notice(f"The newest run is {plain(run)}")
    return run


def _json(one: ListedRun) -> dict[str, Any]:
    saved = datetime.fromtimestamp(one.saved).astimezone().isoformat(timespec="seconds")
    about: dict[str, Any] = {"run": str(one.run), "saved": saved}
    if one.summary is None:
        return about | dict.fromkeys(_TOTALS) | {"status": "unreadable", "placements": 0, "error": one.error}
    totals = one.summary.to_json()
    about |= {"puzzle": one.summary.puzzle.name, "clues": totals["clues"]}
    about |= {"given_score": one.summary.given_score, "best_is_given": one.summary.best_is_given}
    return about | {name: totals[name] for name in _TOTALS}


def _row(one: ListedRun) -> list[str]:
    saved = f"{duration(round(time.time() - one.saved))} ago"
    if (summary := one.summary) is None:
        return [plain(one.run), "unreadable", *[""] * 6, saved]
    best = summary.settings.goal.in_brief(summary.best_corner.worth)
    if summary.best_is_given:
        best = f"none (given {summary.given_score})"
    elif summary.settings.start:
        best += f" (given {summary.given_score})"
    return [
        plain(one.run),
        summary.status,
        plain(summary.puzzle.name),
        clue_count(summary.puzzle),
        best,
        f"{summary.solutions:,}",
        count(summary.placements),
        duration(summary.seconds),
        saved,
    ]
