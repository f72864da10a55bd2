"""The time to each score, as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from e2par.puzzle.model import Puzzle
from e2par.puzzle.records import records_to_aim_at
from e2par.runs.summary import Summary
from e2par.views.records import record_text
from e2par.views.text import aligned, many, paragraphs, plain
from e2par.views.units import roughly

if TYPE_CHECKING:  # it needs numpy, which only a forecast should wait for
    from e2par.estimates.intervals import Interval
    from e2par.estimates.scores import ScoreEstimate, ScoreTime

Table = tuple[list[str], list[list[str]]]

ODDS = "Each time is a median: half of all runs take longer. The range is a 90% interval for that median."


def next_scores(run: Summary) -> "Sequence[ScoreTime]":
    if not (run.shows("forecast") and run.agendas):
        return ()
    from e2par.estimates.scores import from_now

    return from_now(run)


def next_scores_text(times: "Sequence[ScoreTime]") -> str:
    """Such as "465 expected in about 3 h (1 h to 9 h), 466 in 2 days; extrapolated"."""
    if not times:
        return ""
    first, *others = times[:2]
    parts = [f"{first.score} expected in about {roughly(first.seconds.estimate)} ({_range(first.seconds)})"]
    parts += [f"{other.score} in {roughly(other.seconds.estimate)}" for other in others]
    return ", ".join(parts) + "; extrapolated" * first.extrapolated


def times_table(puzzle: Puzzle, times: "Sequence[ScoreTime]") -> Table:
    records = {record.score for record in records_to_aim_at(puzzle)}

    def row(time: "ScoreTime") -> list[str]:
        remarks = ["extrapolated"] * time.extrapolated + ["the record"] * (time.score in records)
        spans = roughly(time.seconds.estimate), _range(time.seconds), roughly(time.cpu_seconds.estimate)
        return [str(time.score), *spans, ", ".join(remarks)]

    return ["score", "time", "range", "CPU time", ""], list(map(row, times))


def from_now_note(run: Summary) -> str:
    workers = many(sum(agenda.workers for agenda in run.agendas.values()), "worker")
    return f"Forecast from these passes, if the search goes on as it has, on {workers}. {ODDS}"


def estimate_text(estimate: "ScoreEstimate") -> str:
    table = aligned(*estimate_table(estimate))
    return "\n\n".join([paragraphs(opening(estimate)), table, paragraphs(closing(estimate))])


def estimate_table(estimate: "ScoreEstimate") -> Table:
    """Of the scores that come at once, only the highest is worth a row."""
    at_once = sum(time.seconds.estimate < 1 for time in estimate.scores)
    return times_table(estimate.puzzle, estimate.scores[max(at_once - 1, 0) :])


def opening(estimate: "ScoreEstimate") -> list[str]:
    puzzle, gauges, agenda = estimate.puzzle, estimate.gauges, estimate.agenda
    passes = sum(gauge.passes for gauge in gauges.values())
    clues, workers = many(len(puzzle.clues), "clue", zero="no"), many(agenda.workers, "worker")
    return [
        f"{plain(puzzle.name)}: {puzzle.columns}x{puzzle.rows}, {clues}.",
        f"{passes:,} pass{'es' * (passes != 1)} of width up to {max(gauges):,} reached {estimate.best_score}."
        f" The memory caps the width at {agenda.widths[-1]:,}."
        f" On {workers}, `solve --goal score --target N` should take:",
    ]


def closing(estimate: "ScoreEstimate") -> list[str]:
    return [
        ODDS,
        "Extrapolated: no pass here scored as much, or was as wide as that needs. Trust each such row less "
        "than the one above. A longer --time makes them surer.",
        *(f"Marked: {record_text(record)}." for record in records_to_aim_at(estimate.puzzle)),
    ]


def _range(time: "Interval[float]") -> str:
    return f"{roughly(time.low)} to {roughly(time.high)}"
