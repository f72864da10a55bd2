"""A comparison and an estimate as HTML, for a notebook."""

from collections.abc import Iterable
from html import escape

from e2par.estimates.estimate import Estimate
from e2par.estimates.ranking import Ranking
from e2par.stats.compare import Comparison
from e2par.views.reports.estimate import closing, opening
from e2par.views.reports.ranking import Table, command_line, ranking_notes, ranking_table
from e2par.views.reports.stats_table import corner_table, heading, scores_table


def comparison_html(comparison: Comparison) -> str:
    ranking = comparison.ranking
    body = _ranked(ranking) if ranking else _table(scores_table(comparison) or corner_table(comparison))
    findings = _text([comparison.verdict.text, *comparison.notes])
    return f"<div>{_text([heading(comparison)])}{body}{findings}</div>"


def estimate_html(estimate: Estimate) -> str:
    ranking = estimate.ranking
    return (
        f"<div>{_text([*opening(estimate), *closing(estimate)])}{_ranked(ranking) if ranking else ''}</div>"
    )


def _ranked(ranking: Ranking) -> str:
    advice = f"<p><b>{_safe(ranking.advice)}</b> <code>{_safe(command_line(ranking))}</code></p>"
    return advice + _table(ranking_table(ranking)) + _text(ranking_notes(ranking))


def _text(sentences: Iterable[str]) -> str:
    return f"<p>{_safe(' '.join(sentences))}</p>"


def _table(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{_safe(cell)}</{tag}>' for cell in cells)}</tr>"

    header, rows = table
    body = "".join(row(cells, "td") for cells in rows)
    return f"<table><thead>{row(header, 'th')}</thead><tbody>{body}</tbody></table>"


def _safe(text: str) -> str:
    """A notebook would set what lies between two dollar signs of one node as mathematics."""
    return escape(text).replace("$", "<span>$</span>")
