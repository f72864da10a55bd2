"""A run's summary as HTML, for a notebook."""

from collections.abc import Iterable
from html import escape

from e2par.runs.summary import Summary
from e2par.views.boards.svg import run_svg
from e2par.views.reports.summary import corner_columns, suspects, totals, verdict
from e2par.views.text import plain


def _row(cells: Iterable[str], align: str, tag: str = "td") -> str:
    # A notebook would set the text between two dollar signs as mathematics, were they not in separate nodes.
    texts = (escape(plain(cell)).replace("$", "<span>$</span>") for cell in cells)
    start = f'<{tag} style="text-align:{align};padding:1px 8px">'
    return f"<tr>{''.join(f'{start}{text}</{tag}>' for text in texts)}</tr>"


def summary_html(summary: Summary) -> str:
    """The verdict and the totals, and then the best board beside the corners. It needs no style sheet."""
    facts = [entry for entry in (*totals(summary), ("Run folder", str(summary.run))) if entry[1]]
    table = ""
    if columns := corner_columns(summary):
        rows = "".join(_row(cells, "right") for cells in zip(*columns.values(), strict=True))
        table = f"<table><thead>{_row(columns, 'right', 'th')}</thead><tbody>{rows}</tbody></table>"
    return (
        f"<div><p><b>{escape(verdict(summary))}</b></p>"
        f"{''.join(f'<div>{escape(line)}</div>' for line in suspects(summary))}"
        f"<table>{''.join(_row(entry, 'left') for entry in facts)}</table>"
        '<div style="display:flex;flex-wrap:wrap;align-items:flex-start;gap:16px;margin-top:12px">'
        f"<div>{run_svg(summary)}</div>{table}</div></div>"
    )
