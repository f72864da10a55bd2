from e2par.engines.beam.plan import Plan, Widths

KERNELS: tuple[str, ...]

def native_bytes(plan: Plan, widths: Widths) -> int: ...

class NativeBeam:
    lines: int
    fraction: float
    gauged: float
    finalists: list[tuple[int, list[int]]]
    placements_by_depth: list[int]
    def __init__(self, plan: Plan, widths: Widths, seed: int, kernel: str, gauged_line: int) -> None: ...
    def step(self, budget: int) -> None: ...
    def narrow(self, widths: Widths) -> None: ...
