"""Tiles that are not written as four numbers a line, rewritten so that they are."""

import re
from collections import Counter
from dataclasses import replace

from e2par.formats.source import Source
from e2par.formats.table import Row, Table, number

_BETWEEN = r"""["' \t,;]"""
_WORDS = "|".join(f"(?:{letter}{{4}}{_BETWEEN}+){{0,255}}{letter}{{4}}" for letter in ("[a-z]", "[A-Z]"))
# A tile's number if it has one, then one tile's letters or several tiles as words.
_LETTERED = re.compile(
    rf"""(?m)^[ "'\[]*(\d{{1,3}}[ \t,;:]+)?((?:[A-Za-z][ \t,;]{{0,3}}){{4}}|{_WORDS})["' \t,;\]]*(?:#.*)?$"""
)


def letters_as_numbers(source: Source) -> Source:
    """Tiles written as four letters, such as `aabc`, one or several a line, where no line holds numbers."""
    if re.search(r"\d[ \t,;]{1,9}\d{1,3}[ \t,;]{1,9}\d", source.text):
        return source
    found = [re.sub("[^A-Za-z]", "", match[2]) for match in _LETTERED.finditer(source.text[:50_000])]
    if len("".join(found)) < 16:
        return source
    first = ord("a" if sum(map(str.islower, found)) * 2 > len(found) else "A")

    def numbers(match: re.Match[str]) -> str:
        letters = re.sub("[^A-Za-z]", "", match[2])
        header = letters == found[0] and letters.upper() == "NESW"
        if header or len(letters) % 4 or (first == ord("a") and not letters.islower()):
            return match[0]
        return " ".join(re.findall(r"\d+", match[1] or "") + [str(ord(c) - first) for c in letters])

    source.note(f"read letters as colours, from {chr(first)} = 0")
    return replace(source, text=_LETTERED.sub(numbers, source.text))


def one_tile_a_row(table: Table) -> tuple[Table, tuple[int, int] | None]:
    """Split lines of several tiles, and tiles of four unseparated digits. Even lines give a shape too."""
    rows, source = table.rows, table.source
    if len(rows) >= 4 and all(
        len(row.filled) == 1 and re.fullmatch(r"\d{4}", row.filled[0]) for row in rows[1:]
    ):
        source.note("read each digit as a colour")
        spelt = [Row(row.line, list(row.filled[0])) if len(row.filled[0]) == 4 else row for row in rows]
        return replace(table, rows=spelt), None
    body = [row for row in rows if len(row.filled) > 2]
    lengths = Counter(len(row.filled) for row in body)
    usual = max(lengths, key=lambda length: length * lengths[length], default=0)
    if usual < 8 or usual % 4 or table.header(set("NESW"), len(body[-1].cells)):
        return table, None
    split = []
    for row in rows:
        if row in body and len(row.filled) % 4:
            raise source.error(f"{len(row.filled)} numbers do not make tiles of four sides", row.line)
        split += [Row(row.line, row.filled[start : start + 4]) for start in range(0, len(row.filled), 4)]
    source.note("read several tiles a line")
    return replace(table, rows=split), (usual // 4, len(body)) if len(lengths) == 1 else None


def with_trailing_greys(rows: list[Row]) -> list[Row]:
    """Numbered tiles whose lines end at their last colour, as four corners and a rim would, padded."""
    lengths = Counter(len(row.filled) for row in rows)
    greyless = not any(number(cell) == 0 for row in rows for cell in row.cells[1:])
    if greyless and set(lengths) <= {3, 4, 5} and lengths[3] == 4:
        return [Row(row.line, row.cells + [""] * (5 - len(row.cells))) for row in rows]
    return rows
