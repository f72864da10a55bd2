"""What a run reports: while it runs, when it ends, and when it is read back from its folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import add
from pathlib import Path
from typing import Any, Literal, NamedTuple

from e2par.puzzle.model import Board, Puzzle
from e2par.runs.settings import Settings

Status = Literal["running", "solved", "exhausted", "stopped"]
"""Only a run in progress reports "running": for itself, and for its unfinished corners."""

JSON_FORMAT = 1


@dataclass(frozen=True)
class CornerSummary:
    """One corner placement. `solve` has rows with no tiles: one, or two on a rectangle with symmetry."""

    id: int
    tiles: tuple[int, ...]
    status: Status
    seed: int
    placements: int
    backtracks: int
    solutions: int
    max_placed: int
    placements_by_depth: tuple[int, ...]  # of returned leases, so it trails `placements` in a live run
    passes: int  # that ended in a restart
    best: Board
    derived_from: int | None = None
    workers: int = 0  # searching it now


class Host(NamedTuple):
    name: str
    workers: int
    rate: float  # placements per second


class LivePass(NamedTuple):
    """The pass that one worker is searching now."""

    seconds: float
    placements: int
    backtracks: int
    max_placed: int
    best: Board
    current: Board  # the first board of the deepest open batch


@dataclass(frozen=True)
class Summary:
    """A run's totals, over every invocation."""

    status: Status
    run: Path
    puzzle: Puzzle
    settings: Settings
    kernel: str
    seconds: float
    cpu_seconds: float
    corners: tuple[CornerSummary, ...]
    solution_files: tuple[Path, ...]  # e2rs solutions, rechecked and on disk; at most `keep_solutions`
    workers: int = 0
    rate: float = 0.0  # placements per second, lately
    hosts: tuple[Host, ...] = ()  # on a cluster
    workers_lost: int = 0
    incidents: tuple[str, ...] = ()  # the latest few, oldest first
    live_pass: LivePass | None = None  # only where the caller asked to watch

    @property
    def placements(self) -> int:
        return sum(corner.placements for corner in self.corners)

    @property
    def backtracks(self) -> int:
        return sum(corner.backtracks for corner in self.corners)

    @property
    def solutions(self) -> int:
        return sum(corner.solutions for corner in self.corners)

    @property
    def passes(self) -> int:
        return sum(corner.passes for corner in self.corners)

    @property
    def max_placed(self) -> int:
        return max(corner.max_placed for corner in self.corners)

    @property
    def best(self) -> Board:
        """The fullest board of any corner."""
        return max((corner.best for corner in self.corners), key=len)

    @property
    def placements_by_depth(self) -> tuple[int, ...]:
        return tuple(map(sum, zip(*(corner.placements_by_depth for corner in self.corners), strict=True)))

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""

        def counters(source: Summary | CornerSummary) -> dict[str, Any]:
            names = ("status", "placements", "backtracks", "solutions", "max_placed", "passes")
            counts = {name: getattr(source, name) for name in names}
            return counts | {"placements_by_depth": list(source.placements_by_depth)}

        def row(corner: CornerSummary) -> dict[str, Any]:
            derived = {} if corner.derived_from is None else {"derived_from": corner.derived_from}
            return (
                {"id": corner.id, "tiles": list(corner.tiles), "seed": corner.seed}
                | derived
                | counters(corner)
            )

        return {
            "format": JSON_FORMAT,
            "run": str(self.run),
            "kernel": self.kernel,
            "order": self.settings.order,
            "seed": self.settings.seed,
            "restart": self.settings.restart and self.settings.restart.placements,
            "seconds": round(self.seconds, 3),
            "cpu_seconds": round(self.cpu_seconds, 3),
            "workers_lost": self.workers_lost,
            "solutions_written": len(self.solution_files),
            **counters(self),
            "corners": [row(corner) for corner in self.corners if self.settings.by_corner],
        }


class Pass(NamedTuple):
    """A pass that ran to its restart."""

    corner: int
    number: int  # within the corner, from 0
    seed: int
    max_placed: int
    placements_by_depth: tuple[int, ...]


@dataclass
class PassTotals:
    """Sums over all of a corner's finished passes, kept singly or not."""

    placements_by_depth: list[int] = field(default_factory=list)
    by_max_placed: dict[int, int] = field(default_factory=dict)  # a histogram

    @property
    def passes(self) -> int:
        return sum(self.by_max_placed.values())

    def add(self, other: "PassTotals") -> None:
        self.placements_by_depth = add_counts(self.placements_by_depth, other.placements_by_depth)
        for max_placed, passes in other.by_max_placed.items():
            self.by_max_placed[max_placed] = self.by_max_placed.get(max_placed, 0) + passes


def add_counts(first: list[int], second: list[int]) -> list[int]:
    """The sum by depth. An empty list counts as all zeros."""
    return list(map(add, first, second)) if first and second else first or second


@dataclass(frozen=True)
class RunRecord:
    """All that a run folder holds for statistics, as of its last checkpoint."""

    summary: Summary
    search_version: int  # passes are comparable only within one version of the walk
    passes: tuple[Pass, ...]  # at most KEPT_PASSES a corner
    pass_totals: Mapping[int, PassTotals]  # by corner id
    timeline: tuple[tuple[float, int], ...]  # (seconds, placements), both cumulative
