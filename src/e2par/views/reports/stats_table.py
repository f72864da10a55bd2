"""Per-corner statistics as text."""

from e2par.puzzle.score import full_score
from e2par.runs.summary import RunRecord
from e2par.stats.compare import Comparison, compare_corners
from e2par.stats.experiment import CornerTotals, quantile
from e2par.stats.means import mean_of
from e2par.stats.verdict import Verdict
from e2par.views.clues import clues_in_doubt
from e2par.views.reports.ranking import Table, advice_text, ranking_text, table_of
from e2par.views.reports.score_forecast import from_now_note, times_table
from e2par.views.text import aligned, many, paragraphs, plain, shell_word
from e2par.views.units import count

_HYPHENATED = {"placements": "place-\nments", "backtracks": "back-\ntracks", "solutions": "solu-\ntions"}


def short_form(record: RunRecord) -> str:
    """What ends a sweep, or "" where there is nothing to compare. It samples no tree."""
    comparison = compare_corners(record, repeats=0)
    verdict, alone = comparison.verdict, comparison.measure.decides
    if verdict.outcome in ("one tree", "no passes"):
        return ""
    lines = [paragraphs([verdict.headline, " ".join([*verdict.details, comparison.walk_note])])]
    # A ranking that the measure does not decide alone needs the sizes of the trees.
    if alone and verdict.differ and comparison.ranking:
        lines.append(advice_text(comparison.ranking))
    elif record.summary.status != "solved":
        run = shell_word(record.summary.run)
        lines.append(f"To rank them{'' if alone else ', by tree size too'}: e2par stats {run}")
    return "\n".join(lines)


def stats_table(comparison: Comparison, width: int) -> str:
    """What to do comes last, where it stays on the screen."""
    header, rows = corner_table(comparison)
    table = aligned(header, rows)
    if max(map(len, table.splitlines())) > width:
        table = aligned([_HYPHENATED.get(name, name) for name in header], rows)
    legend, ranking = " ".join([*column_notes(comparison), *comparison.notes]), comparison.ranking
    blocks = [paragraphs([heading(comparison)])]
    if comparison.measure.lists_corners:
        blocks += table, paragraphs([legend])
    if scores := scores_table(comparison):
        blocks.append(aligned(*scores, left=("kind",)))
    if times := comparison.forecast:
        note = from_now_note(comparison.experiment.runs[0].summary)
        blocks += paragraphs([note]), aligned(*times_table(comparison.experiment.puzzle, times))
    blocks += [ranking_text(ranking) if ranking else "", _in_words(comparison.verdict)]
    blocks.append("\n".join(clues_in_doubt(comparison.experiment.puzzle, comparison.corners)))
    return "\n\n".join(filter(None, [*blocks, advice_text(ranking) if ranking else ""]))


def _in_words(verdict: Verdict) -> str:
    return paragraphs([verdict.headline, " ".join(verdict.details)])


def heading(comparison: Comparison) -> str:
    experiment = comparison.experiment
    source = (
        plain(experiment.runs[0].summary.run) if len(experiment.runs) == 1 else f"{len(experiment.runs)} runs"
    )
    facts = [f"{experiment.puzzle.columns}x{experiment.puzzle.rows}"]
    facts += [f"order {plain(experiment.settings.order)}"] * ("order" in experiment.settings.method.options)
    facts.append(f"{count(sum(corner.placements for corner in experiment.corners))} placements")
    if experiment.settings.in_passes:
        finished = sum(each.passes for each in experiment.walks)
        length = (
            f" of {count(experiment.pass_length)}"
            if experiment.pass_length and len(experiment.walks) < 2
            else ""
        )
        facts.append(f"{finished:,} finished pass{'es' * (finished != 1)}{length}")
    solutions = sum(corner.solutions for corner in experiment.corners)
    if experiment.shows("best_score"):
        best = experiment.best_corner.worth
        facts.append(
            f"best score {best} of {full_score(experiment.puzzle)}" if best >= 0 else "no full board"
        )
    if solutions or experiment.shows("solutions"):
        facts.append(many(solutions, "solution"))
    return f"{source}: {', '.join(facts)}."


def scores_table(comparison: Comparison) -> Table | None:
    """The scores so far, a row for each walk."""
    if not ("walks" in comparison.measure.parts and comparison.experiment.walks):
        return None
    return table_of(
        [
            {
                "walk": str(each.number),
                "kind": each.name,
                "passes": f"{each.passes:,}",
                "lowest": str(min(each.by_worth)),
                "mean score": f"{mean_of(each.by_worth):.2f}",
                "highest": str(max(each.by_worth)),
            }
            for each in comparison.experiment.walks
        ]
    )


def corner_table(comparison: Comparison) -> Table:
    """What was counted."""
    return table_of([_cells(comparison, corner) for corner in comparison.corners])


def _cells(comparison: Comparison, corner: CornerTotals) -> dict[str, str]:
    def total(n: int) -> str:
        return f"{n:,}" if corner.exhausted else count(n)

    verdict, shows, worths = comparison.verdict, comparison.experiment.shows, corner.by_worth
    spread = f"{min(worths)}/{quantile(worths, 0.5)}/" if worths else ""
    standing = "high" if corner.id in verdict.higher else "low" if corner.id in verdict.lower else ""
    return {
        "id": str(corner.id),
        "tiles": ",".join(map(str, corner.tiles)),
        "passes": f"{corner.passes:,}" if comparison.experiment.settings.in_passes else "",
        "placements": total(corner.placements),
        "backtracks": total(corner.backtracks) if shows("backtracks") else "",
        "solutions": f"{corner.solutions:,}" if shows("solutions") else "",
        comparison.measure.column: f"{spread}{corner.worth}" if corner.worth >= 0 else "",
        "": _remark(corner) or standing,
    }


def _remark(corner: CornerTotals) -> str:
    if corner.derived_from is not None:
        return f"derived from {corner.derived_from}"
    return "exhausted" if corner.exhausted else ""


def column_notes(comparison: Comparison) -> list[str]:
    notes = []
    if comparison.experiment.settings.by_corner:
        notes.append("Tiles: top left, top right, bottom left, bottom right.")
    if any(corner.passes for corner in comparison.corners):
        column = comparison.measure.column.replace("\n", " ").capitalize()
        notes.append(f"{column}: the lowest and the median pass, and the best board.")
    return notes
