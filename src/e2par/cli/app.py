"""The table of commands, and the one place where errors become exit codes."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from e2par.errors import E2parError, InputError

COMMANDS = (
    "sweep",
    "solve",
    "resume",
    "stats",
    "estimate",
    "bench",
    "corners",
    "check",
    "convert",
    "generate",
    "e2c",
)

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def e2par() -> None:
    """A parallel Eternity II solver."""


def run_app() -> None:
    for name in COMMANDS:
        if name in sys.argv[1:2] and find_spec(f"e2par.cli.{name}"):
            app.command(name)(getattr(import_module(f"e2par.cli.{name}"), name))
    try:
        app(prog_name="e2par")
    except E2parError as error:
        print(f"e2par: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
