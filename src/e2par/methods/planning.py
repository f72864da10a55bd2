"""From a caller's choices, `auto` among them, to the settings that a run records."""

from collections.abc import Mapping
from dataclasses import replace
from secrets import randbits
from typing import Any

from e2par.errors import InputError
from e2par.methods import METHODS
from e2par.puzzle.model import Board, Puzzle
from e2par.search.method import Method
from e2par.search.options import chosen, declared
from e2par.search.settings import Settings


def method_for(goal: Any) -> Method:
    """The one that `--goal` chooses."""
    goal = chosen(Settings, {"goal": goal})["goal"]
    return next(method for method in METHODS.values() if method.goal == goal)


def settings_for(
    puzzle: Puzzle, *, by_corner: bool, method: Method | None = None, start: Board | None = None, **given: Any
) -> Settings:
    """`given` are the options that Settings declares."""
    choices = chosen(Settings, given)
    method = method or method_for(choices["goal"])
    check_choices(puzzle, method, choices)
    if choices["corners"] == ():
        raise InputError("no corner placement was chosen")
    if not (choices["keep_solutions"] or choices["find_all"]):
        raise InputError("a search for one solution must keep it; give --all, or keep at least 1")
    undecided: dict[str, Any] = {
        "order": "auto",
        "restart": None,
        "symmetry": False,
        "seed": choices["seed"] or 0,
    }
    settings = Settings(
        **choices | undecided,
        method=method,
        cells=(),
        by_corner=by_corner,
        shares=choices["shard"].of if choices["shard"] else 1,
        start=start,
    )
    if method.decide:
        settings = method.decide(puzzle, settings, choices)
    # The shards of an exhaustive search keep 0: they must deal its trees alike, with no network between them.
    if choices["seed"] is None and (settings.in_passes or not settings.shard):
        settings = replace(settings, seed=randbits(32))
    return replace(settings, symmetry=choices["symmetry"] and not puzzle.clues and not settings.in_passes)


def check_choices(puzzle: Puzzle, method: Method, choices: Mapping[str, Any]) -> None:
    """Refuse options that belong to other methods, and a target that no board can meet."""
    for name, option in declared(Settings).items():
        owner = next((other for other in (method, *METHODS.values()) if name in other.options), method)
        if owner is not method and repr(choices[name]) != repr(option.default):  # it may be an array
            raise InputError(f"{option.usage.split()[0]} is only for {owner.asked_by}")
    if (choices["target"] or 0) > (most := method.goal.most(puzzle)):
        raise InputError(f"no board can score {choices['target']}: a solution scores {most}")
