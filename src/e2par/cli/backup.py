"""e2par backup"""

from pathlib import Path
from typing import Annotated

import typer

from e2par.cli.runs import RunOrNewest, named_or_newest
from e2par.folder.creation import back_up
from e2par.views.text import plain


def backup(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the copy.")],
    run: RunOrNewest = None,
) -> None:
    """Copy a run as of its last checkpoint, even while it goes on. The copy resumes like any run.

    \b
    Example:
      e2par backup e2par-runs/20260301-091500 --out backups/monday
    """
    run = named_or_newest(run)
    print(f"Copied {plain(run)} to {plain(back_up(run, out))}")
