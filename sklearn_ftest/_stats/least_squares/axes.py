"""A model's orthonormal axes, in which rows are read for leverages and robust errors."""

from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array, row_squares
from ..._linalg.design_matrix import Design, Rows
from .sandwich import with_level

# Fewer sparse columns are faster to write out.
_MANY_SPARSE = 32


class Observations(NamedTuple):
    """Some rows, each scaled to unit weight, with how often it was observed."""

    coordinates: Array
    residuals: Array
    copies: Array


class Axes(NamedTuple):
    """The first axis is the intercept, on which every row stands at ``level``.

    ``means`` and their ``remainders`` are the centre of ``[X y]``. ``inverse`` turns the ``kept``
    columns into the other axes, along which the target has the ``effects``.
    """

    level: float
    means: Array
    remainders: Array
    kept: Array | slice
    inverse: Array
    effects: Array
    frequency: bool

    def coordinates(self, block: Array) -> Array:
        out = np.empty((len(block), len(self.effects) + 1))
        out[:, 0] = self.level
        centred = block[:, self.kept] - self.means[:-1][self.kept]
        centred -= self.remainders[:-1][self.kept]
        np.matmul(centred, self.inverse, out=out[:, 1:])
        return out

    def coordinates_of(self, design: Design, block: slice) -> Array:
        if design.n_columns - design.n_dense < _MANY_SPARSE:
            return self.coordinates(design.block(block))
        out = self.times(design, block, with_level(self.inverse))
        out[:, 0] = self.level
        return out

    def times(self, design: Design, block: slice, coef: Array) -> Array:
        """Multiply a block's centred, kept columns, without writing out its sparse part."""
        part, n_dense = design.take(block), design.n_dense
        spread, means = np.zeros((design.n_columns, coef.shape[1])), np.empty(design.n_columns)
        spread[design.stored[self.kept]], means[design.stored] = coef, self.means[:-1]
        level = means[n_dense:] @ spread[n_dense:] + self.remainders[:-1][self.kept] @ coef
        # A search's model keeps few of the columns that it reads, and wants a row for each result.
        used = np.flatnonzero(spread[:n_dense].any(axis=1))
        out = (spread[used].T @ (np.asarray(part.dense)[:, used] - means[used]).T).T
        out -= level
        return out if part.sparse is None else np.add(out, part.sparse @ spread[n_dense:], out=out)

    def observe(self, rows: Rows, block: slice) -> Observations:
        coordinates = self.coordinates_of(rows.design, block)
        residuals = rows.target[block] - self.means[-1] - self.remainders[-1]
        residuals -= coordinates[:, 1:] @ self.effects
        roots, copies = self.scales(rows, block)
        if roots is not None:
            coordinates *= roots[:, None]
            residuals *= roots
        return Observations(coordinates, residuals, copies)

    def leverage(self, rows: Rows, block: slice, coordinates: Array) -> Array:
        absorbed = rows.design.absorbed_leverage(block)
        if np.ndim(absorbed) and (roots := self.scales(rows, block)[0]) is not None:
            absorbed = absorbed * roots**2
        return row_squares(coordinates) + absorbed

    def scales(self, rows: Rows, block: slice) -> tuple[Array | None, Array]:
        """Return the roots of the rows' precisions, if they have any, and their frequencies."""
        if rows.weights is not None and rows.copies is not None:
            return np.sqrt(rows.weights[block] / rows.copies[block]), rows.copies[block]
        if rows.weights is not None and self.frequency:
            return None, rows.weights[block]
        roots = None if rows.root_weights is None else rows.root_weights[block]
        return roots, np.ones(len(rows.target[block]))
