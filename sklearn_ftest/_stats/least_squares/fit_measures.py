"""Measures of fit that follow from sums of squares, as R defines them."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar, cast, overload

import numpy as np
from scipy import special

from ..._linalg.arrays import Array
from ..._linalg.r_factor import NONE_ABSORBED, Absorbed, Counts
from ..._linalg.vectors import Vectors

# A figure of one model, or of each model on a path.
Values = TypeVar("Values", float, Array)


@dataclass(frozen=True)
class NullModel:
    """What all models of one sample share.

    ``total`` is the target's sum of squares, and 0 if the target is constant. Several
    targets have the rank ``n_targets``, without the ``dropped_targets``. Sums of squares are then
    added up over the whitened targets, and ``log_determinant`` is that of their Gram matrix before.
    With ``absorbed`` effects, the total and so R² are those within their levels.
    """

    n: float
    intercept: bool
    frequency: bool
    total: float
    log_weight_sum: float
    n_targets: int = 1
    dropped_targets: tuple[int, ...] = ()
    log_determinant: float = 0.0
    absorbed: Absorbed = NONE_ABSORBED

    @classmethod
    def of(cls, vectors: Vectors, counts: Counts, intercept: bool, frequency: bool) -> "NullModel":
        n, log_weight_sum = cast(float, counts.n_rows), counts.log_weight_sum
        if frequency:
            n = round(counts.weight_sum) if counts.whole_weights else counts.weight_sum
            log_weight_sum = 0.0
        shared = n, intercept, frequency, vectors.real_total, log_weight_sum
        if (whitened := vectors.whitened) is None:
            return cls(*shared, absorbed=counts.absorbed)
        return cls(*shared, len(whitened.targets), whitened.dropped, whitened.log_determinant)

    def n_coefficients(self, rank: int | Array) -> int | Array:
        return rank + (self.intercept + self.absorbed.df)

    def df_resid(self, rank: int) -> int:
        """Return the residual df. It is typed as a count, but frequencies may be fractional."""
        return cast(int, max(self.n - self.n_coefficients(rank), 0))

    def spare_df(self, rank: int) -> float:
        """Return the residual df beyond those that further targets need. A test needs some."""
        return self.df_resid(rank) - (self.n_targets - 1)

    def r2(self, rss: Values) -> Values:
        return cast(Values, np.maximum(1 - divide(rss, self.total), 0.0))

    def variance(self, rss: Values, rank: int | Array) -> Values:
        """Return the error variance, which is NaN without residual df."""
        df = self.n - self.n_coefficients(rank)
        if isinstance(df, np.ndarray):
            return cast(Values, rss / np.where(df > 0, df, np.nan))
        return rss / (df if df > 0 else np.nan)

    def adjusted_r2(self, rss: Values, rank: int | Array) -> Values:
        return 1 - divide(self.variance(rss, rank), self.variance(self.total, 0))

    def information(self, rss: Values, rank: int | Array) -> tuple[Values, Values]:
        """Return AIC and BIC, counting the error variance as a parameter."""
        deviance = (
            special.xlogy(self.n, rss * (2 * math.pi * math.e / self.n)) - self.log_weight_sum
        )
        size = self.n_coefficients(rank) + 1
        return deviance + self.penalty("aic") * size, deviance + self.penalty("bic") * size

    def joint_information(self, log_wilks: Array, rank: Array) -> tuple[Array, Array]:
        """Return AIC and BIC for several targets, counting the error covariances as parameters."""
        r = self.n_targets
        log_volume = log_wilks + self.log_determinant + r * math.log(2 * math.pi * math.e / self.n)
        deviance = self.n * log_volume - r * self.log_weight_sum
        size = r * self.n_coefficients(rank) + r * (r + 1) / 2
        return deviance + self.penalty("aic") * size, deviance + self.penalty("bic") * size

    def criteria(self, log_likelihood: Any, rank: Any, has_dispersion: bool) -> dict[str, Any]:
        """Return AIC and BIC, counting any dispersion as a parameter."""
        size = self.n_coefficients(rank) + has_dispersion
        return {key: self.penalty(key) * size - 2 * log_likelihood for key in ("aic", "bic")}

    def penalty(self, criterion: str) -> float:
        return 2.0 if criterion == "aic" else math.log(self.n)


@overload
def divide(top: Array, bottom: Array | float) -> Array: ...
@overload
def divide(top: float, bottom: float) -> float: ...
@overload
def divide(top: float, bottom: Array) -> Array: ...
def divide(top: Array | float, bottom: Array | float) -> Array | float:
    """Divide silently: 0/0 is how an undefined statistic becomes NaN."""
    if not isinstance(bottom, np.ndarray) and bottom:
        return top / bottom
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)
