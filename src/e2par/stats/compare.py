"""Per-corner statistics of one or more runs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from e2par.estimates.intervals import Interval, bootstrap_mean, json_interval
from e2par.estimates.ranking import Observed, Ranking
from e2par.estimates.sizes import FEWEST_REPEATS, QUICK_REPEATS
from e2par.folder.reading import read_run
from e2par.runs.summary import JSON_FORMAT, RunRecord
from e2par.search.options import whole
from e2par.stats.advice import ranking_of
from e2par.stats.experiment import CornerTotals, Experiment, experiment_of
from e2par.stats.measures import arrival_rates, mean_scores, threshold_depth
from e2par.stats.verdict import Verdict, judge
from e2par.stats.walks import MIN_PASSES

Run = str | PathLike[str] | RunRecord
Means = dict[int, Interval[float]]  # by corner id, for corners with enough passes


@dataclass(frozen=True)
class Comparison:
    """What takes a while is worked out when it is first asked for."""

    experiment: Experiment
    depth: int | None  # the index of the profiles at which a placement is a deep arrival
    verdict: Verdict
    repeats: int  # of the sample of each tree

    @property
    def corners(self) -> tuple[CornerTotals, ...]:
        return self.experiment.corners

    @property
    def threshold(self) -> int | None:
        """The tiles on the board, clues included, after a deep arrival."""
        return None if self.depth is None else self.experiment.placed_at(self.depth)

    @cached_property
    def arrivals_per_billion(self) -> Means:
        return arrival_rates(self.experiment, self.depth)

    @cached_property
    def mean_max_placed(self) -> Means:
        ready = [corner for corner in self.corners if len(corner.kept_passes) >= MIN_PASSES]
        return {c.id: bootstrap_mean([one.max_placed for one in c.kept_passes]) for c in ready}

    @cached_property
    def mean_score(self) -> Means:
        return mean_scores(self.experiment)

    @cached_property
    def ranking(self) -> Ranking | None:
        better = self.verdict.better
        if self.experiment.scored:
            meaning = f"Mean score: of {self.experiment.compared.name}." if self.experiment.compared else ""
            observed = Observed("mean_score", meaning, self.mean_score, better, decides=True)
        else:
            meaning = f"Deep arrivals: boards of {self.threshold} tiles, per billion placements."
            observed = Observed("deep_arrivals_per_billion", meaning, self.arrivals_per_billion, better)
        return ranking_of(self.experiment, self.verdict, observed, self.repeats)

    @property
    def walk_note(self) -> str:
        compared, walks = self.experiment.compared, self.experiment.walks
        if not compared or len(walks) < 2 or self.experiment.lone_score:
            return ""
        names = {each.number: f"walk {each.number} ({each.name}: {each.passes:,} finished)" for each in walks}
        return (
            f"Only passes of one kind are pooled. These figures are for {names.pop(compared.number)}."
            f" Left out: {', '.join(names.values())}. To take another, give stats --walk N."
        )

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the data behind the figures."""
        notes = [self.walk_note] if self.walk_note else []
        if self.experiment.overlapped:
            notes.append("These runs repeat some of each other's work. It is counted once.")
        if self.experiment.in_shards:
            notes.append("A shard counts only its share of each tree. For the whole counts, list them all.")
        kept = sum(len(corner.kept_passes) for corner in self.corners)
        if kept < (passes := sum(corner.passes for corner in self.corners)) and not self.experiment.scored:
            notes.append(f"The test and the intervals use the {kept:,} passes kept singly, of {passes:,}.")
        return notes

    def __repr__(self) -> str:
        passes = sum(corner.passes for corner in self.corners)
        counts = f"runs={len(self.experiment.runs)} corners={len(self.corners)} passes={passes}"
        return f"<Comparison {counts}: {self.verdict.headline}>"

    def to_json(self) -> dict[str, Any]:
        """The object that `--format json` prints."""
        experiment, twins = self.experiment, self.verdict.twins
        findings = ("outcome", "differ", "p_value", "higher", "lower", "text")
        return {
            "format": JSON_FORMAT,
            "runs": [str(run.summary.run) for run in experiment.runs],
            "goal": experiment.settings.goal.name,
            "order": experiment.settings.order,
            "restart": experiment.pass_length,
            "threshold": self.threshold,
            "best_score": experiment.best_corner.best_score,
            "walk": experiment.compared and experiment.compared.number,
            "walks": [each.to_json() | self._scores(each.by_worth) for each in experiment.walks],
            "verdict": {name: getattr(self.verdict, name) for name in findings}
            | {"twins": twins and asdict(twins)},
            "ranking": self.ranking and self.ranking.to_json(),
            "notes": self.notes,
            "corners": list(map(self._corner_json, self.corners)),
        }

    def _scores(self, histogram: dict[int, int]) -> dict[str, Any]:
        return {"scores": {str(score): n for score, n in histogram.items()}} if self.experiment.scored else {}

    def _corner_json(self, corner: CornerTotals) -> dict[str, Any]:
        counts = ("passes", "placements", "backtracks", "solutions", "max_placed", "best_score")
        means = {
            "deep_arrivals_per_billion": self.arrivals_per_billion,
            "mean_max_placed": self.mean_max_placed,
            "mean_score": self.mean_score,
        }
        return {
            **{name: getattr(corner, name) for name in ("id", "exhausted", *counts)},
            "tiles": list(corner.tiles),
            **({} if corner.derived_from is None else {"derived_from": corner.derived_from}),
            **{name: json_interval(by_corner.get(corner.id)) for name, by_corner in means.items()},
            **self._scores(corner.by_score),
            "passes_by_max_placed": {str(placed): n for placed, n in corner.by_max_placed.items()},
            "placements_by_depth": list(corner.placements_by_depth),
        }


def compare_corners(
    runs: Run | Iterable[Run], *, walk: int | None = None, repeats: int = QUICK_REPEATS
) -> Comparison:
    """Merge run folders, live or finished, say whether their corner placements differ, and rank them.

    `walk` is the number of the kind of pass to compare. Each tree is sampled `repeats` times; 0 sizes none.
    Raises InputError unless the runs share puzzle, clues, goal, fill order and pass length.
    """
    if repeats != 0:
        repeats = whole("the repeats, if not 0,", FEWEST_REPEATS, 10**6)(repeats)
    given = [runs] if isinstance(runs, str | PathLike | RunRecord) else runs
    experiment = experiment_of([run if isinstance(run, RunRecord) else read_run(run) for run in given], walk)
    depth = threshold_depth(experiment)
    return Comparison(experiment, depth, judge(experiment, depth), repeats)
