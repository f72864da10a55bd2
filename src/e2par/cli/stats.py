"""e2par stats"""

import json
import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from e2par.cli.runs import named_or_newest
from e2par.errors import InputError


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class Per(StrEnum):
    CORNER = "corner"
    PASS = "pass"
    DEPTH = "depth"
    SCORE = "score"


def stats(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="Run folders, live or finished. Default: the newest."),
    ] = None,
    form: Annotated[Format | None, typer.Option("--format", help="What to print. Default: table.")] = None,
    per: Annotated[Per | None, typer.Option(help="What a CSV row stands for. Default: corner.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with plots, which works offline.")
    ] = None,
    walk: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Where passes are of several kinds, compare these. Default: most work."
        ),
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Samples of each tree's size. More are tighter; 0 is none. Default: 128."
        ),
    ] = None,
) -> None:
    """Rank the corner placements, and say whether their passes differ beyond noise.

    Runs merge if they share puzzle, clues, goal, order and pass length.

    \b
    Example:
      e2par stats monday tuesday --html report.html
    """
    from e2par.estimates.sizes import QUICK_REPEATS
    from e2par.stats.compare import compare_corners
    from e2par.views.reports.stats_csv import write_csv
    from e2par.views.reports.stats_table import stats_table
    from e2par.views.text import plain

    asked = {form, Format.JSON if as_json else None, Format.CSV if per else None} - {None}
    if len(asked) > 1:
        raise InputError("choose one format: --per goes with --format csv, and --json is --format json")
    comparison = compare_corners(
        runs or [named_or_newest(None)], walk=walk, repeats=QUICK_REPEATS if repeats is None else repeats
    )
    if html:
        from e2par.views.reports.html import write_report

        write_report(comparison, html)
        print(f"Wrote {plain(html)}", file=sys.stderr)
    if Format.JSON in asked:
        print(json.dumps(comparison.to_json()))
    elif Format.CSV in asked:
        write_csv(comparison, (per or Per.CORNER).value, sys.stdout)
        for note in comparison.notes:
            print(note, file=sys.stderr)
    else:
        print(stats_table(comparison, shutil.get_terminal_size((120, 24)).columns))
