"""Rows of numbers, as people and spreadsheets save them: the one tokeniser behind every reader."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from e2par.formats.source import UNREADABLE, Source, quoted
from e2par.puzzle.model import Puzzle

MAX_LINES = 2000  # not counting blank ones
MAX_LINE_LENGTH = 10_000
MAX_FIELDS = 20_000
NO_TURNS = "the turns column is empty; each tile needs its rotation, from 0 to 3"

# 1.000 is left out: to half the world it is a thousand.
_NUMBER = re.compile(r"[+-]?(\d{1,32}(\.(?!000$)0*)?|\d(\.\d{1,20})?[eE]\+?[012]?\d)")
_COMMENT = re.compile(r"#(?!N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)|//|^\s*(%|c\s(?=.*[a-z]{2}))")
_NO_VALUE = re.compile(r"(?i)[+-]?(nan|inf(inity)?)|#?n/?a|null|none|\?+")
_DATE_OR_TIME = re.compile(r"\d{4}([-/.]\d\d?){2}|(\d\d?[-/.]){2}\d{4}|\d\d?(:\d\d){1,2}")
_SPELLINGS = str.maketrans("\u2212\uff0c\uff1b()[]{}", "-,;      ", "\"'\u201c\u201d")
# Outside a word it is a no-break space, a curly quote or a multiplication sign.
_UNREADABLE_MARK = re.compile(f"(?<![A-Za-z]){UNREADABLE}|{UNREADABLE}(?![A-Za-z])")
_ROLES = {
    word: role
    for role, words in {
        "N": "n north top up t u",
        "E": "e east right r",
        "S": "s south bottom down b d",
        "W": "w west left l",
        "tile": "tile piece id number no nr num index",
        "cell": "cell pos position",
        "column": "column col x",
        "row": "row y",
        "rotation": "rotation rot turn turns orientation",
    }.items()
    for word in words.split()
}

Numbers = list[tuple[int, list[int]]]  # each row's line, and its numbers


class Row(NamedTuple):
    line: int
    cells: list[str]  # an empty field is ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def at(self, column: int) -> str:
        """Editors trim the empty fields at a row's end."""
        return self.cells[column] if column < len(self.cells) else ""


class Header(NamedTuple):
    line: int
    roles: list[str]  # by column; "" for a column with an unknown name


@dataclass(frozen=True)
class Table:
    source: Source
    rows: list[Row]  # every line that might be data
    titles: list[Row]
    comments: list[Row]  # whole-line ones, each as a single cell

    def values(self, row: Row) -> list[int]:
        """A row's numbers, less any empty fields at its ends."""
        used = [index for index, cell in enumerate(row.cells) if cell]
        return [whole(self.source, cell, row.line) for cell in row.cells[used[0] : used[-1] + 1]]

    def columns(self, rows: list[Row], least: int) -> tuple[list[int], int]:
        """The columns that hold numbers, and how many fields a row has. Ragged rows are refused.

        A column of words or blanks is left out, unless that leaves fewer than `least`.
        """
        numeric = [[i for i, cell in enumerate(row.cells) if re.search(r"\d", cell)] for row in rows]
        width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        kept = sorted({index for indexes in numeric for index in indexes if index < width})
        if len(kept) < least:
            kept = list(range(width))
        gaps = any("" in row.cells[kept[0] : kept[-1] + 1] for row in rows)
        for row, indexes in zip(rows, numeric, strict=True):
            for index, cell in enumerate(row.cells):
                if cell and index in kept:
                    whole(self.source, cell, row.line)
            if (indexes and indexes[-1] >= width) or (len(row.cells) <= kept[-1] and not gaps):
                expected = f"expected {max(len(kept), least)} numbers"
                raise self.source.error(f"{expected}, not {quoted(' '.join(row.filled))}", row.line)
        if {index for row in rows for index, cell in enumerate(row.cells) if cell} - set(kept):
            self.source.note("ignored the words beside the numbers")
        return kept, width

    def header(self, wanted: set[str], width: int) -> Header | None:
        """The last title that names a column for each wanted role."""
        for line, cells in reversed(self.titles):
            short = {"r": "row", "c": "column"} if "c" in map(str.lower, cells) else {}  # else r is right
            roles = [short.get(cell.lower()) or _role(cell) for cell in cells] + [""] * width
            if len(Row(line, cells).filled) <= width and all(roles[:width].count(r) == 1 for r in wanted):
                return Header(line, roles[:width])
        return None

    def legend(self, wanted: set[str]) -> Header | None:
        """The last title or comment that names just the wanted roles, one straight after another."""
        for line, cells in sorted(self.titles + self.comments, reverse=True):
            roles = [role for role, _ in groupby(_ROLES.get(word, "") for word in _words(" ".join(cells)))]
            for start in range(len(roles)):
                if set(run := roles[start : start + len(wanted)]) == wanted:
                    return Header(line, run)
        return None

    def named(self, roles: tuple[str, ...], *, legend: bool = True) -> tuple[Numbers, list[str]]:
        """The rows' numbers in the order of `roles`, and the roles in the file's order."""
        kept, width = self.columns(self.rows, len(roles))
        if "rotation" in roles and (header := self.header({"rotation"}, width)):
            for row in self.rows:
                if not row.at(header.roles.index("rotation")):
                    raise self.source.error(NO_TURNS, row.line)
        names, line = [""] * len(kept), 0
        if header := self.header({"column", "row", "cell"} & set(roles) or set(roles), width):
            names, line = [header.roles[index] for index in kept], header.line
        elif legend and len(kept) == len(roles) and (header := self.legend(set(roles))):
            names, line = header.roles, header.line
        if len(kept) == len(roles):  # columns with unknown names take the roles that are left, in order
            left = iter([role for role in roles if role not in names])
            names = [name if name in roles else next(left, "") for name in names]
        if any(names.count(role) != 1 for role in roles):
            first = self.rows[0]
            found = sum(number(cell) is not None for cell in first.cells)
            raise self.source.error(
                f"expected {len(roles)} numbers ({', '.join(roles)}), not {found}", first.line
            )
        if tuple(names) != roles:
            self.source.note(
                f"line {line} gives the columns as {', '.join(name or 'ignored' for name in names)}"
            )
        order = [kept[names.index(role)] for role in roles]
        rows = [(row.line, [whole(self.source, row.at(i), row.line) for i in order]) for row in self.rows]
        return rows, names

    def uncounted(self) -> "Table":
        """Without a first line that gives the number of the others."""
        top, *below = self.rows
        if below and top.filled == [str(len(below))]:
            self.source.note(f"took line {top.line} for the number of lines below it")
            return replace(self, rows=below)
        return self

    def confirm_shape(self, row: Row, puzzle: Puzzle) -> None:
        shape = self.values(row)
        if (shape[0], shape[-1]) != (puzzle.columns, puzzle.rows):
            cause = f"the board is {shape[0]}x{shape[-1]}, but the puzzle is {puzzle.columns}x{puzzle.rows}"
            raise self.source.error(cause, row.line)


def number(cell: str) -> int | None:
    """A whole number, also as 7.0 or 7e+00."""
    if not _NUMBER.fullmatch(cell):
        return None
    value = Decimal(cell)
    return int(value) if value == int(value) else None


def whole(source: Source, cell: str, line: int) -> int:
    if (found := number(cell)) is None:
        raise source.error(f"{quoted(cell)} is not a whole number" if cell else "a field is empty", line)
    return found


def read_table(source: Source, what: str, *, width: int = 4, skip: int = 0, counted: bool = False) -> Table:
    """Split a file into comments, titles and rows of about `width` numbers.

    A line that might be a damaged row is never taken for a title. That can be laxer where the rows
    are `counted`, since a lost one would be missed.
    """
    lines, comments = uncommented(source, skip)
    tabs = _tabs_are_fields([text for _, text in lines])
    rows, titles, total = [], [], 0
    for line, text in lines:
        row = Row(line, fields(text, tabs))
        if (total := total + len(row.filled)) > MAX_FIELDS:
            raise source.error(f"the file has too many fields; the limit is {MAX_FIELDS}", line)
        numbers = sum(number(cell) is not None for cell in row.filled)
        words = len(row.filled) - numbers
        prose = counted and words > numbers and number(row.filled[0]) is None
        if words and (numbers < max(width - 1, 2) or prose):
            titles.append(row)
        elif numbers:
            rows.append(row)

    alien = f"; the formats that are read: {source.formats}" * bool(
        source.formats and len(titles) > len(rows)
    )
    wide = [row for row in rows if len(row.filled) >= width - 1]
    for title in titles:
        inside = bool(wide) and wide[0].line < title.line < wide[-1].line
        repeated = title.line > titles[0].line and title.cells == titles[0].cells
        if not repeated and _might_be_data(title, len(wide[-1].filled) if wide else width, inside, counted):
            word = next(cell for cell in title.filled if number(cell) is None)
            cause = f"{quoted(word)} is not a whole number; if the line holds no {what}, start it with #"
            raise source.error(cause + alien, title.line)
    if not rows:
        cause = f"found no {what}: no line is a row of numbers" if titles or comments else "the file is empty"
        raise source.error(cause + alien, titles[0].line if titles else None)
    source.note_text([title.line for title in titles], what)
    return Table(source, rows, titles, comments)


def uncommented(source: Source, skip: int = 0) -> tuple[list[tuple[int, str]], list[Row]]:
    """The lines that hold more than a comment, without it; and the whole-line comments."""
    lines: list[tuple[int, str]] = []
    comments: list[Row] = []
    for line, text in enumerate(source.text.split("\n"), 1):
        if line <= skip or not text.strip(" \t,;"):
            continue
        if len(lines) + len(comments) == MAX_LINES:
            raise source.error(f"the file is too long; the limit is {MAX_LINES} lines", line)
        if len(text) > MAX_LINE_LENGTH:
            raise source.error(f"the line is too long; the limit is {MAX_LINE_LENGTH} characters", line)
        text = _UNREADABLE_MARK.sub(" ", text.translate(_SPELLINGS))
        comment = _COMMENT.search(text)
        data = text[: comment.start()] if comment else text
        if re.search(r"[^\s,;|:]", data):
            lines.append((line, data))
        elif comment:
            comments.append(Row(line, [text]))
    return lines, comments


def _tabs_are_fields(lines: list[str]) -> bool:
    """Two tabs running are an empty field in a spreadsheet's export, and only alignment when typed."""
    tabbed = [text for text in lines if text.count("\t") >= 3]
    rows = [text.split() for text in tabbed if not re.search(r"[^\W\d]", text)]
    commonest = max(Counter(text.count("\t") for text in tabbed).values(), default=0)
    if len({len(row) for row in rows}) == 1 and len(rows[0]) >= 4:  # only a heading may have an empty field
        return len(rows) < len(tabbed) == commonest
    return 2 * commonest > len(tabbed)  # a shape line has fewer, and editors trim trailing ones


def fields(text: str, tabs: bool = False) -> list[str]:
    """A line's fields. With `tabs`, two tabs running have an empty one between them."""
    separator = next((mark for mark in ";|," + "\t" * tabs if mark in text.strip(" ").rstrip(";")), None)
    text = re.sub(r"(?i)^\s*(?:tile|piece) *(?=\d)", "", text)
    text = re.sub(r"^(\s*\d+)(?::|\.(?=\s))", r"\1 ", text)  # as in "7: 0 0 1 2"
    if shape := re.fullmatch(r"\s*(\d+) ?[xX\u00d7] ?(\d+)[\s,;]*", text):
        return list(shape.groups())
    if separator != ";":
        text = text.rstrip(" ;")
    cells = []
    for field in text.split(separator):
        pieces = field.split()
        cells += pieces if pieces and all(map(_NUMBER.fullmatch, pieces)) else [field.strip()]
    return cells


def figures(text: str) -> int:
    """How many numbers stand in a line, other than in names, dates and times."""
    return len(re.findall(r"\b\d+\b", _DATE_OR_TIME.sub("", text)))


def _might_be_data(title: Row, width: int, inside: bool, counted: bool) -> bool:
    cells = title.filled
    numbers = sum(number(cell) is not None for cell in cells)
    runs = len(re.findall(r"\d+", _DATE_OR_TIME.sub("", " ".join(cells))))
    if len(cells) == width and numbers + sum(bool(_NO_VALUE.fullmatch(cell)) for cell in cells) == width:
        return True
    if inside and (len(cells) == width or (runs and not counted)):
        return True
    if number(cells[0]) is not None and (len(cells) == width or (numbers > 1 and 2 * numbers >= len(cells))):
        return True
    return runs >= max(width, 2) and (inside or not counted)


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _role(cell: str) -> str:
    """What a column's name says it holds: "Tile row" is a row, and "piece type" is not the tile."""
    words = _words(cell)
    roles = {_ROLES[word] for word in words if word in _ROLES}
    if len(roles) > 1:
        roles.discard("cell")
    if len(roles) > 1 or {"type", "kind"} & set(words):
        roles.discard("tile")
    return roles.pop() if len(roles) == 1 else ""
