"""Per-corner statistics as one page that needs no network and no other file."""

import shlex
from base64 import b64encode
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from e2par.errors import InputError
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.runs.summary import RunRecord
from e2par.search.order import SCANS, searched
from e2par.stats.compare import Comparison
from e2par.stats.merge import Pool
from e2par.views.boards.svg import board_svg
from e2par.views.reports import plots
from e2par.views.reports.stats_table import column_notes, corner_table, heading
from e2par.views.text import plain
from e2par.views.units import duration

OPENING = '<!DOCTYPE html>\n<meta name="generator" content="e2par stats">'

_PLOTS = (
    (
        plots.intervals,
        "Deep arrivals by corner",
        "Each corner's mean, with a 95% interval that takes the pass as the sample. Dashes mark the mean of"
        " all, twins share a band, and triangles are corners that stand out. Long intervals run off the top.",
    ),
    (plots.exact_sizes, "Exhausted corners", "Exact counts, so there are no intervals."),
    (
        plots.max_placed,
        "Max placed by corner",
        "The range, quartiles and median over finished passes. The deepest single board is mostly luck.",
    ),
    (
        plots.depths,
        "Placements by depth",
        "The thick line is the total, and each thin line a corner. Dashes mark the depth of deep arrivals.",
    ),
    (
        plots.heat_map,
        "Heat map of corner by depth",
        "Red where a corner spends more of its placements than most do, blue where less, grey where"
        " none. The deepest columns rest on few passes.",
    ),
    (
        plots.throughput,
        "Throughput over time",
        "All workers together. It measures the machine, not the corners.",
    ),
)


def report_html(comparison: Comparison) -> str:
    pool = comparison.pool
    pages = Environment(
        loader=PackageLoader("e2par.views.reports"), autoescape=True, undefined=StrictUndefined
    )
    header, rows = corner_table(comparison)
    drawable = [corner for corner in pool.corners if corner.best]
    return OPENING + pages.get_template("report.html").render(
        name=plain(pool.puzzle.name),
        heading=heading(comparison),
        verdict=comparison.verdict,
        notes=comparison.notes,
        plots=[
            (title, text, _data_url(figure)) for draw, title, text in _PLOTS if (figure := draw(comparison))
        ],
        header=header,
        rows=rows,
        column_notes=column_notes(comparison),
        boards=[(c, board_svg(pool.puzzle, c.best)) for c in sorted(drawable, key=lambda c: -len(c.best))],
        files=_files(pool),
        runs=[(_facts(run), _command(run)) for run in pool.runs],
    )


def _data_url(figure: Figure) -> str:
    """Inline SVGs from matplotlib would share their ids."""
    svg = BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()


def _facts(run: RunRecord) -> dict[str, object]:
    summary = run.summary
    return {
        "folder": plain(summary.run),
        "status": summary.status,
        "seed": summary.settings.seed,
        "kernel": summary.kernel,
        "search version": run.search_version,
        "time": duration(summary.seconds),
        "CPU time": duration(summary.cpu_seconds),
    }


def _command(run: RunRecord) -> str:
    """What repeats the run. E2C's rules have no flags: they come from its configuration."""
    summary, settings = run.summary, run.summary.settings
    restart = settings.restart
    if not (settings.shuffle_first_pass and settings.shuffle_top_left) or (restart and not restart.length):
        return "e2par e2c CONFIG"
    words = ["e2par", "sweep" if settings.by_corner else "solve", "PUZZLE"]
    words += ["--clues", "CLUES"] * bool(summary.puzzle.clues)
    words += ["--order", settings.order if settings.order in SCANS else "ORDER"]
    words += ["--seed", str(settings.seed), "--restart", str(restart.length if restart else "never")]
    if settings.corners:
        words += ["--corners", ",".join(map(str, settings.corners))]
    words += ["--all"] * settings.find_all + ["--no-symmetry"] * (not settings.symmetry)
    if settings.placements:
        words += ["--placements", str(settings.placements)]
    elif summary.status in ("stopped", "running"):
        words += ["--time", f"{max(summary.seconds, 1):.0f}s"]
    return shlex.join([*words, "--kernel", summary.kernel])


def _files(pool: Pool) -> dict[str, str]:
    """The files that the commands name."""
    puzzle = pool.puzzle
    files = {"PUZZLE": tiles_text(puzzle)}
    if puzzle.clues:
        files["CLUES"] = clues_text(puzzle.clues)
    if any(run.summary.settings.order not in SCANS for run in pool.runs):
        cells = (divmod(cell, puzzle.columns) for cell in searched(puzzle, pool.settings.cells))
        files["ORDER"] = "".join(f"{column + 1} {row + 1}\n" for row, column in cells)
    return files


def _check_replaceable(path: Path) -> None:
    """Refuse to replace anything but an earlier report."""
    try:
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if file.read(len(OPENING)) != OPENING.encode():
                    raise InputError(
                        f"{plain(path)} exists and is not a report of e2par's; choose another name"
                    )
    except OSError as error:
        raise InputError(f"{plain(path)}: cannot be read: {error.strerror}") from None


def write_report(comparison: Comparison, path: str | Path) -> None:
    """Write the page. An earlier report is replaced; any other file is left alone."""
    _check_replaceable(Path(path))
    page = report_html(comparison).encode()
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(page)
    except OSError as error:
        raise InputError(f"{plain(path)}: cannot be written: {error.strerror}") from None
