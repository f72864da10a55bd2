"""Options in, library calls, exit code out."""

from e2par import __version__


def print_version() -> None:
    print(f"e2par {__version__}")
