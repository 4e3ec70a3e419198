"""A fitted linear model and its tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..._linalg.arrays import NO_COLUMNS, Array
from ..._linalg.design_matrix import Rows
from ..._linalg.r_factor import RFactor
from ..._linalg.vectors import RFactorVectors
from ..distributions import f_tail
from .axes import Axes
from .extra_sum_of_squares import ExtraSumOfSquares
from .fit_measures import NullModel, divide
from .refine import refine
from .sandwich import Classical, Restrictions, Sandwich, variance_floor, with_level
from .solution import Solution

# Coefficients from the R factor lose about log10(VIF) digits, and a close fit's RSS loses
# log10(total / RSS). Refinement wins them back. It costs several fits, so it is used for any
# loss past two digits only on few cells, and otherwise past four.
_FEW_CELLS = 20_000
_VIF_TO_REFINE_FEW = 100
_VIF_TO_REFINE = 1e4
_CLOSE_FIT_SHARE = 1e-4


@dataclass(frozen=True)
class FTest:
    """An F test that some coefficients are all zero.

    Attributes
    ----------
    f : float
        The statistic; NaN if the hypothesis cannot be tested.
    df_num : int
        The rank that the tested terms add to all the others.
    df_den : int
        The residual degrees of freedom or, with clustered errors, the clusters less one.
    p : float
        The p-value.
    ss : float
        The sum of squares that the tested terms add to all the others.
    """

    f: float
    df_num: int
    df_den: int
    p: float
    ss: float


@dataclass(frozen=True)
class TermTest:
    """A term's test, and its generalised variance inflation factor."""

    test: FTest
    gvif: float


@dataclass(frozen=True)
class LinearFit:
    """Coefficients, with 0 for aliased columns, and what inference on them needs.

    ``means`` is the centre of ``[X y]``, which is zero without an intercept.
    """

    null_model: NullModel
    solution: Solution
    means: Array
    moments: RFactor
    coef: Array
    intercept: float
    rss: float
    sandwich: Sandwich | None = None

    @property
    def design_means(self) -> Array:
        return self.moments.means[:-1]

    @cached_property
    def axes(self) -> Axes:
        solution, moments, intercept = self.solution, self.moments, self.null_model.intercept
        return Axes(
            intercept / moments.counts.weight_sum**0.5,
            self.means,
            moments.mean_remainders * intercept,
            slice(None) if self.rank == len(self.coef) else solution.kept,
            solution.inverse,
            solution.effects[0],
            self.null_model.frequency,
        )

    @property
    def rank(self) -> int:
        return self.solution.rank

    @cached_property
    def df_resid(self) -> int:
        return self.null_model.df_resid(self.rank)

    @property
    def n_clusters(self) -> int | None:
        return None if self.sandwich is None else self.sandwich.n_clusters

    @property
    def df_inference(self) -> int:
        """The degrees of freedom of every t, and of the denominator of every F."""
        return self.df_resid if self.n_clusters is None else self.n_clusters - 1

    @cached_property
    def variance(self) -> float:
        return float(self.null_model.variance(self.rss, self.rank))

    @cached_property
    def errors(self) -> Classical | Sandwich:
        """The covariance along the `axes`, from which every error and test follows."""
        return self.sandwich or Classical(self.variance)

    @property
    def r2(self) -> float:
        return float(self.null_model.r2(self.rss))

    @property
    def adjusted_r2(self) -> float:
        return float(self.null_model.adjusted_r2(self.rss, self.rank))

    @property
    def is_aliased(self) -> Array:
        is_aliased = np.zeros(len(self.coef), dtype=bool)
        is_aliased[self.solution.aliased] = True
        return is_aliased

    def with_sandwich(self, sandwich: Sandwich) -> "LinearFit":
        floor = variance_floor(self.rss, self.null_model.total)
        return replace(self, sandwich=replace(sandwich, floor=floor))

    def spread(self, values: Array) -> Array:
        """Turn values for the kept columns into values for all, NaN if aliased."""
        if self.rank == len(self.coef):
            return values
        out = np.full(len(self.coef), np.nan)
        out[self.solution.kept] = values
        return out

    def is_rounding(self, ss: Array | float) -> Array | bool:
        """Say which sums of squares are only rounding error, as in a perfect fit they can be."""
        if self.rss:
            return False
        return ss <= (self.solution.rounding if self.null_model.total else np.inf)

    @property
    def coef_ss(self) -> Array:
        """The sum of squares that each column adds to all the others."""
        ss = (self.coef / self.spread(np.sqrt(self.solution.inverse_diagonal))) ** 2
        return np.where(self.is_rounding(ss), 0.0, ss)

    @cached_property
    def stderr(self) -> Array:
        return self.spread(self.errors.slope_errors(self.solution))

    @property
    def t(self) -> Array:
        coef = self.coef if self.rss else np.where(self.coef_ss > 0, self.coef, 0.0)
        return divide(coef, self.stderr)

    def intercept_test(self) -> tuple[float, float]:
        """Return the intercept's standard error and t."""
        if not self.null_model.intercept:
            return np.nan, np.nan
        contrast = self.axes.coordinates(np.zeros((1, len(self.coef))))
        stderr = float(self.errors.stderr_of(contrast)[0])
        ss = self.intercept**2 / contrast[0].dot(contrast[0])
        return stderr, float(divide(0.0 if self.is_rounding(ss) else self.intercept, stderr))

    @property
    def beta(self) -> Array:
        lengths = self.spread(np.sqrt(self.solution.vectors.squares[self.solution.kept]))
        return self.coef * lengths / (self.null_model.total**0.5 or np.nan)

    @cached_property
    def vif(self) -> Array:
        return self.spread(self.solution.vif)

    @property
    def partial_r(self) -> Array:
        return np.sign(self.coef) * np.sqrt(divide(self.coef_ss, self.coef_ss + self.rss))

    @property
    def part_r(self) -> Array:
        return np.sign(self.coef) * np.sqrt(divide(self.coef_ss, self.null_model.total))

    def test(self, columns: Array | None = None) -> FTest:
        """Test these columns given all the others, or by default the whole model."""
        if columns is not None:
            return self._test_of(ExtraSumOfSquares.of(self.solution, columns))
        return self._test_slopes(self.solution.effects[0], self.rank, lambda _: np.eye(self.rank))

    def test_along(self, directions: Array) -> FTest:
        """Test that the fit has no part along these orthonormal directions of the slopes."""
        effects = directions @ self.solution.effects[0]
        return self._test_slopes(effects, len(directions), lambda _: directions)

    def term_test(self, columns: Array, ignoring: Array = NO_COLUMNS) -> TermTest:
        """Return a term's test and its GVIF in the full model.

        ``ignoring`` has the columns of the terms that require this one. The test leaves them
        out of both models but keeps the full model's error: Type II, as in ``car::Anova``.
        """
        own = ExtraSumOfSquares.of(self.solution, columns)
        test = self._test_ignoring(columns, ignoring) if len(ignoring) else self._test_of(own)
        return TermTest(test, own.gvif)

    def wald(self, effects: Array, df: int, restrictions: Restrictions) -> FTest:
        """Test ``df`` restrictions, whose sum of squares is that of ``effects``."""
        if not df:
            return FTest(np.nan, 0, self.df_inference, np.nan, 0.0)
        ss = float(effects.dot(effects))
        if self.is_rounding(ss):
            ss = 0.0
        f = self.errors.wald_f(ss, df, restrictions)
        return FTest(float(f), df, self.df_inference, float(f_tail(f, df, self.df_inference)), ss)

    def _test_of(self, own: ExtraSumOfSquares) -> FTest:
        return self._test_slopes(
            own.effects, own.df, lambda _: self.solution.own_directions(own.columns)
        )

    def _test_ignoring(self, columns: Array, ignoring: Array) -> FTest:
        solution, together = self.solution, np.union1d(columns, ignoring)
        both, ignored = (
            ExtraSumOfSquares.of(solution, together),
            ExtraSumOfSquares.of(solution, ignoring),
        )
        own = solution.own_directions
        return self._test_slopes(
            both.effects - ignored.effects,
            both.df - ignored.df,
            lambda sandwich: sandwich.uncorrelated(own(together), own(ignoring)),
        )

    def _test_slopes(self, effects: Array, df: int, along: Callable[[Sandwich], Array]) -> FTest:
        def restrictions(sandwich: Sandwich) -> tuple[Array, Array]:
            directions = along(sandwich)
            return with_level(directions), directions @ self.solution.effects[0]

        return self.wald(effects, df, restrictions)


def least_squares(moments: RFactor, intercept: bool, frequency: bool) -> LinearFit:
    """Fit the target on every column."""
    vectors = RFactorVectors(moments, intercept)
    solution = Solution.of_all_columns(vectors)
    null_model = NullModel.of(vectors, moments.counts, intercept, frequency)
    coef = np.zeros(len(vectors.squares))
    if null_model.total:
        coef[solution.kept] = solution.coef[0]
    level = float(vectors.means[-1] - vectors.means[:-1] @ coef)
    is_saturated = null_model.n_coefficients(len(solution.kept)) >= moments.counts.n_rows
    is_exact = is_saturated or solution.is_perfect
    rss = 0.0 if is_exact else float(solution.residual_gram[0, 0])
    return LinearFit(null_model, solution, vectors.means, moments, coef, level, rss)


def needs_refinement(fit: LinearFit, n_rows: int) -> bool:
    """Say whether the rows could add digits that are missing, or that come cheaply."""
    if not fit.rank or not fit.null_model.total:
        return False
    worst_vif = np.fmax.reduce(fit.vif)
    if n_rows * fit.rank <= _FEW_CELLS:
        return bool(
            worst_vif > _VIF_TO_REFINE_FEW or fit.rss < _CLOSE_FIT_SHARE * fit.null_model.total
        )
    return bool(worst_vif > _VIF_TO_REFINE)


def refined(fit: LinearFit, rows: Rows) -> LinearFit:
    """Return the fit with its coefficients corrected against the rows."""
    coef = fit.coef.copy()
    coef[fit.solution.kept], level, rss = refine(
        rows, fit.solution, fit.means, fit.null_model.intercept
    )
    return replace(fit, coef=coef, intercept=level, rss=rss if fit.rss else 0.0)
