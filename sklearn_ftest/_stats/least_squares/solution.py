"""A solved least squares problem, and what it would lose without some of its columns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from ..._linalg.arrays import (
    EPS,
    NO_COLUMNS,
    Array,
    minus_outer,
    orthonormalise,
    row_squares,
    triangular_inverse,
)
from ..._linalg.basis import Basis
from ..._linalg.index_sets import IndexSets
from ..._linalg.rounding import PERFECT_SHARE
from ..._linalg.structured_qr import MANY_COLUMNS, StructuredQR
from ..._linalg.threads import blocks
from ..._linalg.vectors import RFactorVectors, Vectors, condensed
from ..._linalg.vectors.whitening import whiten_targets

# An entry of the inverse errs by up to this many roundings.
_ROUNDINGS = 10


@dataclass
class Solution:
    """A model in the coordinates of an orthonormal basis of its columns.

    ``inverse`` has a row for each kept column and turns coordinates into coefficients.
    ``effects`` has the coordinates of each response, the observed target first, and
    ``residual_gram`` the products of their residuals. ``aliased_coordinates`` has the coordinates
    of each aliased column, in units of its noise.
    """

    vectors: Vectors
    kept: Array
    inverse: Array
    effects: Array
    residual_gram: Array
    aliased: Array
    aliased_coordinates: Array
    # The coefficients of the kept columns, a row for each response.
    coef: Array = field(init=False)
    # The diagonal of the inverse of the kept columns' Gram matrix.
    inverse_diagonal: Array = field(init=False)

    def __post_init__(self) -> None:
        self.coef = self.effects @ self.inverse.T
        self.inverse_diagonal = row_squares(self.inverse)

    @classmethod
    def of_basis(cls, basis: Basis, responses: Array, residuals: Array) -> "Solution":
        aliased_coordinates = np.empty((0, len(basis.kept)))
        if len(basis.aliased):
            aliased_coordinates = _for_inverse(
                basis.vectors.of(basis.aliased),
                basis.vectors.of(basis.kept),
                basis.inverse,
                lambda rows: rows @ basis.axes.T,
            )
            noise = basis.noise_of(basis.aliased, aliased_coordinates)
            aliased_coordinates /= np.where(noise > 0, noise, 1.0)[
                :, None
            ]  # A column of zeros has none.
        effects, gram = responses.dot(basis.axes.T), residuals.dot(residuals.T)
        return cls(
            basis.vectors,
            basis.kept,
            basis.inverse,
            effects,
            gram,
            basis.aliased,
            aliased_coordinates,
        )

    @classmethod
    def of_all_columns(cls, vectors: RFactorVectors) -> "Solution":
        """Solve for the target on every column, in order."""
        size = len(vectors.matrix)
        columns, responses = np.arange(size), vectors.target[None]
        r_factor = vectors.matrix[:, :size].T
        if len(r_factor) == size and (np.abs(r_factor.diagonal()) > vectors.noise).all():
            # With nothing aliased, the moments already hold the factorisation.
            inverse = triangular_inverse(r_factor)
            if _is_above_noise(inverse, vectors.noise):
                effects, rest = responses[:, :size], responses[:, size:]
                aliased_coordinates = np.empty((0, size))
                return cls(
                    vectors,
                    columns,
                    inverse,
                    effects,
                    rest @ rest.T,
                    NO_COLUMNS,
                    aliased_coordinates,
                )
        if len(r_factor) == size >= MANY_COLUMNS and (found := cls._without_zero_pivots(vectors)):
            return found
        basis = Basis.empty(vectors).extend(columns)
        return cls.of_basis(basis, responses, basis.project(responses)[1])

    @classmethod
    def _without_zero_pivots(cls, vectors: RFactorVectors) -> "Solution | None":
        """Solve from the triangle, if it proves to show which columns are aliased."""
        noise, aliased = vectors.noise, _likely_aliased(vectors)
        kept = np.delete(np.arange(len(noise)), aliased)
        if len(aliased) > len(kept):
            return None
        factored = StructuredQR.of(vectors.of(kept).T)
        inverse = triangular_inverse(factored.r_factor)
        others = np.vstack([vectors.of(aliased), vectors.target])
        coordinates, left = factored.coordinates(others), others - factored.projections(others)
        # Each must follow from the columns before it.
        earlier = coordinates[:-1] * (kept < aliased[:, None])
        missed = np.sqrt(row_squares(left[:-1]) + row_squares(coordinates[:-1] - earlier))
        bounds = noise[aliased] + np.abs(earlier @ inverse.T) @ noise[kept]
        if (missed > bounds).any() or not _is_above_noise(inverse, noise[kept]):
            return None
        in_noise = _for_inverse(others[:-1], vectors.of(kept), inverse, factored.coordinates)
        in_noise /= np.where(bounds > 0, bounds, 1.0)[:, None]
        gram = left[-1:] @ left[-1:].T
        return cls(vectors, kept, inverse, coordinates[-1:], gram, aliased, in_noise)

    @property
    def rank(self) -> int:
        return self.vectors.rank_of(self.kept)

    @property
    def vif(self) -> Array:
        """The variance inflation factor of each kept column."""
        return self.inverse_diagonal * self.vectors.squares[self.kept]

    @cached_property
    def rounding(self) -> float:
        """The largest sum of squares that rounding in the data could account for."""
        observed = self.coef[: len(self.vectors.targets)]
        carried = (observed * self.vectors.fit_noise[self.kept]).ravel()
        return (self.vectors.target_noise + math.sqrt(carried.dot(carried))) ** 2

    @property
    def is_perfect(self) -> bool:
        vectors = self.vectors
        if not vectors.real_total:
            return True
        return bool(self.residual_gram[0, 0] <= min(self.rounding, PERFECT_SHARE * vectors.total))

    @cached_property
    def position(self) -> Array:
        """Each design column's place among the kept ones, or -1."""
        position = np.full(len(self.vectors.squares), -1)
        position[self.kept] = np.arange(len(self.kept))
        return position

    @property
    def relations(self) -> Array:
        """For each aliased column, which of the kept ones it follows from."""
        return (self.aliased_coordinates @ self.inverse.T) ** 2 > self.inverse_diagonal

    @cached_property
    def replaceable(self) -> Array:
        """Whether an aliased column could stand in for each kept one."""
        return np.asarray(self.relations.any(axis=0))

    def coordinates_of(self, vectors: Array) -> Array:
        """Return the coordinates of each row of ``vectors``, in a solution of all columns."""
        # Products with the inverse would square the condition number. A QR gives the same
        # basis up to signs.
        kept = StructuredQR.of(self.vectors.of(self.kept).T)
        signs = np.sign(kept.r_factor.diagonal()) * np.sign(self.inverse.diagonal())
        return kept.coordinates(vectors) * signs

    def condensed(self, terms: IndexSets) -> "tuple[Solution, IndexSets] | None":
        """Return the same model and its terms with a very wide one condensed, if there is one."""
        if (small := condensed(self.vectors, terms, self.aliased)) is None:
            return None
        basis = Basis.empty(small).extend(small.columns(self.kept))
        if len(basis.aliased):
            return None
        basis, target = basis.with_aliased(small.columns(self.aliased)), small.targets
        return Solution.of_basis(basis, target, basis.project(target)[1]), small.terms(terms)

    def leading(self, rank: int) -> "Solution":
        """Return the model of the first columns to have entered, if none has left or is aliased."""
        effects, lost = self.effects[:, :rank], self.effects[:, rank:]
        inverse, gram = self.inverse[:rank, :rank], self.residual_gram + lost @ lost.T
        aliased_coordinates = self.aliased_coordinates[:, :rank]
        return Solution(
            self.vectors, self.kept[:rank], inverse, effects, gram, NO_COLUMNS, aliased_coordinates
        )

    def keeping_sum(self, columns: Array) -> "Solution":
        """Return the solution whose tests leave the sum of these columns in the smaller model.

        The sum stands as one more aliased column, which no term owns.
        """
        vectors = self.vectors
        total = vectors.of(columns).sum(axis=0, keepdims=True)
        (coordinates,) = _for_inverse(
            total, vectors.of(self.kept), self.inverse, self.coordinates_of
        )
        slopes = self.inverse @ coordinates
        noise = vectors.noise[columns].sum() + np.abs(slopes) @ vectors.noise[self.kept]
        aliased_coordinates = np.vstack([self.aliased_coordinates, coordinates / noise])
        return replace(
            self, aliased=np.append(self.aliased, -1), aliased_coordinates=aliased_coordinates
        )

    def rows_of(self, columns: Array) -> Array:
        """Return the inverse's rows for those of the columns that are kept."""
        rows = self.position[columns]
        return rows[rows >= 0]

    def _is_other_aliased(self, columns: Array) -> Array:
        """Mark the aliased columns that are not among these, in a fraction of ``isin``'s time."""
        return np.all(self.aliased[:, None] != columns, axis=1)

    def lost_directions(self, rows: Array) -> tuple[Array, Array]:
        """Orthonormalise these rows of the inverse, which no other kept column has a share in."""
        # In reverse, the triangle's zeros come last and stay exact, so that rounding cannot
        # leak in from an earlier column with a large offset.
        directions, r_factor = orthonormalise(self.inverse[rows, ::-1])
        return directions[:, ::-1], r_factor

    def regained_axes(
        self, columns: Array, lost: Array, r_factor: Array, complete: bool
    ) -> tuple[Array, int]:
        """Return the other aliased columns' axes in the lost directions, and how many are real.

        Each is in units of its noise, so noise alone can reach a length of 1 in one, and
        of sqrt(k) in k of them together. ``complete`` asks for the axes that they miss too.
        """
        others = self.aliased_coordinates[self._is_other_aliased(columns)]
        # A direction that is a small difference of long rows of the inverse has their rounding.
        sizes = (
            np.abs(others).max(axis=0, initial=0) @ np.abs(self.inverse[self.rows_of(columns)]).T
        )
        units = np.maximum(_ROUNDINGS * EPS * sizes @ np.abs(triangular_inverse(r_factor)), 1)
        overlap = others @ lost.T / units
        overlap = overlap[row_squares(overlap) > 1]
        _, lengths, axes = np.linalg.svd(overlap, full_matrices=False)
        count = int(np.count_nonzero(lengths > math.sqrt(len(overlap))))
        axes = np.linalg.qr((axes[:count] * units).T, "complete" if complete else "reduced").Q
        return axes.T, count

    def own_directions(self, columns: Array) -> Array:
        """Return an orthonormal basis of what the model would lose without these columns.

        Its number of rows is the columns' degrees of freedom, given all the others.
        """
        rows = self.rows_of(columns)
        if not len(rows):
            return self.inverse[rows]
        directions, r_factor = self.lost_directions(rows)
        if not self.replaceable[rows].any():
            return directions
        axes, count = self.regained_axes(columns, directions, r_factor, complete=True)
        return axes[count:] @ directions if count else directions

    def without(self, columns: Array, axes: Array | None) -> tuple["Solution", Array | None]:
        """Remove columns that no aliased column can replace, in O(k^2) for each.

        If axes are given, they come back rotated so that the lost directions are last.
        """
        kept, gram, aliased, aliased_coordinates = (
            self.kept,
            self.residual_gram,
            self.aliased,
            self.aliased_coordinates,
        )
        if len(aliased):
            stays = self._is_other_aliased(columns)
            aliased, aliased_coordinates = aliased[stays], aliased_coordinates[stays]
        inverse, effects = self.inverse, self.effects
        aliased_coordinates_start, inverse_start = (
            len(effects),
            len(effects) + len(aliased_coordinates),
        )
        axes = None if axes is None else axes.copy()
        # From the last row up, so that the others keep their places.
        for row in sorted(self.rows_of(columns).tolist(), reverse=True):
            mirror = _mirror_onto_last_axis(inverse[row])
            if axes is not None:
                axes[: len(kept)] -= mirror[:, None] * mirror.dot(axes[: len(kept)])
            kept = np.concatenate((kept[:row], kept[row + 1 :]))
            # All of these are coordinates, so one update reflects them.
            rows = np.concatenate((effects, aliased_coordinates, inverse[:row], inverse[row + 1 :]))
            rows = minus_outer(rows, rows.dot(mirror), mirror)
            lost, rows = rows[: len(gram), -1:], rows[:, :-1]
            effects, aliased_coordinates = (
                rows[:aliased_coordinates_start],
                rows[aliased_coordinates_start:inverse_start],
            )
            inverse = rows[inverse_start:]
            gram = gram + lost.dot(lost.T)
        return Solution(
            self.vectors, kept, inverse, effects, gram, aliased, aliased_coordinates
        ), axes


def _for_inverse(
    aliased: Array, kept: Array, inverse: Array, coordinates_of: Callable[[Array], Array]
) -> Array:
    """Return coordinates of aliased vectors, refined so that the inverse gives their slopes.

    Beside a column far from zero, it would otherwise find slopes on unrelated columns.
    """
    coordinates = coordinates_of(aliased)
    return coordinates + coordinates_of(aliased - coordinates @ inverse.T @ kept)


def _is_above_noise(inverse: Array, noise: Array) -> bool:
    """Noise that could move a unit vector by its own length makes a column aliased."""
    parts = blocks(slice(0, len(noise)), MANY_COLUMNS)
    return all((noise @ np.abs(inverse[:, part]) < 1).all() for part in parts)


def _likely_aliased(vectors: RFactorVectors) -> Array:
    """Guess from a square R factor which columns follow from those before them."""
    # A pivot also carries the noise of the columns that it follows from, so guess generously.
    noise = vectors.noise + np.sqrt(EPS * vectors.squares)
    is_zero = np.abs(vectors.matrix.diagonal()) <= noise
    zero, r_factor = np.flatnonzero(is_zero), vectors.matrix[:, : len(noise)].T
    if not 1 < len(zero) <= len(noise) / 2:
        return zero
    # After one zero pivot, a column can have another and yet add rank, in the row of the first.
    triangle = r_factor.copy(order="F")
    triangle[zero], triangle[zero, zero] = 0.0, 1.0
    slopes = solve_triangular(triangle, r_factor[:, zero] * ~is_zero[:, None], check_finite=False)
    left = r_factor[np.ix_(zero, zero)] - r_factor[zero] @ slopes
    return zero[list(whiten_targets(left.T, noise[zero]).dropped)]


def _mirror_onto_last_axis(vector: Array) -> Array:
    """Return m such that the Householder reflection I - m m' turns the vector onto that axis."""
    length, last = math.sqrt(vector.dot(vector)), vector.item(-1)
    mirror = vector.copy()
    mirror[-1] = last + math.copysign(length, last)
    mirror /= math.sqrt(length * (length + abs(last)))
    return mirror
