"""The one place where errors become exit codes."""

import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

from e2par.cli import print_version
from e2par.cli.exit_codes import EXIT_CLOSED_PIPE
from e2par.errors import E2parError, InputError


def run_app() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            if sys.argv[1:] == ["--version"]:  # importing typer would take most of its time
                print_version()
            else:
                from e2par.cli.commands import dispatch

                dispatch()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except E2parError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        from e2par.system.console import is_broken_pipe

        if is_broken_pipe(error):
            _fail("", EXIT_CLOSED_PIPE)
        _fail(f"{error.filename or 'cannot go on'}: {error.strerror}", 1)


def _fail(message: str, exit_code: int) -> NoReturn:
    from e2par.views.text import plain

    with suppress(OSError):
        if message:
            print("e2par:", "\n".join(map(plain, message.split("\n"))), file=sys.stderr, flush=True)
    # What the streams still hold cannot be written, and Python would try again as it exits.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    sys.exit(exit_code)
