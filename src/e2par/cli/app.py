"""The table of commands, and the one place where errors become exit codes."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from e2par.cli.exit_codes import EXIT_CLOSED_PIPE
from e2par.errors import E2parError, InputError
from e2par.views.text import plain

COMMANDS = (
    *("sweep", "solve", "improve", "resume", "watch", "runs", "backup", "merge", "stats"),
    *("estimate", "bench", "corners", "check", "convert", "generate", "e2c", "devices"),
)


def _print_version(asked: bool) -> None:
    if asked:
        from e2par import __version__

        print(f"e2par {__version__}")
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


def run_app() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Importing only the command that was named keeps start-up short.
    named = tuple(name for name in COMMANDS if name in sys.argv[1:2])
    try:
        try:
            build_app(named or COMMANDS)(prog_name="e2par")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except E2parError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except BrokenPipeError:
        _fail("", EXIT_CLOSED_PIPE)
    except OSError as error:
        _fail(f"{error.filename or 'cannot go on'}: {error.strerror}", 1)


def _fail(message: str, exit_code: int) -> NoReturn:
    with suppress(OSError):
        if message:
            print("e2par:", "\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)
    # What the streams still hold cannot be written, and Python would try again as it exits.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(exit_code)
