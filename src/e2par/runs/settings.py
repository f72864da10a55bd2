"""What defines a run. How many workers search it, and with which kernel, does not."""

from dataclasses import dataclass

SEED_LIMIT = 1 << 53  # so that every JSON reader holds a seed exactly
KEPT_SOLUTIONS = 1000
KEPT_PASSES = 2000  # per corner; later passes count only in the sums and histograms


@dataclass(frozen=True)
class Restart:
    """When a pass gives way to a reshuffled one. The last two are E2C's rules."""

    placements: int | None = None
    stall_seconds: float | None = None  # this long without a new record for the pass
    at_dead_end: bool = False


@dataclass(frozen=True)
class Settings:
    order: str  # the name of a scan, or "custom"
    cells: tuple[int, ...]  # the fill order
    seed: int
    by_corner: bool = True  # a sweep; otherwise one tree, as in `solve`
    corners: tuple[int, ...] | None = None  # None: every placement
    find_all: bool = False
    symmetry: bool = False  # derive turns and copies; only with no clue and no restart
    restart: Restart | None = None
    placements: int | None = None  # budget per corner, over the whole run
    keep_solutions: int = KEPT_SOLUTIONS
    shuffle_first_pass: bool = True
    shuffle_top_left: bool = True
