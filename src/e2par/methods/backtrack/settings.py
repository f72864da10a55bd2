"""The fill order and the restart rule of a backtracking run."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from e2par.errors import InputError
from e2par.formats.load import load_order
from e2par.puzzle.model import Puzzle
from e2par.search.options import whole
from e2par.search.order import BAND, SCANS, band_for, check_order, named_order
from e2par.search.restart import FixedLength, Restart
from e2par.search.settings import Settings
from e2par.search.theory import FINITE_IN_PRACTICE, best_scan, theory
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


def decide(puzzle: Puzzle, settings: Settings, choices: Mapping[str, Any]) -> Settings:
    order, cells = resolve_order(puzzle, choices["order"])
    settings = replace(settings, order=order, cells=cells)
    settings = replace(settings, restart=_restart_rule(puzzle, settings, choices["restart"]))
    named = not (isinstance(choices["order"], str) and choices["order"] == "auto")
    return _meeting_clues_first(puzzle, settings) if settings.restart and not named else settings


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
