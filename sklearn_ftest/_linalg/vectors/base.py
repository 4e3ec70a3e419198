"""`Vectors` presents each centred, weighted design column as a vector.

Only lengths and angles matter, so the short columns of an R factor serve as well as the rows.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..arrays import Array, row_squares
from ..r_factor import RFactor
from ..rounding import ARITHMETIC, CENTRING, STORAGE_SHARE
from ..structured_qr import MANY_COLUMNS
from .whitening import Whitened, whiten_targets

_SAME_TARGET = np.ones((1, 1))


class Vectors(ABC):
    """Columns, targets, and the size of the rounding error that each may carry.

    A column is aliased when its residual on others is within their combined ``noise``.
    ``fit_noise`` is the tighter bound by which a fit counts as perfect. It takes the
    values as exact, whatever their type.

    Several ``targets`` are whitened, and ``total`` and ``target_noise`` are of them all together.
    ``target`` is the first.
    """

    # How many likely entrants to fetch cross-products for while passing over the data.
    lookahead = 0

    def __init__(
        self, targets: Array, squares: Array, centre: Array, weight_sum: float, eps: Array
    ) -> None:
        """Take, for ``[X y]``, the squares, the centre as a sum of two rows, and storage errors."""
        self.centre, self.weight_sum = centre, weight_sum
        lengths = np.sqrt(squares)
        uncentred = np.hypot(lengths, (centre[0] + centre[1]) * weight_sum**0.5)
        fit_noise = CENTRING * uncentred + ARITHMETIC * lengths
        storage = np.minimum(eps * uncentred, STORAGE_SHARE * lengths)
        size = len(squares) - len(targets)
        self.squares, self.fit_noise = squares[:size], fit_noise[:size]
        self.noise = (storage + ARITHMETIC * uncentred)[:size]
        self.whitened: Whitened | None = None
        if len(targets) == 1:
            self.total, self.target_noise = float(squares[-1]), float(fit_noise[-1])
        else:
            self.whitened = whiten_targets(targets, fit_noise[size:])
            targets = self.whitened.targets
            self.total = float(row_squares(targets).sum())
            self.target_noise = float(np.linalg.norm(self.whitened.noise))
        self.targets, self.target = targets, targets[0]

    @property
    def real_total(self) -> float:
        """The ``total``, or 0 if that is only rounding error."""
        return self.total if self.total > self.target_noise**2 else 0.0

    @property
    def loadings(self) -> Array:
        """``loadings @ coef`` turns coefficients of ``targets`` into those of the given ones."""
        return _SAME_TARGET if self.whitened is None else self.whitened.loadings

    def count_digits(self, columns: Array) -> None:  # noqa: B027
        """Allow in ``noise`` for the saved digits of these columns, which are nearly dependent."""

    def hidden_df(self, columns: Array) -> int:
        """Return the rank that a model with these columns has beyond their own. See `condensed`."""
        return 0

    def rank_of(self, kept: Array) -> int:
        """Return the rank of a model that has kept these columns."""
        return len(kept) + self.hidden_df(kept)

    @abstractmethod
    def of(self, columns: Array) -> Array:
        """Return these columns' vectors, one in each row."""

    @abstractmethod
    def cross(self, vectors: Array) -> Array:
        """Return the products of each row of ``vectors`` with every column."""

    @abstractmethod
    def gram(self, columns: Array) -> Array:
        """Return these columns' products with each other."""


class RFactorVectors(Vectors):
    """The columns of the R factor."""

    def __init__(self, r_factor: RFactor, intercept: bool) -> None:
        vectors = r_factor.model_matrix(intercept).T
        # A large factor is in LAPACK's order, and need not be copied.
        if len(vectors) < MANY_COLUMNS or not r_factor.matrix.flags.f_contiguous:
            vectors = np.ascontiguousarray(vectors)
        self.matrix = vectors[: r_factor.n_columns]
        self.means = r_factor.means * intercept
        centre = np.array([self.means, r_factor.mean_remainders * intercept])
        targets = vectors[r_factor.n_columns :]
        super().__init__(
            targets, row_squares(vectors), centre, r_factor.counts.weight_sum, r_factor.eps
        )

    def of(self, columns: Array) -> Array:
        return self.matrix[columns]

    def cross(self, vectors: Array) -> Array:
        return vectors @ self.matrix.T

    def gram(self, columns: Array) -> Array:
        vectors = self.of(columns)
        return vectors @ vectors.T
