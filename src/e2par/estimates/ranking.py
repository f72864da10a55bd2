"""Which corner to back: one ranking for `estimate`, `stats` and the report.

A corner outdoes another if one measure shows it to be better, and the other does not show it to be worse. The
measures are the placements for each expected solution, and what passes were seen to do. The first rank is
shared by all that nothing outdoes, the next by all that only those outdo, and so on.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby, permutations
from typing import Any, NamedTuple

from e2par.estimates.intervals import Interval, json_interval, json_number
from e2par.estimates.significance import Measured, all_alike, shown_above
from e2par.estimates.sizes import CornerEstimate

Pairs = frozenset[tuple[int, int]]  # of corner ids, the better first


@dataclass(frozen=True)
class Observed:
    """What passes showed: each corner's mean, where more is better."""

    name: str = ""  # its key in JSON
    heading: str = ""
    meaning: str = ""
    means: Mapping[int, Interval[float]] = field(default_factory=dict)
    better: Pairs = frozenset()
    decides: bool = False  # it is what the run is for, so tree sizes do not count


class Place(NamedTuple):
    rank: int  # 1 more than the number of corners in higher ranks
    tied: bool
    id: int
    tiles: tuple[int, ...]
    size: CornerEstimate | None
    observed: Interval[float] | None
    exhausted: bool


@dataclass(frozen=True)
class Ranking:
    places: tuple[Place, ...]
    observed: Observed
    back: tuple[int, ...]  # the corners to search next
    advice: str
    command: tuple[str, ...] = ()  # the words that act on the advice

    def to_json(self) -> dict[str, Any]:
        def row(place: Place) -> dict[str, Any]:
            size = place.size
            return {
                **{name: getattr(place, name) for name in ("rank", "tied", "id", "exhausted")},
                "tiles": list(place.tiles),
                "tree_placements": size and json_interval(size.placements),
                "expected_solutions": size and json_number(size.solutions),
                "placements_per_solution": size and json_interval(size.placements_per_solution),
                "exact": bool(size and size.exact),
                **({self.observed.name: json_interval(place.observed)} if self.observed.name else {}),
            }

        return {
            "back": list(self.back),
            "advice": self.advice,
            "command": list(self.command) or None,
            "corners": list(map(row, self.places)),
        }


def rank(
    tiles: Mapping[int, tuple[int, ...]],
    estimates: Iterable[CornerEstimate],
    observed: Observed,
    exhausted: Container[int] = (),
) -> Ranking:
    """`tiles` is by corner id. Exhausted corners come last, since nothing is left of them to back."""
    sizes = {size.id: size for size in estimates}
    cheaper = frozenset[tuple[int, int]]() if observed.decides else _cheaper(sizes)
    # Nothing that passes show can add to an exact count of solutions.
    counted = {corner for corner, size in sizes.items() if size.exact and not observed.decides}
    shown = cheaper | {pair for pair in observed.better if counted.isdisjoint(pair)}
    outdoes = {(one, other) for one, other in shown if (other, one) not in shown}

    def promise(corner: int) -> tuple[Decimal, float]:
        cost = _cost(sizes[corner]) if sizes and not observed.decides else Decimal(0)
        return cost, -observed.means[corner].estimate if corner in observed.means else 0.0

    ranks: list[list[int]] = []
    for _, group in groupby(sorted(tiles, key=exhausted.__contains__), key=exhausted.__contains__):
        left = sorted(group, key=promise)
        while left:
            ranks.append([c for c in left if not any((rival, c) in outdoes for rival in left)] or left)
            left = [corner for corner in left if corner not in ranks[-1]]
    places: list[Place] = []
    for shared in ranks:
        first, tied = len(places) + 1, len(shared) > 1
        places += (
            Place(first, tied, c, tiles[c], sizes.get(c), observed.means.get(c), c in exhausted)
            for c in shared
        )
    candidates = [place for place in places if not place.exhausted]
    back = tuple(sorted(place.id for place in candidates if place.rank == 1))
    return Ranking(tuple(places), observed, back, _advice(candidates, back, observed, cheaper))


def _cost(size: CornerEstimate) -> Decimal:
    cost = size.placements_per_solution
    return cost.estimate if cost else Decimal("Infinity")


def _cheaper(sizes: Mapping[int, CornerEstimate]) -> Pairs:
    """Twins that share a sample are one measurement, so they always tie."""
    odds = {
        size.sampled_as: Measured(
            -float(cost.estimate.ln()), float((cost.high / cost.estimate).ln() / 2) ** 2
        )
        for size in sizes.values()
        if (cost := size.placements_per_solution) and cost.estimate
    }
    above = frozenset() if all_alike(odds) else shown_above(odds)
    return frozenset(
        (one.id, other.id)
        for one, other in permutations(sizes.values(), 2)
        if (one.sampled_as, other.sampled_as) in above or (one.solutions and not other.solutions)
    )


def _advice(candidates: Sequence[Place], back: Sequence[int], observed: Observed, cheaper: Pairs) -> str:
    if not candidates:
        return "Every corner is exhausted, so nothing is left to search."
    if not observed.decides and all(place.size and not place.size.solutions for place in candidates):
        return "No corner that is left holds a solution."
    if len(candidates) == 1:
        return f"Only corner {back[0]} is left, so go on with it."
    if len(back) == len(candidates):
        return "No corner is shown to be better than another, so search them all."
    best, rest = candidates[: len(back)], candidates[len(back) :]
    names = f"corner{'s' * (len(back) > 1)} {ranges(back)}"
    if observed.decides:
        ours, theirs = ([p.observed.estimate for p in side if p.observed] for side in (best, rest))
        lead = sum(ours) / len(ours) - sum(theirs) / len(theirs)
        return f"Back {names}, where a pass has scored {lead:.2g} more than in the rest, on average."
    if not any((one.id, other.id) in cheaper for one in best for other in rest):
        return f"Back {names}, where passes go deep more often than in the rest."
    gain = _solutions_per_placement(best) / _solutions_per_placement(candidates)
    return (
        f"Back {names}, with the least tree for each expected solution: equal work there should find up to"
        f" {gain:.{3 if gain < 1.1 else 2}g} times as many as an even sweep."
    )


def _solutions_per_placement(places: Sequence[Place]) -> Decimal:
    sizes = [place.size for place in places if place.size]
    placements = sum(size.placements.estimate for size in sizes)
    return sum((size.solutions for size in sizes), Decimal(0)) / max(placements, 1)


def ranges(ids: Iterable[int]) -> str:
    """As `--corners` reads them: 1,5-8."""
    runs = (
        [n for _, n in run] for _, run in groupby(enumerate(sorted(ids)), key=lambda pair: pair[1] - pair[0])
    )
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)
