"""Per-corner statistics as one page that needs no network and no other file."""

import shlex
from base64 import b64encode
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from e2par.errors import InputError
from e2par.formats.e2rs import clues_text, tiles_text
from e2par.formats.svg import board_svg
from e2par.formats.viewer import viewer_link
from e2par.puzzle.model import Board, Puzzle
from e2par.runs.summary import RunRecord
from e2par.search.options import declared
from e2par.search.order import searched
from e2par.search.settings import LIMITS, Settings
from e2par.stats.compare import Comparison
from e2par.stats.experiment import Experiment
from e2par.system.files import write_atomically
from e2par.views.clues import clues_in_doubt
from e2par.views.reports import plots
from e2par.views.reports.ranking import command_line, ranking_notes, ranking_table
from e2par.views.reports.score_forecast import from_now_note, times_table
from e2par.views.reports.stats_table import column_notes, corner_table, heading, scores_table
from e2par.views.text import plain
from e2par.views.units import duration

OPENING = '<!DOCTYPE html>\n<meta name="generator" content="e2par stats">'

_FLAGS = (
    "goal",
    "order",
    "seed",
    "restart",
    "find_all",
    "symmetry",
    "corners",
    "shard",
    "width",
    "region",
    *LIMITS,
)
_PLOTS = (
    (
        plots.odds,
        "Placements for each expected solution",
        "Fewer are better. Red marks the corners to back. The 95% intervals are those of the trees' sizes.",
    ),
    (
        plots.mean_scores,
        "Score by corner",
        "Each corner's mean, with a 95% interval that takes the pass as the sample. Dashes mark the mean of"
        " all, and triangles are corners that stand out.",
    ),
    (
        plots.score_against_time,
        "Score against CPU time",
        "Each dot is a board that beat all before it, placed by its run's mean use of the CPUs. Hollow"
        " diamonds are the forecast's medians, which are extrapolated, with their 90% intervals.",
    ),
    (
        plots.scores,
        "Scores so far",
        "Finished passes by score. Of several kinds, blue marks the one that counts for the corners.",
    ),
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
    experiment = comparison.experiment
    pages = Environment(
        loader=PackageLoader("e2par.views.reports"), autoescape=True, undefined=StrictUndefined
    )
    drawable = sorted((c for c in experiment.corners if c.best), key=lambda c: (-c.worth, -len(c.best)))
    ranking, wanted = comparison.ranking, {"exact_sizes", "throughput", *comparison.measure.parts}
    return OPENING + pages.get_template("report.html").render(
        name=plain(experiment.puzzle.name),
        heading=heading(comparison),
        title=comparison.measure.title,
        goal=experiment.settings.goal,
        boards_first=experiment.shows("board"),
        verdict=comparison.verdict,
        notes=comparison.notes,
        clues=clues_in_doubt(experiment.puzzle, experiment.corners),
        ranking=ranking
        and {
            "advice": ranking.advice,
            "command": command_line(ranking),
            "table": ranking_table(ranking),
            "notes": ranking_notes(ranking),
            "backed": len(ranking.back) % len(ranking.places),
        },
        scores=scores_table(comparison),
        forecast=comparison.forecast and times_table(experiment.puzzle, comparison.forecast),
        forecast_note=from_now_note(experiment.runs[0].summary),
        plots=[
            (title, text, _data_url(figure))
            for draw, title, text in _PLOTS
            if draw.__name__ in wanted and (figure := draw(comparison))
        ],
        counts=comparison.measure.lists_corners and corner_table(comparison),
        column_notes=column_notes(comparison),
        boards=[
            (c, board_svg(experiment.puzzle, c.best), _link(experiment.puzzle, c.best)) for c in drawable
        ],
        files=_files(experiment),
        runs=[(_facts(run), _command(run)) for run in experiment.runs],
    )


def _data_url(figure: Figure) -> str:
    """Inline SVGs from matplotlib would share their ids."""
    svg = BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()


def _link(puzzle: Puzzle, board: Board) -> str | None:
    try:
        return viewer_link(puzzle, board)
    except InputError:  # the viewer has too few motifs
        return None


def _facts(run: RunRecord) -> dict[str, object]:
    summary = run.summary
    return {
        "folder": plain(summary.run),
        "status": summary.status,
        "seed": summary.settings.seed,
        "kernel": summary.kernel,
        "engines": ", ".join(sorted({f"{w.walk.engine} version {w.walk.version}" for w in run.work}))
        or "none",
        "time": duration(summary.seconds),
        "CPU time": duration(summary.cpu_seconds),
    }


def _command(run: RunRecord) -> str:
    """The run's settings as flags. E2C's rules have no flags: they come from its configuration."""
    summary, settings = run.summary, run.summary.settings
    if settings.made_by == "e2c":
        return "e2par e2c CONFIG" + (" --sweep" if settings.by_corner else "")
    method, options = settings.method, declared(Settings)
    words = ["e2par", method.command(settings.by_corner), *method.operands]
    words += ["--keep"] * settings.keep
    if summary.puzzle.clues or method.goal.by_the_rules:  # which would pin the official tiles' centre clue
        words += ["--clues", "CLUES" if summary.puzzle.clues else "none"]
    restart = settings.restart.length if settings.restart else "never"
    values = vars(settings) | {
        "goal": method.goal if method.asked_by.startswith("--") else options["goal"].default,
        "order": "ORDER" if settings.order == "custom" else settings.order,
        "restart": restart if "restart" in method.options else "auto",
        "symmetry": settings.symmetry or not method.complete,
        "region": settings.region and "{},{}-{},{}".format(*settings.region),
        "corners": settings.corners and ",".join(map(str, settings.corners)),
    }
    for name in _FLAGS:
        if values[name] != options[name].default:
            flag, *takes_value = options[name].usage.split()
            words += [flag, str(values[name])] if takes_value else [flag]
    if not (settings.placements or settings.passes) and summary.status in ("stopped", "running"):
        words += ["--time", f"{max(summary.seconds, 1):.0f}s"]
    return shlex.join([*words, "--kernel", summary.kernel] if summary.kernel else words)


def _files(experiment: Experiment) -> dict[str, str]:
    """The files that the commands name."""
    puzzle = experiment.puzzle
    files = {"PUZZLE": tiles_text(puzzle)}
    if puzzle.clues:
        files["CLUES"] = clues_text(puzzle.clues)
    if "BOARD" in experiment.settings.method.operands:
        files["BOARD"] = clues_text(experiment.settings.start or ())
    if any(run.summary.settings.order == "custom" for run in experiment.runs):
        cells = (divmod(cell, puzzle.columns) for cell in searched(puzzle, experiment.settings.cells))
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
        write_atomically(Path(path), page)
    except OSError as error:
        raise InputError(f"{plain(path)}: cannot be written: {error.strerror}") from None
