"""How well predicted risks tell events from other outcomes, and how true they are."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..distributions import chi2_tail, t_quantile
from ..least_squares.fit_measures import divide

_N_GROUPS = 10
# Logits that agree to so many decimals are tied.
DECIMALS = 10


@dataclass(frozen=True)
class Risks:
    """A tally of outcomes by distinct, rising ``logits``. Chunks' tallies add up.

    ``weights`` has a row for the other outcome and one for the event. ``squares`` sums the
    squares of the observations' weights, which are 1 under frequencies.
    """

    logits: Array
    weights: Array
    squares: Array

    @classmethod
    def of(cls, coef: Array, frequency: bool, decimals: int, rows: Rows) -> "Risks":
        logits = rows.design.dot(coef[1:]) + coef[0]
        return cls.at(logits, rows.target, rows.weights, frequency, decimals)

    @classmethod
    def at(
        cls,
        logits: Array,
        y: Array,
        weights: Array | None,
        frequency: bool = False,
        decimals: int = DECIMALS,
    ) -> "Risks":
        given = 1.0 if weights is None else weights
        weights = np.array([1 - y, y]) * given
        return cls._tallied(
            logits.round(decimals), weights, weights if frequency else weights * given
        )

    @classmethod
    def _tallied(cls, logits: Array, weights: Array, squares: Array) -> "Risks":
        logits, places = np.unique(logits, return_inverse=True)
        return cls(logits, _sums(places, weights), _sums(places, squares))

    def __add__(self, other: "Risks") -> "Risks":
        return self._tallied(
            np.append(self.logits, other.logits),
            np.hstack([self.weights, other.weights]),
            np.hstack([self.squares, other.squares]),
        )

    def auc(self) -> Array:
        """Return the area under the ROC curve, and DeLong's 95% bounds."""
        shares = divide(self.weights, self.weights.sum(axis=1, keepdims=True))
        below = shares.cumsum(axis=1) - shares / 2
        # The share of the opposite class against which an observation is ranked rightly.
        placements = 1 - below[1], below[0]
        means, variances = np.transpose([*map(_mean, placements, self.weights, self.squares)])
        return _with_bounds(means[1], variances.sum())

    def brier(self) -> Array:
        """Return the mean squared error of the risks, and its normal 95% bounds."""
        losses = special.expit([self.logits, -self.logits]) ** 2
        return _with_bounds(*_mean(losses.ravel(), self.weights.ravel(), self.squares.ravel()))

    def hosmer_lemeshow(self) -> tuple[float, int, float] | None:
        """Return the statistic, its df and its p, from deciles of risk, unless ties leave no df."""
        weights, squares = self.weights.sum(axis=0), self.squares.sum(axis=0)
        # Sampling weights count for their effective number of observations, whatever their scale.
        ends = (weights.cumsum() * (weights.sum() / squares.sum())).round(3)
        ranks = np.arange(1, _N_GROUPS) * (ends[-1] - 1) // _N_GROUPS
        cuts = np.unique(np.searchsorted(ends, ranks, side="right"))
        groups = np.searchsorted(cuts, np.arange(len(ends)))
        observed = _sums(groups, self.weights)
        expected = _sums(groups, special.expit([-self.logits, self.logits]) * weights)
        effects = np.bincount(groups, squares) / observed.sum(axis=0)
        if (df := len(effects) - 2) < 1:
            return None
        statistic = np.nansum(divide((observed - expected) ** 2, expected * effects))
        return float(statistic), df, float(chi2_tail(statistic, df))


def _sums(places: Array, by_class: Array) -> Array:
    return np.array([np.bincount(places, values) for values in by_class])


def _mean(values: Array, weights: Array, squares: Array) -> tuple[float, float]:
    """Return a weighted mean and its variance."""
    mean = divide(weights @ values, weights.sum())
    pairs = max(weights.sum() ** 2 - squares.sum(), 0.0)
    return float(mean), float(squares @ (values - mean) ** 2 / pairs if pairs else np.nan)


def _with_bounds(estimate: float, variance: float) -> Array:
    margin = t_quantile(0.95, np.inf) * np.sqrt(variance)
    return np.clip([estimate, estimate - margin, estimate + margin], 0, 1)
