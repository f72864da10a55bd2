"""One frame of the dashboard."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from e2par.runs.summary import Summary
from e2par.views.boards.terminal import Picture, board_picture, detail
from e2par.views.clues import clues_in_doubt
from e2par.views.figures import breaks, worth_text
from e2par.views.live.charts import charts
from e2par.views.live.corner_table import GUTTER, NARROWEST, corner_table
from e2par.views.live.keys import SORTS, Choices, keys_on_offer
from e2par.views.live.progress import Sizes
from e2par.views.live.totals import PANEL_HEIGHT, PANEL_WIDTH, totals
from e2par.views.live.usage import Usage
from e2par.views.terminal import BADGE, BOLD, DIM, GREEN, RED, SEAM, YELLOW, Terminal, fit, length
from e2par.views.text import many
from e2par.views.units import count

NARROWEST_LABEL = 16

COLUMNS = (
    "A pass is one try at a corner, with a seed of its own. A corner's mean is that of its passes' best "
    "boards, over passes of one length or width. The line through it is a 95% interval. Some of 24 lines "
    "stand apart by chance: `e2par stats` says whether the corners differ."
)


def dashboard(
    summary: Summary,
    sizes: Sizes,
    usage: Usage | None,
    terminal: Terminal,
    notes: Sequence[str] = (),
    choices: Choices | None = None,
) -> list[str]:
    """Lines that fit the terminal: a title, the totals, the corners and a board, and the footer."""
    width, height, choices = terminal.width, terminal.height, choices or Choices()
    roomy = height >= 30
    head = [_title(summary, terminal, choices), *([""] if roomy else [])]
    foot = _footer(summary, terminal, choices, roomy=roomy) if height >= 12 else []
    space = replace(terminal, height=max(0, height - len(head) - len(foot)))
    if choices.help:
        body = [fit(line, width) for line in _help(summary, space, notes, choices)]
    else:
        body = _body(summary, sizes, usage, space, notes, choices)
    body = (body + [""] * space.height)[: space.height]
    return [fit(line, width) for line in head] + body + [fit(line, width) for line in foot]


def _body(
    summary: Summary,
    sizes: Sizes,
    usage: Usage | None,
    terminal: Terminal,
    notes: Sequence[str],
    choices: Choices,
) -> list[str]:
    """The board stands beside both totals and corners, or else beside the totals with the corners below."""
    width, height, puzzle = terminal.width, terminal.height, summary.puzzle
    rows = len(summary.corners) if len(summary.corners) > 1 else 0
    groups = max(1, (width + GUTTER) // (NARROWEST + GUTTER))
    top = max(PANEL_HEIGHT, height - (-(-rows // groups) + 1 if rows else 0))
    tall = replace(terminal, width=width - min(PANEL_WIDTH, width // 2) - 2, height=height - 1)
    short = replace(tall, height=min(top, height) - 1)
    beside = PANEL_HEIGHT + rows + 2 <= height and detail(puzzle, tall) >= detail(puzzle, short)
    picture = _labelled_board(summary, tall if beside else short, choices)
    left = replace(terminal, width=width - picture.width - 2 * bool(picture.width))

    panel = totals(summary, sizes, usage, left)
    room = (height - rows - 2 if beside else top) - len(panel)
    clues = [line for text in clues_in_doubt(puzzle, summary.corners) for line in _wrapped(text, left)]
    if clues and len(clues) > room:
        clues = _wrapped("No solution yet: ? lists the clues as read", left)
    for wrapped in (clues, *(_wrapped(note, left) for note in notes)):
        if len(wrapped) <= room:  # whole or not at all; the help has them all
            panel += [terminal.paint(line, YELLOW) for line in wrapped]
            room -= len(wrapped)
    below: list[str] = []
    if beside:
        panel += ["", *corner_table(summary, sizes, left, choices)] if rows else []
        panel += charts(summary, replace(left, height=height - len(panel)))
    elif rows:
        panel += charts(summary, replace(left, height=len(picture.lines) - len(panel)))
        used = max(len(panel), len(picture.lines))
        used += used < top
        panel += [""] * (used - len(panel))
        below = corner_table(summary, sizes, replace(terminal, height=height - used), choices)
    seam = SEAM if terminal.colours else ""
    lines = [
        fit(text, left.width) + (f"  {seam}{tiles}" if tiles else "")
        for text, tiles in zip_longest(panel, picture.lines, fillvalue="")
    ]
    return lines + below


def _wrapped(text: str, terminal: Terminal) -> list[str]:
    return textwrap.wrap(terminal.safe(text), max(terminal.width, 1))


def _labelled_board(summary: Summary, space: Terminal, choices: Choices) -> Picture:
    """One line taller than `space`."""
    corner = next((c for c in summary.corners if c.id == choices.corner), summary.best_corner)
    picture = board_picture(summary.puzzle, corner.best, space)
    if not picture.lines:
        return picture
    width = max(picture.width, min(NARROWEST_LABEL, space.width))
    name, short = (f"Corner {corner.id}", f"#{corner.id}") if choices.corner else ("Best board", "Best")
    whose = f"{name}, corner {corner.id}" if summary.settings.by_corner and not choices.corner else name
    worth = worth_text(summary, corner)
    if breaks(summary, corner) == 0:
        brief = "solution"
    elif picture.marks:
        key = f" {picture.marks}=break" if len(picture.marks) == 1 else f", breaks at {picture.marks}"
        brief = f"{corner.worth}{key}"
    else:
        brief = summary.settings.goal.in_brief(corner.worth) if corner.worth >= 0 else "none yet"
    marks = f" marked {picture.marks}" if picture.marks else ""
    labels = (
        f"{whose}: {worth}{marks}",
        f"{name}: {worth}{marks}",
        f"{name}: {brief}",
        f"{short}: {brief}",
        f"{short} {brief}",
    )
    label = next((label for label in labels if len(label) <= width), labels[-1])
    lines = (
        space.paint(fit(label, width), BOLD),
        *(line + " " * (width - picture.width) for line in picture.lines),
    )
    return Picture(lines, width)


def _title(summary: Summary, terminal: Terminal, choices: Choices) -> str:
    puzzle, paint = summary.puzzle, terminal.paint
    settings = summary.settings
    command = settings.method.command(settings.by_corner)
    badge = paint(f" e2par {'watch' if choices.watching else command} ", BADGE)
    clues = many(len(puzzle.clues), "clue", zero="no")
    shape = f" {puzzle.columns}x{puzzle.rows}, {clues}{settings.goal.aim and f', {settings.goal.aim}'} "
    state = "paused: p goes on" if summary.paused else summary.status
    status = paint(state, f"{BOLD};{GREEN if state == 'running' else YELLOW}")
    name = terminal.safe(puzzle.name)
    room = terminal.width - length(badge + shape + status) - 2
    name = fit(name, max(0, min(length(name), room)))
    rule = ("─" if terminal.blocks else "-") * (room - length(name))
    return f"{badge} {paint(name, BOLD)}{shape}{paint(rule, DIM)} {status}"


def _settings(summary: Summary, terminal: Terminal) -> list[str]:
    settings, restart = summary.settings, summary.settings.restart
    items = [
        summary.workers and many(summary.workers, "worker"),
        settings.shard and f"shard {settings.shard}",
        summary.shows("kernel") and summary.kernel,
        settings.cells and f"order {settings.order}",
        f"seed {settings.seed}",
        settings.find_all and "all solutions",
        restart and (f"restart {count(restart.length)}" if restart.length else str(restart)),
        settings.placements and f"budget {count(settings.placements)}",
        settings.target and f"target {settings.target}",
        settings.symmetry and "symmetry",
    ]
    return [terminal.safe(item) for item in items if item]


def _keys(summary: Summary, choices: Choices) -> list[tuple[str, str, str]]:
    return keys_on_offer(watching=choices.watching, corners=len(summary.corners) > 1)


def _footer(summary: Summary, terminal: Terminal, choices: Choices, *, roomy: bool) -> list[str]:
    """Trouble takes the place of the settings. One line has room for only the last of the keys."""
    paint, width, lost = terminal.paint, terminal.width, summary.workers_lost
    keys = [f"{paint(key, BOLD)} {paint(word, DIM)}" for key, word, _ in _keys(summary, choices)]
    items = [paint(f"sorted by {choices.sort}", YELLOW)] if choices.sort != SORTS[0] else []
    trouble = [paint(f"{many(lost, 'worker')} lost", f"{BOLD};{RED}")] if lost else []
    trouble += [paint(terminal.safe(text), YELLOW) for text in summary.incidents[-1:]]
    settings = _settings(summary, terminal)
    if not roomy:
        rest = terminal.wrap(items + settings, width - length(keys[-1]) - 2, 1)
        return [f"{keys[-1]}  {'  '.join(trouble) if trouble else rest[0]}"]
    lines = terminal.wrap([*settings, paint(terminal.safe(summary.run), DIM)], width, 1)
    return [*lines, *(["  ".join(trouble)] if trouble else []), *terminal.wrap(keys + items, width, 1)]


def _help(summary: Summary, terminal: Terminal, notes: Sequence[str], choices: Choices) -> list[str]:
    lines = ["", *(f"  {terminal.paint(f'{key:5}', BOLD)}{text}" for key, _, text in _keys(summary, choices))]
    compared = summary.settings.by_corner and summary.settings.in_passes
    about = [f"Run folder: {summary.run}", f"Settings: {', '.join(_settings(summary, terminal))}", *notes]
    clues = clues_in_doubt(summary.puzzle, summary.corners)
    for paragraph in filter(None, (clues, about, [COLUMNS] if compared else [])):
        lines += ["", *(line for text in paragraph for line in _wrapped(text, terminal))]
    return lines
