"""What the solver knows of the Hessian, and when it is worth forming again."""

from typing import NamedTuple

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.r_factor import RFactor
from ..._linalg.vectors import RFactorVectors
from ..least_squares.solution import Solution
from .likelihood import Gradient, Information

# Gains that shrink more slowly than this call for the true Hessian.
_SLOW = 0.25
# An estimate of the Hessian gets this many steps to learn from before it is given up.
_FAIR_TRIAL = 3
# Where rows are separated, each Newton step adds 1 to their eta, and so takes 1 from the log of
# the next gain. A step that does so to within this share is taken many times over.
_RUNAWAY = 0.2
_LONGEST_LEAP = 10


class Start(NamedTuple):
    """Coefficients, and a root of the inverse Hessian where the weights had this sum."""

    coef: Array
    root: Array
    weight_sum: float

    @classmethod
    def of(cls, solution: Solution, intercept: bool, columns: Array) -> "Start":
        """Take a least squares solution, some of whose design's ``columns`` are to be read."""
        vectors, kept = solution.vectors, solution.kept
        means, places = vectors.centre.sum(axis=0), np.searchsorted(columns, kept) + 1
        coef, root = np.zeros(len(columns) + 1), np.zeros((len(columns) + 1, len(kept) + 1))
        coef[0], coef[places] = means[-1] - means[kept] @ solution.coef[0], solution.coef[0]
        root[0, 0] = intercept / vectors.weight_sum**0.5
        root[0, 1:], root[places, 1:] = -means[kept] @ solution.inverse, solution.inverse
        return cls(coef, root, vectors.weight_sum)


def newton_step(r_factor: RFactor, intercept: bool) -> tuple[Array, Array]:
    """Return a root of the inverse Hessian, and the effects that it turns into the step."""
    solution = Solution.of_all_columns(vectors := RFactorVectors(r_factor, intercept))
    root = Start.of(solution, intercept, np.arange(r_factor.n_columns)).root
    return root, np.append(vectors.means[-1] * vectors.weight_sum**0.5, solution.effects[0])


class Curvature:
    """Turns what each pass finds into a step, and its *gain*: the fall in deviance it promises.

    A gradient costs a fraction of a Hessian. So the last Hessian is kept, scaled as the working
    weights have changed, and updated by BFGS. It is held as a root of its inverse: the Hessian's
    own rows, and one more for each update.
    """

    def __init__(self, start: Start, intercept: bool) -> None:
        self._intercept, self.gain, self.rate = intercept, np.inf, 0.0
        # How many steps in a row have had the true Hessian.
        self.n_exact, self._leap = 0, 1.0
        self._reset(start.root, start.weight_sum)

    @property
    def is_stuck(self) -> bool:
        """Whether even Newton's own steps have ceased to shrink quickly."""
        return self.n_exact > 1 and self.rate > _SLOW

    @property
    def runs_away(self) -> bool:
        """Whether the last step did what one does that has no maximum to reach."""
        is_known = self.n_exact > 1 and self.rate > 0
        return is_known and abs(np.log(self.rate) / self._leap + 1) < _RUNAWAY

    @property
    def is_stale(self) -> bool:
        """Whether the next pass should form the Hessian."""
        if self.n_exact:
            return self.n_exact == 1 or self.is_stuck or self._leap > 1
        return self.rate > _SLOW and len(self._root) - self._n_known >= _FAIR_TRIAL

    def step(self, coef: Array, found: Gradient | Information) -> Array:
        if isinstance(found, Gradient):
            step, gain = self._quasi_newton_step(coef, found)
            self.n_exact = 0
        else:
            root, effects = newton_step(found.r_factor, self._intercept)
            step, gain = root @ effects, float(effects @ effects)
            self._reset(root, found.r_factor.counts.weight_sum)
            self.n_exact += 1
        self.rate, self.gain = gain / (self.gain or np.inf), gain
        return step

    def leap(self, goal: float) -> float:
        """Return how many times over to take the last step, for its gain to fall to the goal."""
        self._leap = np.clip(np.log(self.gain / goal), 1, _LONGEST_LEAP) if self.runs_away else 1
        return self._leap

    def _reset(self, root: Array, weight_sum: float) -> None:
        self._root, self._weight_sum, self._n_known = root.T, weight_sum, root.shape[1]
        self._last: tuple[Array, Array] | None = None

    def _quasi_newton_step(self, coef: Array, found: Gradient) -> tuple[Array, float]:
        root = self._root
        if self._last is not None:
            moved, change = coef - self._last[0], self._last[1] - found.values
            if (product := float(moved.dot(change))) > 0:
                root = root - root.dot(change / product)[:, None] * moved
                root = self._root = np.concatenate((root, moved[None] / product**0.5))
        self._last, along = (coef, found.values), root.dot(found.values)
        along[: self._n_known] *= self._weight_sum / found.weight_sum
        step = along.dot(root)
        return step, abs(float(step.dot(found.values)))
