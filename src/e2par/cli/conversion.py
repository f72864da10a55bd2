"""Typer's commands, made to convert only the values that need it.

To convert any value, even text or None, newer typers import pydantic, which takes a quarter of a second.
No setting of a parameter avoids that, not even `parser`.
"""

from functools import partial
from typing import Any, get_type_hints

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _sparing(super().get_params(ctx), self.callback)


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _sparing(super().get_params(ctx), self.callback)


def _sparing(parameters: list[Any], function: Any) -> list[Any]:
    kinds = get_type_hints(function)
    for parameter in parameters:
        parameter.process_value = partial(_process, parameter, kinds.get(parameter.name))
    return parameters


def _process(parameter: Any, kind: Any, ctx: Any, value: Any) -> Any:
    if value is None and not parameter.required:
        value = () if parameter.multiple or parameter.nargs == -1 else None
    elif not (type(value) in (str, bool) and kind in (type(value), type(value) | None)):
        return type(parameter).process_value(parameter, ctx, value)
    return parameter.callback(ctx, parameter, value) if parameter.callback else value
