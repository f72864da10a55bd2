"""Per-corner statistics of one or more runs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from os import PathLike
from statistics import fmean
from typing import Any

from e2par.estimates.intervals import Interval, bootstrap_mean
from e2par.runs.folder.reading import read_run
from e2par.runs.summary import JSON_FORMAT, RunRecord
from e2par.stats.merge import Pool, PooledCorner, merge
from e2par.stats.verdict import MIN_PASSES, Verdict, deep_arrivals, judge, threshold_depth

Run = str | PathLike[str] | RunRecord


@dataclass(frozen=True)
class Comparison:
    pool: Pool
    depth: int | None  # the index of the profiles at which a placement is a deep arrival
    verdict: Verdict
    # By corner id, for corners with enough passes:
    arrivals_per_billion: dict[int, Interval[float]]
    mean_max_placed: dict[int, Interval[float]]

    @property
    def corners(self) -> tuple[PooledCorner, ...]:
        return self.pool.corners

    @property
    def threshold(self) -> int | None:
        """The tiles on the board, clues included, after a deep arrival."""
        return None if self.depth is None else self.pool.placed_at(self.depth)

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the data behind the figures."""
        notes = []
        if self.pool.overlapped:
            notes.append("Runs that share a seed, or an exhausted corner, repeat work. It is counted once.")
        if len(self.pool.runs) > 1 and any(c.solutions > 1 and not c.exhausted for c in self.corners):
            notes.append("Runs with different seeds may have found the same solutions.")
        kept = sum(len(corner.kept_passes) for corner in self.corners)
        if kept < (passes := sum(corner.passes for corner in self.corners)):
            notes.append(f"The test and the intervals use the {kept:,} passes kept singly, of {passes:,}.")
        return notes

    def to_json(self) -> dict[str, Any]:
        """The object that `--format json` prints."""

        def row(corner: PooledCorner) -> dict[str, Any]:
            names = ("id", "exhausted", "passes", "placements", "backtracks", "solutions", "max_placed")
            means = {
                "deep_arrivals_per_billion": self.arrivals_per_billion.get(corner.id),
                "mean_max_placed": self.mean_max_placed.get(corner.id),
            }
            return {
                **{name: getattr(corner, name) for name in names},
                "tiles": list(corner.tiles),
                **({} if corner.derived_from is None else {"derived_from": corner.derived_from}),
                **{name: mean and mean._asdict() for name, mean in means.items()},
                "passes_by_max_placed": {str(placed): n for placed, n in corner.by_max_placed.items()},
                "placements_by_depth": list(corner.placements_by_depth),
            }

        verdict = asdict(self.verdict)
        del verdict["headline"], verdict["details"]
        return {
            "format": JSON_FORMAT,
            "runs": [str(run.summary.run) for run in self.pool.runs],
            "order": self.pool.settings.order,
            "restart": self.pool.pass_length,
            "threshold": self.threshold,
            "verdict": verdict | {"text": self.verdict.text},
            "notes": self.notes,
            "corners": [row(corner) for corner in self.corners],
        }


def compare_corners(runs: Run | Iterable[Run]) -> Comparison:
    """Merge run folders, live or finished, and say whether their corner placements differ.

    Raises InputError unless they share puzzle, clues, fill order, pass length and search version.
    """
    pool = merge([_record(run) for run in ([runs] if isinstance(runs, str | PathLike | RunRecord) else runs)])
    depth = threshold_depth(pool)
    samples = {c.id: c.kept_passes for c in pool.corners if len(c.kept_passes) >= MIN_PASSES}
    max_placed = {c: bootstrap_mean([one.max_placed for one in passes]) for c, passes in samples.items()}
    arrivals = {}
    if depth is not None and pool.pass_length:
        scale = 1e9 / pool.pass_length
        pooled = [n for corner in pool.corners for n in deep_arrivals(corner.kept_passes, depth) if n]
        for corner, passes in samples.items():
            rates = [n * scale for n in deep_arrivals(passes, depth)]
            arrivals[corner] = (
                bootstrap_mean(rates) if any(rates) else _none_in(len(rates), fmean(pooled) * scale)
            )
    return Comparison(pool, depth, judge(pool, depth), arrivals, max_placed)


def _none_in(passes: int, usual_rate: float) -> Interval[float]:
    """Zeros give the bootstrap nothing. Bound the share of passes that arrive, at the others' mean rate."""
    return Interval(0.0, 0.0, (1 - 0.025 ** (1 / passes)) * usual_rate)


def _record(run: Run) -> RunRecord:
    return run if isinstance(run, RunRecord) else read_run(run)
