"""Gives a command the options that the library declares, and hands them over as its keywords."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from e2par.cli.puzzle_options import Command, Json, with_parameters
from e2par.errors import InputError
from e2par.running.invocation import Invocation
from e2par.search.options import Option, declared
from e2par.search.settings import LIMITS, Settings

_OPTIONS = {
    name: option for name, option in (declared(Invocation) | declared(Settings)).items() if option.usage
}

SEARCH = tuple(name for name in _OPTIONS if name not in ("corners", "keep", "region"))
RESUME = (*(name for name in _OPTIONS if name in declared(Invocation) and name != "out"), *LIMITS)


def _parameter(option: Option, help: str | None) -> tuple[Any, Any]:
    """Typer's annotation and default. Values come as text, which the option's own reader checks."""
    flag, _, metavar = option.usage.partition(" ")
    if "/" in flag:
        return Annotated[bool | None, typer.Option(flag, help=help or option.help, show_default=False)], None
    if not metavar:
        return Annotated[bool, typer.Option(flag, help=help or option.help)], False
    shown = False if option.default is None else str(option.default)
    about = typer.Option(flag, metavar=metavar.rstrip("."), help=help or option.help, show_default=shown)
    return Annotated[list[str] | None if metavar.endswith("...") else str | None, about], None


def _value(option: Option, typed: Any) -> Any:
    if isinstance(typed, bool):
        return typed != bool(option.default)
    try:
        return option.default if typed is None else option.read(typed)
    except InputError as error:
        raise InputError(f"{option.usage.split()[0]}: {error}") from None


def takes(*names: str, **helps: str) -> Callable[[Command], Command]:
    """The command gets the named options in its `options` parameter, and --json in `as_json`.

    Options named by keyword come with help of the command's own.
    """
    names = (*names, *(name for name in helps if name not in names))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**values: Any) -> None:
            command(options={name: _value(_OPTIONS[name], values.pop(name)) for name in names}, **values)

        own = inspect.signature(command).parameters.values()
        added = {name: _parameter(_OPTIONS[name], helps.get(name)) for name in names}
        kept = {p.name: (p.annotation, p.default) for p in own if p.name not in ("options", "as_json")}
        parameters = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, (kind, default) in (kept | added | {"as_json": (Json, False)}).items()
        ]
        return with_parameters(wrapper, parameters)

    return decorate
