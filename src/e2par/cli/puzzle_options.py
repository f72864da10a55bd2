"""The options that apply wherever a puzzle is read, declared once."""

import inspect
import sys
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, overload

import typer

from e2par.errors import InputError
from e2par.formats.conventions import AXES, flag
from e2par.formats.layouts import LAYOUTS
from e2par.formats.output import write_files
from e2par.puzzle.soundness import listed
from e2par.starting_board import load_puzzle
from e2par.views.text import plain

Command = Callable[..., None]

# A keyword of load_puzzle: its type, its name in --help, and its help. The flag is the keyword's name.
# A switch is a pair of flags, and with neither the file's own numbers decide.
_OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "clues": (
        str | None,
        "FILE|official|centre",
        "A clue file, Eternity II's five clues, or its centre clue.",
    ),
    "board": (str | None, "FILE", "An E2C board file, for its size and clues."),
    "size": (str | None, "12x6", "Columns x rows, where the tile file does not say."),
    "sides": (str | None, "NSWE", "The order of the sides in the tile file."),
    "grey": (int | None, "N", "The number that stands for grey in the tile file."),
    "skip_lines": (int | None, "N", "Ignore the first N lines of the tile file."),
    "layout": (str | None, "NAME", f"The layout of a clue file or a board: {', '.join(LAYOUTS)}."),
    "zero_based": (bool | None, None, "Where a clue file or a board starts to count its cells."),
    "tiles_from": (int | None, "0|1", "Where it starts to count the tiles."),
    "clockwise": (bool | None, None, "Which way it counts turns."),
    "row_first": (bool | None, None, "Whether it gives the row before the column."),
    "bottom_up": (bool | None, None, "Whether its first row is the bottom one."),
    "start_from": (str | None, "BOARD|RUN", "Take the tiles of a saved board, or a run's best, as clues."),
    "first": (int | None, "N", "Take only its first N tiles: in the run's own order, or a file's by rows."),
    "free": (str | None, "1,13-16,16", "Leave this rectangle of it free: two opposite cells, as column,row."),
}


BoardArgument = Annotated[
    str | None,
    typer.Argument(metavar="BOARD", help="A board in any layout, a viewer link or a file of links."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that exist.")]


def notice(text: str) -> None:
    print(text, file=sys.stderr)


def board_keywords(reading: dict[str, Any], board: str | None) -> dict[str, Any]:
    """Those of load_puzzle's keywords that load_board takes too."""
    if board == "-" and "-" in reading.values():
        raise InputError("only one file can come from standard input")
    return {name: reading[name] for name in ("notify", "sides", "layout", *AXES) if name in reading}


def save(files: dict[Path, str], force: bool) -> None:
    write_files(files, overwrite=force)
    names = [plain(path) for path in files]
    notice(f"Wrote {listed(names) if len(names) < 4 else f'{names[0]} and {len(names) - 1} more beside it'}")


@overload
def reads_puzzle(command: Command, /) -> Command: ...
@overload
def reads_puzzle(*, optional: bool = False, load: bool = True) -> Callable[[Command], Command]: ...
def reads_puzzle(command: Command | None = None, /, *, optional: bool = False, load: bool = True) -> Any:
    """Give a command the PUZZLE argument and the reading options, in place of its `puzzle` parameter.

    The command gets the loaded Puzzle, or None if it is `optional` and absent. With `load=False` it
    gets load_puzzle's keywords, `path` among them, and does the reading itself.
    """
    if command is None:
        return partial(reads_puzzle, optional=optional, load=load)

    @wraps(command)
    def wrapper(*, puzzle: str | None, **others: Any) -> None:
        values = {name: others.pop(f"read_{name}") for name in _OPTIONS}
        given = {name: value for name, value in values.items() if value is not None}
        if puzzle is None:
            for name in given:
                raise InputError(f"{_flag(name)} says how to read a puzzle, but no PUZZLE file was given")
            command(puzzle=None, **others)
        else:
            keywords = {"path": puzzle, "notify": notice, **given}
            command(puzzle=load_puzzle(**keywords) if load else keywords, **others)

    def parameter(name: str, kind: Any, info: Any, default: Any) -> inspect.Parameter:
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[kind, info], default=default
        )

    argument = typer.Argument(metavar="PUZZLE", help="A tile file, or - for standard input.")
    parameters = [parameter("puzzle", str | None, argument, None if optional else inspect.Parameter.empty)]
    for own in inspect.signature(command, eval_str=True).parameters.values():
        if own.name != "puzzle":
            parameters.append(own.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    for name, (kind, metavar, text) in _OPTIONS.items():
        flags = f"{flag(name, True)}/{flag(name, False)}" if kind == bool | None else _flag(name)
        parameters.append(
            parameter(f"read_{name}", kind, typer.Option(flags, metavar=metavar, help=text), None)
        )
    return with_parameters(wrapper, parameters)


def with_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Show typer these parameters. It reads both the signature and the annotations."""
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
