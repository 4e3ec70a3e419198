"""Terms of several columns, laid out in batches so that many are tested at once."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..._linalg.arrays import Array, row_squares
from ..._linalg.index_sets import IndexSets
from ..._linalg.threads import blocks
from ..._linalg.vectors import Vectors

# A square found by subtraction keeps about 11 digits until it has shrunk by this factor.
SHRINK_LIMIT = 1e-5

# Terms up to each of these widths share a batch, since padding them costs less than a call.
_SHARED_WIDTHS = (8, 32)
# Up to this width, dot products cost less than a matrix product.
_THIN = 4
# The Grams of terms up to _SMALL_TERM_CELLS are computed together, _BLOCK_CELLS at a time.
_SMALL_TERM_CELLS, _BLOCK_CELLS = 2**20, 2**17


@dataclass(frozen=True, slots=True)
class TermBatch:
    """Terms of similar width, with a row of ``columns`` for each. Short rows are padded."""

    terms: Array
    columns: Array
    is_real: Array

    def take(self, rows: Array) -> "TermBatch":
        return TermBatch(self.terms[rows], self.columns[rows], self.is_real[rows])

    def grams(self, vectors: Vectors) -> Array:
        """Return the products of each term's columns with each other."""
        count, width = self.columns.shape
        grams, cells = np.zeros((count, width, width)), width * len(vectors.target)
        if cells <= _SMALL_TERM_CELLS:
            for part in blocks(slice(0, count), max(_BLOCK_CELLS // cells, 1)):
                rows = vectors.of(self.columns[part].ravel()).reshape(len(grams[part]), width, -1)
                grams[part] = (
                    np.vecdot(rows[:, None], rows[:, :, None]) if width <= _THIN else rows @ rows.mT
                )
            return grams
        for gram, columns, is_real in zip(grams, self.columns, self.is_real, strict=True):
            own = columns[is_real]
            gram[: len(own), : len(own)] = vectors.gram(own)
        return grams

    def grams_of_rows(self, matrix: Array) -> Array:
        """Return the same products for a matrix with a row for each design column."""
        rows = matrix[self.columns]
        if matrix.shape[1] == 1:
            return rows * rows.mT
        return rows @ rows.mT


def batches_of(terms: IndexSets) -> list[TermBatch]:
    """Sort the terms of more than one column into batches."""
    by_width: dict[int, list[int]] = {}
    for term in terms.groups:
        width = int(terms.widths[term])
        shared = next((limit for limit in _SHARED_WIDTHS if width <= limit), width)
        by_width.setdefault(shared, []).append(term)
    batches = []
    for members in by_width.values():
        widths = terms.widths[members, None]
        places = np.arange(widths.max())
        columns = terms.columns[terms.bounds[members, None] + np.minimum(places, widths - 1)]
        batches.append(TermBatch(np.array(members), columns, places < widths))
    return batches


def whiten(effects: Array, products: Array, columns: Array, is_used: Array, grams: Array) -> Array:
    """Set each term's ``effects`` to its ``products`` times its Gram's inverse Cholesky factor.

    The effects' squares then add up to the term's sum of squares. Returns the diagonal of each
    inverse Gram, which says how many digits were lost. It is NaN for a singular Gram.
    """
    inverses = inverse_triangles(grams, is_used)
    joint = inverses.mT @ products.T[columns]
    effects[:, columns[is_used]] = joint[is_used].T
    return np.where(is_used, row_squares(inverses), 0.0)


def inverse_triangles(grams: Array, is_used: Array) -> Array:
    """Invert each Gram's Cholesky factor, skipping unused columns. NaN if it is singular."""
    inverses = grams.copy()
    terms, unused = np.nonzero(~is_used)
    inverses[terms, unused, :] = inverses[terms, :, unused] = 0.0
    inverses[terms, unused, unused] = 1.0
    # LAPACK works in place on the transposes, so its lower triangles are our upper ones.
    for transposed in inverses.mT:
        _, failed = lapack.dpotrf(transposed, lower=True, overwrite_a=True)
        if failed:
            transposed[:] = np.nan
        else:
            lapack.dtrtri(transposed, lower=True, overwrite_c=True)
    return inverses


def set_effects(effects: Array, columns: Array, joint: Array) -> None:
    """Give a term these effects, one for each of its df, and zeros for its other columns."""
    effects[:, columns] = 0.0
    effects[:, columns[: joint.shape[1]]] = joint
