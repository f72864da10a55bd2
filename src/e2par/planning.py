"""From a caller's choices, `auto` among them, to the settings that a run records."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from e2par.errors import InputError
from e2par.estimates.forecast import FINITE_IN_PRACTICE
from e2par.estimates.theory import best_scan, theory
from e2par.formats.load import load_order
from e2par.options import chosen, whole
from e2par.puzzle.model import Puzzle
from e2par.search.order import SCANS, check_order, scan
from e2par.search.restart import FixedLength, Restart
from e2par.search.settings import Settings
from e2par.search.trees import trees_of

AUTO_PASS = 10**8

Order = str | os.PathLike[str] | Iterable[Sequence[int]]


def resolve_order(puzzle: Puzzle, order: Order) -> tuple[str, tuple[int, ...]]:
    """The name and the cells of "auto", one of SCANS, a file, or (column, row) pairs."""
    if not isinstance(order, str | os.PathLike):
        return "custom", _listed_order(puzzle, order)
    name = best_scan(puzzle) if order == "auto" else order
    if isinstance(name, str) and name in SCANS:
        return name, scan(puzzle, name)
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


def settings_for(puzzle: Puzzle, *, by_corner: bool, **given: Any) -> Settings:
    """`given` are the options that Settings declares."""
    choices = chosen(Settings, given)
    order, cells = resolve_order(puzzle, choices.pop("order"))
    seed, restart, symmetry = (choices.pop(name) for name in ("seed", "restart", "symmetry"))
    settings = Settings(order, cells, secrets.randbits(32) if seed is None else seed, by_corner, **choices)
    if settings.corners == ():
        raise InputError("no corner placement was chosen")
    if not (settings.keep_solutions or settings.find_all):
        raise InputError("a search for one solution must keep it; give --all, or keep at least 1")
    settings = replace(settings, restart=_restart_rule(puzzle, settings, restart))
    return replace(settings, symmetry=symmetry and not puzzle.clues and not settings.in_passes)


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
