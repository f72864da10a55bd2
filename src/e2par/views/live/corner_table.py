"""The dashboard's rows of corners, with as many columns as fit."""

from e2par.runs.summary import CornerSummary, Summary
from e2par.views.live.progress import Sizes, corner_progress
from e2par.views.terminal import BLUE, BOLD, CYAN, DIM, GREEN, MAGENTA, YELLOW, Terminal, fit
from e2par.views.units import count, duration

GUTTER = 3
NARROWEST, LONGEST_BAR = 38, 30

# Fullest first. A capital marks the long form of a column; "bar" takes the room that is left.
CHOICES = (
    "id tiles State Placements Backtracks passes Solutions max bar progress left",
    "id tiles State Placements backtracks passes solutions max bar progress left",
    "id tiles State placements backtracks passes solutions max bar progress left",
    "id tiles State placements backtracks solutions max bar progress left",
    "id tiles state placements backtracks solutions max bar progress left",
    "id tiles state placements solutions max bar progress left",
    "id tiles state placements solutions max progress left",
    "id tiles state placements max bar progress left",
    "id tiles state placements max progress left",
    "id tiles state placements max progress",
    "id tiles state placements progress",
    "id state placements progress",
)
LEFT_ALIGNED = ("tiles", "State", "state")

Cell = tuple[str, str]  # text and style


def _state(corner: CornerSummary) -> tuple[str, str, str]:
    """Long form, short form and style."""
    if corner.derived_from is not None:
        return f"from {corner.derived_from}", f"={corner.derived_from}", MAGENTA
    if corner.status == "running" and corner.workers:
        return "running" + f" x{corner.workers}" * (corner.workers > 1), "run", GREEN
    return {
        "running": ("waiting", "wait", DIM),
        "solved": ("solved", "found", f"{BOLD};{YELLOW}"),
        "exhausted": ("exhausted", "done", BLUE),
        "stopped": ("stopped", "stop", YELLOW),
    }[corner.status]


def _columns(summary: Summary, sizes: Sizes) -> tuple[dict[str, list[Cell]], list[float]]:
    """Each column that has something to say, heading first; and the share of each row's bar."""
    corners, progress, most = summary.corners, corner_progress(summary, sizes), summary.max_placed
    states = [_state(corner) for corner in corners]
    digits = len(str(max((tile for corner in corners for tile in corner.tiles), default=0)))
    kinds = {row.of for row in progress}
    best = [f"{BOLD};{YELLOW}" if corner.max_placed == most else "" for corner in corners]
    columns: dict[str, list[Cell]] = {}

    def add(key: str, heading: str, texts: list[str], styles: list[str] | str = "") -> None:
        styles = [styles] * len(texts) if isinstance(styles, str) else styles
        if any(texts):
            columns[key] = [(heading, DIM), *zip(texts, styles, strict=True)]

    def searched(texts: list[str]) -> list[str]:
        return [text if c.derived_from is None else "" for text, c in zip(texts, corners, strict=True)]

    add("id", "#", [str(corner.id) for corner in corners], BOLD)
    add("tiles", "tiles", [" ".join(f"{t:>{digits}}" for t in corner.tiles) for corner in corners])
    add("State", "state", [state[0] for state in states], [state[2] for state in states])
    add("state", "state", [state[1] for state in states], [state[2] for state in states])
    for name, short in (("placements", "placed"), ("backtracks", "back"), ("solutions", "sols")):
        values = [getattr(corner, name) for corner in corners]
        if name != "solutions" or any(values):
            add(name.title(), name, [f"{value:,}" for value in values])
            add(name, short, [count(value) for value in values])
    if summary.settings.restart:
        add("passes", "passes", [count(corner.passes) for corner in corners])
    if kinds == {"tiles"}:
        add("progress", "max", [str(corner.max_placed) for corner in corners], best)
    else:
        add("max", "max", [str(corner.max_placed) for corner in corners], best)
        add("progress", "done", searched([row.label for row in progress]))
    add("left", "left", [duration(row.seconds_left) if row.seconds_left else "" for row in progress])
    return columns, [row.share for row in progress]


def corner_table(summary: Summary, sizes: Sizes, terminal: Terminal) -> list[str]:
    """A heading and the corners, side by side where they would not fit the terminal's height."""
    corners, room = summary.corners, terminal.height - 1
    if room < 1:
        return []
    groups = max(1, min(-(-len(corners) // room), (terminal.width + GUTTER) // (22 + GUTTER)))
    width = (terminal.width + GUTTER) // groups - GUTTER
    columns, shares = _columns(summary, sizes)
    widths = {key: max(len(text) for text, _ in cells) for key, cells in columns.items()} | {"bar": 4}
    for choice in CHOICES:
        keys = [key for key in choice.split() if key in widths]
        spare = width - sum(widths[key] + 1 for key in keys) + 1
        if spare >= 0:
            break
    gap = 2 if spare >= len(keys) + 5 else 1
    widths["bar"] = min(widths["bar"] + spare - (gap - 1) * (len(keys) - 1), LONGEST_BAR)

    def cell(key: str, row: int) -> str:
        if key != "bar":
            text, style = columns[key][row]
            return terminal.paint(f"{text:{'<' if key in LEFT_ALIGNED else '>'}{widths[key]}}", style)
        if row == 0 or corners[row - 1].derived_from is not None:
            return " " * widths[key]
        return terminal.bar(shares[row - 1], widths[key], GREEN if corners[row - 1].workers else CYAN)

    heading, *rows = (
        fit((" " * gap).join(cell(k, row) for k in keys), width) for row in range(len(corners) + 1)
    )
    if len(rows) > room * groups:
        shown = room * groups - 1
        rows[shown:] = [terminal.paint(fit(f"and {len(rows) - shown} more", width), DIM)]
    depth = -(-len(rows) // groups)
    gutter = terminal.paint(" │ ", DIM) if terminal.blocks else " | "
    return [gutter.join([heading] * groups)] + [gutter.join(rows[row::depth]) for row in range(depth)]
