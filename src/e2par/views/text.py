"""Users' text, made safe for a terminal."""

from e2par.formats.source import printable


def plain(text: object) -> str:
    """One line of printable characters: line ends, escape codes and the like are spelt out."""
    return printable(str(text))
