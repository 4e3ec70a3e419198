"""An orthonormal basis for a model's columns, grown in order, without the aliased ones."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import NO_COLUMNS, Array, orthonormalise, r_factor_of, triangular_inverse
from .threads import blocks
from .vectors import Vectors

# Columns are added in panels of at least this many, which keeps the work in matrix products.
_PANEL = 48
# One projection leaves a residual orthogonal to working precision unless it shrinks the vector
# by more than this factor. A second then does (Kahan's "twice is enough").
_SHRINKAGE = 2


@dataclass(slots=True)
class Basis:
    """``axes = inverse.T @ vectors of kept``, with orthonormal rows.

    ``rounding_bound`` is how far rounding in the kept columns can move a unit vector of the
    model. ``spare`` holds the buffer behind ``axes`` until one larger basis takes it over,
    which saves a copy of the basis at each step.
    """

    vectors: Vectors
    axes: Array
    inverse: Array
    kept: Array
    aliased: Array
    rounding_bound: float
    spare: list[Array] = field(default_factory=list)

    @classmethod
    def empty(cls, vectors: Vectors) -> "Basis":
        axes = np.empty((0, len(vectors.target)))
        return cls(vectors, axes, np.empty((0, 0)), NO_COLUMNS, NO_COLUMNS, 0.0)

    @property
    def rank(self) -> int:
        return self.vectors.rank_of(self.kept)

    def project(self, vectors: Array) -> tuple[Array, Array]:
        """Return the vectors' coordinates in the basis, and their residuals."""
        coordinates = vectors.dot(self.axes.T)
        return coordinates, vectors - coordinates.dot(self.axes)

    def noise_of(self, columns: Array, coordinates: Array) -> Array:
        """Return the longest residual that rounding alone could leave of each column."""
        noise = self.vectors.noise
        return noise[columns] + np.abs(coordinates.dot(self.inverse.T)).dot(noise[self.kept])

    def extend(self, columns: Array) -> "Basis":
        """Add columns in order. One that adds nothing to those before it is aliased."""
        if len(columns) == 1:
            return self._add_column(columns)
        basis = self
        for panel in blocks(slice(0, len(columns)), max(_PANEL, len(columns) // 16)):
            basis = basis._add_panel(columns[panel])
        return basis

    def _add_column(self, column: Array) -> "Basis":
        """Do `_add_panel`'s job for one column, in a fifth of its time."""
        vectors, axes, size = self.vectors, self.axes, len(self.kept)
        vector = vectors.of(column)[0]
        coordinates = axes.dot(vector)
        residual = vector - coordinates.dot(axes)
        square = residual.dot(residual)
        if square * _SHRINKAGE**2 < vectors.squares[column[0]]:
            residual -= axes.dot(residual).dot(axes)
            square = residual.dot(residual)
        pivot = math.sqrt(square)
        inverse = np.zeros((size + 1, size + 1))
        inverse[:size, :size] = self.inverse
        edge = inverse[:, size]
        edge[:size] = self.inverse.dot(coordinates)
        edge[size] = -1.0
        kept = np.concatenate((self.kept, column))
        noise = float(np.abs(edge).dot(vectors.noise[kept]))
        if pivot <= noise or size == axes.shape[1]:
            return self.with_aliased(column)
        edge /= -pivot
        return self._with_directions(residual / pivot, inverse, kept, noise / pivot)

    def _add_panel(self, columns: Array) -> "Basis":
        noise = self.vectors.noise
        coordinates, residuals = self.project(self.vectors.of(columns))
        slopes = self.inverse @ coordinates.T
        r_factor = r_factor_of(residuals.T)
        # Most aliased columns owe nothing to the others in the panel, and go at once.
        alone = np.linalg.norm(r_factor, axis=0) > self.noise_of(columns, coordinates)
        live = np.flatnonzero(alone)
        room = self.axes.shape[1] - len(self.kept)
        while len(live) and room:
            head = live[: min(room, len(r_factor))]
            is_whole_panel = len(head) == len(columns)
            corner = r_factor if is_whole_panel else r_factor_of(r_factor[:, head])
            # An exact zero pivot cannot be inverted, so the test stops short of it.
            size = np.argmin(np.append(np.abs(corner.diagonal()) > noise[columns[head]], False))
            corner = triangular_inverse(corner[:size, :size])
            bounds = noise[columns[head[:size]]] @ np.abs(corner)
            bounds += noise[self.kept] @ np.abs(slopes[:, head[:size]] @ corner)
            passed = np.argmin(np.append(bounds < 1, False))
            if passed == len(head):
                grown = self._grown(columns[head], residuals[head], slopes[:, head], bounds.sum())
                return grown.with_aliased(np.delete(columns, head))
            live = np.delete(live, passed)
        return self.with_aliased(columns)

    def _grown(
        self, columns: Array, residuals: Array, slopes: Array, rounding_bound: float
    ) -> "Basis":
        directions, r_factor = orthonormalise(residuals)
        corner = triangular_inverse(r_factor)
        edge = -slopes @ corner
        shrinkage = np.abs(corner).sum(axis=1) @ np.sqrt(self.vectors.squares[columns])
        if len(self.kept) and shrinkage > _SHRINKAGE:
            # Cancellation has tilted the new directions toward the old ones.
            tilt, directions = self.project(directions)
            directions, r_factor = orthonormalise(directions)
            correction = triangular_inverse(r_factor)
            corner, edge = corner @ correction, (edge - self.inverse @ tilt.T) @ correction
        size = len(self.kept)
        inverse = np.zeros((size + len(columns),) * 2)
        inverse[:size, :size], inverse[:size, size:] = self.inverse, edge
        inverse[size:, size:] = corner
        kept = np.append(self.kept, columns)
        return self._with_directions(directions, inverse, kept, rounding_bound)

    def _with_directions(
        self, new: Array, inverse: Array, kept: Array, rounding_bound: float
    ) -> "Basis":
        size, grown = len(self.kept), len(kept)
        buffer = self.spare.pop() if self.spare else self.axes
        if len(buffer) < grown:
            buffer = np.empty((grown + grown // 4 + 8, self.axes.shape[1]))
            buffer[:size] = self.axes
        buffer[size:grown] = new
        rounding_bound += self.rounding_bound
        return Basis(
            self.vectors, buffer[:grown], inverse, kept, self.aliased, rounding_bound, [buffer]
        )

    def with_aliased(self, columns: Array) -> "Basis":
        return replace(self, aliased=np.concatenate((self.aliased, columns)))
