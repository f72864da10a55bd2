"""A user's file as lines of text, whatever saved it."""

import os
import re
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import webencodings

from e2par.errors import InputError
from e2par.puzzle.soundness import listed

Notify = Callable[[str], None]
MAX_BYTES = 1 << 20
UNREADABLE = "\ufffd"  # in place of a character that is not in a Unicode encoding


@dataclass
class Source:
    """A file's text, and what its readers have to say about it."""

    name: str
    text: str
    notes: list[str] = field(default_factory=list)  # what was inferred
    hint: str = ""  # another way to make sense of it, for the end of an error
    formats: str = ""  # what is read in its place, for the end of an error if it is like none of them
    first_line: int = 1  # where the text is part of a file

    def note(self, inference: str) -> None:
        if inference not in self.notes:
            self.notes.append(inference)

    def note_text(self, lines: list[int], what: str) -> None:
        """Say which lines were passed over."""
        if lines:
            numbered = listed([*lines[:5], *["more"] * (len(lines) > 5)])
            self.note(f"took line{'s' * (len(lines) > 1)} {numbered} for text, not {what}")

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        lines = enumerate(map(str.strip, self.text.split("\n")), self.first_line)
        return [(number, line) for number, line in lines if line]

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}" if line else f"{self.name}: {cause}")


def read_source(path: str | Path) -> Source:
    """Read a file, or standard input for `-`."""
    if not isinstance(path, (str, os.PathLike)):
        raise InputError(f"expected a file's name, not {printable(reprlib.repr(path))}")
    piped = str(path) == "-"
    name = "standard input" if piped else printable(str(path))
    try:
        if piped:
            data = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name[:200] or repr('')}: cannot be read: {cause}") from None
    return decode(name, data)


def decode(name: str, data: bytes) -> Source:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: the file is too large; the limit is {MAX_BYTES >> 20} MiB")
    # Only ASCII carries meaning in these files, so a code page's other letters need not be known.
    text = webencodings.decode(data, "utf-8")[0]
    text = re.sub("\r\r?\n|[\r\f\x85\u2028\u2029]", "\n", text)
    # Joining files leaves byte order marks inside, and DOS editors end a file with Ctrl-Z.
    text = re.sub("\ufeff|\u200b|\xef\xbb\xbf", "", text).rstrip("\x1a")
    if re.search("[\x00-\x08\x0e-\x1a]", text):
        raise InputError(
            f"{name}: this is a binary file, such as a workbook; save it as CSV or text, in UTF-8"
        )
    return Source(name, text)


def printable(text: str) -> str:
    """One line of printable characters: line ends, escape codes and the like are spelt out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    """A piece of a user's file, short and safe enough for a message."""
    return f"'{printable(text[:40])}{'...' if len(text) > 40 else ''}'"
