"""Columns less their least squares fit on some categories, without those categories' indicators.

The category with the most levels comes first, and is removed exactly by its means. What that
leaves of the others' indicators is a small dense problem. Levels are numbered through all of them.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ..arrays import Array, Sparse, row_squares, triangular_inverse
from ..design_matrix import BLOCK_CELLS, CELL_COST, Design, Rows
from ..threads import blocks, map_spans

# An indicator that keeps less than this share of its squares follows from the others.
_REDUNDANT = 1e-11
# A table of levels by levels is counted densely up to this many cells for each row, and stays
# dense if this share of them is filled.
_CELLS_PER_ROW, _DENSE_SHARE = 8, 0.05


@dataclass(frozen=True)
class LevelSums:
    """Each level's weighted sums of ``[1, X, y]``, and its weight shared with each later level."""

    sums: Array
    shared: Array | Sparse

    @classmethod
    def of(cls, rows: Rows, codes: Array, origin: Array, n_first: int, size: int) -> "LevelSums":
        """``codes`` has a column for each category. ``[X y]`` are measured from ``origin``."""
        weights = np.ones(len(codes)) if rows.weights is None else rows.weights
        design, sums = rows.design, np.empty((len(origin) + 1, size))
        by_level = _indicators(codes, size, weights).T
        sums[0], sums[-1] = by_level.sum(axis=1), by_level @ (rows.target - origin[-1])

        def fill(span: slice) -> None:
            # Long columns go one at a time, so that the sums that they add to stay in the cache.
            for part in blocks(span, BLOCK_CELLS // (len(codes) + 1) + 1):
                values = design.select(np.r_[part]).block(slice(0, design.n_rows))
                sums[1:][part] = (by_level @ np.subtract(values, origin[part], out=values)).T

        map_spans(fill, design.n_columns, len(codes) * design.n_columns * 3 * CELL_COST)
        return cls(sums.T, _shared(by_level, codes, weights, n_first))

    def __add__(self, other: "LevelSums") -> "LevelSums":
        return LevelSums(self.sums + other.sums, self.shared + other.shared)


def _shared(by_level: Sparse, codes: Array, weights: Array, n_first: int) -> Array | Sparse:
    """Return the weight that each level shares with each later one."""
    size = by_level.shape[0]
    width = size - n_first
    if size * width > _CELLS_PER_ROW * len(codes):
        later = _indicators(codes[:, 1:] - n_first, width, np.ones(len(codes)))
        return (by_level @ later).tocsr()
    table = np.zeros((size, width))
    for own, later in product(codes.T, codes.T[1:] - n_first):
        np.add.at(table.ravel(), own * np.intp(width) + later, weights)
    return (
        table if np.count_nonzero(table) >= _DENSE_SHARE * table.size else sparse.csr_array(table)
    )


def _indicators(codes: Array, size: int, weights: Array) -> Sparse:
    count, width = codes.shape
    parts = (
        np.repeat(weights, width),
        codes.ravel(),
        np.arange(count + 1, dtype=codes.dtype) * width,
    )
    return sparse.csr_array(parts, shape=(count, size))


@dataclass(frozen=True)
class Within:
    """``effects`` has each level's part of each column of ``[X y]``, and ``weights`` its weight.

    ``shares`` has the mean of the later levels' indicators in each level of the first category,
    and ``root`` whitens what is left of those indicators.
    """

    effects: Array
    weights: Array
    shares: Array | Sparse
    root: Array

    @classmethod
    def of(cls, total: LevelSums, n_first: int) -> "Within":
        weights, sums, shared = total.sums[:, 0], total.sums[:, 1:], total.shared
        shares = sparse.diags_array(1 / weights[:n_first]) @ shared[:n_first]
        gram = shared[n_first:] - shared[:n_first].T @ shares
        root = _inverse_root(
            gram if isinstance(gram, np.ndarray) else gram.toarray(), weights[n_first:]
        )
        later = root @ (root.T @ (sums[n_first:] - shares.T @ sums[:n_first]))
        first = sums[:n_first] / weights[:n_first, None] - shares @ later
        return cls(np.ascontiguousarray(np.vstack([first, later])), weights, shares, root)

    def rows(self, rows: Rows, codes: Array, columns: Array) -> Rows:
        """Return the rows without the effects. They hold these of the design's columns."""
        design = rows.design
        within = _WithinDesign(
            design.n_rows, [], None, np.arange(len(columns)), design.eps,
            design, self, codes, self.effects.take(columns, axis=1),
        )  # fmt: skip
        own = self.effects[:, -1].copy()
        return replace(rows, design=within, target=rows.target - sum(map(own.take, codes.T)))

    def leverage(self, codes: Array) -> Array:
        """Return what the effects add to the leverage of a row of weight 1, past an intercept."""
        n_first, n_later = self.shares.shape
        leverage = 1 / self.weights[codes[:, 0]] - 1 / self.weights[:n_first].sum()
        for block in blocks(slice(0, len(codes)), BLOCK_CELLS // n_later + 64) if n_later else ():
            own = _indicators(codes[block, 1:] - n_first, n_later, np.ones(len(codes[block])))
            leverage[block] += row_squares((own - self.shares[codes[block, 0]]) @ self.root)
        return leverage


def _inverse_root(gram: Array, squares: Array) -> Array:
    """Return a root of a generalised inverse, which gives redundant levels no effect."""
    scale = np.sqrt(squares)
    if not len(gram) or (gram.diagonal() <= _REDUNDANT * squares).all():
        return np.zeros((len(gram), 0))
    factor, pivots, rank, _ = lapack.dpstrf((gram / scale / scale[:, None]).T, tol=_REDUNDANT)
    root = np.zeros((len(gram), rank))
    root[pivots[:rank] - 1] = triangular_inverse(np.triu(factor[:rank, :rank]))
    return root / scale[:, None]


@dataclass(frozen=True)
class _WithinDesign(Design):
    """Its columns are computed as they are read, so that no copy of the design is held."""

    given: Design
    within: Within
    codes: Array
    effects: Array

    @property
    def n_dense(self) -> int:
        return self.n_columns

    @property
    def layout(self) -> Literal["C", "F"]:
        return "C"

    def copy_dense(self, rows: slice, out: Array) -> None:
        first, *later = self.codes[rows].T
        effects = self.effects.take(first, axis=0)
        for codes in later:
            effects += self.effects.take(codes, axis=0)
        np.subtract(self.given.block(rows), effects, out=out)

    def select(self, columns: Array) -> Design:
        given, effects = self.given.select(columns), self.effects.take(columns, axis=1)
        return replace(
            self, stored=np.arange(len(columns)), eps=given.eps, given=given, effects=effects
        )

    def absorbed_leverage(self, rows: slice) -> Array | float:
        return self.within.leverage(self.codes[rows])
