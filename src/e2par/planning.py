"""From a caller's choices, `auto` among them, to the settings that a run records."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from secrets import randbits
from typing import Any

from e2par.errors import InputError
from e2par.estimates.forecast import FINITE_IN_PRACTICE
from e2par.estimates.theory import best_scan, theory
from e2par.formats.load import load_order
from e2par.options import chosen, whole
from e2par.puzzle.model import Board, Puzzle
from e2par.puzzle.score import full_score
from e2par.search.goal import SCORE, SOLVE, Goal
from e2par.search.order import BAND, SCANS, band_for, check_order, named_order
from e2par.search.restart import FixedLength, Restart
from e2par.search.settings import Settings
from e2par.search.trees import trees_of

AUTO_PASS = 10**8

Order = str | os.PathLike[str] | Iterable[Sequence[int]]


def resolve_order(puzzle: Puzzle, order: Order) -> tuple[str, tuple[int, ...]]:
    """The name and the cells of "auto", a named order, a file, or (column, row) pairs."""
    if not isinstance(order, str | os.PathLike):
        return "custom", _listed_order(puzzle, order)
    name = best_scan(puzzle) if order == "auto" else order
    if isinstance(name, str) and (cells := named_order(puzzle, name)):
        return name, cells
    if not os.path.exists(order):
        raise InputError(f"the order {str(order)!r} is no file, and not one of auto, {', '.join(SCANS)}")
    return "custom", load_order(puzzle, os.fspath(order))


def _listed_order(puzzle: Puzzle, order: Iterable[Sequence[int]]) -> tuple[int, ...]:
    try:
        pairs = [(column, row) for column, row in order]
    except (TypeError, ValueError):
        raise InputError("the order must be a name, a file, or (column, row) pairs counted from 1") from None
    column_of, row_of = (
        whole("a column of the order", 1, puzzle.columns),
        whole("a row of it", 1, puzzle.rows),
    )
    cells = tuple((row_of(row) - 1) * puzzle.columns + column_of(column) - 1 for column, row in pairs)
    check_order(puzzle, cells)
    return cells


def settings_for(puzzle: Puzzle, *, by_corner: bool, start: Board | None = None, **given: Any) -> Settings:
    """`given` are the options that Settings declares."""
    choices = chosen(Settings, given)
    order = choices.pop("order")
    named = not (isinstance(order, str) and order == "auto")
    # An engine of scores makes its own order, and keeps it in its walk.
    order, cells = resolve_order(puzzle, order) if choices["goal"] is SOLVE else ("auto", ())
    seed, restart, symmetry = (choices.pop(name) for name in ("seed", "restart", "symmetry"))
    shares = choices["shard"].of if choices["shard"] else 1
    settings = Settings(order, cells, seed or 0, by_corner, shares=shares, start=start, **choices)
    if settings.corners == ():
        raise InputError("no corner placement was chosen")
    if not (settings.keep_solutions or settings.find_all):
        raise InputError("a search for one solution must keep it; give --all, or keep at least 1")
    if settings.keep and start is None:
        raise TypeError("only improve() takes `keep`")
    check_goal(puzzle, settings)
    if settings.goal is SOLVE:
        settings = replace(settings, restart=_restart_rule(puzzle, settings, restart))
        if settings.restart and not named:
            settings = _meeting_clues_first(puzzle, settings)
    else:
        _refuse(SOLVE, {"--all": settings.find_all, "--order": named, "--restart": restart != "auto"})
    # The shards of an exhaustive search keep 0: they must deal its trees alike, with no network between them.
    if seed is None and (settings.in_passes or not settings.shard):
        settings = replace(settings, seed=randbits(32))
    return replace(settings, symmetry=symmetry and not puzzle.clues and not settings.in_passes)


def _meeting_clues_first(puzzle: Puzzle, settings: Settings) -> Settings:
    """A pass backs up only a little way, so one whose first lines cannot meet a clue is wasted.

    A band of the first lines, filled crosswise, meets each clue while the choices beside it are still near.
    """
    if not (lines := band_for(puzzle, settings.order)):
        return settings
    name = f"{settings.order}{BAND}{lines}"
    cells = named_order(puzzle, name)
    assert cells
    dearer = theory(puzzle, cells).placements > theory(puzzle, settings.cells).placements * Decimal("1.1")
    return settings if dearer else replace(settings, order=name, cells=cells)


def check_goal(puzzle: Puzzle, settings: Settings) -> None:
    """Refuse limits that mean nothing to the run's goal, or that it cannot meet."""
    if settings.goal is SOLVE:
        _refuse(SCORE, {"--width": settings.width, "--passes": settings.passes, "--target": settings.target})
    if (settings.target or 0) > full_score(puzzle):
        raise InputError(f"no board can score {settings.target}: a solution scores {full_score(puzzle)}")


def _refuse(goal: Goal, given: dict[str, object]) -> None:
    for flag in filter(given.get, given):
        raise InputError(f"{flag} is only for --goal {goal}")


def _restart_rule(puzzle: Puzzle, settings: Settings, restart: Restart | int | str) -> Restart | None:
    tree = trees_of(puzzle, settings)[0]
    if restart == "never" or (restart == "auto" and settings.find_all):
        return None
    if isinstance(restart, str):
        hopeless = theory(tree.puzzle, tree.cells).placements > FINITE_IN_PRACTICE
        return FixedLength(AUTO_PASS) if hopeless else None
    if settings.find_all:
        raise InputError("--all counts each solution once, so it cannot restart; leave out one of the two")
    return restart if isinstance(restart, Restart) else FixedLength(restart)
