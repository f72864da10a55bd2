"""E2C's two reasons to restart."""

from dataclasses import dataclass

from e2par.search.restart import UNLIMITED, PassState, Restart


@dataclass(frozen=True)
class E2cRule(Restart):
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
