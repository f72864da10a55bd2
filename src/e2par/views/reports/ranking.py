"""The ranking, as the cells and sentences that the terminal, the report and a notebook show."""

from pathlib import Path

from e2par.estimates.ranking import Observed, Place, Ranking
from e2par.views.text import aligned, paragraphs, shell_word
from e2par.views.units import count, significant

Table = tuple[list[str], list[list[str]]]  # headings, which may hold a line break, and rows


def table_of(rows: list[dict[str, str]]) -> Table:
    """Columns with nothing in them are left out."""
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    return header, [[row[name] for name in header] for row in rows]


def ranking_text(ranking: Ranking) -> str:
    return f"{aligned(*ranking_table(ranking))}\n\n{paragraphs([' '.join(ranking_notes(ranking))])}"


def advice_text(ranking: Ranking) -> str:
    """The command has a line to itself, which is never wrapped."""
    return paragraphs([ranking.advice]) + (f"\n  {command_line(ranking)}" if ranking.command else "")


def command_line(ranking: Ranking) -> str:
    """Only its third word, the run or the puzzle, can need quotes."""
    return " ".join(shell_word(Path(word)) if at == 2 else word for at, word in enumerate(ranking.command))


def ranking_table(ranking: Ranking) -> Table:
    places = ranking.places
    mixed = not all(place.exhausted for place in places)
    remarks = ["exhausted" if place.exhausted and mixed else "" for place in places]
    return table_of([_cells(p, ranking.observed) | {"": r} for p, r in zip(places, remarks, strict=True)])


def _cells(place: Place, observed: Observed) -> dict[str, str]:
    def seen_as(value: float, decimals: int) -> str:
        return f"{value:.{decimals}f}" if observed.decides else count(value)

    size, seen = place.size, place.observed
    tree = error = solutions = cost = ""
    if size:
        mean, _, high = size.placements
        tree = f"{mean:,.0f}" if size.exact else significant(mean, 2)
        error = "exact" if size.exact else f"{high / mean - 1:.{int(high / mean < 1.01)}%}"
        solutions = f"{size.solutions:,.0f}" if size.exact else significant(size.solutions)
        cost = significant(each.estimate, 2) if (each := size.placements_per_solution) else "-"
    return {
        "rank": f"{place.rank}{'=' if place.tied else ' '}",
        "id": str(place.id),
        "tree\nsize": tree,
        "+/-": error,
        "expected\nsolutions": solutions,
        "placements\nfor each": cost,
        observed.heading: seen_as(seen.estimate, 2) if seen else "",
        "95%\ninterval": f"{seen_as(seen.low, 1)}-{seen_as(seen.high, 1)}" if seen else "",
    }


def ranking_notes(ranking: Ranking) -> list[str]:
    sizes = [place.size for place in ranking.places if place.size]
    notes = []
    if ranking.observed.decides:
        notes.append("Ranked by score alone.")
    elif sizes:
        seen = ", and by deep arrivals where those differ" if ranking.observed.means else ""
        notes.append(f"Ranked by placements for each expected solution{seen}.")
    if ranking.observed.means:
        notes.append(ranking.observed.meaning)
    if any(place.tied for place in ranking.places):
        notes.append('Corners marked "=" share a rank: none is shown to be better than another.')
    if not all(size.exact for size in sizes):
        notes.append("+/- is the reach of a 95% interval for the tree, and so for the placements for each.")
        if any(size.sampled_as != size.id for size in sizes):
            notes.append("Twins, which only swap the two far corners, share one sample.")
        notes.append(
            "Theory expects as many solutions of every corner, with a share of the one that the puzzle was"
            " made from."
        )
        if not ranking.observed.decides and 0 < len(ranking.back) < len(ranking.places):
            notes.append("If larger trees hold more, the gain from small ones is less.")
            if sum(size.solutions for size in sizes if size.id in ranking.back) < 3:
                notes.append("So few are expected that the corners to back may hold none.")
    return notes
