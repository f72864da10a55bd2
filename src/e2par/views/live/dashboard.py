"""One frame of the dashboard."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from e2par.runs.summary import Summary
from e2par.views.boards.terminal import board_picture, detail
from e2par.views.live.corner_table import GUTTER, NARROWEST, corner_table
from e2par.views.live.progress import Sizes, run_progress
from e2par.views.live.usage import Usage
from e2par.views.terminal import BADGE, BOLD, CYAN, DIM, GREEN, RED, SEAM, YELLOW, Terminal, fit, length
from e2par.views.text import many
from e2par.views.units import count, duration, rate

PANEL_WIDTH, PANEL_HEIGHT = 52, 8  # the room that the totals want
LABEL = 11


def dashboard(
    summary: Summary, sizes: Sizes, usage: Usage | None, terminal: Terminal, notes: Sequence[str] = ()
) -> list[str]:
    """Lines that fit the terminal: a title, the totals, the corners and the best board, and the settings."""
    width, height = terminal.width, terminal.height
    roomy = height >= 30
    head = [_title(summary, terminal)] + [""] * roomy
    foot = _footer(summary, terminal, 1 + roomy) if height >= 12 else []
    body = _body(
        summary, sizes, usage, replace(terminal, height=max(0, height - len(head) - len(foot))), notes
    )
    return [fit(line, width) for line in head] + body + [fit(line, width) for line in foot]


def _body(
    summary: Summary, sizes: Sizes, usage: Usage | None, terminal: Terminal, notes: Sequence[str]
) -> list[str]:
    """The board stands beside both totals and corners, or else beside the totals with the corners below."""
    width, height, puzzle = terminal.width, terminal.height, summary.puzzle
    rows = len(summary.corners) if len(summary.corners) > 1 else 0
    groups = max(1, (width + GUTTER) // (NARROWEST + GUTTER))
    top = max(PANEL_HEIGHT, height - (-(-rows // groups) + 1 if rows else 0))
    tall = replace(terminal, width=width - min(PANEL_WIDTH, width // 2) - 2)
    short = replace(tall, height=min(top, height))
    beside = PANEL_HEIGHT + rows + 1 <= height and detail(puzzle, tall) >= detail(puzzle, short)
    picture = board_picture(puzzle, summary.best, tall if beside else short)
    left = replace(terminal, width=width - picture.width - 2 * bool(picture.width))

    panel = _totals(summary, sizes, usage, left)
    wrapped = [line for note in notes for line in textwrap.wrap(terminal.safe(note), max(left.width, 1))]
    room = height - rows - 2 if beside else top
    panel += [terminal.paint(line, YELLOW) for line in wrapped[: max(0, room - len(panel))]]
    below: list[str] = []
    if beside:
        panel += ["", *corner_table(summary, sizes, left)] if rows else []
        panel += _extras(summary, replace(left, height=height - len(panel)))
    elif rows:
        used = max(len(panel), len(picture.lines))
        used += used < top
        panel += [""] * (used - len(panel))
        below = corner_table(summary, sizes, replace(terminal, height=height - used))
    seam = SEAM if terminal.colours else ""
    lines = [
        fit(text, left.width) + (f"  {seam}{tiles}" if tiles else "")
        for text, tiles in zip_longest(panel, picture.lines, fillvalue="")
    ]
    return (lines + below + [""] * height)[:height]


def _title(summary: Summary, terminal: Terminal) -> str:
    puzzle, paint = summary.puzzle, terminal.paint
    badge = paint(f" e2par {'sweep' if summary.settings.by_corner else 'solve'} ", BADGE)
    clues = many(len(puzzle.clues), "clue", zero="no")
    shape = f" {puzzle.columns}x{puzzle.rows}, {clues} "
    status = paint(summary.status, f"{BOLD};{GREEN if summary.status == 'running' else YELLOW}")
    name = terminal.safe(puzzle.name)
    room = terminal.width - length(badge + shape + status) - 2
    name = fit(name, max(0, min(length(name), room)))
    rule = ("─" if terminal.blocks else "-") * (room - length(name))
    return f"{badge} {paint(name, BOLD)}{shape}{paint(rule, DIM)} {status}"


def _totals(summary: Summary, sizes: Sizes, usage: Usage | None, terminal: Terminal) -> list[str]:
    """At most PANEL_HEIGHT - 1 lines."""
    paint, width = terminal.paint, terminal.width
    progress = run_progress(summary, sizes)
    exhausted = sum(corner.status == "exhausted" for corner in summary.corners)
    second = [
        (
            "Max placed",
            paint(f"{summary.max_placed}", f"{BOLD};{YELLOW}") + f" of {len(summary.puzzle.tiles)}",
        ),
        ("Solutions", paint(f"{summary.solutions:,}", f"{BOLD};{GREEN}" if summary.solutions else BOLD)),
        ("Passes", f"{summary.passes:,}" if summary.settings.restart else "no restarts"),
        ("Exhausted", f"{exhausted} of {len(summary.corners)}"),
        ("Memory", f"{usage.memory / 1e6:,.0f} MB" if usage else "-"),
    ]
    column = min(width - LABEL - max(length(value) for _, value in second), max(width // 2, 36))
    exact = len(f"{summary.placements:,}") <= column - LABEL - 2
    cpu = "-" if not usage or usage.cores is None else f"{usage.cores:.0%}"
    first = [
        ("Run time", paint(duration(summary.seconds), BOLD)),
        ("Placements", paint(f"{summary.placements:,}" if exact else count(summary.placements), BOLD)),
        ("Backtracks", f"{summary.backtracks:,}" if exact else count(summary.backtracks)),
        ("Rate", paint(rate(summary.rate), f"{BOLD};{CYAN}")),
        ("CPU", cpu + " locally" * bool(summary.hosts and cpu != "-")),
    ]

    def entry(label: str, value: str) -> str:
        return paint(label.ljust(LABEL), DIM) + value

    if column < LABEL + 9:
        return [entry(*pair) for pair in (*first[:4], *second[:2], ("Progress", str(progress)))]
    lines = [fit(entry(*one), column) + entry(*two) for one, two in zip(first, second, strict=True)]
    if progress.of != "tiles":
        room = min(width - LABEL - len(str(progress)) - 1, 40)
        bar = terminal.bar(progress.share, room, CYAN) + " " if room > 3 else ""
        lines.append(entry("Progress", f"{bar}{progress}"))
    if summary.hosts:
        lines.append(entry("Hosts", terminal.wrap(_hosts(summary, terminal), width - LABEL, 1)[0]))
    return lines


def _hosts(summary: Summary, terminal: Terminal) -> list[str]:
    hosts = sorted(summary.hosts, key=lambda host: -host.rate)
    return [f"{terminal.safe(h.name)} x{h.workers} {terminal.paint(rate(h.rate), CYAN)}" for h in hosts]


def _extras(summary: Summary, terminal: Terminal) -> list[str]:
    """For the room under the corners: the hosts that one line cannot hold, and placements by depth."""
    lines = []
    hosts = _hosts(summary, terminal)
    if terminal.height > 3 and len(terminal.wrap(hosts, terminal.width - LABEL, 2)) > 1:
        lines += ["", terminal.paint("Rates by host", DIM)]
        lines += terminal.wrap(hosts, terminal.width, terminal.height - 3)
    rows = min(terminal.height - len(lines) - 4, 12)
    if rows < 3 or not terminal.blocks or not any(depths := summary.placements_by_depth):
        return lines
    width = min(terminal.width, len(depths) * max(1, terminal.width // len(depths)))
    starts = [column * len(depths) // width for column in range(width + 1)]
    logs = [math.log1p(max(depths[a : max(b, a + 1)])) for a, b in pairwise(starts)]
    scale = rows * 8 / max(logs)
    eighths = [math.ceil(log * scale) for log in logs]
    lines += ["", terminal.paint(f"Placements by depth, log scale to {count(max(depths))}", DIM)]
    for row in reversed(range(rows)):
        lines.append(terminal.paint("".join(" ▁▂▃▄▅▆▇█"[max(0, min(8, e - row * 8))] for e in eighths), CYAN))
    return [*lines, terminal.paint(f"1{len(depths):>{width - 1}}", DIM)]


def _settings(summary: Summary) -> list[str]:
    settings, restart = summary.settings, summary.settings.restart
    items = [
        many(summary.workers, "worker"),
        summary.kernel,
        f"order {settings.order}",
        f"seed {settings.seed}",
        settings.find_all and "all solutions",
        restart and (f"restart {count(restart.length)}" if restart.length else str(restart)),
        settings.placements and f"budget {count(settings.placements)}",
        settings.symmetry and "symmetry",
    ]
    return [item for item in items if isinstance(item, str)]


def _footer(summary: Summary, terminal: Terminal, most: int) -> list[str]:
    """The settings on at most `most` lines, then one line more."""
    notes = [terminal.paint(text, DIM) for text in ("Ctrl-C saves and stops", terminal.safe(summary.run))]
    lost = summary.workers_lost
    if lost or summary.incidents:
        notes = [terminal.paint(f"{many(lost, 'worker')} lost", f"{BOLD};{RED}")] * bool(lost)
        notes += [terminal.paint(terminal.safe(text), YELLOW) for text in summary.incidents[-1:]]
    else:
        most += 1
    lines = terminal.wrap(map(terminal.safe, _settings(summary)), terminal.width, most)
    return lines if len(lines) == most and not (lost or summary.incidents) else [*lines, "  ".join(notes)]
