"""What some rows say of the likelihood at given coefficients. Chunks' shares add up.

Coefficients are one vector, whose first value is the intercept, or 0 without one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import special

from ..._linalg.arrays import EPS, Array, row_squares
from ..._linalg.design_matrix import CELL_COST, Design, Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.r_factor import RFactor, merge
from ..._linalg.threads import blocks, map_spans
from ..least_squares.axes import Axes

T = TypeVar("T")

# Past this logit, a probability rounds to 0 or 1.
_CERTAIN = 36.0
# The exponential and logarithm of a row cost about as much as reading this many cells.
_ROW_CELLS = 10


class Penalty(NamedTuple):
    """Firth's penalty has the rows' leverages on these axes. One observation weighs ``scale``."""

    axes: Axes
    scale: float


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


def null_deviance(event_share: float, weight_sum: float, intercept: bool) -> float:
    share = event_share if intercept else 0.5
    return float(2 * weight_sum * (special.entr(share) + special.entr(1 - share)))


def gradient(coef: Array, rows: Rows) -> Gradient:
    design = rows.design

    def of_block(block: slice) -> Gradient:
        part = design.take(block)
        weights = None if rows.weights is None else rows.weights[block]
        deviance, residuals, variances = _errors(
            part.dot(coef[1:]) + coef[0], rows.target[block], weights
        )
        values = np.concatenate(([residuals.sum()], part.left_dot(residuals)))
        return Gradient(deviance, float(variances.sum()), values)

    return reduce(add, _map_blocks(of_block, design))


def information(coef: Array, penalty: Penalty | None, rows: Rows) -> Information:
    deviance, working, _ = _reweighted(coef, penalty, rows)
    return Information(deviance, accumulate(working))


def working_rows(coef: Array, penalty: Penalty | None, frequency: bool, rows: Rows) -> Rows:
    """Return the rows whose weighted least squares fit is the next estimate."""
    _, working, logits = _reweighted(coef, penalty, rows)
    copies = rows.weights if frequency else None
    return Rows(rows.design, working.target + logits, working.weights, copies)


def _reweighted(coef: Array, penalty: Penalty | None, rows: Rows) -> tuple[float, Rows, Array]:
    """Return the deviance, the rows with working weights and residuals, and their logits.

    Firth's penalty adds half of each row's leverage to its events, and half to its other outcomes.
    """
    design = rows.design
    logits, target, weights = np.empty((3, design.n_rows))

    def of_block(block: slice) -> float:
        part, y = design.take(block), rows.target[block]
        given = None if rows.weights is None else rows.weights[block]
        logits[block] = part.dot(coef[1:]) + coef[0]
        deviance, residuals, variances = _errors(logits[block], y, given)
        if penalty is not None:
            squares = row_squares(penalty.axes.coordinates(part.block(slice(None))))
            leverages = penalty.scale * variances * squares
            residuals += leverages * (0.5 - special.expit(logits[block]))
            variances *= 1 + (leverages if given is None else leverages / given)
        weights[block] = variances
        np.divide(residuals, variances, out=target[block])
        return deviance

    deviance = sum(_map_blocks(of_block, design))
    return deviance, Rows(design, target, weights), logits


def _errors(logits: Array, target: Array, weights: Array | None) -> tuple[float, Array, Array]:
    """Return the deviance, and each row's weighted residual and variance."""
    signs = 2 * target - 1
    fits = signs * logits
    extreme = (np.abs(fits) > _CERTAIN).nonzero()[0]
    if len(extreme):
        beyond = fits[extreme]
        fits[extreme] = np.sign(beyond) * _CERTAIN
    odds = np.exp(np.negative(fits, out=fits), out=fits)  # Those of the other outcome.
    losses, total = np.log1p(odds), odds + 1
    odds /= total
    variances = np.divide(odds, total, out=total)
    if len(extreme):
        losses[extreme], odds[extreme] = np.maximum(-beyond, 0), beyond < 0
        # Such a row keeps a trace of weight, which shrinks so that no outlier can make it count.
        variances[extreme] = EPS * (_CERTAIN / np.maximum(beyond, _CERTAIN)) ** 2
    odds *= signs
    if weights is None:
        return 2 * float(losses.sum()), odds, variances
    return 2 * float(losses @ weights), odds * weights, variances * weights


def _map_blocks(function: Callable[[slice], T], design: Design) -> list[T]:
    size = 4 * design.block_rows
    work = design.n_rows * (design.n_columns + _ROW_CELLS) * CELL_COST
    spans = map_spans(lambda span: [*map(function, blocks(span, size))], design.n_rows, work)
    return [result for span in spans for result in span]
