"""Plain text: users' words made safe for a terminal, plurals, paragraphs and tables."""

import os
import textwrap
from collections.abc import Container, Iterable, Sequence

from e2par.formats.source import printable
from e2par.system import native


def plain(text: object) -> str:
    """One line of printable characters: line ends, escape codes and the like are spelt out."""
    return printable(str(text))


def shell_word(path: os.PathLike[str]) -> str:
    """A printable word that a shell reads back as this path, and a command takes for no option."""
    text = os.fspath(path)
    return native.quoted(f"./{text}" if text.startswith("-") else text)


def many(n: int, noun: str, *, zero: str = "0") -> str:
    """Such as 1 clue, and 1,000 solutions."""
    return f"{f'{n:,}' if n else zero} {noun}{'s' * (n != 1)}"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(text, 79, break_long_words=False, break_on_hyphens=False) for text in texts if text
    )


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]], left: Container[str] = ("",)) -> str:
    """Columns set to the right, but for those whose heading is in `left`. A heading may have two lines.

    Nothing is cropped, as rich would.
    """
    upper, _, lower = zip(*(name.rpartition("\n") for name in header), strict=True)
    lines = [*([upper] if any(upper) else []), lower, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if name in left else cell.rjust(width)
            for name, cell, width in zip(header, line, widths, strict=True)
        ).rstrip()
        for line in lines
    )
