"""e2par merge"""

from pathlib import Path
from typing import Annotated

import typer

from e2par import api
from e2par.cli import results
from e2par.cli.puzzle_options import Json


def merge(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Shards, or other runs of one search.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="The joined run. Default: a new one under e2par-runs/."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Join the shards, corner subsets or other runs of one search into one run folder.

    The runs are left as they are. Work that two of them hold counts once, and whatever none has searched
    is left for `e2par resume`.

    \b
    Example:
      e2par merge mine yours --out ours
    """
    summary = api.merge(runs, out=out)
    print((results.as_json if as_json else results.as_text)(summary, results.save_picture(summary)))
