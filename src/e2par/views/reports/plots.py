"""The report's plots. Each is None where the runs hold nothing to draw."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from e2par.puzzle.records import RECORDS, records_to_aim_at
from e2par.stats.compare import Comparison
from e2par.stats.experiment import quantile
from e2par.views.units import DAY, HOUR, MINUTE, YEAR, count

_BLUE, _RED, _GREY = "#2166ac", "#b2182b", "#555555"
_RATE_POINTS = 300
_WALKS_SHOWN = 12  # the widest
_LATEST = 1000 * YEAR  # of CPU time: any later forecast would only squeeze the rest
_EARLIEST = 0.01  # seconds; a log scale has no 0
_TIMES = {
    length * n: f"{n:g} {unit}"
    for unit, length, steps in (
        ("s", 1, (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)),
        ("min", MINUTE, (2, 10)),
        ("h", HOUR, (1, 6)),
        ("d", DAY, (1, 7, 30)),
        ("y", YEAR, (1, 10, 100, 1000)),
    )
    for n in steps
}


def odds(comparison: Comparison) -> Figure | None:
    """On a scale of the best, which a float can hold."""
    ranking = comparison.ranking
    places = ranking.places if ranking else ()
    costs = {p: cost for p in places if p.size and (cost := p.size.placements_per_solution) and cost.estimate}
    if len(costs) < 2:
        return None
    figure, axes = _plot("corner placement, in the order of the ranking", "as a multiple of the fewest")
    fewest = min(cost.estimate for cost in costs.values())
    for x, (place, cost) in enumerate(costs.items()):
        mean, low, high = (float(n / fewest) for n in cost)
        colour = _RED if ranking and place.id in ranking.back else _GREY
        axes.vlines(x, low, high, color=colour)
        axes.plot(x, mean, "o", color=colour)
    _label_corners(axes, [place.id for place in costs])
    axes.set_ylim(0)
    return figure


def intervals(comparison: Comparison) -> Figure | None:
    rates = comparison.measure.means
    if not rates:
        return None
    figure, axes = _means(comparison, "deep arrivals per billion placements")
    # One lucky pass can stretch an interval until it flattens all the others.
    top = min(max(rate.high for rate in rates.values()), 2.5 * max(rate.estimate for rate in rates.values()))
    axes.set_ylim(0, 1.05 * top or 1)
    return figure


def mean_scores(comparison: Comparison) -> Figure | None:
    if len(comparison.measure.means) < 2:
        return None
    figure, axes = _means(comparison, "mean score of a pass")
    axes.yaxis.set_major_formatter("{x:g}")
    return figure


def _means(comparison: Comparison, label: str) -> tuple[Figure, Axes]:
    figure, axes = _plot("corner placement", label)
    verdict, means = comparison.verdict, comparison.measure.means
    first_twin = {other: one for one, other in (verdict.twins.pairs if verdict.twins else ())}
    corners = sorted(means, key=lambda corner: first_twin.get(corner, corner))
    styles = dict.fromkeys(verdict.higher, ("^", _RED)) | dict.fromkeys(verdict.lower, ("v", _BLUE))
    for x, corner in enumerate(corners):
        marker, colour = styles.get(corner, ("o", _GREY))
        axes.vlines(x, means[corner].low, means[corner].high, color=colour)
        axes.plot(x, means[corner].estimate, marker, color=colour)
        if corner in first_twin:
            axes.axvspan(x - 1.35, x + 0.35, color="#f0f3f7", zorder=0)
    axes.axhline(fmean(mean.estimate for mean in means.values()), color=_GREY, linestyle="--", linewidth=0.8)
    _label_corners(axes, corners)
    return figure, axes


def _label_corners(axes: Axes, corners: list[int]) -> None:
    axes.set_xticks(range(len(corners)), list(map(str, corners)))
    axes.set_xlim(-0.7, len(corners) - 0.3)


def score_against_time(comparison: Comparison) -> Figure | None:
    summaries = {n: run.summary for n, run in enumerate(comparison.experiment.runs, 1) if run.summary.records}
    if not summaries:
        return None
    figure, axes = _plot("CPU time", "best score so far", height=4.2)
    for number, summary in summaries.items():
        cpus = summary.cpu_seconds / max(summary.seconds, _EARLIEST)
        times = [max(cpus * record.seconds, _EARLIEST) for record in summary.records]
        scores = [record.worth for record in summary.records]
        end = max(summary.cpu_seconds, times[-1])
        (line,) = axes.step([*times, end], [*scores, scores[-1]], "o-", where="post", label=f"run {number}")
        line.set_markevery(slice(0, -1))
    spent = sum(summary.cpu_seconds for summary in summaries.values())
    for time in comparison.forecast:
        if (total := np.add(time.cpu_seconds, spent))[0] < _LATEST:
            axes.hlines(time.score, total[1], min(total[2], _LATEST), color=_GREY, linewidth=1)
            axes.plot(total[0], time.score, "D", color=_GREY, markerfacecolor="white")
    aims = records_to_aim_at(comparison.experiment.puzzle)
    for known in RECORDS if aims else ():
        colour = _RED if known in aims else _GREY
        axes.axhline(known.score, color=colour, linestyle="--", linewidth=1)
        label = f" the record with {known.words}: {known.score}"
        axes.text(0, known.score, label, color=colour, va="bottom", transform=axes.get_yaxis_transform())
    axes.margins(y=0.08)
    axes.set_xscale("log")
    left, right = axes.get_xlim()
    axes.set_xlim(min(left, right / 10), right)
    ticks = {seconds: name for seconds, name in _TIMES.items() if axes.get_xlim()[0] <= seconds <= right}
    shown = list(ticks)[:: 1 + len(ticks) // 14]
    axes.set_xticks(shown, [ticks[seconds] for seconds in shown])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if len(summaries) > 1:
        axes.legend(ncols=6, frameon=False, loc="lower right")
    return figure


def scores(comparison: Comparison) -> Figure | None:
    walks = comparison.experiment.walks[-_WALKS_SHOWN:]
    if not walks:
        return None
    figure, axes = _plot("score", "", height=0.9 + 0.45 * len(walks))
    for y, each in enumerate(walks):
        histogram = each.by_worth
        heights = 0.55 * np.array(list(histogram.values())) / max(histogram.values())
        counted = each is comparison.experiment.compared or not comparison.measure.lists_corners
        axes.bar_label(
            axes.bar(list(histogram), heights, bottom=y, color=_BLUE if counted else "#aaaaaa"),
            list(map(count, histogram.values())),
            fontsize=8,
        )
    axes.set_yticks(range(len(walks)), [each.name for each in walks], va="bottom")
    axes.set_ylim(0, len(walks))
    left, right = axes.get_xlim()
    axes.set_xlim(left - 2, right + 2)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def exact_sizes(comparison: Comparison) -> Figure | None:
    sizes = {c.id: c.placements for c in comparison.corners if c.exhausted and c.derived_from is None}
    if len(sizes) < 2 or not any(sizes.values()):
        return None
    figure, axes = _plot("corner placement", "placements in the whole tree")
    # Derived and unfinished corners get no slot, where an empty one would read as a tree of size 0.
    axes.bar(range(len(sizes)), list(sizes.values()), color=_BLUE)
    axes.set_xticks(range(len(sizes)), list(map(str, sizes)))
    return figure


def max_placed(comparison: Comparison) -> Figure | None:
    corners = [corner for corner in comparison.corners if corner.by_worth]
    if not corners:
        return None
    figure, axes = _plot("corner placement", "max placed in a pass")
    quantiles = {"whislo": 0, "q1": 0.25, "med": 0.5, "q3": 0.75, "whishi": 1}
    axes.bxp(
        [{name: quantile(corner.by_worth, q) for name, q in quantiles.items()} for corner in corners],
        positions=[corner.id for corner in corners],
        showfliers=False,
        medianprops={"color": _RED},
    )
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def depths(comparison: Comparison) -> Figure | None:
    corners = _profiles(comparison)
    if not corners:
        return None
    figure, axes = _plot("tiles on the board", "placements")
    axes.set_yscale("log")
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    def draw(profile: Sequence[int], colour: str, width: float) -> None:
        reached = [n for n in profile if n]
        placed = [comparison.experiment.placed_at(depth) for depth in range(len(reached))]
        axes.plot(
            placed, np.array(reached, float), color=colour, linewidth=width, marker="." * (len(reached) < 2)
        )

    for own in corners.values():
        draw(own, "#aaaaaa", 0.5)
    draw(list(map(sum, zip(*corners.values(), strict=True))), _BLUE, 2)
    if comparison.threshold is not None:
        axes.axvline(comparison.threshold, color=_RED, linestyle="--", linewidth=1)
    return figure


def heat_map(comparison: Comparison) -> Figure | None:
    corners = _profiles(comparison)
    if len(corners) < 2:
        return None
    figure, axes = _plot("tiles on the board", "corner placement", height=1.4 + 0.14 * len(corners))
    counts = np.array(list(corners.values()), float)
    counts = counts[:, counts.any(axis=0)]
    fractions = np.where(counts, counts / counts.sum(axis=1, keepdims=True), np.nan)
    ratios = fractions / np.nanmedian(fractions, axis=0)
    first = comparison.experiment.placed_at(0) - 0.5
    image = axes.imshow(
        ratios,
        cmap="RdBu_r",
        norm=LogNorm(1 / 4, 4),
        aspect="auto",
        interpolation="none",
        extent=(first, first + counts.shape[1], len(corners) - 0.5, -0.5),
    )
    axes.set_facecolor("#cccccc")
    axes.set_yticks(range(len(corners)), list(map(str, corners)), fontsize=8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(False)
    scale = figure.colorbar(image, label="share / median", pad=0.02, extend="both")
    scale.set_ticks([1 / 4, 1 / 2, 1, 2, 4], labels=["1/4", "1/2", "1", "2", "4"])
    scale.minorticks_off()
    return figure


def throughput(comparison: Comparison) -> Figure | None:
    timelines = {}
    for number, run in enumerate(comparison.experiment.runs, 1):
        points = sorted(
            dict([(0.0, 0), *run.timeline, (run.summary.seconds, run.summary.placements)]).items()
        )
        if len(points) > 1:
            stride = 1 + len(points) // _RATE_POINTS
            points = [*points[:-1:stride], points[-1]]
            # The moments of stopping join the step before, or every run would end in a cliff.
            shortest = points[-1][0] / len(points) / 2
            points[1:-1] = [point for point in points[1:-1] if points[-1][0] - point[0] >= shortest]
            timelines[f"run {number}"] = np.array(points, float).T
    if not timelines:
        return None
    longest = max(seconds[-1] for seconds, _ in timelines.values())
    units = {"days": DAY, "hours": HOUR, "minutes": MINUTE}
    unit = next((name for name, length in units.items() if longest > 3 * length), "seconds")
    figure, axes = _plot(f"{unit} of searching", "placements per second", height=2.6)
    for label, (seconds, placements) in timelines.items():
        rates = np.diff(placements) / np.diff(seconds)
        axes.stairs(rates, seconds / units.get(unit, 1), baseline=None, label=label, linewidth=1.5)
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    if len(timelines) > 1:
        axes.legend(ncols=6, frameon=False, loc="lower center")
    return figure


def _profiles(comparison: Comparison) -> dict[int, Sequence[int]]:
    """By corner id. Walks spend their placements differently, so of several only the one compared counts."""
    experiment = comparison.experiment
    profiles: dict[int, Sequence[int]] = {
        corner.id: corner.placements_by_depth for corner in experiment.corners
    }
    if experiment.compared and len(experiment.walks) > 1:
        profiles = {
            corner: own.placements_by_depth for corner, own in sorted(experiment.compared.totals.items())
        }
    return {corner: profile for corner, profile in profiles.items() if any(profile)}


def _plot(x: str, y: str, height: float = 3.4) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(9.6, height), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    return figure, axes


def _tick(value: float, position: int) -> str:
    return re.sub(r"\.0+(?=\D)", "", count(value))
