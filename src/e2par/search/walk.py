"""A walk: what a snapshot or a pass means. Only passes of equal walks may be pooled."""

from dataclasses import dataclass
from typing import Any

from e2par.search.restart import Restart

SEED_LIMIT = 1 << 53  # so that every JSON reader holds a seed exactly


@dataclass(frozen=True)
class Walk:
    engine: str  # that defines it. Another engine may be able to walk it too
    version: int
    complete: bool  # a pass that reaches its end has covered the tree. No other walk can report `exhausted`
    restart: Restart | None = None
    parameters: tuple[tuple[str, int], ...] = ()  # the engine's own
    first_seed: int = 0  # added to a pass's number, so that two walks of one tree do not repeat each other

    def __getitem__(self, parameter: str) -> int:
        return dict(self.parameters)[parameter]

    @property
    def in_passes(self) -> bool:
        """There is always another pass. Otherwise there is one, which is split among the workers."""
        return self.restart is not None or not self.complete

    @property
    def length(self) -> int | None:
        return self.restart.length if self.restart else None

    @property
    def width(self) -> int | None:
        return dict(self.parameters).get("width")

    def to_json(self) -> dict[str, Any]:
        restart = self.restart and self.restart.to_json()
        return vars(self) | {"restart": restart, "parameters": dict(self.parameters)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Walk":
        restart = stored["restart"] and Restart.from_json(stored["restart"])
        read: dict[str, Any] = {"restart": restart, "parameters": tuple(stored["parameters"].items())}
        return cls(**stored | read)
