"""What a pass of any width will score and cost, fitted to the passes at hand.

The mean outlook gains less with each tenfold of width, and the mean score follows it at an offset. A score
scatters with its pass's outlook, and again about that. Part of this rest is a Gumbel variable, since a pass's
score is the best of many boards, whose number falls by some factor with each point. All else is normal.

The model holds many draws of its parameters, whose spread is its doubt. Arrays are by draw, then width.
"""

from collections.abc import Mapping
from math import pi

import numpy as np
from numpy.typing import NDArray

from e2par.runs.passes import Gauge

Array = NDArray[np.float64]

DRAWS = 400
# Weak priors. A pair is a mean and a standard deviation, and a decade is ten times the width.
GAIN = 1.5, 1.0  # points a decade, at the widest pass
FADING = 0.68, 0.1  # the gain of a decade over that of the one before
OFFSET_TREND = 0.0, 0.2  # likewise, of the score less the outlook
SCATTER, PRIOR_PASSES = 0.45, 3  # of either kind, in points; and the weight of that
SCATTER_TREND, SCATTER_FADING = (-0.1, 0.15), 0.55  # of its log
SCALE = 0.32, 0.05  # of the Gumbel: each point is some 25 times rarer
STEEPENING = 0.04  # of that tail, for each point beyond the outlook
# Where the model is simply wrong: in points, and then more for each decade away from the widest pass.
MISFIT, MISFIT_A_DECADE = 0.06, 0.08
COST_DOUBT = 0.1  # in the log, for each decade beyond the widest pass, and one more

_ROUNDING = 1 / 12  # the variance that whole scores add
_GUMBEL = pi**2 / 6  # its variance at a scale of 1
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(15)


class PassModel:
    def __init__(self, gauges: Mapping[int, Gauge]) -> None:
        """By width. Each has at least one pass."""
        self._gauges, self.widest = gauges, max(gauges)
        self._dice = dice = np.random.default_rng(0)  # the same passes always give the same forecast
        x = np.log10(np.array(list(gauges)) / self.widest)
        table = [(g.passes, g.mean_score, g.mean_outlook, *g.variances) for g in gauges.values()]
        n, score, outlook, score_variance, outlook_variance, covariance = np.array(table, float).T
        if np.array_equal(score, outlook):  # a device has no outlook, so nothing tells the two kinds apart
            follows, foreseen, rest = 1.0, *[(score_variance - _ROUNDING) / 2] * 2
        else:  # the points of score that go with one of outlook, between passes of one width
            follows = float(np.clip(((n - 1) @ covariance + 1) / ((n - 1) @ outlook_variance + 1), 0.2, 1.2))
            foreseen = follows**2 * outlook_variance
            rest = score_variance - 2 * follows * covariance + foreseen - _ROUNDING
        self._scatters = self._scatter(x, n, foreseen), self._scatter(x, n, rest)
        foreseen, rest = (each.mean(axis=0) for each in self._variances(x))
        misfit = (MISFIT + MISFIT_A_DECADE * -x) ** 2
        self._fading, self._mean = self._curve(x, outlook, misfit + foreseen / follows**2 / n)
        errors = misfit + (rest + _ROUNDING) / n
        self._offset, _ = self._line(_faded(x, self._fading), score - outlook, errors, OFFSET_TREND)
        self._drift, self._cost_drift = dice.normal(size=(2, DRAWS, 1))
        self._scale = np.maximum(dice.normal(*SCALE, size=(DRAWS, 1)), 0.1)
        self._steepening = STEEPENING * dice.exponential(size=(DRAWS, 1, 1))

    def hazard(self, widths: Array, score: int) -> Array:
        """Minus the log of the chance that one pass falls short of the score."""
        x = np.log10(widths / self.widest)
        mean = _at(self._mean + self._offset, _faded(x, self._fading))
        mean += self._drift * (MISFIT + MISFIT_A_DECADE * np.abs(x))
        foreseen, rest = self._variances(x)
        scale = np.minimum(self._scale, np.sqrt(rest / _GUMBEL))
        normal = np.sqrt(foreseen + rest - _GUMBEL * scale**2)
        short = score - 0.5 - (mean[..., None] + normal[..., None] * _NODES)
        short *= 1 + self._steepening * np.maximum(short, 0)
        boards = np.exp(np.clip(-short / scale[..., None] - np.euler_gamma, -200, 5))
        chance = -np.expm1(-boards) @ (_WEIGHTS / _WEIGHTS.sum())
        return np.asarray(-np.log1p(-np.minimum(chance, 1 - 1e-9)))

    def cost(self, widths: Array, *, cpu: bool) -> Array:
        """The seconds of one pass. Beyond those measured, they go with the width."""
        known = sorted(self._gauges)
        each = [self._gauges[width].seconds(cpu=cpu) / width for width in known]
        beyond = np.log10(np.maximum(widths / self.widest, 1))
        doubt = np.exp(self._cost_drift * COST_DOUBT * (1 + beyond))
        return np.asarray(widths * np.interp(np.log(widths), np.log(known), each) * doubt)

    def _variances(self, x: Array) -> list[Array]:
        """Of a score: the part that its outlook foretells, and the rest."""
        return [np.exp(2 * _at(line, _faded(x, np.array(SCATTER_FADING)))) for line in self._scatters]

    def _scatter(self, x: Array, n: Array, variances: Array) -> Array:
        """A line for the log of a standard deviation."""
        prior = PRIOR_PASSES / len(x)
        freedom = n - 1 + prior
        pooled = ((n - 1) * np.maximum(variances, (SCATTER / 2) ** 2) + prior * SCATTER**2) / freedom
        # The log of a variance from few passes is too low, by about 1 / freedom.
        logs = (np.log(pooled) + 1 / (freedom + PRIOR_PASSES)) / 2
        faded = _faded(x, np.full((DRAWS, 1), SCATTER_FADING))
        return self._line(faded, logs, 1 / (2 * freedom) + 0.1**2, SCATTER_TREND)[0]

    def _curve(self, x: Array, y: Array, errors: Array) -> tuple[Array, Array]:
        """Draws of the fading, each as likely as it fits, and a line for each in its own faded decades."""
        fading = np.clip(self._dice.normal(*FADING, size=(DRAWS, 1)), 0.3, 0.98)
        fit = self._line(_faded(x, fading), y, errors, GAIN)[1]
        odds = np.exp(fit - fit.max())
        fading = self._dice.choice(fading, DRAWS, p=odds / odds.sum())
        return fading, np.maximum(self._line(_faded(x, fading), y, errors, GAIN)[0], (-np.inf, 0))

    def _line(self, x: Array, y: Array, errors: Array, slope: tuple[float, float]) -> tuple[Array, Array]:
        """For each row of `x`: a draw of an intercept and a slope, and the log of the evidence.

        `errors` are variances, and only the slope has a prior.
        """
        weights = 1 / errors
        centre, level = x @ weights / weights.sum(), y @ weights / weights.sum()
        dx, (prior, doubt) = x - centre[:, None], slope
        precision = dx**2 @ weights + doubt**-2
        best = (dx @ (weights * (y - level)) + prior / doubt**2) / precision
        noise = self._dice.normal(size=(2, DRAWS))
        slopes = best + noise[0] / np.sqrt(precision)
        intercepts = level + noise[1] / np.sqrt(weights.sum()) - slopes * centre
        return np.stack([intercepts, slopes], axis=1), (best**2 * precision - np.log(precision)) / 2


def _at(lines: Array, x: Array) -> Array:
    return lines[:, :1] + lines[:, 1:] * x


def _faded(x: Array, fading: Array) -> Array:
    """Decades, each counted at `fading` times the last. The slope at 0 is 1."""
    return np.asarray((fading**x - 1) / np.log(fading))
