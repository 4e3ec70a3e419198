"""The families of counts and amounts: a log link, and a variance that is a power of the mean."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from ..._linalg.arrays import EPS, Array
from ..._linalg.design_matrix import Rows
from ..least_squares.fit import LinearFit
from ..link import LINKS
from .family import Family, NullFit, Summing

# Past this, the squares of a row's figures would overflow. Only a huge outlier leads there.
_WILDEST = 150.0
# A level may have only zeros in the rows fitted. Its mean is then 0, which has no finite deviance
# in its other rows, so it counts as this share of the least mean of the positive rows fitted.
_LEAST_SHARE = 0.01
_POWERS = {"quasipoisson": 1.0, "poisson": 1.0, "gamma": 2.0}


@dataclass(frozen=True)
class Tweedie(Family):
    """``name`` is the estimators' ``family``.

    The weights are the expected information, which errors rest on, unless ``is_observed``.
    """

    name: str
    power: float
    is_observed: bool = False

    kind = "log_linear"
    link = LINKS["log"]
    ratio = "ratio", "ratio_lower", "ratio_upper"

    @classmethod
    def named(cls, name: str, power: float) -> "Tweedie":
        return cls(name, _POWERS.get(name, float(power)))

    @property
    def target_kind(self) -> str:
        return "positive" if self.power == 2 else "nonnegative"

    @property
    def has_dispersion(self) -> bool:
        return self.name != "poisson"

    @property
    def has_likelihood(self) -> bool:
        return self.name in ("poisson", "gamma")

    @property
    def for_steps(self) -> "Tweedie":
        # Fisher's scoring creeps or cycles where a target is far from its mean.
        return self if self.power == 1 else replace(self, is_observed=True)

    def deviance_residuals_weights(self, eta: Array, y: Array) -> tuple[Array, Array, Array]:
        # In terms of y over its mean, a close fit keeps its digits in any unit.
        given, eta, rest = eta, np.clip(eta, -_WILDEST, _WILDEST), 2 - self.power
        means = np.exp(eta)
        shares = y / means
        logs, gaps = np.log(np.where(shares > 0, shares, 1.0)), shares - 1
        if self.power == 1:
            weights, losses = means, shares * logs - gaps
        elif self.power == 2:
            weights, losses = np.ones(len(y)), gaps - logs
        else:
            roots = np.where(shares > 0, np.expm1(rest * logs), -1.0)
            # Near a power of 2, a zero's deviance vanishes only far beyond the clip.
            far = np.where(y > 0, eta, np.clip(given, -_WILDEST / rest, _WILDEST))
            weights, losses = np.exp(rest * far), (gaps - roots / rest) / (self.power - 1)
        deviances, residuals = 2 * weights * losses, weights * gaps
        if len(wild := (given != eta).nonzero()[0]):
            # Going on along its tangent, the deviance keeps the slope that the solver is told.
            deviances[wild] += np.maximum(2 * residuals[wild] * (eta[wild] - given[wild]), 0)
        if self.is_observed:
            weights = weights * (rest + (self.power - 1) * shares)
        elif self.power == 1:
            # A far larger working residual would take all the digits of the other rows'.
            weights = np.maximum(weights, EPS * y)
        return deviances, residuals, weights

    def null_fit(self, mean: float, weight_sum: float, intercept: bool, summed: Summing) -> NullFit:
        top, bottom, constant = summed(self._null_sums)
        level = float(np.log(top / bottom)) if intercept else 0.0
        return NullFit(level, float(summed(partial(self._deviance, level))), constant, weight_sum)

    def _null_sums(self, rows: Rows) -> Array:
        y, weights = rows.target, 1.0 if rows.weights is None else rows.weights
        offset = rows.offset_or_zero
        counted = weights * np.exp((1 - self.power) * offset) * np.ones(len(y))
        constants = np.zeros(1)
        if self.name == "poisson":
            constants = special.xlogy(y, y) - y - special.gammaln(y + 1)
        elif self.name == "gamma":
            constants = -np.log(y)
        return np.array(
            [counted @ y, (counted * np.exp(offset)).sum(), np.sum(weights * constants)]
        )

    def _deviance(self, level: float, rows: Rows) -> float:
        eta = np.full(len(rows.target), level) + rows.offset_or_zero
        deviances = self.deviance_residuals_weights(eta, rows.target)[0]
        return float(deviances.sum() if rows.weights is None else deviances @ rows.weights)

    def first_slopes(self, linear: LinearFit) -> Array:
        """Return those of the log of the least squares line, at the mean."""
        return linear.coef / linear.means[-1]

    def log_likelihood(self, deviance: Array | float, null: NullFit) -> Array | float:
        if self.name != "gamma":
            return null.constant - deviance / 2 if self.has_likelihood else deviance * np.nan
        # As in R, the shape is taken from the mean deviance.
        shape = null.weight_sum / np.maximum(deviance, np.finfo(float).eps)
        per_row = special.xlogy(shape, shape) - shape - special.gammaln(shape) - 0.5
        return null.constant + null.weight_sum * per_row

    def outward(self, y: Array) -> Array:
        return -1.0 * (y == 0)

    def performance(self, y: Array, eta: Array, shares: Array) -> dict[str, float]:
        lines = eta, np.full(len(y), np.log(shares @ y))
        error, total = (shares @ self.deviance_residuals_weights(each, y)[0] for each in lines)
        return {"d2": float(1 - error / total) if np.ptp(y) and total > 0 else np.nan}

    def for_new_rows(self, eta: Array, y: Array, fitted: Array | slice) -> Array:
        least = eta[fitted][y[fitted] > 0].min() + np.log(_LEAST_SHARE)
        return np.where((y > 0) & (eta < least), least, eta)

    def unit(self, deviance: float, null: NullFit) -> float:
        # The deviance has the target's unit. A perfect fit leaves only the null model's to go by.
        # A constant target leaves neither, only the rounding of each row's log mean, summed.
        size = null.weight_sum * np.exp((2 - self.power) * null.level)
        rounding = float(1e-16 * (1 + null.level**2) * size)
        return max(deviance, 1e-10 * null.deviance) / null.weight_sum + rounding
