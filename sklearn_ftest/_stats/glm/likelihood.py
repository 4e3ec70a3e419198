"""What some rows say of the likelihood at given coefficients. Chunks' shares add up.

Coefficients are one vector, whose first value is the intercept, or 0 without one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TypeAlias, TypeVar, cast

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import BLOCK_CELLS, CELL_COST, MIN_BLOCK_ROWS, Design, Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.r_factor import RFactor, merge
from ..._linalg.threads import blocks, map_spans
from .family import Family

T = TypeVar("T")
# Adds to some rows' residuals and working weights in place, given their design, eta and weights.
Penalty: TypeAlias = Callable[[Design, Array, Array | None, Array, Array], None]

# The exponential and logarithm of a row cost about as much as reading this many cells.
_ROW_CELLS = 10
# Working weights are known to no more digits than this, so their cross-products need no more.
_WORKING_DIGITS = 8


@dataclass(frozen=True)
class Gradient:
    """The deviance, the sum of the working weights, and the gradient of the log likelihood."""

    deviance: float
    weight_sum: float
    values: Array

    def __add__(self, other: "Gradient") -> "Gradient":
        weight_sum = self.weight_sum + other.weight_sum
        return Gradient(self.deviance + other.deviance, weight_sum, self.values + other.values)


@dataclass(frozen=True)
class Information:
    """The deviance, and the R factor of the working rows, whose target is the working residual."""

    deviance: float
    r_factor: RFactor

    def __add__(self, other: "Information") -> "Information":
        return Information(self.deviance + other.deviance, merge([self.r_factor, other.r_factor]))


def gradient(family: Family, coef: Array, rows: Rows) -> Gradient:
    def of_block(block: slice) -> Gradient:
        part = rows.design.take(block)
        eta = part.dot(coef[1:]) + coef[0]
        deviance, residuals, weights = evaluate(family, eta, rows, block)
        values = np.concatenate(([residuals.sum()], part.left_dot(residuals)))
        return Gradient(deviance, float(weights.sum()), values)

    return reduce(add, _map_blocks(of_block, rows.design))


def information(family: Family, coef: Array, penalty: Penalty | None, rows: Rows) -> Information:
    deviance, working, _ = _reweighted(family, coef, penalty, rows)
    return Information(deviance, accumulate(working, _WORKING_DIGITS))


def pearson(family: Family, coef: Array, frequency: bool, rows: Rows) -> Array:
    """Return Pearson's statistic, the same under the working weights, and the sum of those."""
    _, working, _ = _reweighted(family, coef, None, rows)
    weights = cast(Array, working.weights)
    squares = np.square(working.target) * weights
    own = weights / rows.weights if frequency and rows.weights is not None else weights
    return np.array([squares.sum(), squares @ own, weights.sum()])


def working_rows(
    family: Family, coef: Array, penalty: Penalty | None, frequency: bool, rows: Rows
) -> Rows:
    """Return the rows whose weighted least squares fit is the next estimate."""
    _, working, eta = _reweighted(family, coef, penalty, rows)
    copies = rows.weights if frequency else None
    return Rows(rows.design, working.target + eta, working.weights, copies)


def _reweighted(
    family: Family, coef: Array, penalty: Penalty | None, rows: Rows
) -> tuple[float, Rows, Array]:
    """Return the deviance, the rows with working weights and residuals, and their eta."""
    design = rows.design
    eta, target, working = np.empty((3, design.n_rows))

    def of_block(block: slice) -> float:
        part = design.take(block)
        eta[block] = part.dot(coef[1:]) + coef[0]
        deviance, residuals, weights = evaluate(family, eta[block], rows, block)
        if penalty is not None:
            given = None if rows.weights is None else rows.weights[block]
            penalty(part, eta[block], given, residuals, weights)
        working[block] = weights
        np.divide(residuals, weights, out=target[block])
        return deviance

    deviance = sum(_map_blocks(of_block, design))
    return deviance, Rows(design, target, working), eta


def evaluate(family: Family, eta: Array, rows: Rows, block: slice) -> tuple[float, Array, Array]:
    """Return a block's deviance, residuals and working weights, under the users' weights."""
    if rows.offset is not None:
        eta = eta + rows.offset[block]
    deviances, residuals, weights = family.deviance_residuals_weights(eta, rows.target[block])
    if rows.weights is None:
        return float(deviances.sum()), residuals, weights
    given = rows.weights[block]
    return float(deviances @ given), residuals * given, weights * given


def _map_blocks(function: Callable[[slice], T], design: Design) -> list[T]:
    # Slicing the sparse part costs more than its products, so only the dense part sets the size.
    size = 4 * max(BLOCK_CELLS // max(design.n_dense, _ROW_CELLS // 2), MIN_BLOCK_ROWS)
    work = design.n_rows * (design.n_dense + _ROW_CELLS) * CELL_COST
    spans = map_spans(lambda span: [*map(function, blocks(span, size))], design.n_rows, work)
    return [result for span in spans for result in span]
