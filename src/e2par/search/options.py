"""Declaring an option once, as a dataclass field, and reading its value from text or from a program."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

from e2par.errors import InputError

MAX_COUNT = 10**18

Reader = Callable[[Any], Any]
"""Takes what was typed, or what a program passed, and gives a checked value or an InputError."""

_NUMBER = r"(?:\d{1,20}(?:\.\d{0,8})?|\.\d{1,8})(?:e\+?\d{1,2})?"
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_PREFIXES = ("", "k", "m", "g", "t")


class Option(NamedTuple):
    """The field's name is the API's keyword. None always stands for the default."""

    usage: str  # "--seed N"; a switch, which turns the default round; or a pair, "--pin/--no-pin"
    help: str
    read: Reader
    default: Any = None


def declared(holder: type) -> dict[str, Option]:
    return {f.name: f.metadata["option"] for f in dataclasses.fields(holder) if f.metadata.get("option")}


def chosen(holder: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """The checked value, or else the default, of each of a dataclass's options."""
    options = declared(holder)
    for name in given.keys() - options.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    return {
        name: option.default if given.get(name) is None else option.read(given[name])
        for name, option in options.items()
    }


def duration(value: Any) -> float:
    """Seconds."""
    if isinstance(value, str):
        term, spelled = rf"({_NUMBER})\s*([smhdw])", value.strip().lower()
        if re.fullmatch(_NUMBER, spelled):
            spelled += "s"
        terms = re.findall(term, spelled) if re.fullmatch(rf"(?:{term}\s*)+", spelled) else []
        if seconds := sum(float(number) * _SECONDS[unit] for number, unit in terms):
            return seconds
        raise InputError(f"{value!r} is not a time such as 90s, 10m, 2h30m or 7d")
    number = value.total_seconds() if hasattr(value, "total_seconds") else value
    if not (_is_number(number) and number > 0):
        raise InputError(f"the time limit must be above 0 seconds, not {value!r}")
    return float(number)


def count(text: str) -> int:
    spelled = text.strip().lower()
    if re.fullmatch(r"\d{1,3}([,_]\d{3})+", spelled):
        spelled = re.sub("[,_]", "", spelled)
    if match := re.fullmatch(rf"({_NUMBER})([kmgt]?)", spelled):
        value = Decimal(match[1]) * 1000 ** _PREFIXES.index(match[2])
        if value == int(value):
            return int(value)
    raise InputError(f"{text!r} is not a whole number such as 5000, 1e9 or 250M")


def whole(name: str, least: int, most: int = MAX_COUNT) -> Callable[[Any], int]:
    """Floats are welcome, because people write 1e9, and so are numpy's numbers."""

    def read(value: Any) -> int:
        number = count(value) if isinstance(value, str) and not value.startswith("-") else value
        if not _is_number(number) or not least <= number <= most or number != int(number):
            raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
        return int(number)

    return read


def byte_size(value: Any) -> int:
    """4G is 4 GiB, as memory is sold."""
    if not isinstance(value, str):
        return whole("the memory, in bytes,", 1)(value)
    if match := re.fullmatch(rf"({_NUMBER})\s*(?:([kmgt])i?)?b?", value.strip().lower()):
        return int(Decimal(match[1]) * 1024 ** _PREFIXES.index(match[2] or ""))
    raise InputError(f"{value!r} is not an amount of memory such as 500M or 4G")


def numbers(name: str, least: int, most: int) -> Callable[[Any], tuple[int, ...]]:
    """A sorted set, from one number, several, or a list such as 1,5-8."""

    def read(value: Any) -> tuple[int, ...]:
        items = _ranges(value) if isinstance(value, str) else value
        each = whole(name, least, most)
        return tuple(sorted(set(map(each, items if isinstance(items, Iterable) else [items]))))

    return read


def _ranges(text: str) -> list[int]:
    listed: list[int] = []
    for piece in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", piece)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"{text!r} is not a list such as 1,5-8")
        listed += range(int(match[1]), int(match[2] or match[1]) + 1)
    return listed


def word_or(words: tuple[str, ...], otherwise: Reader) -> Reader:
    return lambda value: value if isinstance(value, str) and value in words else otherwise(value)


def instance(name: str, kind: str, fits: Callable[[Any], bool]) -> Reader:
    def read(value: Any) -> Any:
        if not fits(value):
            raise InputError(f"{name} must be {kind}, not {value!r:.60}")
        return value

    return read


def switch(value: Any) -> bool:
    if isinstance(value, str):  # "false" would be true
        raise InputError(f"a switch must be True or False, not {value!r}")
    return bool(value)


def as_given(value: Any) -> Any:
    """For a value that is checked where it is used."""
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool) and value == value
