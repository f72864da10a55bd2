"""Restart rules: when a pass gives way to a reshuffled one."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol

UNLIMITED = 1 << 63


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
        values, rules = dict(stored), {rule.name: rule for rule in Restart.__subclasses__()}
        return rules[values.pop("rule")](**values)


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


@dataclass(frozen=True)
class E2cRule(Restart):
    """E2C's two reasons to restart."""

    name = "e2c"
    stall_seconds: float | None = None  # this long without a new record for the pass
    at_dead_end: bool = False

    @property
    def shortest(self) -> int:
        return 256 if self.at_dead_end else UNLIMITED

    @property
    def stride(self) -> int:
        return 1 if self.at_dead_end else UNLIMITED

    def due(self, state: PassState, stalled: float) -> bool:
        # The first dead end is the first placement to be taken back.
        if self.at_dead_end and state.held() < state.placements:
            return True
        return self.stall_seconds is not None and stalled >= self.stall_seconds

    def __str__(self) -> str:
        reasons = ["at dead ends"] if self.at_dead_end else []
        reasons += [f"after {self.stall_seconds:g} s with no record"] if self.stall_seconds else []
        return f"restart {' and '.join(reasons)}"
