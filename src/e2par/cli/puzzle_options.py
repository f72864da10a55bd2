"""The options that apply wherever a puzzle is read, declared once."""

import inspect
import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, overload

import typer

from e2par.errors import InputError
from e2par.formats.conventions import flag
from e2par.formats.output import write_files
from e2par.inputs.resolve import PuzzleKeywords, load_puzzle
from e2par.puzzle.soundness import listed
from e2par.views.text import plain

Command = Callable[..., None]

# Each keyword that has a flag: its type, its name in --help, and its help.
_OPTIONS = {
    name: get_args(hint)
    for name, hint in PuzzleKeywords.__annotations__.items()
    if hasattr(hint, "__metadata__")
}


class Unread(NamedTuple):
    """For a command that takes a board too, since the two are resolved together."""

    path: str
    keywords: PuzzleKeywords


BoardArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="BOARD", help="A board in any layout, a viewer link, a file of links, or a run for its best."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that exist.")]


def notice(text: str) -> None:
    print(text, file=sys.stderr)


def save(files: dict[Path, str], force: bool) -> None:
    write_files(files, overwrite=force)
    names = [plain(path) for path in files]
    notice(f"Wrote {listed(names) if len(names) < 4 else f'{names[0]} and {len(names) - 1} more beside it'}")


@overload
def reads_puzzle(command: Command, /) -> Command: ...
@overload
def reads_puzzle(*, optional: bool = False) -> Callable[[Command], Command]: ...
def reads_puzzle(command: Command | None = None, /, *, optional: bool = False) -> Any:
    """Give a command the PUZZLE argument and the reading options, in place of its `puzzle` parameter.

    The command gets the loaded Puzzle, or None if it is `optional` and absent. If it asks for it Unread, it
    does the reading itself.
    """
    if command is None:
        return partial(reads_puzzle, optional=optional)

    own = dict(inspect.signature(command, eval_str=True).parameters)
    load = own.pop("puzzle").annotation is not Unread

    @wraps(command)
    def wrapper(*, puzzle: str | None, **others: Any) -> None:
        values = {name: others.pop(f"read_{name}") for name in _OPTIONS}
        given = {name: value for name, value in values.items() if value is not None}
        if puzzle is None:
            for name in given:
                raise InputError(f"{_flag(name)} says how to read a puzzle, but no PUZZLE file was given")
            command(puzzle=None, **others)
        else:
            keywords: Any = {"notify": notice, **given}
            command(puzzle=load_puzzle(puzzle, **keywords) if load else Unread(puzzle, keywords), **others)

    def parameter(name: str, kind: Any, info: Any, default: Any) -> inspect.Parameter:
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[kind, info], default=default
        )

    argument = typer.Argument(metavar="PUZZLE", help="A tile file, or - for standard input.")
    parameters = [parameter("puzzle", str | None, argument, None if optional else inspect.Parameter.empty)]
    parameters += [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own.values()]
    for name, (kind, metavar, text) in _OPTIONS.items():
        flags = _flag(name) if metavar else f"{flag(name, True)}/{flag(name, False)}"
        typed = kind if kind in (bool | None, int | None) else str | None
        option = typer.Option(flags, metavar=metavar or None, help=text)
        parameters.append(parameter(f"read_{name}", typed, option, None))
    return with_parameters(wrapper, parameters)


def with_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Show typer these parameters. It reads both the signature and the annotations."""
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
