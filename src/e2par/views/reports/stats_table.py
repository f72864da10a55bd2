"""Per-corner statistics as text."""

from e2par.estimates.intervals import Interval
from e2par.runs.summary import RunRecord
from e2par.stats.compare import Comparison
from e2par.stats.merge import PooledCorner, merge
from e2par.stats.verdict import Verdict, judge, threshold_depth
from e2par.views.text import aligned, many, paragraphs, plain
from e2par.views.units import count

_HYPHENATED = {"placements": "place-\nments", "backtracks": "back-\ntracks", "solutions": "solu-\ntions"}


def short_form(record: RunRecord) -> str:
    """The verdict that ends a sweep, or "" where there is nothing to compare."""
    pool = merge([record])
    verdict = judge(pool, threshold_depth(pool))
    if verdict.outcome in ("one tree", "no passes", "unequal passes"):
        return ""
    return _in_words(verdict)


def stats_table(comparison: Comparison, width: int) -> str:
    header, rows = corner_table(comparison)
    table = aligned(header, rows)
    if max(map(len, table.splitlines())) > width:
        table = aligned([_HYPHENATED.get(name, name) for name in header], rows)
    legend = " ".join([*column_notes(comparison), *comparison.notes])
    blocks = paragraphs([heading(comparison)]), table, paragraphs([legend]), _in_words(comparison.verdict)
    return "\n\n".join(filter(None, blocks))


def _in_words(verdict: Verdict) -> str:
    return paragraphs([verdict.headline, " ".join(verdict.details)])


def heading(comparison: Comparison) -> str:
    pool = comparison.pool
    source = plain(pool.runs[0].summary.run) if len(pool.runs) == 1 else f"{len(pool.runs)} runs"
    placements = count(sum(corner.placements for corner in pool.corners))
    solutions = sum(corner.solutions for corner in pool.corners)
    finished = sum(corner.passes for corner in pool.corners)
    passes = f", {finished:,} finished pass{'es' * (finished != 1)}" if pool.settings.restart else ""
    length = f" of {count(pool.pass_length)}" if pool.pass_length else ""
    return (
        f"{source}: {pool.puzzle.columns}x{pool.puzzle.rows}, order {plain(pool.settings.order)},"
        f" {placements} placements{passes}{length}, {many(solutions, 'solution')}."
    )


def corner_table(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Headings, which may hold a line break, and rows. Columns with nothing in them are left out."""
    rows = [_cells(comparison, corner) for corner in comparison.corners]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    return header, [[row[name] for name in header] for row in rows]


def _cells(comparison: Comparison, corner: PooledCorner) -> dict[str, str]:
    def total(n: int) -> str:
        return f"{n:,}" if corner.exhausted else count(n)

    rate, verdict = comparison.arrivals_per_billion.get(corner.id), comparison.verdict
    standing = "high " if corner.id in verdict.higher else "low " if corner.id in verdict.lower else ""
    spread = f"{corner.max_placed_at(0)}/{corner.max_placed_at(0.5)}/" if corner.passes else ""
    return {
        "id": str(corner.id),
        "tiles": ",".join(map(str, corner.tiles)),
        "passes": f"{corner.passes:,}" if comparison.pool.settings.restart else "",
        "placements": total(corner.placements),
        "backtracks": total(corner.backtracks),
        "solutions": f"{corner.solutions:,}",
        "max\nplaced": f"{spread}{corner.max_placed}",
        "deep\narrivals": standing + count(rate.estimate) if rate else "",
        "95%\ninterval": _bounds(rate) if rate else "",
        "": _remark(corner),
    }


def _bounds(interval: Interval[float]) -> str:
    return f"{count(interval.low)}-{count(interval.high)}"


def _remark(corner: PooledCorner) -> str:
    if corner.derived_from is not None:
        return f"derived from {corner.derived_from}"
    return "exhausted" if corner.exhausted else ""


def column_notes(comparison: Comparison) -> list[str]:
    notes = []
    if comparison.pool.settings.by_corner:
        notes.append("Tiles: top left, top right, bottom left, bottom right.")
    if any(corner.passes for corner in comparison.corners):
        notes.append("Max placed: the lowest and the median pass, and the best board.")
    if comparison.arrivals_per_billion:
        notes.append(f"Deep arrivals: boards of {comparison.threshold} tiles, per billion placements.")
    return notes
