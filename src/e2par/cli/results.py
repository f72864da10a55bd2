"""What a command prints, and the picture that it leaves, when a run ends."""

import json
import sys
from pathlib import Path

from e2par.errors import InputError
from e2par.folder import store
from e2par.folder.finds import LINK, PICTURE
from e2par.folder.reading import read_run
from e2par.formats.viewer import viewer_link
from e2par.runs.summary import Summary
from e2par.system.console import descriptor, drawable
from e2par.views.boards.svg import run_svg
from e2par.views.reports.summary import Link, summary_text


def save_picture(summary: Summary) -> Path | None:
    return store.save_picture(summary, run_svg(summary))


def saved_picture(summary: Summary) -> Path | None:
    return path if (path := summary.run / PICTURE).is_file() else None


def _link(summary: Summary) -> str | None:
    try:
        return viewer_link(summary.puzzle, summary.best)
    except InputError:
        return None


def as_json(summary: Summary, picture: Path | None) -> str:
    return json.dumps(summary.to_json() | {"picture": picture and str(picture), "viewer": _link(summary)})


def as_text(summary: Summary, picture: Path | None) -> str:
    fd, file = descriptor(sys.stdout), summary.run / LINK
    link = Link(file, _link(summary) if fd and drawable(fd) else None) if file.is_file() else None
    return summary_text(summary, picture=picture, link=link)


def statistics(summary: Summary) -> str:
    if not (summary.passes and summary.settings.by_corner):
        return ""
    from e2par.views.reports.stats_table import short_form

    return short_form(read_run(summary.run))
