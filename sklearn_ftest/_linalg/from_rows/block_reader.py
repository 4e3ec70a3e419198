"""Passes over blocks of ``[1, dense - origin, y - origin, sparse]``, scaled by root weights."""

from collections.abc import Iterator
from functools import reduce
from itertools import chain
from operator import add

import numpy as np
from scipy import sparse

from ..arrays import Array, Sparse, r_factor_of
from ..design_matrix import BLOCK_CELLS, CELL_COST, MIN_BLOCK_ROWS, Rows, rows_of
from ..threads import blocks, map_spans

# Long blocks suit BLAS and column-wise copies, but must stay small beside the data.
# Not a power of two, whose columns would compete for the same cache lines.
_LONG_BLOCK_ROWS = {"F": 8000, "C": 2048}
_MIN_LONG_BLOCKS = 10
# NumPy broadcasts rows shorter than this slowly. Tiling them pays after a few blocks.
_SHORT_ROW = 64
_BLOCKS_TO_TILE = 4
# BLAS multiplies this many sparse columns in less time than SciPy takes to reorder a block.
_FEW_SPARSE_COLUMNS = 16
# SciPy multiplies so many rows in its cache, at this cost in multiplications for each entry.
_SPARSE_ROWS, _SPARSE_COST = 2**14, 10 * CELL_COST


class BlockReader:
    """Reads shifted, weighted blocks of rows into a buffer that stays in cache."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.targets = rows, rows.targets
        self.n_rows = rows.design.n_rows
        self.origin = np.concatenate([[0.0], rows.provisional_means()])
        self.first_sparse = len(self.origin)
        self.sparse = None if rows.design.sparse is None else rows.design.sparse_rows
        # A few sparse columns are written out in each block, as if they were dense.
        self.few = None
        if self.sparse is not None and self.sparse.shape[1] <= _FEW_SPARSE_COLUMNS:
            self.few, self.sparse = self.sparse, None
            self.origin = np.append(self.origin, np.zeros(self.few.shape[1]))
        self.width = len(self.origin)
        if self.sparse is not None and rows.weights is not None:
            ends, roots = self.sparse.indptr, np.asarray(rows.root_weights)
            parts = self.sparse.data * roots.repeat(np.diff(ends)), self.sparse.indices, ends
            self.sparse = sparse.csr_array(parts, shape=self.sparse.shape)

    def positions(self) -> Array:
        """Return where the ones, each design column and each target stand in a block."""
        design = self.rows.design
        if design.sparse is None:
            return np.arange(self.width)
        skipped = np.where(design.stored < design.n_dense, 1, 1 + self.targets.shape[1])
        targets = np.arange(design.n_dense + 1, self.first_sparse)
        return np.concatenate([[0], design.stored + skipped, targets])

    def read(self, span: slice, extra_width: int = 0) -> Iterator[tuple[Array, Sparse | None]]:
        """Yield the dense and the sparse part of each block of the span."""
        rows, design = self.rows, self.rows.design
        length = span.stop - span.start
        longest = min(_LONG_BLOCK_ROWS[design.layout], length // _MIN_LONG_BLOCKS)
        size = min(max(BLOCK_CELLS // (self.width + extra_width), longest, MIN_BLOCK_ROWS), length)
        buffer = np.empty((size, self.width), order=design.layout)
        shift, first_target = self.origin[None], design.n_dense + 1
        if design.layout == "C" and self.width < _SHORT_ROW and length > _BLOCKS_TO_TILE * size:
            shift = np.tile(shift, (size, 1))
        for block in blocks(span, size):
            dense = buffer[: block.stop - block.start]
            dense[:, 0] = 1.0
            design.copy_dense(block, dense[:, 1:first_target])
            dense[:, first_target : self.first_sparse] = self.targets[block]
            if self.few is not None:
                few = self.few if len(dense) == self.n_rows else rows_of(self.few, block)
                dense[:, self.first_sparse :] = few.toarray()
            dense -= shift[: len(dense)]
            if rows.root_weights is not None:
                dense *= rows.root_weights[block, None]
            yield dense, None if self.sparse is None else rows_of(self.sparse, block)

    def whole(self) -> Array:
        parts = [
            dense.copy() if rest is None else np.hstack([dense, rest.toarray()])
            for dense, rest in self.read(slice(0, self.n_rows))
        ]
        return np.vstack(parts)

    def gram(self, order: Array, n_last: int = 0) -> Array:
        """Return the products of the columns in this order with all but some last sparse ones."""

        def of_span(span: slice) -> Array:
            products = (_cross(dense, rest, dense) for dense, rest in self.read(span))
            return reduce(np.ndarray.__iadd__, products)

        work = self.n_rows * self.width * (CELL_COST + self.width)
        left = reduce(np.ndarray.__iadd__, map_spans(of_span, self.n_rows, work))
        if self.sparse is None:
            return left if self.few is None else left[order[:, None], order]
        places, corner = np.argsort(order), _sparse_gram(self.sparse).tocoo()
        dense, rest = np.split(places, [self.width])
        size = len(order) - n_last
        gram, is_wanted = np.zeros((len(order), size)), rest[corner.col] < size
        gram[rest[corner.row[is_wanted]], rest[corner.col[is_wanted]]] = corner.data[is_wanted]
        gram[dense], gram[:, dense] = left[order[:size]].T, left[order]
        return gram

    def random_products(self) -> Array:
        """Return the products of two fixed vectors of normal values with every column."""
        normal = np.random.default_rng(0).standard_normal
        blocks = self.read(slice(0, self.n_rows))
        return np.sum([_cross(*block, normal((len(block[0]), 2))) for block in blocks], axis=0).T

    def combinations(self, coef: Array) -> tuple[Array, Array]:
        """Return the R factor of ``A @ coef`` and its cross-products with A."""
        split = self.first_sparse

        def of_span(span: slice) -> tuple[Array, Array]:
            r_factor, cross = np.empty((0, coef.shape[1])), np.zeros_like(coef)
            for dense, rest in self.read(span, coef.shape[1]):
                # Unshifted columns are summed apart, so their offsets swamp no digits of the rest.
                values = np.dot(dense[:, :split], coef[:split])
                if self.few is not None:
                    values += np.dot(dense[:, split:], coef[split:])
                if rest is not None:
                    values += rest @ coef[self.width :]
                cross += _cross(dense, rest, values)
                r_factor = r_factor_of(np.vstack([r_factor, values]))
            return r_factor, cross

        # Two products and a QR, which costs as much as both.
        work = self.n_rows * self.width * (CELL_COST + 4 * coef.shape[1])
        r_factors, crosses = zip(*map_spans(of_span, self.n_rows, work), strict=True)
        return r_factor_of(np.vstack(r_factors)), sum(crosses[1:], crosses[0])


def _sparse_gram(matrix: Sparse) -> Sparse:
    n_rows, width = matrix.shape

    def of_span(span: slice) -> list[Sparse]:
        parts = (rows_of(matrix, block) for block in blocks(span, max(_SPARSE_ROWS, width**2)))
        return [part.T @ part for part in parts]

    return reduce(add, chain(*map_spans(of_span, n_rows, matrix.nnz * _SPARSE_COST)))


def _cross(dense: Array, rest: Sparse | None, values: Array) -> Array:
    product = np.dot(dense.T, values)  # Unlike @, this frees the GIL for a small result.
    return product if rest is None else np.vstack([product, rest.T @ values])
