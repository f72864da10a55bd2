"""Results as HTML, for a notebook. It needs no style sheet."""

from collections.abc import Iterable
from html import escape

from e2par.estimates.estimate import Estimate
from e2par.estimates.ranking import Ranking
from e2par.estimates.scores import ScoreEstimate
from e2par.runs.summary import Summary
from e2par.stats.compare import Comparison
from e2par.views.boards.svg import run_svg
from e2par.views.clues import clues_in_doubt
from e2par.views.reports import score_forecast
from e2par.views.reports.estimate import closing, opening
from e2par.views.reports.ranking import command_line, ranking_notes, ranking_table
from e2par.views.reports.stats_table import corner_table, heading, scores_table
from e2par.views.reports.summary import corner_columns, suspects, totals, verdict
from e2par.views.text import plain

_LEFT, _RIGHT = (f' style="text-align:{side};padding:1px 8px"' for side in ("left", "right"))


def summary_html(summary: Summary) -> str:
    """The verdict and the totals, and then the best board beside the corners."""
    facts = [map(plain, entry) for entry in (*totals(summary), ("Run folder", str(summary.run))) if entry[1]]
    columns = corner_columns(summary)
    table = _table(columns, zip(*columns.values(), strict=True), _RIGHT) if columns else ""
    return (
        f"<div><p><b>{escape(verdict(summary))}</b></p>"
        f"{_lines(suspects(summary))}"
        f"<table>{''.join(_row(entry, 'td', _LEFT) for entry in facts)}</table>"
        '<div style="display:flex;flex-wrap:wrap;align-items:flex-start;gap:16px;margin-top:12px">'
        f"<div>{run_svg(summary)}</div>{table}</div></div>"
    )


def comparison_html(comparison: Comparison) -> str:
    ranking = comparison.ranking
    body = _ranked(ranking) if ranking else _table(*(scores_table(comparison) or corner_table(comparison)))
    findings = _text([comparison.verdict.text, *comparison.notes])
    clues = _lines(clues_in_doubt(comparison.experiment.puzzle, comparison.corners))
    return f"<div>{_text([heading(comparison)])}{body}{findings}{clues}</div>"


def estimate_html(estimate: Estimate) -> str:
    ranked = _ranked(estimate.ranking) if estimate.ranking else ""
    return f"<div>{_text([*opening(estimate), *closing(estimate)])}{ranked}</div>"


def score_estimate_html(estimate: ScoreEstimate) -> str:
    before, after = (_text(part(estimate)) for part in (score_forecast.opening, score_forecast.closing))
    return f"<div>{before}{_table(*score_forecast.estimate_table(estimate))}{after}</div>"


def _ranked(ranking: Ranking) -> str:
    advice = f"<p><b>{_safe(ranking.advice)}</b> <code>{_safe(command_line(ranking))}</code></p>"
    return advice + _table(*ranking_table(ranking)) + _text(ranking_notes(ranking))


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"<div>{escape(line)}</div>" for line in lines)


def _text(sentences: Iterable[str]) -> str:
    return f"<p>{_safe(' '.join(sentences))}</p>"


def _row(cells: Iterable[str], tag: str, style: str) -> str:
    return f"<tr>{''.join(f'<{tag}{style}>{_safe(cell)}</{tag}>' for cell in cells)}</tr>"


def _table(header: Iterable[str], rows: Iterable[Iterable[str]], style: str = "") -> str:
    body = "".join(_row(cells, "td", style) for cells in rows)
    return f"<table><thead>{_row(header, 'th', style)}</thead><tbody>{body}</tbody></table>"


def _safe(text: str) -> str:
    """A notebook would set what lies between two dollar signs of one node as mathematics."""
    return escape(text).replace("$", "<span>$</span>")
