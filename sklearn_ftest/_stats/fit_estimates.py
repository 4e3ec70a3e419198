"""The `Estimates` of a least squares fit, from its orthonormal coordinates."""

import numpy as np
from scipy import linalg

from .._linalg.arrays import EPS, Array, row_squares
from .._linalg.design_matrix import Design
from .estimates import Estimates
from .influence import coefficient_axes
from .least_squares.fit import LinearFit
from .least_squares.fit_measures import divide
from .prediction import not_estimable

# A difference of variances under this share of their sum has lost too many digits.
_CANCELLED = 1e-4


class FitEstimates(Estimates):
    """Keeps the digits that a covariance would lose, and knows which rows are estimable."""

    def __init__(self, names: list[str], fit: LinearFit) -> None:
        self.names, self._fit = names, fit
        self.coef = self._led_by(fit.intercept, fit.coef)
        self.df = np.full(len(names), fit.df_inference)

    @property
    def covariance(self) -> Array:
        errors, axes = self._fit.errors, coefficient_axes(self._fit)
        axes = axes[len(axes) - len(self.names) :]
        covariance, is_unknown = errors.covariance_of(axes), np.isnan(errors.stderr_of(axes))
        covariance[is_unknown] = covariance[:, is_unknown] = np.nan
        return (covariance + covariance.T) / 2

    @property
    def is_aliased(self) -> Array:
        return self._led_by(False, self._fit.is_aliased)

    def differences(self, rows: Array, confidence: float) -> dict[str, Array]:
        """Return the `table_of` each row minus each later one, from the rows' covariance.

        Where that cannot tell a pair's error it is NaN, and `table_of` must be asked.
        """
        rows = rows - rows[np.isfinite(self._combined(rows, 0.0)[1]).argmax()]
        (estimate, stderr, _), (i, j) = self._combined(rows, 0.0), np.triu_indices(len(rows), 1)
        covariance = self._fit.errors.covariance_of(self._coordinates(*self._centred(rows)))
        gaps, total = estimate[i] - estimate[j], stderr[i] ** 2 + stderr[j] ** 2
        variance = total - 2 * covariance[i, j]
        stderr = np.sqrt(np.where(variance > _CANCELLED * total, variance, np.nan))
        tests = self._tests(gaps, stderr, gaps / stderr, self._df_of(rows), confidence)
        return {"estimate": gaps} | tests

    def _errors(self) -> tuple[Array, Array]:
        stderr, t = self._fit.intercept_test()
        return self._led_by(stderr, self._fit.stderr), self._led_by(t, self._fit.t)

    def _combined(self, rows: Array, value: Array | float) -> tuple[Array, Array, Array]:
        fit, (level, centred) = self._fit, self._centred(rows)
        coordinates = self._coordinates(level, centred)
        estimate = level * fit.means[-1] + centred @ fit.coef
        stderr = fit.errors.stderr_of(coordinates)
        is_broken = self._not_estimable(rows)
        estimate[is_broken] = stderr[is_broken] = np.nan
        gaps = estimate - value
        is_rounding = fit.is_rounding(divide(gaps**2, row_squares(coordinates)))
        return estimate, stderr, np.where(is_rounding, 0.0, gaps)

    def _df_of(self, rows: Array) -> Array:
        return np.array([self._fit.df_inference])

    def _joint_f(self, rows: Array, gaps: Array) -> tuple[float, bool]:
        basis, r_factor = np.linalg.qr(self._coordinates(*self._centred(rows)).T)
        effects = linalg.solve_triangular(r_factor, gaps, trans="T")
        f = self._fit.wald(effects, len(rows), lambda _: (basis.T, effects)).f
        return f, bool(np.isnan(f) and self._fit.variance > 0)

    def _led_by(self, intercept: float, slopes: Array) -> Array:
        return np.append(intercept, slopes) if len(self.names) > len(slopes) else slopes

    def _centred(self, rows: Array) -> tuple[Array, Array]:
        """Return each row's multiple of the centre, and the rest of it."""
        lead = rows.shape[1] - len(self._fit.coef)
        level = rows[:, 0] if lead else np.zeros(len(rows))
        return level, rows[:, lead:] - np.outer(level, self._fit.means[:-1])

    def _coordinates(self, level: Array, centred: Array) -> Array:
        fit = self._fit
        level = level * fit.null_model.intercept / fit.moments.counts.weight_sum**0.5
        return np.column_stack([level, centred[:, fit.solution.kept] @ fit.solution.inverse])

    def _not_estimable(self, rows: Array) -> Array:
        """A combination is estimable if the row that far from the centre is."""
        fit, width, (level, centred) = self._fit, len(self._fit.coef), self._centred(rows)
        # Its scale is arbitrary, so bring it to that of a row, for which the tolerances are made.
        squares = row_squares(fit.moments.matrix[1:, 1:-1].T) / fit.moments.counts.weight_sum
        scales = np.abs(centred) / np.where(squares > 0, np.sqrt(squares), np.inf)
        sizes = np.where(level == 0, scales.max(axis=1, initial=0), level)
        points = centred / np.where(sizes == 0, 1, sizes)[:, None] + fit.means[:-1]
        return not_estimable(
            fit, Design(len(points), points, None, np.arange(width), np.full(width, EPS))
        )
