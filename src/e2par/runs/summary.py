"""What a run reports: while it runs, when it ends, and when it is read back from its folder."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from e2par.puzzle.model import Board, Puzzle, clues_json
from e2par.puzzle.records import record_json
from e2par.puzzle.score import check_laid
from e2par.runs.boards import Pooled
from e2par.runs.lease import LivePass
from e2par.runs.passes import Agenda, Gauge, Pass
from e2par.runs.work import Solution, Work
from e2par.search.settings import Settings
from e2par.search.walk import Walk

Status = Literal["running", "solved", "exhausted", "reached", "stopped"]
"""Only a run in progress reports "running": for itself, and for its unfinished corners."""

JSON_FORMAT = 1
BEST = "best"
_HEADLINES = ("placements", "solutions", "max_placed", "best_score")


def best_path(run: Path, tree: int, by_corner: bool) -> Path:
    """`solve` has one tree, or two on a rectangle with symmetry."""
    name = f"corner-{tree:02}" if by_corner else "board" if tree == 1 else f"board-{tree}"
    return run / BEST / f"{name}.clues"


def _pooled(tallies: Iterable[Mapping[int, int]]) -> dict[int, int]:
    total = Counter[int]()
    for tally in tallies:
        total.update(tally)
    return dict(sorted(total.items()))


def _short_repr(of: object, *names: str) -> str:
    """In full, a result's boards and counts by depth run to a million characters."""
    return f"<{type(of).__name__} {' '.join(f'{name}={getattr(of, name)!r}' for name in names)}>"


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
    passes: int  # finished
    best: Board
    derived_from: int | None = None
    workers: int = 0  # searching it now
    worth: int = 0  # of `best`, by the run's goal
    best_score: int = 0
    passes_by_walk: Mapping[Walk, Mapping[int, int]] = field(default_factory=dict, hash=False)  # then worth
    gauges: Mapping[Walk, Gauge] = field(default_factory=dict, compare=False)

    @property
    def passes_by_worth(self) -> dict[int, int]:
        """Over all walks, so not for comparing corners."""
        return _pooled(self.passes_by_walk.values())

    def __repr__(self) -> str:
        return _short_repr(self, "id", "tiles", "status", *_HEADLINES)


class Host(NamedTuple):
    name: str
    workers: int
    rate: float  # placements per second


class DeviceUse(NamedTuple):
    """In this invocation."""

    name: str
    placements: int  # that the device itself made, in leases that returned
    rate: float = 0.0  # placements per second, lately


class PassUnderWay(NamedTuple):
    """One that cannot be saved, and so has yet to count."""

    corner: int
    width: int | None
    fraction: float  # that is done


class Record(NamedTuple):
    """A board that was better than any before it in the run."""

    seconds: float
    worth: int
    corner: int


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
    records: tuple[Record, ...] = ()
    devices: tuple[DeviceUse, ...] = ()
    under_way: tuple[PassUnderWay, ...] = ()
    paused: bool = False
    seconds_left: float | None = None  # of this invocation's time limit
    devices_chosen: bool = False  # --gpu, --no-gpu or --device was given, now or in an earlier invocation
    agendas: Mapping[str, Agenda] = field(default_factory=dict, compare=False)  # by engine

    def __repr__(self) -> str:
        return f"{_short_repr(self, 'status', 'goal', *_HEADLINES)[:-1]} run={str(self.run)!r}>"

    def shows(self, figure: str) -> bool:
        return figure in self.settings.method.figures

    @property
    def goal(self) -> str:
        return self.settings.goal.name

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
    def best_corner(self) -> CornerSummary:
        """The first of those whose board is worth the most."""
        return max(self.corners, key=lambda corner: corner.worth)

    @property
    def best(self) -> Board:
        return self.best_corner.best

    @property
    def best_score(self) -> int:
        return self.best_corner.best_score

    @property
    def given_score(self) -> int | None:
        """Of the board that the run began with, if any."""
        if (board := self.settings.start) is None and self.puzzle.borrowed:
            board = self.puzzle.clues
        return None if board is None else check_laid(self.puzzle, board).score

    @property
    def gain(self) -> int | None:
        return None if (given := self.given_score) is None else self.best_score - given

    @property
    def best_is_given(self) -> bool:
        """The run's best is no better than the board that it began with."""
        return self.best_score == self.given_score

    @property
    def best_board(self) -> Path | None:
        """The file that holds `best`, once the run has found anything."""
        corner = self.best_corner
        found = corner.best != self.puzzle.clues
        return best_path(self.run, corner.id, self.settings.by_corner) if found else None

    @property
    def passes_by_worth(self) -> dict[int, int]:
        return _pooled(tally for corner in self.corners for tally in corner.passes_by_walk.values())

    @property
    def passes_by_walk(self) -> dict[Walk, dict[int, int]]:
        """The walks that have finished a pass, and their passes by worth."""
        walks = {walk: None for c in self.corners for walk, tally in c.passes_by_walk.items() if tally}
        return {walk: _pooled(c.passes_by_walk.get(walk, {}) for c in self.corners) for walk in walks}

    @property
    def placements_by_depth(self) -> tuple[int, ...]:
        return tuple(map(sum, zip(*(corner.placements_by_depth for corner in self.corners), strict=True)))

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""

        def counters(source: Summary | CornerSummary) -> dict[str, Any]:
            names = ("status", "placements", "backtracks", "solutions", "max_placed", "passes", "best_score")
            counts = {name: getattr(source, name) for name in names}
            if self.shows("scores"):
                counts["scores"] = {str(score): passes for score, passes in source.passes_by_worth.items()}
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
            "goal": self.goal,
            "clues": clues_json(self.puzzle),
            "shard": self.settings.shard and str(self.settings.shard),
            "kernel": self.kernel,
            "devices": [{"name": device.name, "placements": device.placements} for device in self.devices],
            "order": self.settings.order,
            "seed": self.settings.seed,
            "restart": self.settings.restart and self.settings.restart.length,
            "seconds": round(self.seconds, 3),
            "cpu_seconds": round(self.cpu_seconds, 3),
            "workers_lost": self.workers_lost,
            "solutions_written": len(self.solution_files),
            "best_board": self.best_board and str(self.best_board),
            "given_score": self.given_score,
            "gain": self.gain,
            "record": record_json(self.puzzle, self.best, self.best_score),
            **counters(self),
            "corners": [row(corner) for corner in self.corners if self.settings.by_corner],
        }


@dataclass(frozen=True)
class RunRecord:
    """All that a run folder holds for statistics and merging, as of its last checkpoint."""

    summary: Summary
    work: Collection[Work]
    timeline: tuple[tuple[float, int], ...]  # (seconds, placements), both cumulative
    solutions: tuple[Solution, ...] = ()  # those that are kept
    boards: tuple[Pooled, ...] = ()  # the pool, the best first

    def __repr__(self) -> str:
        return _short_repr(self, "summary")

    @property
    def passes(self) -> tuple[Pass, ...]:
        """Those kept singly, of all walks. A score run has none."""
        return tuple(sorted(one for work in self.work for one in work.passes))
