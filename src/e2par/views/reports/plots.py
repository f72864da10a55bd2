"""The report's plots. Each is None where the runs hold nothing to draw."""

import re

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from e2par.stats.compare import Comparison
from e2par.stats.merge import PooledCorner, add_profiles
from e2par.views.units import DAY, HOUR, MINUTE, count

_BLUE, _RED, _GREY = "#2166ac", "#b2182b", "#555555"
_RATE_POINTS = 300


def intervals(comparison: Comparison) -> Figure | None:
    rates = comparison.arrivals_per_billion
    if not rates:
        return None
    figure, axes = _plot("corner placement", "deep arrivals per billion placements")
    verdict = comparison.verdict
    pairs = verdict.twins.pairs if verdict.twins else ()
    first_twin = {other: one for one, other in pairs}
    corners = sorted(rates, key=lambda corner: first_twin.get(corner, corner))
    styles = dict.fromkeys(verdict.higher, ("^", _RED)) | dict.fromkeys(verdict.lower, ("v", _BLUE))
    for x, corner in enumerate(corners):
        marker, colour = styles.get(corner, ("o", _GREY))
        axes.vlines(x, rates[corner].low, rates[corner].high, color=colour)
        axes.plot(x, rates[corner].estimate, marker, color=colour)
        if corner in first_twin:
            axes.axvspan(x - 1.35, x + 0.35, color="#f0f3f7", zorder=0)
    means = [rate.estimate for rate in rates.values()]
    axes.axhline(float(np.mean(means)), color=_GREY, linestyle="--", linewidth=0.8)
    axes.set_xticks(range(len(corners)), list(map(str, corners)))
    axes.set_xlim(-0.7, len(corners) - 0.3)
    # One lucky pass can stretch an interval until it flattens all the others.
    top = min(max(rate.high for rate in rates.values()), 2.5 * max(means))
    axes.set_ylim(0, 1.05 * top or 1)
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
    corners = [corner for corner in comparison.corners if corner.passes]
    if not corners:
        return None
    figure, axes = _plot("corner placement", "max placed in a pass")
    shares = {"whislo": 0, "q1": 0.25, "med": 0.5, "q3": 0.75, "whishi": 1}
    axes.bxp(
        [{name: corner.max_placed_at(share) for name, share in shares.items()} for corner in corners],
        positions=[corner.id for corner in corners],
        showfliers=False,
        medianprops={"color": _RED},
    )
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def depths(comparison: Comparison) -> Figure | None:
    corners = _searched(comparison)
    if not corners:
        return None
    figure, axes = _plot("tiles on the board", "placements")
    axes.set_yscale("log")
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(_tick))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    def draw(profile: tuple[int, ...], colour: str, width: float) -> None:
        reached = [n for n in profile if n]
        placed = [comparison.pool.placed_at(depth) for depth in range(len(reached))]
        axes.plot(
            placed, np.array(reached, float), color=colour, linewidth=width, marker="." * (len(reached) < 2)
        )

    for corner in corners:
        draw(corner.placements_by_depth, "#aaaaaa", 0.5)
    draw(add_profiles(corner.placements_by_depth for corner in corners), _BLUE, 2)
    if comparison.threshold is not None:
        axes.axvline(comparison.threshold, color=_RED, linestyle="--", linewidth=1)
    return figure


def heat_map(comparison: Comparison) -> Figure | None:
    corners = _searched(comparison)
    if len(corners) < 2:
        return None
    figure, axes = _plot("tiles on the board", "corner placement", height=1.4 + 0.14 * len(corners))
    counts = np.array([corner.placements_by_depth for corner in corners], float)
    counts = counts[:, counts.any(axis=0)]
    shares = np.where(counts, counts / counts.sum(axis=1, keepdims=True), np.nan)
    ratios = shares / np.nanmedian(shares, axis=0)
    first = comparison.pool.placed_at(0) - 0.5
    image = axes.imshow(
        ratios,
        cmap="RdBu_r",
        norm=LogNorm(1 / 4, 4),
        aspect="auto",
        interpolation="none",
        extent=(first, first + counts.shape[1], len(corners) - 0.5, -0.5),
    )
    axes.set_facecolor("#cccccc")
    axes.set_yticks(range(len(corners)), [str(corner.id) for corner in corners], fontsize=8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(False)
    scale = figure.colorbar(image, label="share / median", pad=0.02, extend="both")
    scale.set_ticks([1 / 4, 1 / 2, 1, 2, 4], labels=["1/4", "1/2", "1", "2", "4"])
    scale.minorticks_off()
    return figure


def throughput(comparison: Comparison) -> Figure | None:
    timelines = {}
    for number, run in enumerate(comparison.pool.runs, 1):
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


def _searched(comparison: Comparison) -> list[PooledCorner]:
    return [corner for corner in comparison.corners if any(corner.placements_by_depth)]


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
