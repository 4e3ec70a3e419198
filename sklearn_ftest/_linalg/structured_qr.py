"""The QR factorisation of a matrix that is triangular but for some of its rows.

Some columns of an R factor, or of its inverse, are such a matrix. With m columns and k rows
that do not fit the triangle, the cost is 2 k m^2, which is small if either is small.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from .arrays import QR_BLOCK, Array, r_factor_of
from .threads import blocks

# With fewer columns, a dense factorisation costs too little to be worth avoiding.
MANY_COLUMNS = 200
# A square R factor of a wider matrix would be mostly rows of zeros.
_MOST_COLUMNS_PER_ROW = 1.1


@dataclass(frozen=True)
class StructuredQR:
    """``matrix = Q @ r_factor``, with Q held as LAPACK's reflectors.

    Row ``step_rows[i]`` of the matrix starts at column ``steps[i]``, so it already fits the
    triangle. ``other_rows`` are rotated into it. Rows of zeros take no part, so that no
    rounding error can leak in from them.
    """

    r_factor: Array
    steps: Array
    step_rows: Array
    other_rows: Array
    reflectors: Array
    block_reflectors: Array

    @classmethod
    def of(cls, matrix: Array) -> "StructuredQR":
        size, is_entry = matrix.shape[1], matrix != 0
        is_other = is_entry.any(axis=1)
        rows = np.flatnonzero(is_other)
        starts = is_entry.argmax(axis=1)[rows] if size else rows
        steps, first = np.unique(starts, return_index=True)
        step_rows = rows[first]
        is_other[step_rows] = False
        other_rows = np.flatnonzero(is_other)
        # In LAPACK's order, so that a large triangle is copied only once.
        sources = np.zeros(size, dtype=np.intp)
        sources[steps] = step_rows
        r_factor = matrix.T.take(sources, axis=1).T
        r_factor[np.delete(np.arange(size), steps)] = 0.0
        reflectors = block_reflectors = np.empty((0, size))
        if len(other_rows):
            r_factor, reflectors, block_reflectors, _ = lapack.dtpqrt(
                0, min(size, QR_BLOCK), r_factor, matrix[other_rows], overwrite_a=True
            )
        return cls(r_factor, steps, step_rows, other_rows, reflectors, block_reflectors)

    def coordinates(self, vectors: Array) -> Array:
        """Return ``vectors @ Q``."""
        top = np.zeros((len(self.r_factor), len(vectors)))
        top[self.steps] = vectors[:, self.step_rows].T
        return self._rotated(top, vectors[:, self.other_rows].T, "T")[0].T

    def projections(self, vectors: Array) -> Array:
        """Return ``vectors @ Q @ Q.T``."""
        zeros = np.zeros((len(self.other_rows), len(vectors)))
        top, bottom = self._rotated(self.coordinates(vectors).T, zeros, "N")
        out = np.zeros_like(vectors)
        out[:, self.step_rows], out[:, self.other_rows] = top[self.steps].T, bottom.T
        return out

    def _rotated(self, top: Array, bottom: Array, transpose: str) -> tuple[Array, Array]:
        if bottom.size:
            top, bottom, _ = lapack.dtpmqrt(
                0, self.reflectors, self.block_reflectors, top, bottom, trans=transpose
            )
        return top, bottom


def nearly_triangular_r_factor(matrix: Array) -> Array:
    """Return R for columns that were taken from an R factor, and perhaps a few others."""
    if MANY_COLUMNS <= matrix.shape[1] <= len(matrix) * _MOST_COLUMNS_PER_ROW:
        return StructuredQR.of(matrix).r_factor
    return r_factor_of(matrix)


def stacked_r_factor(r_factors: list[Array]) -> Array:
    """Return the R factor of some R factors, one above another. They may be overwritten."""
    size = r_factors[0].shape[1]
    if size < MANY_COLUMNS or any(len(r_factor) < size for r_factor in r_factors):
        return r_factor_of(np.vstack(r_factors))
    total, *others = r_factors
    for other in others:
        # Told that both are triangles, LAPACK does a third of the work.
        total = lapack.dtpqrt(size, QR_BLOCK, total, other, overwrite_a=True, overwrite_b=True)[0]
    return total


def gather_leading(matrix: Array, rows: slice) -> None:
    """Make a matrix triangular in place, which it is but for the k columns before these rows.

    From the bottom up, the first k rows gather all that those columns have in these rows.
    """
    k = rows.start
    for block in reversed(list(blocks(rows, max(k, 2 * QR_BLOCK)))):
        both, later = np.ix_(*[np.r_[:k, block]] * 2), matrix[:, block.stop :].T
        rotation, matrix[both] = np.linalg.qr(matrix[both])
        rotated = np.hstack([later[:, :k], later[:, block]]) @ rotation
        later[:, :k], later[:, block] = rotated[:, :k], rotated[:, k:]


def with_columns_inserted(triangle: Array, columns: Array, places: Array) -> Array:
    """Return the R factor of a triangle with k more columns, at these places after the first.

    ``columns`` has k more rows than the triangle, and is triangular in those. The first row,
    which may hold large offsets, is mixed with no other.
    """
    size, k = len(triangle), len(places)
    if not k:
        return triangle
    own = np.delete(np.arange(size + k), places)
    moved = np.zeros((size + k - 1,) * 2, order="F")
    moved[:k, :k], moved[k:, :k], moved[k:, k:] = columns[size:], columns[1:size], triangle[1:, 1:]
    gather_leading(moved, slice(k, len(moved)))
    out, others = np.zeros((size + k,) * 2, order="F"), np.zeros((k, size + k))
    out[np.ix_(own[1:], own[1:])], others[:, np.append(places, own[1:])] = moved[k:, k:], moved[:k]
    out[0, own], out[0, places] = triangle[0], columns[0]
    return lapack.dtpqrt(0, min(size, QR_BLOCK), out, others, overwrite_a=True)[0]
