"""From a caller's choices, `auto` among them, to the settings that a run records."""

import os
import secrets
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Literal

from e2par.errors import InputError
from e2par.estimates.forecast import FINITE_IN_PRACTICE
from e2par.estimates.theory import best_scan, theory
from e2par.formats.load import load_order
from e2par.puzzle.model import Puzzle
from e2par.puzzle.soundness import validate
from e2par.runs.settings import KEPT_SOLUTIONS, Restart, Settings
from e2par.runs.trees import trees_of
from e2par.search.order import SCANS, scan

AUTO_PASS = 10**8
MAX_COUNT = 10**18
MAX_KEPT_SOLUTIONS = 100_000

Order = str | os.PathLike[str]
PassLength = float | Literal["auto", "never"] | Restart


def whole_number(name: str, value: float, least: int, most: int = MAX_COUNT) -> int:
    """Floats are welcome, because people write 1e9, and so are numpy's numbers."""
    if not isinstance(value, Real) or not least <= value <= most or value != int(value):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return int(value)


def resolve_order(puzzle: Puzzle, order: Order) -> tuple[str, tuple[int, ...]]:
    """The name and the cells of "auto", one of SCANS, or a file."""
    name = best_scan(puzzle) if order == "auto" else order
    if isinstance(name, str) and name in SCANS:
        return name, scan(puzzle, name)
    if not os.path.exists(order):
        raise InputError(f"the order {str(order)!r} is no file, and not one of auto, {', '.join(SCANS)}")
    return "custom", load_order(puzzle, os.fspath(order))


def settings_for(
    puzzle: Puzzle,
    *,
    by_corner: bool,
    corners: Iterable[int] | None = None,
    placements: float | None = None,
    find_all: bool = False,
    order: Order = "auto",
    seed: int | None = None,
    restart: PassLength = "auto",
    symmetry: bool = True,
    keep_solutions: int = KEPT_SOLUTIONS,
) -> Settings:
    validate(puzzle)
    settings = Settings(
        *resolve_order(puzzle, order),
        seed=secrets.randbits(32) if seed is None else whole_number("the seed", seed, 0, 2**64 - 1),
        by_corner=by_corner,
        corners=None
        if corners is None
        else tuple(sorted({whole_number("a corner placement", n, 1, 24) for n in corners})),
        find_all=find_all,
        placements=None if placements is None else whole_number("the placement budget", placements, 1),
        keep_solutions=whole_number(
            "the solutions to keep", keep_solutions, int(not find_all), MAX_KEPT_SOLUTIONS
        ),
    )
    if settings.corners == ():
        raise InputError("no corner placement was chosen")
    rule = _restart_rule(puzzle, settings, restart)
    return replace(settings, restart=rule, symmetry=symmetry and not puzzle.clues and rule is None)


def _restart_rule(puzzle: Puzzle, settings: Settings, restart: PassLength) -> Restart | None:
    tree = trees_of(puzzle, settings)[0]
    if restart == "never" or (restart == "auto" and settings.find_all):
        return None
    if restart == "auto":
        return Restart(AUTO_PASS) if theory(tree.puzzle, tree.cells).placements > FINITE_IN_PRACTICE else None
    if settings.find_all:
        raise InputError("--all counts each solution once, so it cannot restart; leave out one of the two")
    return restart if isinstance(restart, Restart) else Restart(whole_number("the pass length", restart, 1))
