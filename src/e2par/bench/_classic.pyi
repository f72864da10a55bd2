from collections.abc import Mapping, Sequence

class Walk:
    exhausted: bool
    placements_by_depth: list[int]
    def __init__(
        self,
        tables: Sequence[Mapping[int, Sequence[tuple[int, int, int]]]],
        cells: Sequence[tuple[int, int | None]],
        colours: int,
    ) -> None: ...
    def rewind(self) -> None: ...
    def step(self, budget: int) -> int: ...
