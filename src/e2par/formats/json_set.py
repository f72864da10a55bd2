"""A puzzle as JSON: `width`, `height`, `pieces` of four sides each, and `hints`."""

import json
import re
from itertools import islice
from typing import Any, TypeGuard

from e2par.formats.conventions import Convention, Entry
from e2par.formats.readings import Reading, Request, exact
from e2par.formats.source import Source
from e2par.formats.table import number
from e2par.formats.tile_file import TileFile
from e2par.puzzle.model import MAX_TILES

_HINTS = Convention(zero_based=True, tiles_from=0, clockwise=True)


def parse(source: Source) -> dict[str, Any] | None:
    """The file's object, if it is JSON of this kind. A bare list of hints is put into one."""
    if not (re.match(r"\s*[{[]", source.text) and re.search(r'"(pieces|hints|pos)"\s*:', source.text)):
        return None
    try:
        document = json.loads(source.text, parse_float=number)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "a number or a list is too large")
        raise source.error(f"this is not valid JSON: {cause}", getattr(error, "lineno", None)) from None
    return document if isinstance(document, dict) else {"hints": document}


def read_set(source: Source, document: dict[str, Any]) -> TileFile:
    pieces = document.get("pieces")
    if not isinstance(pieces, list) or not 0 < len(pieces) <= MAX_TILES:
        raise source.error(f'"pieces" must be a list of up to {MAX_TILES} tiles')
    lines = _lines(source, '"pieces"', r"\[[^][]*\]", len(pieces))
    for index, piece in enumerate(pieces):
        if not (isinstance(piece, list) and len(piece) == 4 and all(map(_is_whole, piece))):
            raise source.error(f"piece {index} (from 0) must be a list of four whole numbers", lines[index])
    width, height, shape = document.get("width"), document.get("height"), None
    if (width, height) != (None, None):
        if not (_is_whole(width) and _is_whole(height) and width * height == len(pieces)):
            raise source.error(
                f'"width" and "height" must be whole numbers that multiply to {len(pieces)} pieces'
            )
        shape = width, height
    hints = tuple(_hints(source, document))
    return TileFile(source, list(map(tuple, pieces)), lines, shape, clues=hints, convention=_HINTS)


def read_hints(request: Request) -> list[Reading]:
    """The layout of a JSON file that is given as clues or as a board."""
    if (document := parse(request.source)) is None:
        return []
    if not (entries := _hints(request.source, document)):
        raise request.source.error("the file has no hints")
    return exact(request, [(entry.line, _HINTS.clue(request.puzzle, entry)) for entry in entries])


def _hints(source: Source, document: dict[str, Any]) -> list[Entry]:
    hints = document.get("hints") or []
    if not isinstance(hints, list) or len(hints) > MAX_TILES:
        raise source.error(f'"hints" must be a list of up to {MAX_TILES} hints')
    entries = []
    for line, hint in zip(_lines(source, '"hints"', r'"pos"', len(hints)), hints, strict=True):
        if not (isinstance(hint, dict) and all(_is_whole(hint.get(key)) for key in ("pos", "piece", "rot"))):
            raise source.error('a hint needs the whole numbers "pos", "piece" and "rot"', line)
        entries.append(Entry(line, hint["piece"], (hint["pos"],), hint["rot"]))
    return entries


def _is_whole(value: object) -> TypeGuard[int]:
    return type(value) is int and abs(value) < 10**9


def _lines(source: Source, key: str, item: str, count: int) -> list[int]:
    """The lines of the items that follow a key, which the json module does not keep. 0 where not found."""
    found = re.compile(item).finditer(source.text, max(source.text.find(key), 0))
    lines = [source.text.count("\n", 0, match.start()) + 1 for match in islice(found, count)]
    return lines + [0] * (count - len(lines))
