"""Gives a command the options of a search, and hands them over as the library's keywords."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from e2par.cli import options as shared
from e2par.cli.puzzle_options import Command, with_parameters
from e2par.runs.settings import KEPT_SOLUTIONS

_OPTIONS: dict[str, tuple[Any, Any]] = {
    "workers": (shared.Workers, None),
    "seconds": (shared.Time, None),
    "placements": (shared.Placements, None),
    "find_all": (shared.FindAll, False),
    "keep_solutions": (shared.KeepSolutions, KEPT_SOLUTIONS),
    "order": (shared.Order, "auto"),
    "seed": (shared.Seed, None),
    "restart": (shared.PassLength, "auto"),
    "no_symmetry": (shared.NoSymmetry, False),
    "kernel": (shared.Kernel, "auto"),
    "out": (shared.Out, None),
    "scheduler": (shared.Scheduler, None),
    "pin": (shared.Pin, False),
    "nice": (shared.Nice, False),
}


def takes(*names: str) -> Callable[[Command], Command]:
    """The command gets the named options in its `options` parameter, and --json in `as_json`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**values: Any) -> None:
            options = {name: values.pop(name) for name in names}
            if "no_symmetry" in options:
                options["symmetry"] = not options.pop("no_symmetry")
            command(options=options, **values)

        own = inspect.signature(command).parameters.values()
        added = {name: _OPTIONS[name] for name in names} | {"as_json": (shared.Json, False)}
        kept = {p.name: (p.annotation, p.default) for p in own if p.name not in ("options", "as_json")}
        parameters = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, (kind, default) in (kept | added).items()
        ]
        return with_parameters(wrapper, parameters)

    return decorate


searches = takes(*_OPTIONS)
