"""The last reweighted least squares fit, which gives a likelihood model's errors and Wald tests."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._linalg.arrays import EPS, Array
from ..._linalg.r_factor import RFactor
from ..least_squares.fit import LinearFit, least_squares
from ..least_squares.fit_measures import NullModel
from ..least_squares.sandwich import Sandwich


@dataclass(frozen=True)
class WorkingFit(LinearFit):
    """The error variance is known to be 1, so its tests are z and chi-squared tests."""

    @classmethod
    def of(cls, r_factor: RFactor, observed: NullModel, has_dispersion: bool) -> LinearFit:
        """Fit the working response. ``observed`` counts the rows under the users' weights.

        The RSS is Pearson's statistic, so an ordinary fit's variance is the dispersion.
        """
        fit = least_squares(r_factor, observed.intercept, False)
        null_model = replace(observed, total=fit.null_model.total)
        if has_dispersion:
            return replace(fit, null_model=null_model)
        return cls(null_model, fit.solution, fit.means, r_factor, fit.coef, fit.intercept, fit.rss)

    @property
    def df_inference(self) -> int:
        return np.inf  # type: ignore[return-value]

    @cached_property
    def variance(self) -> float:
        return 1.0

    def is_rounding(self, ss: Array | float) -> Array | bool:
        return False

    def with_sandwich(self, sandwich: Sandwich) -> LinearFit:
        return replace(self, sandwich=replace(sandwich, floor=EPS * self.moments.counts.weight_sum))


def with_eta(r_factor: RFactor, coef: Array) -> RFactor:
    """Turn a target of working residuals into the working response."""
    matrix, origin = r_factor.matrix.copy(), r_factor.origin.copy()
    matrix[:, -1] += matrix[:, 1:-1] @ coef[1:]
    origin[-1] += coef[0] + origin[:-1] @ coef[1:]
    return replace(r_factor, matrix=matrix, origin=origin)
