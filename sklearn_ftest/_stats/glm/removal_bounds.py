"""How much the deviance must rise when a term leaves a model, found without a refit.

Wald's statistic W = sum(w d**2) is only an estimate of the rise, where d is the change that one
Newton step makes in each row's eta. But in every family here a row's curvature changes by at most
a factor of e for each unit of eta. By convex duality, the rise is then at least
W / (1 + max|d| / 2).
Where the working weights w are not the curvature h, d becomes a = d w / h, and the 1 is
sum(h a**2) / W.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import BLOCK_CELLS, MIN_BLOCK_ROWS, Rows
from ..._linalg.threads import blocks
from .family import Family
from .likelihood import evaluate


@dataclass(frozen=True)
class Shifts:
    """For each of some steps: sum(w d**2), sum(h a**2) and max|a|."""

    wald: Array
    squares: Array
    largest: Array

    def __add__(self, other: "Shifts") -> "Shifts":
        largest = np.maximum(self.largest, other.largest)
        return Shifts(self.wald + other.wald, self.squares + other.squares, largest)

    @property
    def least_rises(self) -> Array:
        scale = self.squares + self.wald * self.largest / 2
        return np.divide(self.wald**2, scale, out=np.zeros(len(scale)), where=scale > 0)


def shifts(family: Family, coef: Array, steps: Array, rows: Rows) -> Shifts:
    """``steps`` has a column for each step from the maximum ``coef`` to a smaller model."""

    def of_block(block: slice) -> Shifts:
        part = rows.design.take(block)
        eta, moved = part.dot(coef[1:]) + coef[0], part.dot(steps[1:]) + steps[0]
        weights = curvatures = evaluate(family, eta, rows, block)[2]
        wald = squares = weights @ np.square(moved)
        if family.for_steps is not family:
            curvatures = evaluate(family.for_steps, eta, rows, block)[2]
            moved *= (weights / curvatures)[:, None]
            squares = curvatures @ np.square(moved)
        return Shifts(wald, squares, np.abs(moved).max(axis=0))

    size = max(BLOCK_CELLS // max(steps.shape[1], rows.design.n_dense), MIN_BLOCK_ROWS)
    return reduce(add, map(of_block, blocks(slice(0, rows.design.n_rows), size)))
