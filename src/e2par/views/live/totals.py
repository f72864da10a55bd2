"""The dashboard's panel of totals."""

from e2par.puzzle.score import full_score
from e2par.runs.summary import Summary
from e2par.views.live.progress import Sizes, run_progress
from e2par.views.live.usage import Usage
from e2par.views.scores import breaks, scores_by_walk, scoring
from e2par.views.terminal import BOLD, CYAN, DIM, GREEN, YELLOW, Terminal, fit, length
from e2par.views.units import count, duration, rate

PANEL_WIDTH, PANEL_HEIGHT = 52, 9  # the room that the totals want
LABEL = 11

Entries = list[tuple[str, str]]


def totals(summary: Summary, sizes: Sizes, usage: Usage | None, terminal: Terminal) -> list[str]:
    """At most PANEL_HEIGHT lines: two columns of figures, and then what needs a line of its own."""
    paint, width = terminal.paint, terminal.width
    second = (_of_a_score if scoring(summary) else _of_a_search)(summary, terminal)
    second.append(("Memory", f"{usage.memory / 1e6:,.0f} MB") if usage else ("", ""))
    column = min(width - LABEL - max(length(value) for _, value in second), max(width // 2, 36))
    room = column - LABEL - 2
    figure = "{:,}".format if len(f"{summary.placements:,}") <= room else count
    elapsed = paint(duration(summary.seconds), BOLD)
    left = "" if summary.seconds_left is None else f", {duration(max(summary.seconds_left, 1))} left"
    first = [("Run time", elapsed + (left if length(elapsed + left) <= room else ""))]
    if scoring(summary):
        first.append(("Passes", f"{summary.passes:,}"))
    else:
        first += [("Placements", paint(figure(summary.placements), BOLD))]
        first += [("Backtracks", figure(summary.backtracks))]
    first += [("Rate", paint(rate(summary.rate), f"{BOLD};{CYAN}")), _cpu(summary, usage)]

    def entry(label: str, value: str) -> str:
        return paint(label.ljust(LABEL), DIM) + value

    if column < LABEL + 9:
        lines = [entry(*pair) for pair in (*first[:-1], *second[:2])]
    else:
        lines = [fit(entry(*one), column) + entry(*two) for one, two in zip(first, second, strict=True)]
    lists = {
        "Progress": _progress(summary, sizes, terminal),
        "Scores": scores_by_walk(summary, max(1, (width - LABEL - 28) // 9)) if scoring(summary) else [],
        "Under way": [
            f"width {beam.width:,} {paint(f'{beam.fraction:.0%}', CYAN)}" for beam in summary.under_way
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


def _of_a_search(summary: Summary, terminal: Terminal) -> Entries:
    paint, exhausted = terminal.paint, sum(corner.status == "exhausted" for corner in summary.corners)
    return [
        (
            "Max placed",
            f"{paint(str(summary.max_placed), f'{BOLD};{YELLOW}')} of {len(summary.puzzle.tiles)}",
        ),
        ("Solutions", paint(f"{summary.solutions:,}", f"{BOLD};{GREEN}" if summary.solutions else BOLD)),
        ("Passes", f"{summary.passes:,}" if summary.settings.restart else "no restarts"),
        ("Exhausted", f"{exhausted} of {len(summary.corners)}"),
    ]


def _of_a_score(summary: Summary, terminal: Terminal) -> Entries:
    broken = breaks(summary, summary.best_corner)
    score = terminal.paint("-" if broken is None else str(summary.best_score), f"{BOLD};{YELLOW}")
    return [
        ("Best score", f"{score} of {full_score(summary.puzzle)}"),
        ("Breaks", terminal.paint("a solution!", f"{BOLD};{GREEN}") if broken == 0 else str(broken or "-")),
        ("Found at", duration(summary.records[-1].seconds) if summary.records else "-"),
    ]


def _progress(summary: Summary, sizes: Sizes, terminal: Terminal) -> list[str]:
    progress = run_progress(summary, sizes)
    if progress.of == "tiles":
        return []
    room = min(terminal.width - LABEL - len(str(progress)) - 1, 40)
    return [f"{terminal.bar(progress.share, room, CYAN)} {progress}" if room > 3 else str(progress)]


def device_rates(summary: Summary, terminal: Terminal) -> list[str]:
    """The rate comes first, since a long name may be cut."""
    return [f"{terminal.paint(rate(d.rate), CYAN)} {terminal.safe(d.name)}" for d in summary.devices]


def host_rates(summary: Summary, terminal: Terminal) -> list[str]:
    hosts = sorted(summary.hosts, key=lambda host: -host.rate)
    return [f"{terminal.safe(h.name)} x{h.workers} {terminal.paint(rate(h.rate), CYAN)}" for h in hosts]
