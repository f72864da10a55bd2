from e2par.engines.beam.plan import Plan, Widths

KERNELS: tuple[str, ...]

def native_bytes(plan: Plan, widths: tuple[Widths, ...]) -> int: ...

class NativeBeam:
    route: int
    lines: int
    done: bool
    fraction: float
    gauged: float
    finalists: list[tuple[int, int, list[int]]]
    placements_by_depth: list[int]
    def __init__(
        self, plan: Plan, widths: tuple[Widths, ...], seed: int, kernel: str, gauged_depth: int
    ) -> None: ...
    def step(self, budget: int) -> None: ...
    def narrow(self, widths: tuple[Widths, ...]) -> None: ...
