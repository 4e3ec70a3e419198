"""Cross-products computed on demand from the rows, for searches over many columns."""

from functools import cached_property, reduce
from itertools import product

import numpy as np
from scipy import sparse

from ..arrays import EPS, Array, row_squares
from ..design_matrix import BLOCK_CELLS, CELL_COST, Rows, check_squares
from ..rounding import STORAGE_SHARE, storage_error
from ..threads import blocks, map_spans
from ..vectors import Vectors
from .accumulate import accumulate
from .digits import saved_error

# Once a pass has fetched the rows, this many more products with them cost little.
_LOOKAHEAD = 30
# So few cells stay in the cache, where a pass costs less than looking ahead does.
_CACHED_CELLS = 2**18
_HELD_CELLS = 2**24


class RowVectors(Vectors):
    """The rows themselves, centred on the fly, so that p x p is never formed."""

    def __init__(self, rows: Rows, intercept: bool) -> None:
        self.rows, self.intercept, self._n_read = rows, intercept, 0
        self.design = design = rows.design.stacked()
        self.dense = np.asarray(design.dense)
        self.root = np.ones(design.n_rows) if rows.root_weights is None else rows.root_weights
        self.weights = weights = self.root**2
        self.lookahead = (
            _LOOKAHEAD if design.sparse is None and self.dense.size > _CACHED_CELLS else 0
        )
        with np.errstate(invalid="ignore", over="ignore"):
            origin = rows.provisional_means() * intercept
            self.origin = origin[: design.n_dense]
            targets, target_centre = self._centred_targets(origin[design.n_dense :])
            target = self._described_target = targets[0]
            drift, squares, products = self._describe_dense(target)
            if design.sparse is not None:
                more = self._describe_sparse(target)
                drift, squares, products = np.hstack([[drift, squares, products], more])
        self.drift = drift
        self.origin = np.concatenate([self.origin, np.zeros(len(drift) - design.n_dense)])
        squares = np.append(squares[design.stored], row_squares(targets))
        check_squares(squares)
        centre = np.hstack([np.array([self.origin, drift])[:, design.stored], target_centre])
        offsets = centre.sum(axis=0) * weights.sum() ** 0.5
        eps = np.append(storage_error(design), [EPS] * len(targets))
        super().__init__(targets, squares, centre, weights.sum(), eps)
        # The length of each column whose digits are still to be counted.
        self._uncounted = np.hypot(np.sqrt(squares), offsets)[: design.n_columns]
        self.target_products = products[design.stored]
        # Products with an uncentred column lose the digits by which its mean exceeds its spread.
        far = (offsets**2 > 1e5 * squares)[: design.n_columns] & (self.squares > self.noise**2)
        is_dense = design.stored < design.n_dense
        self.multiply_in_place = self.dense.dtype == np.float64 and not far[is_dense].any()
        self.far = np.flatnonzero(far & ~is_dense)

    def _centred_targets(self, origin: Array) -> tuple[Array, Array]:
        """Return the targets' vectors and their centre, given a first estimate of those."""
        given, total = self.rows.targets, self.weights.sum()
        # A second estimate, from all rows, puts the origin at the mean.
        origin = origin + self.intercept * (self.weights @ (given - origin)) / total
        shifted = given - origin
        drift = self.intercept * (self.weights @ shifted) / total
        return np.ascontiguousarray((shifted - drift).T) * self.root, np.array([origin, drift])

    def _map_tiles(self, vectors: Array, with_squares: bool) -> Array:
        """Multiply ``vectors`` by the shifted dense part, a cache-sized tile at a time."""
        n_rows, n_dense = self.dense.shape
        width = min(n_dense, 2048 if self.design.layout == "C" else 32) or 1
        height = max(BLOCK_CELLS // width, 4 * len(vectors))

        def of_span(span: slice) -> Array:
            out = np.zeros((len(vectors) + with_squares, n_dense))
            buffer = np.empty(height * width)
            for columns, rows in product(blocks(slice(0, n_dense), width), blocks(span, height)):
                raw = self.dense[rows, columns]
                tile = buffer[: raw.size].reshape(raw.shape, order=self.design.layout)
                np.subtract(raw, self.origin[columns], out=tile)
                out[: len(vectors), columns] += np.dot(vectors[:, rows], tile)
                if with_squares:
                    out[-1, columns] += np.dot(self.weights[rows], np.square(tile, out=tile))
            return out

        work = self.dense.size * (CELL_COST + len(vectors))
        return reduce(np.ndarray.__iadd__, map_spans(of_span, n_rows, work))

    def _describe_dense(self, target: Array) -> tuple[Array, Array, Array]:
        """Return each column's mean less its origin, its squares and its product with y."""
        for may_retry in (True, False):
            vectors = np.array([self.weights, target * self.root])
            sums, products, squares = self._map_tiles(vectors, True)
            drift = self.intercept * sums / self.weights.sum()
            if not may_retry or not (drift * sums > 0.999 * squares).any():
                break
            self.origin = self.origin + drift  # The provisional mean was far off.
        return drift, np.maximum(squares - drift * sums, 0), products

    def _describe_sparse(self, target: Array) -> tuple[Array, Array, Array]:
        matrix, total = self.design.sparse_columns, self.weights.sum()
        means = self.intercept * (self.weights @ matrix) / total
        stored = np.diff(matrix.indptr)

        def weighted_sums(values: Array) -> Array:
            parts = values, matrix.indices, matrix.indptr
            return self.weights @ sparse.csc_array(parts, shape=matrix.shape)

        zeros = (total - weighted_sums(np.ones(matrix.nnz))) * (stored < self.design.n_rows)
        # A second estimate removes the error of the long sum, which would spoil an exact fit.
        missed = weighted_sums(matrix.data - np.repeat(means, stored)) - zeros * means
        means = means + self.intercept * missed / total
        squares = weighted_sums((matrix.data - np.repeat(means, stored)) ** 2) + zeros * means**2
        return means, squares, (target * self.root) @ matrix

    def count_digits(self, columns: Array) -> None:
        if len(columns := columns[self._uncounted[columns] > 0]):
            errors = saved_error(self.design.select(columns)) * self._uncounted[columns]
            self.noise[columns] += np.minimum(errors, STORAGE_SHARE * self.squares[columns] ** 0.5)
            self._uncounted[columns] = 0.0

    @cached_property
    def _held(self) -> Array | None:
        """Every column's vector, if they are few enough to keep."""
        n_columns = self.design.n_columns
        is_small = self.design.n_rows * n_columns <= _HELD_CELLS
        return self._centred(np.arange(n_columns)) if is_small else None

    def of(self, columns: Array) -> Array:
        # Terms of several columns ask for theirs many times over.
        self._n_read += len(columns)
        if self._n_read < self.design.n_columns / 4 or self._held is None:
            return self._centred(columns)
        return self._held[columns]

    def _centred(self, columns: Array) -> Array:
        stored = self.design.stored[columns]
        if self.design.sparse is None:
            chunk = self.dense[:, stored].astype(np.float64, copy=False)
        else:
            chunk = np.empty((self.design.n_rows, len(stored)), order="F")
            is_dense = stored < self.design.n_dense
            chunk[:, is_dense] = self.dense[:, stored[is_dense]]
            if len(rest := stored[~is_dense] - self.design.n_dense):
                chunk[:, ~is_dense] = self.design.sparse_columns[:, rest].toarray()
        chunk -= self.origin[stored]
        chunk -= self.drift[stored]
        if self.rows.weights is not None:
            chunk *= self.root[:, None]
        return chunk.T

    def cross(self, vectors: Array) -> Array:
        if len(vectors) == 1 and np.array_equal(vectors[0], self._described_target):
            products = self.target_products[None].copy()
        else:
            products = self._multiply(vectors if self.rows.weights is None else vectors * self.root)
        for part in blocks(slice(0, len(self.far)), 64):
            products[:, self.far[part]] = vectors @ self.of(self.far[part]).T
        return products

    def _multiply(self, vectors: Array) -> Array:
        n_dense = self.design.n_dense
        products = np.empty((len(vectors), self.design.n_columns))
        if self.multiply_in_place:

            def fill(span: slice) -> None:
                np.matmul(vectors, self.dense[:, span], out=products[:, span])

            map_spans(fill, n_dense, self.dense.size * (CELL_COST + len(vectors)))
        else:
            products[:, :n_dense] = self._map_tiles(vectors, False)
        if self.design.sparse is not None:
            products[:, n_dense:] = vectors @ self.design.sparse_columns
        # The vectors sum to zero only up to rounding, which a column's mean would magnify.
        means = self.drift + self.origin * self.multiply_in_place
        for row, total in zip(products, vectors.sum(axis=1), strict=True):
            row -= total * means
        return products if self.design.sparse is None else products[:, self.design.stored]

    def gram(self, columns: Array) -> Array:
        r_factor = accumulate(self.rows.select(columns)).model_matrix(self.intercept)
        r_factor = r_factor[:, : len(columns)]
        return r_factor.T @ r_factor
