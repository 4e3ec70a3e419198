"""The rows of a regression, held as the caller stored them and read in blocks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np
from scipy import sparse

from .arrays import EPS, Array, Sparse
from .threads import blocks, map_spans

T = TypeVar("T")

# A block of 1 MiB stays in cache between its copy and its products.
BLOCK_CELLS = 2**17
# With fewer rows in a block, its products are too thin for BLAS to run at full speed.
MIN_BLOCK_ROWS = 256
# Moving a cell through memory costs about as much as this many multiplications.
CELL_COST = 40
# Rows in a block of `Design.dot`. Copying column by column pays a call for each column.
_MIN_DOT_ROWS = {"F": 4096, "C": 16}
# Rows that place the origin, which only has to be within a few deviations of the mean.
_ORIGIN_ROWS = 16
# Squares must stay a factor of 1 / EPS inside float64's range of 1e-308 to 1e308.
_MAX_SQUARES = 1e290
_MIN_SPREAD = _MAX_SQUARES**-0.5


class OutOfRangeError(ValueError):
    """The data hold NaN, infinity, or numbers whose squares do not fit in float64."""


def check_squares(squares: Array) -> None:
    """Check the data through their sums of squares, which saves a pass over them."""
    if not squares.max() < _MAX_SQUARES:
        raise OutOfRangeError


@dataclass(frozen=True)
class Design:
    """A design matrix with a dense part and a sparse part, neither of them copied.

    ``dense`` is a matrix or a list of columns, of any numeric type. Design column ``j``
    is stored at ``stored[j]``, counting the dense columns first. ``eps`` is the
    relative precision of each design column's input type. ``sparse`` is None if all are dense.
    """

    n_rows: int
    dense: Array | list[Array]
    sparse: Sparse
    stored: Array
    eps: Array

    @property
    def n_columns(self) -> int:
        return len(self.stored)

    @property
    def n_dense(self) -> int:
        return len(self.dense) if isinstance(self.dense, list) else self.dense.shape[1]

    @property
    def layout(self) -> Literal["C", "F"]:
        """The memory order into which the dense part copies fastest."""
        by_column = isinstance(self.dense, list) or self.dense.strides[0] < self.dense.strides[1]
        return "F" if by_column else "C"

    @property
    def block_rows(self) -> int:
        """How many rows to read at a time."""
        return max(BLOCK_CELLS // max(self.n_columns, 1), MIN_BLOCK_ROWS)

    @cached_property
    def sparse_rows(self) -> Sparse:
        return self.sparse.tocsr()

    @cached_property
    def sparse_columns(self) -> Sparse:
        return self.sparse.tocsc()

    def copy_dense(self, rows: slice, out: Array) -> None:
        """Write these rows of the dense part into ``out``."""
        if not isinstance(self.dense, list):
            out[...] = self.dense[rows]
        elif self.dense:
            np.concatenate([column[None, rows] for column in self.dense], out=out.T)

    def block(self, rows: slice) -> Array:
        """Return these rows as a new dense float64 matrix."""
        size = len(range(self.n_rows)[rows])
        out = np.empty((size, self.n_columns), order=self.layout)
        self.copy_dense(rows, out[:, : self.n_dense])
        if self.sparse is None:
            return out
        out[:, self.n_dense :] = rows_of(self.sparse_rows, rows).toarray()
        return out[:, self.stored]

    def map_blocks(self, function: Callable[[slice], T], cost: float = 0) -> list[T]:
        """Call ``function`` on each block of rows; ``cost`` is its extra work per cell."""
        size = self.block_rows
        work = self.n_rows * self.n_columns * (CELL_COST + cost)
        spans = map_spans(lambda span: [*map(function, blocks(span, size))], self.n_rows, work)
        return [result for span in spans for result in span]

    def select(self, columns: Array) -> "Design":
        """Return the design made of these columns."""
        if len(columns) == self.n_columns and (columns == np.arange(len(columns))).all():
            return self
        stored = self.stored[columns]
        is_dense = stored < self.n_dense
        dense: Array | list[Array]
        if isinstance(self.dense, list):
            dense = [self.dense[j] for j in stored[is_dense]]
        else:
            dense = self.dense[:, stored[is_dense]]
        if is_dense.all():
            return Design(self.n_rows, dense, None, np.arange(len(stored)), self.eps[columns])
        sparse = self.sparse_columns[:, stored[~is_dense] - self.n_dense]
        return Design(self.n_rows, dense, sparse, storage_order(is_dense), self.eps[columns])

    def take(self, rows: slice) -> "Design":
        """Return these rows, with their dense part as one float64 matrix."""
        size = len(range(self.n_rows)[rows])
        if isinstance(self.dense, list) or self.dense.dtype != np.float64:
            self.copy_dense(rows, dense := np.empty((size, self.n_dense), order=self.layout))
        elif size == self.n_rows:
            return self
        else:
            dense = self.dense[rows]
        part = None if self.sparse is None else rows_of(self.sparse_rows, rows)
        return Design(size, dense, part, self.stored, self.eps)

    def left_dot(self, vector: Array) -> Array:
        """Return a vector's product with each column, in a design that `take` has made."""
        # Unlike @, dot frees the GIL, but it copies some rows of a matrix that is held by column.
        dense = np.asarray(self.dense)
        products = np.dot(vector, dense) if dense.flags.forc else vector @ dense
        if self.sparse is None:
            return products
        return np.concatenate((products, self.sparse.T @ vector))[self.stored]

    def absorbed_leverage(self, rows: slice) -> Array | float:
        """Return what any effects that were removed from the columns add to the rows' leverages."""
        return 0.0

    def with_indicators(self, codes: Array, stop: int) -> "Design":
        """Return the design with one more sparse column for each code from 1 to ``stop - 1``."""
        rows, width = np.flatnonzero((codes > 0) & (codes < stop)), stop - 1
        entries = np.ones(len(rows)), (rows, codes[rows].astype(np.intp) - 1)
        matrix = sparse.csr_array(entries, shape=(self.n_rows, width))
        if self.sparse is not None:
            matrix = sparse.hstack([self.sparse_rows, matrix], format="csr")
        stored = np.append(self.stored, self.n_columns + np.arange(width))
        return replace(self, sparse=matrix, stored=stored, eps=np.append(self.eps, [EPS] * width))

    def with_full_columns_dense(self) -> "Design":
        """Return a sparse design with its columns that lack zeros dense, so they can be centred."""
        if self.sparse is None or self.n_dense:
            return self
        is_full = np.bincount(self.sparse_rows.indices, minlength=self.n_columns) == self.n_rows
        if not is_full.any():
            return self
        dense = self.sparse_rows[:, is_full].toarray()
        rest = None if is_full.all() else self.sparse_rows[:, ~is_full]
        return Design(self.n_rows, dense, rest, storage_order(is_full), self.eps)

    def stacked(self) -> "Design":
        """Return the same design with its dense part as one matrix."""
        if not isinstance(self.dense, list):
            return self
        matrix = np.empty((self.n_rows, self.n_dense), order="F")
        # One at a time, since a derived column is computed when it is read.
        for j, column in enumerate(self.dense):
            matrix[:, j] = column[:]
        return replace(self, dense=matrix)

    def dot(self, coef: Array) -> Array:
        """Multiply by a vector or matrix that has one row for each design column."""
        ordered = np.empty_like(coef)
        ordered[self.stored] = coef
        head, tail = ordered[: self.n_dense], ordered[self.n_dense :]
        if not isinstance(self.dense, list) and self.dense.dtype == np.float64:
            product = self.dense @ head
        else:
            product = np.empty((self.n_rows, *coef.shape[1:]))
            size = max(BLOCK_CELLS // max(self.n_dense, 1), _MIN_DOT_ROWS[self.layout])
            buffer = np.empty((min(size, self.n_rows), self.n_dense), order=self.layout)
            for rows in blocks(slice(0, self.n_rows), size):
                view = buffer[: rows.stop - rows.start]
                self.copy_dense(rows, view)
                product[rows] = view @ head
        return product if self.sparse is None else product + self.sparse @ tail


def rows_of(matrix: Sparse, rows: slice) -> Sparse:
    """Slice a CSR matrix. SciPy's own slicing tests every entry's column, twice."""
    start, stop, step = rows.indices(matrix.shape[0])
    if step != 1:
        return matrix[rows]
    ends = matrix.indptr[start : stop + 1]
    own = slice(ends[0], ends[-1])
    parts = matrix.data[own], matrix.indices[own], ends - ends[0]
    return sparse.csr_array(parts, shape=(stop - start, matrix.shape[1]))


def storage_order(is_dense: Array) -> Array:
    """Return where each design column is stored when the dense ones come first."""
    dense_first = np.argsort(~is_dense, kind="stable")
    return np.argsort(dense_first)


@dataclass(frozen=True)
class Rows:
    """A design, its float64 target (a matrix for several), and positive weights or None.

    ``copies`` are the rows' frequencies, where the weights are those times a precision.
    A likelihood model adds the ``offset`` to each row's linear predictor.
    """

    design: Design
    target: Array
    weights: Array | None
    copies: Array | None = None
    offset: Array | None = None

    @property
    def targets(self) -> Array:
        """A column for each target."""
        return self.target if self.target.ndim == 2 else self.target[:, None]

    @property
    def offset_or_zero(self) -> Array | float:
        return 0.0 if self.offset is None else self.offset

    @cached_property
    def root_weights(self) -> Array | None:
        return None if self.weights is None else np.sqrt(self.weights)

    def select(self, columns: Array) -> "Rows":
        return replace(self, design=self.design.select(columns))

    def provisional_means(self) -> Array:
        """Estimate the means of the dense columns and the targets from a few rows.

        The estimate of a constant column is exact, so that it centres to zero.
        """
        rows = slice(0, None, max(self.design.n_rows // _ORIGIN_ROWS, 1))
        targets, n_dense = self.targets[rows], self.design.n_dense
        sample = np.empty((len(targets), n_dense + targets.shape[1]))
        self.design.copy_dense(rows, sample[:, :n_dense])
        sample[:, n_dense:] = targets
        weights = None if self.weights is None else self.weights[rows]
        first = sample[0 if weights is None else weights.argmax()]
        deviations = sample - first
        spread = np.maximum.reduce(np.abs(deviations))
        # Squares that underflow would pass for those of a constant column.
        if np.count_nonzero(spread[spread < _MIN_SPREAD]):
            raise OutOfRangeError
        if weights is None:
            return first + np.add.reduce(deviations) / len(deviations)
        return first + weights.dot(deviations) / weights.sum()
