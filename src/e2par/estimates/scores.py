"""How long a run will take to reach each score, from the passes that it has made and those that it plans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np

from e2par.engines import engine_named
from e2par.estimates.intervals import Interval
from e2par.estimates.pass_model import DRAWS, Array, PassModel
from e2par.puzzle.model import Puzzle, clues_json
from e2par.puzzle.records import records_to_aim_at
from e2par.puzzle.score import full_score
from e2par.runs.passes import Agenda, Gauge
from e2par.runs.summary import JSON_FORMAT, CornerSummary, Summary

FEWEST_PASSES = 3
PAST_THE_RECORD, PAST_THE_BEST = 3, 6  # points


class ScoreTime(NamedTuple):
    """Medians, each with a 90% interval for that median."""

    score: int
    cpu_seconds: Interval[float]
    seconds: Interval[float]  # by the clock
    extrapolated: bool  # no pass has scored as much, or it needs a wider one than any so far

    def to_json(self) -> dict[str, Any]:
        times = {name: getattr(self, name)._asdict() for name in ("cpu_seconds", "seconds")}
        rounded = {name: {key: float(f"{n:.3g}") for key, n in time.items()} for name, time in times.items()}
        return {"score": self.score, **rounded, "extrapolated": self.extrapolated}


@dataclass(frozen=True)
class ScoreEstimate:
    """For a new run with no time limit, on the workers and in the memory that the passes had."""

    puzzle: Puzzle
    seed: int
    agenda: Agenda
    gauges: dict[int, Gauge]  # by width
    best_score: int
    scores: tuple[ScoreTime, ...]

    def __repr__(self) -> str:
        return f"<ScoreEstimate scores={self.scores[0].score} to {self.scores[-1].score}>"

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {
            "format": JSON_FORMAT,
            "goal": "score",
            "clues": clues_json(self.puzzle),
            "seed": self.seed,
            "workers": self.agenda.workers,
            "widest": self.agenda.widths[-1],
            "best_score": self.best_score,
            "passes": [
                {"width": width, "passes": gauge.passes, "mean_score": round(gauge.mean_score, 2)}
                for width, gauge in self.gauges.items()
            ],
            "scores": [each.to_json() for each in self.scores],
        }


def from_the_start(survey: Summary) -> ScoreEstimate:
    ((engine, agenda),) = survey.agendas.items()
    gauges, best = gauges_of(survey.corners)[engine], survey.best_score
    scores = range(int(min(gauge.mean_score for gauge in gauges.values())), _highest(survey.puzzle, best) + 1)
    times = _times(PassModel(gauges), agenda, agenda.passes, 0, scores, best)
    return ScoreEstimate(survey.puzzle, survey.settings.seed, agenda, gauges, best, tuple(times))


def from_now(run: Summary, corners: Iterable[CornerSummary] = ()) -> tuple[ScoreTime, ...]:
    """For the scores above the best, if the run goes on as it has. Empty where it cannot be told.

    `corners` are in place of the run's own, where other runs add to them. The soonest engine counts.
    """
    corners = tuple(corners) or run.corners
    best, soonest = max(corner.worth for corner in corners), dict[int, ScoreTime]()
    for engine, gauges in gauges_of(corners).items() if run.shows("forecast") else ():
        if not (agenda := run.agendas.get(engine)) or sum(g.passes for g in gauges.values()) < FEWEST_PASSES:
            continue
        made = gauges.get(agenda.widths[0], Gauge()).passes
        begun = run.seconds - agenda.since if run.status == "running" else 0  # else those passes are lost
        scores = range(best + 1, _highest(run.puzzle, best) + 1)
        for time in _times(PassModel(gauges), agenda, agenda.passes - made, begun, scores, best):
            soonest[time.score] = min(time, soonest.get(time.score, time), key=lambda t: t.seconds.estimate)
    return tuple(soonest.values())


def gauges_of(corners: Iterable[CornerSummary]) -> dict[str, dict[int, Gauge]]:
    """By engine and width. The passes of an engine's older version say little of this one's."""
    gauges = defaultdict[str, dict[int, Gauge]](dict)
    for corner in corners:
        for walk, gauge in corner.gauges.items():
            if walk.width and walk.version == engine_named(walk.engine).version:
                gauges[walk.engine][walk.width] = gauge.plus(gauges[walk.engine].get(walk.width, Gauge()))
    return {engine: dict(sorted(by_width.items())) for engine, by_width in gauges.items()}


def _highest(puzzle: Puzzle, best: int) -> int:
    records = records_to_aim_at(puzzle)
    past = records[0].score + PAST_THE_RECORD if records else best + PAST_THE_BEST
    return min(max(past, best + PAST_THE_RECORD), full_score(puzzle))


def _times(
    model: PassModel, agenda: Agenda, first_passes: int, begun: float, scores: range, best: int
) -> Iterator[ScoreTime]:
    """The workers make passes in rounds, one each. The first round has been going for `begun` seconds."""
    widths, workers, draws = np.array(agenda.widths, float), agenda.workers, np.arange(DRAWS)
    rounds = np.ceil(np.array([max(first_passes, 1), *[agenda.passes] * (len(widths) - 1)]) / workers)
    clock, cpu = model.cost(widths, cpu=False), workers * model.cost(widths, cpu=True)
    spent = np.minimum(begun / clock[:, 0], 0.9)  # of the first round

    def before(each: Array) -> Array:
        """The sum over the rounds of all earlier widths."""
        return np.cumsum(np.insert((each * rounds)[:, :-1], 0, 0, axis=1), axis=1)

    for score in scores:
        hazard = workers * model.hazard(widths, score)
        lacking = log(2) - before(hazard)  # the median is where the hazards add up to log 2
        at = (lacking > 0).sum(axis=1) - 1
        more = np.ceil(lacking[draws, at] / hazard[draws, at])
        cpu_seconds, seconds = (
            _interval(before(cost)[draws, at] + more * cost[draws, at] - spent * cost[:, 0])
            for cost in (cpu, clock)
        )
        yield ScoreTime(
            score, cpu_seconds, seconds, bool(score > best or np.median(widths[at]) > model.widest)
        )


def _interval(draws: Array) -> Interval[float]:
    """The draws go up in steps, as widths do. A geometric mean lies between two that are in doubt."""
    low, high = np.quantile(draws, [0.05, 0.95]).tolist()
    return Interval(min(max(float(np.exp(np.log(draws).mean())), low), high), low, high)
