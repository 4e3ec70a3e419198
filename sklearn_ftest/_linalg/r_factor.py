"""Everything that least squares needs to know of some rows, in a form that merges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .arrays import EPS, Array, r_factor_of, row_squares
from .rounding import ARITHMETIC, CENTRING
from .structured_qr import nearly_triangular_r_factor, stacked_r_factor

# Computed correlations and their eigenvalues err by this share of the largest eigenvalue.
_EIGENVALUE_ERROR = 100 * EPS


@dataclass(frozen=True)
class Absorbed:
    """The df that fixed effects take, those of them nested in clusters, and what they explain."""

    df: int = 0
    nested_df: int = 0
    ss: float = 0.0


NONE_ABSORBED = Absorbed()


@dataclass(frozen=True)
class Counts:
    """How many rows there are, and what their weights are like."""

    n_rows: int
    weight_sum: float
    log_weight_sum: float = 0.0
    weighted: bool = False
    whole_weights: bool = True
    absorbed: Absorbed = NONE_ABSORBED

    @classmethod
    def of(cls, n_rows: int, weights: Array | None) -> "Counts":
        if weights is None:
            return cls(n_rows, n_rows)
        whole = bool((weights == np.rint(weights)).all())
        return cls(n_rows, float(weights.sum()), float(np.log(weights).sum()), True, whole)

    def __add__(self, other: "Counts") -> "Counts":
        if self.absorbed.df or other.absorbed.df:
            raise ValueError(
                "The moments of a fit with absorb cannot be added to. Fit all the rows."
            )
        return Counts(
            self.n_rows + other.n_rows,
            self.weight_sum + other.weight_sum,
            self.log_weight_sum + other.log_weight_sum,
            self.weighted or other.weighted,
            self.whole_weights and other.whole_weights,
        )


@dataclass(frozen=True)
class RFactor:
    """The R factor of the weighted ``[1, X - origin, y - origin]``.

    Its first row holds the means, measured from ``origin`` so that a large offset costs
    no digits. The rest is the R factor of the centred ``[X y]``. ``eps`` is the relative
    error of storing each column. ``y`` is the last ``n_targets`` columns.
    """

    counts: Counts
    origin: Array
    matrix: Array
    eps: Array
    n_targets: int = 1

    @property
    def n_columns(self) -> int:
        """The number of design columns."""
        return len(self.origin) - self.n_targets

    @cached_property
    def means(self) -> Array:
        return self.origin + self.matrix[0, 1:] / self.matrix[0, 0]

    @property
    def lengths(self) -> Array:
        """The uncentred length of each column of ``[X y]``."""
        return np.hypot(row_squares(self.matrix[1:, 1:].T) ** 0.5, self.matrix[0, 0] * self.means)

    @property
    def mean_remainders(self) -> Array:
        """What float64 cannot hold of the means, which matters beside a large offset."""
        return (self.origin - self.means) + self.matrix[0, 1:] / self.matrix[0, 0]

    def model_matrix(self, intercept: bool) -> Array:
        """Return the R factor of ``[X y]``, centred if the model has an intercept."""
        if not intercept:
            return nearly_triangular_r_factor(self.measured_from(np.zeros_like(self.origin))[:, 1:])
        return self.matrix[1:, 1:] if len(self.matrix) > 1 else np.zeros((1, len(self.origin)))

    def select(self, columns: Array) -> "RFactor":
        """Return the R factor of these design columns."""
        if np.array_equal(columns, np.arange(self.n_columns)):
            return self
        picked = np.concatenate([columns, np.arange(self.n_columns, len(self.origin))])
        matrix = nearly_triangular_r_factor(self.matrix[:, np.concatenate([[0], picked + 1])])
        return RFactor(self.counts, self.origin[picked], matrix, self.eps[picked], self.n_targets)

    def combined(self, weights: sparse.csc_array) -> "RFactor":
        """Return the R factor of the design ``[1, X] @ weights``."""
        return self._recombined(0, self.n_columns, weights)

    def with_targets(self, weights: Array | sparse.csc_array) -> "RFactor":
        """Return the R factor of the targets ``[1, y] @ weights``."""
        weights = sparse.csc_array(weights, dtype=np.float64)
        recombined = self._recombined(self.n_columns, len(self.origin), weights)
        return replace(recombined, n_targets=weights.shape[1])

    def _recombined(self, start: int, stop: int, weights: sparse.csc_array) -> "RFactor":
        """Replace this range of the columns of ``[X y]`` by combinations of ones and them."""
        slopes, old = weights[1:], self.matrix[:, start + 1 : stop + 1]
        # The constants go into the origin, where they cost no digits.
        origin = np.append(1.0, self.origin[start:stop]) @ weights
        matrix = old @ slopes
        # A sum errs by a share of its summands. Where they cancel, as for an empty or rare cell
        # of two factors, that error is all or much of what is left.
        summands = row_squares(old.T) ** 0.5 @ abs(slopes)
        lengths, noise = row_squares(matrix[1:].T) ** 0.5, ARITHMETIC * summands
        is_constant = lengths <= noise
        is_zero = is_constant & (abs(matrix[0] + self.matrix[0, 0] * origin) <= noise)
        matrix[1:, is_constant] = matrix[0, is_zero] = origin[is_zero] = 0.0
        columns = [self.matrix[:, : start + 1], matrix, self.matrix[:, stop + 1 :]]
        eps = np.full(len(origin), EPS)
        is_sum = ~is_constant & (np.diff(slopes.indptr) > 1)
        eps[is_sum] = CENTRING * summands[is_sum] / lengths[is_sum]
        sources, made = slopes.nonzero()
        np.maximum.at(eps, made, self.eps[start + sources])
        return RFactor(
            self.counts,
            np.concatenate([self.origin[:start], origin, self.origin[stop:]]),
            nearly_triangular_r_factor(np.hstack(columns)),
            np.concatenate([self.eps[:start], eps, self.eps[stop:]]),
            self.n_targets,
        )

    def measured_from(self, origin: Array) -> Array:
        """Return the matrix of the same rows about another origin."""
        r_factor = self.matrix.copy(order="K")
        r_factor[0, 1:] += r_factor[0, 0] * (self.origin - origin)
        return r_factor


def merge(parts: Sequence[RFactor]) -> RFactor:
    """Return the R factor of all the parts' rows together."""
    first, *rest = parts
    if not rest:
        return first
    origin = max(parts, key=lambda part: part.counts.weight_sum).origin
    eps = np.array([part.eps for part in parts])
    if (eps != first.eps).any():
        # Errors add up in squares, so a few rows that happen to look rounded count for little.
        lengths = np.array([part.lengths for part in parts])
        eps = eps * lengths / np.maximum(np.linalg.norm(lengths, axis=0), np.finfo(float).tiny)
        eps = np.maximum(np.linalg.norm(eps, axis=0, keepdims=True), EPS)
    return RFactor(
        sum((part.counts for part in rest), first.counts),
        origin,
        stacked_r_factor([part.measured_from(origin) for part in parts]),
        eps[0],
        first.n_targets,
    )


def merge_chunks(chunks: list[list[RFactor]]) -> list[RFactor]:
    """Merge chunks that each give one R factor, or none if they have no rows."""
    parts = [part for chunk in chunks for part in chunk]
    return [merge(parts)] if parts else []


def from_correlation(corr: Array, n_rows: int, means: Array, stds: Array) -> RFactor:
    """Build the R factor from a symmetric correlation matrix with the target last."""
    values, vectors = np.linalg.eigh(corr)
    rounding = _EIGENVALUE_ERROR * values[-1]
    if values[0] < -rounding:
        raise ValueError(
            "No data can have these correlations: the matrix is not positive semi-definite "
            f"(its smallest eigenvalue is {values[0]:.3g}). Look for a mistyped entry or sign; "
            "rounding and pairwise deletion can also cause this."
        )
    real = values > rounding
    if real.sum() >= n_rows:
        raise ValueError(
            f"No {n_rows} rows can have these correlations: the matrix has rank {real.sum()}, "
            f"which takes at least {real.sum() + 1} rows. Check n_samples."
        )
    r_factor = np.zeros((real.sum() + 1, len(corr) + 1))
    r_factor[0, 0] = np.sqrt(n_rows)
    root = (vectors[:, real] * np.sqrt(values[real] * (n_rows - 1))).T
    r_factor[1:, 1:] = r_factor_of(root * stds)
    return RFactor(Counts(n_rows, n_rows), means, r_factor, np.full(len(corr), EPS))
