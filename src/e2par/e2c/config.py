"""E2C.cfg: `key=value` lines, as Windows users write them."""

import os
import re
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from pathlib import Path, PureWindowsPath
from typing import Any

from e2par.formats.source import UNREADABLE, Notify, quoted, read_source
from e2par.formats.table import MAX_LINES

_MAX_NAME = 1000
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class E2cConfig:
    boardfile: Path = Path("board.txt")
    piecefile: Path = Path("pieces.txt")
    displayafter: float = 5  # seconds between redraws
    resetafter: float = 30  # seconds with no new record before a reshuffled pass; 0 is never
    showafter: int = 1  # no board is drawn until this many tiles are placed
    initialrandomise: bool = False
    displaypartial: bool = False
    resetafterbacktrack: bool = False
    shuffletl: bool = True


def read_config(path: str | Path, notify: Notify | None = None) -> E2cConfig:
    """Read a config, or a folder's E2C.cfg. Unknown keys are reported to `notify`; bad values are refused."""
    path = _as_windows_finds(Path(path).parent, Path(path).name)
    if os.path.isdir(path):
        path = _as_windows_finds(path, "E2C.cfg")
    source = read_source(path)
    types = {field.name: field.type for field in fields(E2cConfig)}
    values: dict[str, Any] = {}
    lines = source.lines()
    if len(lines) > MAX_LINES:
        raise source.error(f"the file is too long; the limit is {MAX_LINES} lines")
    for number, line in lines:
        if line.startswith(("#", ";", "//")) or re.fullmatch(r"\[[^=]*\]", line):
            continue
        written, equals, text = (part.strip() for part in _unquoted(line).partition("="))
        key = written.lower().replace(UNREADABLE, "").strip()
        if not equals:
            raise source.error(f"expected key=value, not {quoted(line)}", number)
        if key not in types:
            close = "".join(f"; did you mean {name}?" for name in get_close_matches(key[:40], types, 1))
            if notify:
                notify(f"{source.name}, line {number}: ignoring the unknown key {quoted(written)}{close}")
            continue
        try:
            value = _value(text, types[key])
        except ValueError as wanted:
            raise source.error(f"{written} must be {wanted}, not {quoted(text)}", number) from None
        if values.get(key, value) != value and notify:
            notify(f"{source.name}, line {number}: {written} is set again; this value counts")
        values[key] = value
    if notify and not values:
        notify(f"{source.name}: no key is set, so the defaults apply")
    config = E2cConfig(**values)
    return replace(
        config,
        boardfile=_located(path.parent, config.boardfile),
        piecefile=_located(path.parent, config.piecefile),
    )


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _value(text: str, wanted: object) -> Path | float | bool:
    if wanted is Path:
        name = _unquoted(re.split(r"\s#", text)[0].strip())
        if 0 < len(name) <= _MAX_NAME:
            return Path(name)
        raise ValueError(f"a file name of up to {_MAX_NAME} characters")
    text = _unquoted(text.partition("#")[0].replace(UNREADABLE, " ").strip()).lower()
    if wanted is bool:
        if text in _TRUTH:
            return _TRUTH[text]
        raise ValueError("true or false")
    if wanted is float:
        if re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", text) and float(text) < 1e9:
            return max(float(text), 0)
        raise ValueError("a number of seconds below 1e9, such as 30 or 0.5")
    if re.fullmatch(r"\+?[0-9]{1,9}", text):
        return int(text)
    raise ValueError("a whole number from 0 to 999999999")


def _located(folder: Path, written: Path) -> Path:
    windows = PureWindowsPath(str(written))
    if os.path.exists(folder / written):
        return folder / written
    if windows.drive:  # the folder has been copied from another machine
        return _as_windows_finds(folder, windows.name)
    for part in Path(windows.as_posix()).parts:
        folder = _as_windows_finds(folder, part)
    return folder


def _as_windows_finds(folder: Path, name: str) -> Path:
    """The file of that name or, failing that, the only one alike but for case and unreadable letters."""
    if os.path.exists(folder / name) or not os.path.isdir(folder) or not os.access(folder, os.R_OK):
        return folder / name
    pattern = re.compile(re.escape(name.lower()).replace(UNREADABLE, r"[^\0-\x7f]"))
    alike = [entry for entry in folder.iterdir() if pattern.fullmatch(entry.name.lower())]
    return alike[0] if len(alike) == 1 else folder / name
