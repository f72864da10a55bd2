"""Per-corner statistics of one or more runs."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import Any

from e2par.estimates.intervals import bootstrap_mean, json_interval
from e2par.estimates.ranking import Observed, Ranking
from e2par.estimates.scores import ScoreTime, from_now
from e2par.estimates.sizes import FEWEST_REPEATS, QUICK_REPEATS
from e2par.folder.reading import read_run
from e2par.runs.summary import JSON_FORMAT, RunRecord
from e2par.search.options import whole
from e2par.stats.advice import ranking_of
from e2par.stats.experiment import CornerTotals, Experiment, experiment_of
from e2par.stats.measures import MEASURES, Means, Measure
from e2par.stats.verdict import Verdict, judge
from e2par.stats.walks import MIN_PASSES

Run = str | PathLike[str] | RunRecord


@dataclass(frozen=True)
class Comparison:
    """What takes a while is worked out when it is first asked for."""

    experiment: Experiment
    measure: Measure
    verdict: Verdict
    repeats: int  # of the sample of each tree

    @property
    def corners(self) -> tuple[CornerTotals, ...]:
        return self.experiment.corners

    @property
    def threshold(self) -> int | None:
        """The tiles on the board, clues included, after a deep arrival."""
        return None if self.measure.depth is None else self.experiment.placed_at(self.measure.depth)

    def means(self, key: str) -> Means:
        """JSON and CSV have the fields of every measure, and fill those of the run's own."""
        return self.measure.means if key == self.measure.key else {}

    def by_max_placed(self, corner: CornerTotals) -> dict[int, int]:
        return corner.by_worth if self.measure.tally == "passes_by_max_placed" else {}

    @cached_property
    def mean_max_placed(self) -> Means:
        ready = [corner for corner in self.corners if len(corner.kept_passes) >= MIN_PASSES]
        return {c.id: bootstrap_mean([one.max_placed for one in c.kept_passes]) for c in ready}

    @cached_property
    def ranking(self) -> Ranking | None:
        own = self.measure
        observed = Observed(
            own.key, own.mean_column, own.meaning, own.means, self.verdict.better, own.decides
        )
        return ranking_of(self.experiment, self.verdict, observed, self.repeats)

    @cached_property
    def forecast(self) -> tuple[ScoreTime, ...]:
        """From the passes of all the runs, for the first to go on."""
        return from_now(self.experiment.runs[0].summary, self.corners)

    @property
    def walk_note(self) -> str:
        compared, walks = self.experiment.compared, self.experiment.walks
        if not compared or len(walks) < 2 or not self.measure.lists_corners:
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
        if (
            kept < (passes := sum(corner.passes for corner in self.corners))
            and "per pass" in self.measure.parts
        ):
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
            "walks": [
                each.to_json() | (self._tally(each.by_worth) if "walks" in self.measure.parts else {})
                for each in experiment.walks
            ],
            "verdict": {name: getattr(self.verdict, name) for name in findings}
            | {"twins": twins and asdict(twins)},
            "ranking": self.ranking and self.ranking.to_json(),
            "forecast": [time.to_json() for time in self.forecast],
            "notes": self.notes,
            "corners": list(map(self._corner_json, self.corners)),
        }

    def _tally(self, histogram: dict[int, int]) -> dict[str, Any]:
        return {self.measure.tally: {str(worth): n for worth, n in histogram.items()}}

    def _corner_json(self, corner: CornerTotals) -> dict[str, Any]:
        counts = ("passes", "placements", "backtracks", "solutions", "max_placed", "best_score")
        means = {
            "deep_arrivals_per_billion": self.means("deep_arrivals_per_billion"),
            "mean_max_placed": self.mean_max_placed,
            "mean_score": self.means("mean_score"),
        }
        return {
            **{name: getattr(corner, name) for name in ("id", "exhausted", *counts)},
            "tiles": list(corner.tiles),
            **({} if corner.derived_from is None else {"derived_from": corner.derived_from}),
            **{name: json_interval(by_corner.get(corner.id)) for name, by_corner in means.items()},
            **(tally := self._tally(corner.by_worth)),
            "passes_by_max_placed": tally.get("passes_by_max_placed", {}),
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
    measure = MEASURES[experiment.settings.method.measure](experiment)
    return Comparison(experiment, measure, judge(measure), repeats)
