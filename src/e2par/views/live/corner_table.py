"""The dashboard's rows of corners, with as many columns as fit."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from e2par.runs.summary import CornerSummary, Summary
from e2par.stats.means import Mean
from e2par.views.figures import LEADING
from e2par.views.live.keys import Choices
from e2par.views.live.progress import Progress, Sizes, corner_progress
from e2par.views.passes import corner_means
from e2par.views.terminal import BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, YELLOW, Terminal, fit
from e2par.views.units import count, duration

GUTTER = 3
ALWAYS = 99
NARROWEST = 38
SHORTEST_PLOT, LONGEST_PLOT = 7, 36

Cell = tuple[str, str]  # text and style
Plot = Callable[[CornerSummary | None, int], str]  # a corner's cell, or else the heading, at a width


class Row(NamedTuple):
    """What a corner's cells are made from."""

    run: Summary
    corner: CornerSummary
    chosen: bool  # its board is the one on show
    state: tuple[str, str, str]
    mean: float | None
    tree: Progress | None  # through its own tree, where the size is known


class Column(NamedTuple):
    """It is left out where every cell is empty."""

    heading: str
    text: Callable[[Row], str]
    kept: int = ALWAYS  # where room is short, the lowest goes first
    style: Callable[[Row], str] = lambda row: ""
    figure: str = ""  # that the method must show
    ranked: Callable[[Row], float | None] = lambda row: None  # the highest is marked
    left: bool = False


def _tiles(row: Row) -> str:
    digits = len(str(max(row.corner.tiles, default=0)))  # every row has the same four
    return " ".join(f"{tile:>{digits}}" for tile in row.corner.tiles)


# A capital marks the long form of a column, which hides the short one. "plot" takes the room that is left.
COLUMNS = {
    "id": Column("#", lambda r: f"{'>' if r.chosen else ' '}{r.corner.id:2}", style=lambda r: BOLD),
    "tiles": Column("tiles", _tiles, 9, left=True),
    "State": Column("state", lambda r: r.state[0], 3, lambda r: r.state[2], left=True),
    "state": Column("state", lambda r: r.state[1], 10, lambda r: r.state[2], left=True),
    "Placements": Column("placements", lambda r: f"{r.corner.placements:,}", 1, figure="placements"),
    "placements": Column("placed", lambda r: count(r.corner.placements), 8, figure="placements"),
    "passes": Column("passes", lambda r: count(r.corner.passes) * r.run.settings.in_passes, 4),
    "Solutions": Column("solutions", lambda r: f"{r.corner.solutions:,}", 2, figure="solutions"),
    "solutions": Column("sols", lambda r: count(r.corner.solutions), 6, figure="solutions"),
    "best": Column(
        "{goal.heading}",
        lambda r: str(r.corner.worth) * (r.corner.worth >= 0),
        ranked=lambda r: r.corner.worth,
    ),
    "mean": Column("mean", lambda r: "" if r.mean is None else f"{r.mean:.1f}", 11, ranked=lambda r: r.mean),
    "plot": Column("", lambda r: "", 5),
    "done": Column("done", lambda r: r.tree.label if r.tree else ""),
    "left": Column(
        "left", lambda r: duration(r.tree.seconds_left) if r.tree and r.tree.seconds_left else "", 7
    ),
}


def listed(summary: Summary, sort: str) -> list[CornerSummary]:
    """The highest first, and by number where they tie."""
    means = corner_means(summary) if sort == "mean" else {}
    keys: dict[str, Callable[[CornerSummary], float]] = {
        "number": lambda corner: 0,
        "best": lambda corner: corner.worth,
        "mean": lambda corner: means[corner.id].value if corner.id in means else -1,
        "placements": lambda corner: corner.placements,
    }
    return sorted(summary.corners, key=keys[sort], reverse=True)


def _state(corner: CornerSummary, choices: Choices) -> tuple[str, str, str]:
    """Long form, short form and style."""
    if corner.derived_from is not None:
        return f"from {corner.derived_from}", f"={corner.derived_from}", MAGENTA
    if corner.status == "running" and corner.workers:
        return "running" + (f" x{corner.workers}" if corner.workers > 1 else ""), "run", GREEN
    return {
        # A checkpoint does not say which corners have a worker.
        "running": ("open", "open", DIM) if choices.watching else ("waiting", "wait", DIM),
        "solved": ("solved", "found", LEADING),
        "reached": ("reached", "hit", LEADING),
        "exhausted": ("exhausted", "done", BLUE),
        "stopped": ("stopped", "stop", YELLOW),
    }[corner.status]


def _intervals(means: Mapping[int, Mean], terminal: Terminal) -> Plot | None:
    """Each mean with its interval, on one axis whose ends head the column."""
    if not any(mean.margin for mean in means.values()):
        return None
    low = min(mean.value - mean.margin for mean in means.values())
    high = max(mean.value + mean.margin for mean in means.values())
    line, dot = "─●" if terminal.blocks else "-o"

    def plot(corner: CornerSummary | None, width: int) -> str:
        if corner is None:
            first, last = f"{low:.1f}", f"{high:.1f}"
            room = width - len(first + last)
            return terminal.paint(
                first + f"{'95%' if room > 4 else '':^{room}}" + last if room > 0 else "95%", DIM
            )
        if corner.id not in means:
            return ""
        value, margin = means[corner.id]
        a, b, c = (round((value + side * margin - low) / (high - low) * (width - 1)) for side in (-1, 0, 1))
        return " " * a + terminal.paint(line * (b - a) + dot + line * (c - b), CYAN)

    return plot


def _bars(fractions: Mapping[int, float], terminal: Terminal) -> Plot:
    def plot(corner: CornerSummary | None, width: int) -> str:
        if corner is None or corner.id not in fractions:
            return ""
        return terminal.bar(fractions[corner.id], width, GREEN if corner.workers else CYAN)

    return plot


def _columns(
    summary: Summary, corners: list[CornerSummary], sizes: Sizes, terminal: Terminal, choices: Choices
) -> tuple[dict[str, list[Cell]], Plot | None]:
    """Each column that has something to say, heading first."""
    # A fraction of the budget is the same for every corner. In time, a fraction of its own tree is not.
    progress = zip(summary.corners, corner_progress(summary, sizes), strict=True)
    trees = {c.id: own for c, own in progress if own.of == "tree" and c.derived_from is None}
    uneven = len({tree.label for tree in trees.values()}) > 1
    means, chosen = corner_means(summary), choices.corner or summary.best_corner.id
    values = {id: mean.value for id, mean in means.items()}
    rows = [
        Row(summary, c, c.id == chosen, _state(c, choices), values.get(c.id), trees.get(c.id))
        for c in corners
    ]
    idle = {"done": not uneven, "solutions": not summary.solutions}
    columns = {}
    for key, column in COLUMNS.items():
        if idle.get(key.lower()) or (column.figure and not summary.shows(column.figure)):
            continue
        top = max((value for value in map(column.ranked, rows) if value is not None), default=-1)
        cells = [(column.text(r), LEADING if column.ranked(r) == top >= 0 else column.style(r)) for r in rows]
        if any(text for text, _ in cells):
            columns[key] = [(column.heading.format(goal=summary.settings.goal), DIM), *cells]
    fractions = {id: tree.fraction for id, tree in trees.items()}
    return columns, _bars(fractions, terminal) if uneven else _intervals(means, terminal)


def corner_table(summary: Summary, sizes: Sizes, terminal: Terminal, choices: Choices) -> list[str]:
    """A heading and the corners, side by side where they would not fit the terminal's height."""
    corners, room = listed(summary, choices.sort), terminal.height - 1
    if room < 1:
        return []
    groups = max(1, min(-(-len(corners) // room), (terminal.width + GUTTER) // (22 + GUTTER)))
    width = (terminal.width + GUTTER) // groups - GUTTER
    columns, plot = _columns(summary, corners, sizes, terminal, choices)
    widths = {key: max(len(text) for text, _ in cells) for key, cells in columns.items()}
    widths |= {"plot": SHORTEST_PLOT} if plot else {}
    for going in (
        "",
        *sorted((key for key in COLUMNS if COLUMNS[key].kept < ALWAYS), key=lambda key: COLUMNS[key].kept),
    ):
        widths.pop(going, None)
        keys = [key for key in COLUMNS if key in widths and not (key.islower() and key.title() in widths)]
        spare = width - sum(widths[key] + 1 for key in keys) + 1
        if spare >= 0:
            break
    gap = 2 if spare >= len(keys) + 5 else 1
    plot_width = min(SHORTEST_PLOT + spare - (gap - 1) * (len(keys) - 1), LONGEST_PLOT)

    def cell(key: str, row: int) -> str:
        if plot and key == "plot":
            return fit(plot(corners[row - 1] if row else None, plot_width), plot_width)
        text, style = columns[key][row]
        return terminal.paint(
            text.ljust(widths[key]) if COLUMNS[key].left else text.rjust(widths[key]), style
        )

    heading, *rows = (
        fit((" " * gap).join(cell(k, row) for k in keys), width) for row in range(len(corners) + 1)
    )
    if len(rows) > room * groups:
        shown = room * groups - 1
        rows[shown:] = [terminal.paint(fit(f"and {len(rows) - shown} more", width), DIM)]
    depth = -(-len(rows) // groups)
    gutter = terminal.paint(" │ ", DIM) if terminal.blocks else " | "
    return [gutter.join([heading] * groups)] + [gutter.join(rows[row::depth]) for row in range(depth)]
