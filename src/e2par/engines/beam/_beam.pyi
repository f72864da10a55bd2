from collections.abc import Sequence

from e2par.engines.beam.plan import Plan

KERNELS: tuple[str, ...]
SURVEY_BYTES: int

def native_bytes(plan: Plan, widths: Sequence[int]) -> int: ...

class NativeBeam:
    depth: int
    gauged: float
    finalists: list[tuple[int, list[int]]]
    placements_by_depth: list[int]
    def __init__(
        self, plan: Plan, widths: Sequence[int], seed: int, kernel: str, gauged_depth: int
    ) -> None: ...
    def step(self, budget: int) -> None: ...
    def narrow(self, widths: Sequence[int]) -> None: ...

class NativeLookahead:
    def __init__(self, plan: Plan, widths: Sequence[int]) -> None: ...
    def tables(self, depth: int, survey: bytes) -> tuple[bytes, bytes, bytes]: ...
