"""The table of commands, as typer sees it."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from e2par.cli import print_version
from e2par.system import native

COMMANDS = (
    *("sweep", "solve", "improve", "resume", "watch", "runs", "boards", "backup", "merge", "stats"),
    *("estimate", "bench", "corners", "check", "convert", "generate", "e2c", "devices"),
)


def _print_version(asked: bool) -> None:
    if asked:
        print_version()
        raise typer.Exit


def e2par(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A parallel Eternity II solver.

    \b
    Example:
      e2par sweep --time 30s
    """


def build_app(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    )
    app.callback()(e2par)
    for name in commands:
        app.command(name)(getattr(import_module(f"e2par.cli.{name}"), name))
    return app


def dispatch() -> None:
    """Importing only the command that was named keeps start-up short."""
    named = tuple(name for name in COMMANDS if name in sys.argv[1:2])
    # On Windows click would also expand %NAME% and $NAME, even in the name of a folder, or in a command.
    build_app(named or COMMANDS)(native.arguments(), prog_name="e2par")
