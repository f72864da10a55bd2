"""e2par boards"""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from e2par.api.boards import KeptBoard, kept_boards
from e2par.cli.puzzle_options import Json, notice
from e2par.cli.runs import RunOrNewest, named_or_newest
from e2par.views.text import aligned, many, plain

MinScore = Annotated[
    int | None, typer.Option("--min-score", metavar="N", help="Only the boards that score this much.")
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Write each board as a file that `check` reads.")
]


def boards(
    run: RunOrNewest = None, min_score: MinScore = None, out: Out = None, as_json: Json = False
) -> None:
    """List a run's kept boards, distinct and best first. Each is rechecked.

    It only reads the run, which may be going on. --json has each board's viewer link.

    \b
    Example:
      e2par boards --min-score 464 --out good
    """
    kept = kept_boards(named_or_newest(run), min_score=min_score, out=out)
    if as_json:
        listed = [each.to_json() | ({"file": str(out / each.name)} if out else {}) for each in kept]
        print(json.dumps({"boards": listed}))
    elif kept:
        print(_table(kept))
    if not kept:
        notice(f"The run has kept no board{f' that scores {min_score} or more' if min_score else ' yet'}.")
    elif out:
        notice(f"Wrote {many(len(kept), 'board')} to {plain(out)}")


def _table(kept: list[KeptBoard]) -> str:
    """The tally comes last, where it stays on the screen."""
    rows = (
        [str(place), str(each.score), str(len(each.board)), str(each.corner or "-"), each.name]
        for place, each in enumerate(kept, 1)
    )
    scores = sorted(Counter(each.score for each in kept).items(), reverse=True)
    tally = [f"{score} x{n:,}" if n > 1 else str(score) for score, n in scores]
    tally[8:] = [f"{sum(n for _, n in scores[8:]):,} lower"] * bool(scores[8:])
    table = aligned(("#", "score", "tiles", "corner", "name"), rows, left=("name",))
    return f"{table}\n\n{many(len(kept), 'board')}: {', '.join(tally)}"
