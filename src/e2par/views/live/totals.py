"""The dashboard's panel of totals."""

from dataclasses import replace
from itertools import zip_longest

from e2par.runs.summary import Summary
from e2par.views.figures import figures_of
from e2par.views.live.progress import Sizes, run_progress
from e2par.views.live.usage import Usage
from e2par.views.passes import scores_by_walk, width_text
from e2par.views.terminal import BOLD, CYAN, DIM, Terminal, fit, length
from e2par.views.units import duration, rate

PANEL_WIDTH, PANEL_HEIGHT = 52, 9  # the room that the totals want
LABEL = 11


def totals(summary: Summary, sizes: Sizes, usage: Usage | None, terminal: Terminal) -> list[str]:
    """At most PANEL_HEIGHT lines: two columns of figures, and then what needs a line of its own."""
    paint, width = terminal.paint, terminal.width
    shown = [(figure.label, figure.panel) for figure in figures_of(summary) if figure.panel]
    split = max(len(shown) // 2 - 1, 0)  # the first column has three entries of its own, and the second one
    second = [(label, value(summary, terminal)) for label, value in shown[split:]]
    second.append(("Memory", f"{usage.memory / 1e6:,.0f} MB") if usage else ("", ""))
    column = min(width - LABEL - max(length(value) for _, value in second), max(width // 2, 36))
    room = column - LABEL - 2
    elapsed = paint(duration(summary.seconds), BOLD)
    left = "" if summary.seconds_left is None else f", {duration(max(summary.seconds_left, 1))} left"
    first = [("Run time", elapsed + (left if length(elapsed + left) <= room else ""))]
    first += [(label, value(summary, replace(terminal, width=room))) for label, value in shown[:split]]
    first += [("Rate", paint(rate(summary.rate), f"{BOLD};{CYAN}")), _cpu(summary, usage)]

    def entry(label: str, value: str) -> str:
        return paint(label.ljust(LABEL), DIM) + value

    if column < LABEL + 9:
        lines = [entry(*pair) for pair in (*first[:-1], *second[:2])]
    else:
        pairs = zip_longest(first, second, fillvalue=("", ""))
        lines = [fit(entry(*one), column) + entry(*two) for one, two in pairs]
    lists = {
        "Progress": _progress(summary, sizes, terminal),
        "Scores": scores_by_walk(summary, max(1, (width - LABEL - 28) // 9)),
        "Under way": [
            f"{width_text(one.width) or 'pass'} {paint(f'{one.fraction:.0%}', CYAN)}"
            for one in summary.under_way
        ],
        "Devices": device_rates(summary, terminal),
        "Hosts": host_rates(summary, terminal),
    }
    lines += [
        entry(name, terminal.wrap(items, width - LABEL, 1)[0]) for name, items in lists.items() if items
    ]
    return lines[:PANEL_HEIGHT]


def _cpu(summary: Summary, usage: Usage | None) -> tuple[str, str]:
    if not usage:
        return "CPU time", duration(summary.cpu_seconds)
    return "CPU", "-" if usage.cores is None else f"{usage.cores:.0%}{' locally' if summary.hosts else ''}"


def _progress(summary: Summary, sizes: Sizes, terminal: Terminal) -> list[str]:
    progress = run_progress(summary, sizes)
    if progress.of == "tiles":
        return []
    room = min(terminal.width - LABEL - len(str(progress)) - 1, 40)
    return [f"{terminal.bar(progress.fraction, room, CYAN)} {progress}" if room > 3 else str(progress)]


def device_rates(summary: Summary, terminal: Terminal) -> list[str]:
    """The rate comes first, since a long name may be cut."""
    return [f"{terminal.paint(rate(d.rate), CYAN)} {terminal.safe(d.name)}" for d in summary.devices]


def host_rates(summary: Summary, terminal: Terminal) -> list[str]:
    hosts = sorted(summary.hosts, key=lambda host: -host.rate)
    return [f"{terminal.safe(h.name)} x{h.workers} {terminal.paint(rate(h.rate), CYAN)}" for h in hosts]
