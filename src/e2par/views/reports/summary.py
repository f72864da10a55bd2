"""The plain text that ends a run."""

from pathlib import Path

from e2par.runs.summary import CornerSummary, Summary
from e2par.views.text import aligned, many, plain, shell_word
from e2par.views.units import duration, rate


def summary_text(summary: Summary, *, picture: Path | None, link: str | None) -> str:
    """The long parts come first, so that the verdict, the totals and the finds stay on a small screen."""
    blocks = [_labelled([("Viewer", link or "")]), _table(summary), [_verdict(summary)]]
    blocks.append(_labelled(_totals(summary) + _finds(summary, picture)))
    if summary.status == "stopped":
        blocks.append([_how_to_go_on(summary)])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _verdict(summary: Summary) -> str:
    found = many(summary.solutions, "solution") if summary.solutions else "no solution"
    if summary.status == "solved":
        return f"Solved: the search stopped after finding {found}."
    if summary.status != "exhausted":
        return f"{summary.status.title()}: {found} so far, and the search is not complete."
    clues, chosen = len(summary.puzzle.clues), summary.settings.corners
    limits = [f"corner placement{'s' * (len(chosen) > 1)} {', '.join(map(str, chosen))}"] if chosen else []
    limits += [f"boards that hold the {many(clues, 'clue')} given"] if clues else []
    if not limits:
        return f"Exhausted: the whole tree was searched, and the puzzle has {found}."
    return f"Exhausted, with {found}. That covers only {', and only '.join(limits)}."


def _labelled(entries: list[tuple[str, str]]) -> list[str]:
    return [f"{label:<13} {plain(value)}" for label, value in entries if value]


def _totals(summary: Summary) -> list[tuple[str, str]]:
    puzzle, settings = summary.puzzle, summary.settings
    speed = f" ({rate(summary.placements / summary.seconds)})" if summary.seconds else ""
    lost, clues = summary.workers_lost, many(len(puzzle.clues), "clue", zero="no")
    return [
        ("Puzzle", f"{puzzle.name}, {puzzle.columns}x{puzzle.rows}, {clues}"),
        ("Settings", f"order {settings.order}, seed {settings.seed}, kernel {summary.kernel}"),
        ("Run time", f"{duration(summary.seconds)} ({duration(summary.cpu_seconds)} of CPU)"),
        ("Placements", f"{summary.placements:,}{speed}"),
        ("Backtracks", f"{summary.backtracks:,}"),
        ("Max placed", f"{summary.max_placed} of {len(puzzle.tiles)}"),
        ("Solutions", f"{summary.solutions:,}"),
        ("Passes", f"{summary.passes:,}" if settings.restart else ""),
        ("Workers lost", f"{lost:,}; lost work is searched again and counted once" if lost else ""),
        ("Last incident", summary.incidents[-1] if summary.incidents else ""),
    ]


def _table(summary: Summary) -> list[str]:
    if not summary.settings.by_corner:
        return []

    def row(corner: CornerSummary) -> list[str]:
        state = corner.status if corner.derived_from is None else f"from {corner.derived_from}"
        counts = (corner.placements, corner.backtracks, corner.max_placed, corner.solutions, corner.passes)
        return [str(corner.id), " ".join(map(str, corner.tiles)), state, *(f"{n:,}" for n in counts)]

    heading = ["#", "tiles", "state", "placements", "backtracks", "max", "solutions", "passes"]
    rows = [cells[: 8 if summary.settings.restart else 7] for cells in (heading, *map(row, summary.corners))]
    lines = [aligned(rows[0], rows[1:], left=("tiles", "state"))]
    if any(corner.derived_from is not None for corner in summary.corners):
        lines.append('"from N" is a turn or copy of corner placement N: derived from it, not searched.')
    return lines


def _finds(summary: Summary, picture: Path | None) -> list[tuple[str, str]]:
    files, kept = summary.solution_files, summary.settings.keep_solutions
    entries = [("Run folder", str(summary.run))]
    if len(files) == 1:
        entries.append(("Solution", str(files[0])))
    elif files:
        entries.append(("Solutions", f"{len(files):,} in {files[0].parent}, starting with {files[0].name}"))
    if len(files) < summary.solutions:
        written = f"Only the first {len(files):,} of" if files else "None of"
        limit = f"; --keep-solutions sets how many (now {kept:,})" if len(files) >= kept else ""
        entries.append(("", f"{written} the {many(summary.solutions, 'solution')} were written{limit}."))
    searched = [c for c in summary.corners if c.derived_from is None and c.placements and c.best]
    if searched:
        best = max(searched, key=lambda corner: len(corner.best))
        entries.append(("Best board", str(summary.run / "best" / f"corner-{best.id:02}.clues")))
        entries.append(("", "Each corner's best board is in that folder." if len(searched) > 1 else ""))
    return [*entries, ("Picture", str(picture or ""))]


def _how_to_go_on(summary: Summary) -> str:
    command = f"e2par resume {shell_word(summary.run)}"
    budget = summary.settings.placements
    unfinished = [c for c in summary.corners if c.status != "exhausted" and c.derived_from is None]
    if budget and unfinished and all(corner.placements >= budget for corner in unfinished):
        # A resume may have set the budget far below what is done already.
        while budget <= max(corner.placements for corner in unfinished):
            budget *= 2
        return f"The budget is spent. To go on with a larger one: {command} --placements {budget}"
    return f"To go on: {command}"
