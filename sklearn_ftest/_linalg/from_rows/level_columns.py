"""A long run of sparse columns that share no row, as the indicators of a category's levels do.

They are orthogonal, so they are taken out of the other columns level by level. No dense matrix of
their own is factored, and the time grows with their number's square instead of its cube.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import NO_COLUMNS, Array
from ..design_matrix import check_squares
from ..structured_qr import MANY_COLUMNS, gather_leading
from .block_reader import BlockReader


def level_run(reader: BlockReader, order: Array) -> slice | None:
    """Return the place in ``order`` of the longest such run, if it holds most of the columns."""
    if reader.sparse is None or reader.sparse.shape[1] < MANY_COLUMNS:
        return None
    places, matrix = np.argsort(order)[reader.width :], reader.sparse.sorted_indices()
    columns, ends = places[matrix.indices], np.arange(1, len(order) + 1)
    # A run starts after any dense column, and after the one before its own in any row.
    starts = np.where(order < reader.width, ends, 0)
    follows = np.ones(len(columns) + 1, dtype=bool)
    follows[matrix.indptr] = False
    (later,) = follows.nonzero()
    np.maximum.at(starts, columns[later], columns[later - 1] + 1)
    np.maximum.accumulate(starts, out=starts)
    last = int((ends - starts).argmax())
    # The first level that has rows stays with the others, so that one of those is surely strong.
    start = columns[(columns >= starts[last]) & (matrix.data != 0)].min(initial=last) + 1
    return slice(start, last + 1) if last - start >= max(MANY_COLUMNS, len(order) / 2) else None


class LevelColumns(NamedTuple):
    """Their ``places`` in a block, and the other columns' ``coordinates`` along each of them."""

    places: Array
    squares: Array
    coordinates: Array

    @classmethod
    def none(cls, n_others: int) -> "LevelColumns":
        return cls(NO_COLUMNS, np.empty(0), np.empty((0, n_others)))

    @classmethod
    def of(cls, reader: BlockReader, order: Array, run: slice) -> tuple["LevelColumns", Array]:
        """Also return the Gram matrix of the other columns."""
        assert reader.sparse is not None
        places, others = order[run], np.delete(order, run)
        squares = reader.sparse.power(2).sum(axis=0, dtype=np.float64)[places - reader.width]
        check_squares(squares)
        gram, products = np.split(
            reader.gram(np.append(others, places), len(places)), [len(others)]
        )
        levels = cls(places, squares, products)
        products /= levels.lengths[:, None]
        return levels, gram

    @property
    def lengths(self) -> Array:
        """The columns' lengths, as divisors: 1 for a level without rows."""
        return np.sqrt(np.where(self.squares > 0, self.squares, 1.0))

    def inserted(self, within: Array, run: slice) -> Array:
        """Return the R factor of all columns, given that of what these leave of the others."""
        size = len(within) + len(self.places)
        matrix, others = np.zeros((size, size), order="F"), np.delete(np.arange(size), run)
        matrix[np.ix_(others, others)], matrix[run, others] = within, self.coordinates
        np.fill_diagonal(matrix[run, run], np.sqrt(self.squares))
        gather_leading(matrix, run)
        return matrix
