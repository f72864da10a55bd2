"""What the dashboard adds where there is room to spare."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from e2par.runs.summary import Summary
from e2par.views.live.totals import LABEL, device_rates, host_rates
from e2par.views.passes import main_walk, width_text
from e2par.views.terminal import CYAN, DIM, GREEN, Terminal
from e2par.views.units import count, duration

TALLEST = 12
FEWEST_PASSES = 4  # that are worth a histogram


def charts(summary: Summary, terminal: Terminal) -> list[str]:
    """As many as fit the terminal's height, each under a blank line and a heading."""
    lines: list[str] = []
    for chart in (chart for chart, figure in CHARTS.items() if not figure or summary.shows(figure)):
        room = min(terminal.height - len(lines) - 2, TALLEST)
        heading, *rows = [*chart(summary, replace(terminal, height=room))] or [""] if room > 0 else [""]
        if rows:
            lines += ["", terminal.paint(heading, DIM), *rows[:room]]
    return lines


def _rates(summary: Summary, terminal: Terminal) -> Iterator[str]:
    """Where the panel's one line for devices, or for hosts, cannot hold them."""
    lists = device_rates(summary, terminal), host_rates(summary, terminal)
    crowded = [item for each in lists if terminal.wrap(each, terminal.width - LABEL, 2)[1:] for item in each]
    yield "Rates"
    yield from terminal.wrap(crowded, terminal.width, terminal.height)


def _scores(summary: Summary, terminal: Terminal) -> Iterator[str]:
    if not (walk := main_walk(summary)):
        return
    passes, width = summary.passes_by_walk[walk], walk.width
    if sum(passes.values()) < FEWEST_PASSES:
        return
    yield f"Passes by score, at width {width:,}" if width else "Passes by score"
    most, room = max(passes.values()), max(1, min(terminal.width - 16, 40))
    for score in range(max(passes), min(passes) - 1, -1):
        n = passes.get(score, 0)
        bar = ("■" if terminal.blocks else "#") * math.ceil(n * min(room / most, 1))
        yield f"{score:3} {terminal.paint(bar, CYAN)} {f'{n:,}' if n else ''}"


def _under_way(summary: Summary, terminal: Terminal) -> Iterator[str]:
    yield "Passes under way"
    widths = [width_text(one.width) or "pass" for one in summary.under_way]
    for one, width in zip(summary.under_way, widths, strict=True):
        corner = f"corner {one.corner:2}, " if summary.settings.by_corner else ""
        name = corner + width.ljust(max(map(len, widths)))
        bar = terminal.bar(one.fraction, max(0, min(terminal.width - len(name) - 6, 30)), GREEN)
        yield f"{name} {bar} {one.fraction:4.0%}"


def _records(summary: Summary, terminal: Terminal) -> Iterator[str]:
    yield "Records, the latest first"
    records = [f"{record.worth} at {duration(record.seconds)}" for record in reversed(summary.records)]
    yield from terminal.wrap(records, terminal.width, min(terminal.height, 2))


def _depths(summary: Summary, terminal: Terminal) -> Iterator[str]:
    rows = terminal.height - 1
    if rows < 3 or not terminal.blocks or not any(depths := summary.placements_by_depth):
        return
    width = min(terminal.width, len(depths) * max(1, terminal.width // len(depths)))
    starts = [column * len(depths) // width for column in range(width + 1)]
    logs = [math.log1p(max(depths[a : max(b, a + 1)])) for a, b in pairwise(starts)]
    scale = rows * 8 / max(logs)
    columns = [divmod(math.ceil(log * scale), 8) for log in logs]
    stacks = [("█" * whole + " ▁▂▃▄▅▆▇"[eighths]).ljust(rows)[:rows] for whole, eighths in columns]
    yield f"Placements by depth, log scale to {count(max(depths))}"
    for row in reversed(list(zip(*stacks, strict=True))):
        yield terminal.paint("".join(row), CYAN)
    yield terminal.paint(f"1{len(depths):>{width - 1}}", DIM)


CHARTS = {_rates: "", _scores: "scores", _under_way: "", _records: "records", _depths: "depths"}
"""In order, each with the figure that a method must show to get it, if any."""
