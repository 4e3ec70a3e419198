"""The residual sums of squares and cross-products of several targets, on their principal axes."""

from dataclasses import dataclass

import numpy as np

from ..._linalg.arrays import Array, r_factor_of, row_squares
from ..._linalg.basis import Basis
from ..._linalg.rounding import PERFECT_SHARE
from ..._stats.least_squares.solution import Solution
from .term_batches import SHRINK_LIMIT


@dataclass(frozen=True, slots=True)
class ResidualSSCP:
    """``whitener`` combines the targets into those whose residuals are orthonormal.

    It has a row for each direction with a residual, and ``squares`` has their sums of squares.
    The ``fitted`` directions have none beyond ``rounding``, and take no part in tests.
    """

    squares: Array
    whitener: Array
    fitted: Array
    rounding: float

    @classmethod
    def of(cls, solution: Solution, residuals: Array | None = None) -> "ResidualSSCP":
        squares, axes = np.linalg.eigh(solution.residual_gram)
        if squares[0] > SHRINK_LIMIT:
            return cls(squares, (axes / np.sqrt(squares)).T, axes[:0], 0.0)
        # The Gram matrix has lost the digits of its smallest eigenvalues.
        if residuals is None:
            vectors = solution.vectors
            residuals = Basis.empty(vectors).extend(solution.kept).project(vectors.targets)[1]
        _, lengths, axes = np.linalg.svd(r_factor_of(residuals.T))
        rounding = min(solution.rounding, PERFECT_SHARE)
        is_left = lengths**2 > rounding
        whitener = axes[is_left] / lengths[is_left, None]
        return cls(lengths[is_left] ** 2, whitener, axes[~is_left], rounding)

    @property
    def rss(self) -> float:
        return float(self.squares.sum())

    @property
    def n_directions(self) -> int:
        """The number of targets that a test has. After a perfect fit, it counts as one."""
        return max(len(self.squares), 1)

    @property
    def log_wilks(self) -> float:
        return -np.inf if len(self.fitted) else float(np.log(self.squares).sum())

    def log_partial_wilks(self, effects: Array, smaller: "ResidualSSCP") -> float:
        """Return the log of lambda for the ``effects`` that this model adds to a smaller one."""
        if len(self.fitted) > len(smaller.fitted):
            return -np.inf
        return -float(np.log1p(principal_squares(self.whitener @ effects)).sum())


def principal_squares(matrices: Array) -> Array:
    """Return the squared singular values of a matrix, or of each in a batch."""
    if matrices.shape[-1] == 1:
        return row_squares(matrices.mT)
    return np.linalg.svd(matrices, compute_uv=False) ** 2
