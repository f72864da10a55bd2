"""The dashboard's rows of corners, with as many columns as fit."""

from collections.abc import Callable, Mapping

from e2par.runs.summary import CornerSummary, Summary
from e2par.stats.means import Mean
from e2par.views.live.keys import Choices
from e2par.views.live.progress import Sizes, corner_progress
from e2par.views.means import corner_means
from e2par.views.scores import scoring
from e2par.views.terminal import BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, YELLOW, Terminal, fit
from e2par.views.units import count, duration

GUTTER = 3
NARROWEST = 38
SHORTEST_PLOT, LONGEST_PLOT = 7, 36
LEADING = f"{BOLD};{YELLOW}"

# A capital marks the long form of a column. "plot" takes the room that is left.
ORDER = "id tiles State state Placements placements passes Solutions solutions best mean plot done left"
FIRST_TO_GO = "Placements Solutions State passes plot solutions left placements tiles state mean"
LEFT_ALIGNED = ("tiles", "State", "state")

Cell = tuple[str, str]  # text and style
Plot = Callable[[CornerSummary | None, int], str]  # a corner's cell, or else the heading, at a width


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


def _bars(shares: Mapping[int, float], terminal: Terminal) -> Plot:
    def plot(corner: CornerSummary | None, width: int) -> str:
        if corner is None or corner.id not in shares:
            return ""
        return terminal.bar(shares[corner.id], width, GREEN if corner.workers else CYAN)

    return plot


def _columns(
    summary: Summary, corners: list[CornerSummary], sizes: Sizes, terminal: Terminal, choices: Choices
) -> tuple[dict[str, list[Cell]], Plot | None]:
    """Each column that has something to say, heading first."""
    columns: dict[str, list[Cell]] = {}

    def add(key: str, heading: str, texts: list[str], styles: list[str] | str = "") -> None:
        styles = [styles] * len(texts) if isinstance(styles, str) else styles
        if any(texts):
            columns[key] = [(heading, DIM), *zip(texts, styles, strict=True)]

    def ranked(key: str, heading: str, values: Mapping[int, float], form: str) -> None:
        top = max(values.values(), default=0)
        texts = [format(values[c.id], form) if c.id in values else "" for c in corners]
        add(key, heading, texts, [LEADING if values.get(c.id) == top else "" for c in corners])

    shown = choices.corner or summary.best_corner.id
    states = [_state(corner, choices) for corner in corners]
    digits = len(str(max((tile for corner in corners for tile in corner.tiles), default=0)))
    add("id", "#", [f"{'>' if c.id == shown else ' '}{c.id:2}" for c in corners], BOLD)
    add("tiles", "tiles", [" ".join(f"{t:>{digits}}" for t in corner.tiles) for corner in corners])
    add("State", "state", [state[0] for state in states], [state[2] for state in states])
    add("state", "state", [state[1] for state in states], [state[2] for state in states])
    for name, short in () if scoring(summary) else (("placements", "placed"), ("solutions", "sols")):
        values = [getattr(corner, name) for corner in corners]
        if name != "solutions" or any(values):
            add(name.title(), name, [f"{value:,}" for value in values])
            add(name, short, [count(value) for value in values])
    if summary.settings.in_passes:
        add("passes", "passes", [count(corner.passes) for corner in corners])
    ranked(
        "best", "best" if scoring(summary) else "max", {c.id: c.worth for c in corners if c.worth >= 0}, ""
    )
    means = corner_means(summary)
    ranked("mean", "mean", {id: mean.value for id, mean in means.items()}, ".1f")

    # A share of the budget is the same for every corner. In time, a share of its own tree is not.
    rows = zip(summary.corners, corner_progress(summary, sizes), strict=True)
    trees = {c.id: row for c, row in rows if row.of == "tree" and c.derived_from is None}
    lefts = [trees[c.id].seconds_left if c.id in trees else None for c in corners]
    add("left", "left", [duration(left) if left else "" for left in lefts])
    if len({row.label for row in trees.values()}) < 2:
        return columns, _intervals(means, terminal)
    add("done", "done", [trees[c.id].label if c.id in trees else "" for c in corners])
    return columns, _bars({id: row.share for id, row in trees.items()}, terminal)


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
    for going in ("", *FIRST_TO_GO.split()):
        widths.pop(going, None)
        keys = [
            key for key in ORDER.split() if key in widths and not (key.islower() and key.title() in widths)
        ]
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
            text.ljust(widths[key]) if key in LEFT_ALIGNED else text.rjust(widths[key]), style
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
