"""Restart rules: when a pass gives way to a reshuffled one."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol

UNLIMITED = 1 << 63

# By the name that a run folder stores. A rule lives with whatever it belongs to.
_RULES = {"length": "e2par.search.restart:FixedLength", "e2c": "e2par.e2c.restart:E2cRule"}


class PassState(Protocol):
    @property
    def placements(self) -> int: ...

    def held(self) -> int: ...


@dataclass(frozen=True)
class Restart:
    """A rule's fields are what is stored of it."""

    name: ClassVar[str]

    @property
    def length(self) -> int | None:
        """The placements after which every pass ends, where that is the rule."""
        return None

    @property
    def shortest(self) -> int:
        """About the fewest placements that a pass takes."""
        return self.length or UNLIMITED

    @property
    def stride(self) -> int:
        """The most placements that may be made between two calls of `due`."""
        return UNLIMITED

    def due(self, state: PassState, stalled: float) -> bool:
        """`stalled` is the seconds since the pass's last record."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {"rule": self.name, **asdict(self)}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Restart":
        from pkgutil import resolve_name

        values = dict(stored)
        rule: Restart = resolve_name(_RULES[values.pop("rule")])(**values)
        return rule


@dataclass(frozen=True)
class FixedLength(Restart):
    name = "length"
    placements: int

    @property
    def length(self) -> int:
        return self.placements

    def due(self, state: PassState, stalled: float) -> bool:
        return state.placements >= self.placements

    def __str__(self) -> str:
        return f"passes of {self.placements:,}"
