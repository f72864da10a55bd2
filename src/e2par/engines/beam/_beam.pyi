from collections.abc import Sequence

from e2par.engines.beam.plan import Plan

KERNELS: tuple[str, ...]

def pass_bytes(plan: Plan, widths: Sequence[int]) -> int: ...

class Pass:
    depth: int
    breaks: int
    placements_by_depth: list[int]
    moves: list[int]
    def __init__(self, plan: Plan, widths: Sequence[int], seed: int, avx2: bool) -> None: ...
    def step(self, budget: int) -> None: ...
    def narrow(self, widths: Sequence[int]) -> None: ...
