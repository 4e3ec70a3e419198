"""The family of logistic regression, whose target is the indicator of an event."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from ..._linalg.arrays import EPS, Array
from ..least_squares.fit import LinearFit
from ..link import LOGIT
from .family import Family, NullFit, Summing
from .risks import Risks

# Past this logit, a probability rounds to 0 or 1.
_CERTAIN = 36.0


@dataclass(frozen=True)
class Binomial(Family):
    """``event`` and ``firth`` are as the estimators take them."""

    event: Any = None
    firth: bool | str = "auto"

    kind = "logistic"
    target_kind = "binary"
    link = LOGIT
    ratio = "odds_ratio", "or_lower", "or_upper"

    def deviance_residuals_weights(self, eta: Array, y: Array) -> tuple[Array, Array, Array]:
        signs = self.outward(y)
        fits = signs * eta
        extreme = (np.abs(fits) > _CERTAIN).nonzero()[0]
        if len(extreme):
            beyond = fits[extreme]
            fits[extreme] = np.sign(beyond) * _CERTAIN
        odds = np.exp(np.negative(fits, out=fits), out=fits)  # Those of the other outcome.
        losses, total = np.log1p(odds), odds + 1
        odds /= total
        weights = np.divide(odds, total, out=total)
        if len(extreme):
            losses[extreme], odds[extreme] = np.maximum(-beyond, 0), beyond < 0
            # Such a row keeps a trace of weight, which shrinks so that no outlier can count.
            weights[extreme] = EPS * (_CERTAIN / np.maximum(beyond, _CERTAIN)) ** 2
        losses *= 2
        odds *= signs
        return losses, odds, weights

    def null_fit(self, mean: float, weight_sum: float, intercept: bool, summed: Summing) -> NullFit:
        share = mean if intercept else 0.5
        entropy = special.entr(share) + special.entr(1 - share)
        return NullFit(float(special.logit(share)), float(2 * weight_sum * entropy))

    def first_slopes(self, linear: LinearFit) -> Array:
        """Return the linear discriminant's, which estimate the same."""
        # A close fit would make the guess wild.
        squares = max(linear.rss, linear.null_model.total / 4)
        return linear.coef * linear.moments.counts.weight_sum / squares

    def log_likelihood(self, deviance: Array | float, null: NullFit) -> Array | float:
        return -deviance / 2

    def outward(self, y: Array) -> Array:
        return 2 * y - 1

    def performance(self, y: Array, eta: Array, shares: Array) -> dict[str, float]:
        risks = Risks.at(eta, y, shares)
        return {"auc": risks.auc()[0], "brier": risks.brier()[0]}

    def penalises(self, is_separated: bool) -> bool:
        return is_separated if self.firth == "auto" else bool(self.firth)
