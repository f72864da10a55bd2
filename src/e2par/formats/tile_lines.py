"""Tiles that are not written as four numbers a line, rewritten so that they are."""

import re
from collections import Counter
from dataclasses import replace

from e2par.formats.source import Source
from e2par.formats.table import Row, Table, number

_LINE = r"""(?m)^[ "'\[]*(\d{1,3}[ \t,;:]+)?(%s)["' \t,;\]]*(?:#.*)?$"""  # a tile's number may come first
_ONE = re.compile(_LINE % r"(?:[A-Za-z][ \t,;]{0,3}){4}")
_SEVERAL = re.compile(_LINE % r"""(?:[A-Za-z]{4}["' \t,;]+){0,255}[A-Za-z]{4}""")


def letters_as_numbers(source: Source) -> Source:
    """Tiles written as four letters, such as `aabc`, one or several a line, where no line holds numbers."""
    if re.search(r"\d[ \t,;]{1,9}\d{1,3}[ \t,;]{1,9}\d", source.text):
        return source
    one, several = (
        [_letters(match) for match in each.finditer(source.text[:50_000])] for each in (_ONE, _SEVERAL)
    )
    # A title such as "Tile list" is two tiles only where most lines hold several.
    pattern, found = (_SEVERAL, several) if len("".join(several)) > 8 * len(one) else (_ONE, one)
    if len("".join(found)) < 16:
        return source
    words = re.findall("....", "".join(found))
    one_case = 4 * sum(word.islower() or word.isupper() for word in words) > 3 * len(words)

    def numbers(match: re.Match[str]) -> str:
        letters = _letters(match)
        if letters == found[0] and letters.upper() == "NESW":
            return match[0]
        colours = [ord(letter) - ord("A") for letter in (letters.upper() if one_case else letters)]
        return " ".join(re.findall(r"\d+", match[1] or "") + list(map(str, colours)))

    source.note(f"read letters as colours, from {'a' if found[-1].islower() else 'A'} = 0")
    return replace(source, text=pattern.sub(numbers, source.text))


def _letters(match: re.Match[str]) -> str:
    return re.sub("[^A-Za-z]", "", match[2])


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
        if len(row.filled) > 2 and len(row.filled) % 4:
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
