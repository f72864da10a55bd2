"""The plain text that ends a run."""

from pathlib import Path
from typing import NamedTuple

from e2par.runs.summary import Summary
from e2par.views.boards.terminal import board_text
from e2par.views.clues import clue_count, clue_lines
from e2par.views.figures import breaks, figures_of, worth_text
from e2par.views.goal_advice import goal_advice
from e2par.views.passes import corner_means
from e2par.views.records import record_news
from e2par.views.terminal import hyperlink
from e2par.views.text import aligned, many, plain, shell_word
from e2par.views.units import duration, rate

_LABEL = 14


class Link(NamedTuple):
    """To the best board in the viewer. It runs to 1,900 characters, so it is never printed."""

    file: Path
    url: str | None  # only for a terminal


def summary_text(summary: Summary, *, picture: Path | None, link: Link | None) -> str:
    """The long parts come first, so that the verdict, the totals and the finds stay on a small screen."""
    board = board_text(summary.puzzle, summary.best) if summary.shows("board") and summary.best_board else []
    facts = _labelled(totals(summary) + _finds(summary, picture))
    if link:
        file = plain(link.file)
        facts.append(f"{'Viewer link':<{_LABEL}}{hyperlink(file, link.url) if link.url else file}")
    said = [[verdict(summary)], suspects(summary)]
    if summary.status != "exhausted":
        said.reverse()
    advice = [line for line in (goal_advice(summary), *_how_to_go_on(summary)) if line]
    blocks = [_table(summary), board, *said, facts, advice]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def verdict(summary: Summary) -> str:
    return (_of_a_tree if summary.settings.method.complete else _of_a_board)(summary)


def suspects(summary: Summary) -> list[str]:
    """The clues, if the verdict is that there is no solution."""
    return clue_lines(summary.puzzle) if summary.settings.method.complete and not summary.solutions else []


def _of_a_board(summary: Summary) -> str:
    if summary.best_corner.worth < 0:
        return "Stopped before any full board was found."
    if breaks(summary, summary.best_corner) == 0:
        return f"Solved: the best board scores {summary.best_score} and has no break, so it is a solution."
    how = f"Reached the target of {summary.settings.target}" if summary.status == "reached" else "Stopped"
    news = record_news(summary.puzzle, summary.best, summary.best_score)
    return f"{how}: the {summary.settings.goal.label} is {worth_text(summary)}." + (news and f"\n{news}")


def _of_a_tree(summary: Summary) -> str:
    found = many(summary.solutions, "solution") if summary.solutions else "no solution"
    if summary.status == "solved":
        return f"Solved: the search stopped after finding {found}."
    if summary.status != "exhausted":
        return f"{summary.status.title()}: {found} so far, and the search is not complete."
    clues, chosen = len(summary.puzzle.clues), summary.settings.corners
    limits = [f"corner placement{'s' * (len(chosen) > 1)} {', '.join(map(str, chosen))}"] if chosen else []
    limits += [f"shard {summary.settings.shard} of the search"] if summary.settings.shard else []
    limits += [f"boards that hold the {many(clues, 'clue')} given"] if clues else []
    if not limits:
        return f"Exhausted: the whole tree was searched, and the puzzle has {found}."
    return f"Exhausted, with {found}. That covers only {', and only '.join(limits)}."


def _labelled(entries: list[tuple[str, str]]) -> list[str]:
    return [f"{label:<{_LABEL}}{plain(value)}" for label, value in entries if value]


def totals(summary: Summary) -> list[tuple[str, str]]:
    """Labels and values. An empty label goes on from the last, and an empty value is not to be shown."""
    puzzle, settings = summary.puzzle, summary.settings
    lost, clues = summary.workers_lost, clue_count(puzzle)
    speed = f" ({rate(summary.placements / summary.seconds)})" if summary.seconds else ""
    method = settings.method
    chosen = [
        f"order {settings.order}" if "order" in method.options else method.title or method.name,
        f"seed {settings.seed}",
        summary.shows("kernel") and f"kernel {summary.kernel}",
        settings.shard and f"shard {settings.shard}",
    ]
    return [
        ("Puzzle", f"{puzzle.name}, {puzzle.columns}x{puzzle.rows}, {clues}"),
        ("Settings", ", ".join(item for item in chosen if item)),
        ("Run time", f"{duration(summary.seconds)} ({duration(summary.cpu_seconds)} of CPU)"),
        ("Placements", f"{summary.placements:,}{speed}"),
        *_listed("Devices", [f"{d.name}: {many(d.placements, 'placement')}" for d in summary.devices]),
        *(line for f in figures_of(summary) for line in _listed(f.label, f.final(summary).splitlines())),
        ("Workers lost", f"{lost:,}; lost work is searched again and counted once" if lost else ""),
        ("Last incident", summary.incidents[-1] if summary.incidents else ""),
    ]


def _listed(label: str, values: list[str]) -> list[tuple[str, str]]:
    return [("" if index else label, value) for index, value in enumerate(values)]


def corner_columns(summary: Summary) -> dict[str, list[str]]:
    """By heading. A column with nothing to say is left out."""
    corners, means = summary.corners, corner_means(summary)
    solved = summary.solutions > 0
    columns = {
        "#": [str(c.id) for c in corners],
        "tiles": [" ".join(map(str, c.tiles)) for c in corners],
        "state": [c.status if c.derived_from is None else f"from {c.derived_from}" for c in corners],
        "placements": [f"{c.placements:,}" for c in corners],
        "passes": [f"{c.passes:,}" for c in corners if summary.settings.in_passes],
        summary.settings.goal.heading: [str(c.worth) if c.worth >= 0 else "-" for c in corners],
        "mean": [f"{means[c.id].value:.1f}" if c.id in means else "-" for c in corners if means],
        "solutions": [f"{c.solutions:,}" for c in corners if solved],
    }
    return {heading: cells for heading, cells in columns.items() if cells and summary.settings.by_corner}


def _table(summary: Summary) -> list[str]:
    if not (columns := corner_columns(summary)):
        return []
    lines = [aligned(list(columns), zip(*columns.values(), strict=True), left=("tiles", "state"))]
    if any(corner.derived_from is not None for corner in summary.corners):
        lines.append('"from N" is a turn or copy of corner placement N: derived from it, not searched.')
    return lines


def _finds(summary: Summary, picture: Path | None) -> list[tuple[str, str]]:
    files, kept = summary.solution_files, summary.settings.keep_solutions
    entries = [("Run folder", str(summary.run))]
    if len(files) == 1:
        entries.append(("Solution file", str(files[0])))
    elif files:
        entries.append(("Written to", f"{files[0].parent}: {len(files):,} files, from {files[0].name}"))
    if len(files) < summary.solutions:
        written = f"Only the first {len(files):,} of" if files else "None of"
        limit = f"; --keep-solutions sets how many (now {kept:,})" if len(files) >= kept else ""
        entries.append(("", f"{written} the {many(summary.solutions, 'solution')} were written{limit}."))
    if summary.best_board:
        boards = sum(corner.best != summary.puzzle.clues for corner in summary.corners)
        entries.append(("Best board", str(summary.best_board)))
        entries.append(("", "Each corner's best board is in that folder." if boards > 1 else ""))
    return [*entries, ("Picture", str(picture or ""))]


def _how_to_go_on(summary: Summary) -> list[str]:
    command, passes = f"e2par resume {shell_word(summary.run)}", summary.settings.passes
    if summary.status == "reached" and breaks(summary, summary.best_corner):
        return [f"To aim higher: {command} --target {summary.best_score + 1}"]
    if summary.status == "exhausted" and summary.settings.shard:
        return [f"To join the shards: e2par merge {shell_word(summary.run)} OTHER... --out DIR"]
    if summary.status != "stopped":
        return []
    budget = summary.settings.placements
    unfinished = [c for c in summary.corners if c.status != "exhausted" and c.derived_from is None]
    if passes and all(corner.passes >= passes for corner in unfinished):
        more = 2 * max(corner.passes for corner in unfinished)
        return [f"The passes are done. To go on with more: {command} --passes {more}"]
    if budget and unfinished and all(corner.placements >= budget for corner in unfinished):
        # A resume may have set the budget far below what is done already.
        while budget <= max(corner.placements for corner in unfinished):
            budget *= 2
        return [f"The budget is spent. To go on with a larger one: {command} --placements {budget}"]
    return [f"To go on: {command}"]
