"""Maximises the likelihood, with or without Firth's penalty.

A maximisation is a generator that yields what it needs of the rows, so that many can share
each pass over a lazy table.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._linalg.r_factor import RFactor
from ..._linalg.vectors import RFactorVectors
from ..least_squares.solution import Solution
from .likelihood import Gradient, Penalty, gradient, information

MOST_PASSES = 1000
# A step's *gain* is the fall in deviance that it promises, for a row of average weight.
# Below the first, a step changes no printed digit. Below the second, it changes no test.
NO_GAIN, SMALL_GAIN = 1e-14, 1e-9
# Gains that shrink more slowly than this call for the true Hessian. If they still do, the logits
# of some rows are running off to infinity.
_SLOW = 0.25
# A step that makes the fit worse is cut to this share.
BACKTRACK = 0.25
# Once a step's gain is small, all later ones add up to under 2 times it, even under separation.
_GAINS_LEFT = 20
# No step may promise more than this multiple of the deviance that is left.
_MOST_GAIN = 2.0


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
        root[0, 0], root[0, 1:] = (
            intercept / vectors.weight_sum**0.5,
            -means[kept] @ solution.inverse,
        )
        root[places, 1:] = solution.inverse
        return cls(coef, root, vectors.weight_sum)


class Problem(NamedTuple):
    """What all fits to one sample share. The empty model is where a poor start falls back to.

    With ``is_lazy``, reading the rows costs so much that each pass should give a Hessian too.
    ``scale`` is the weight of one observation: 1, but the mean of sampling weights.
    """

    intercept: bool
    null_level: float
    null_deviance: float
    mean_weight: float
    is_lazy: bool
    scale: float = 1.0


class Maximum(NamedTuple):
    """The last coefficients that were tried, and the ``step`` that would have come next.

    ``objective`` is the deviance over the problem's scale, less any ``penalty``.
    A fit ``has_stalled`` if it ended because its small gains had ceased to shrink quickly.
    """

    coef: Array
    step: Array
    deviance: float
    objective: float
    r_factor: RFactor | None
    has_converged: bool = True
    penalty: Penalty | None = None
    has_stalled: bool = False


Maximisation: TypeAlias = Generator[Callable[[Rows], Any], Any, Maximum]


def maximise(
    problem: Problem, start: Start, *, needs_hessian: bool, goal: float = np.inf
) -> Maximisation:
    """Take quasi-Newton steps, which cost a fraction of a Hessian, while they work well.

    The fit ends unconverged once it is clear that its deviance will not fall to the ``goal``.
    """
    last, scale = np.zeros_like(start.coef), problem.scale
    last[0] = problem.null_level
    least, step, gain = problem.null_deviance, start.coef - last, np.inf
    curvature, is_exact, was_exact = _Curvature(start), problem.is_lazy, False
    enough = NO_GAIN if needs_hessian else SMALL_GAIN
    for _ in range(MOST_PASSES):
        coef = last + step
        found = yield partial(information, coef, None) if is_exact else partial(gradient, coef)
        if is_worse(found.deviance, least, gain):
            step = step * BACKTRACK
            continue
        last, least, earlier_gain = coef, found.deviance, gain
        if is_exact:
            root, effects = newton_step(found.r_factor, problem.intercept)
            step, gain = root @ effects, float(effects @ effects)
            curvature = _Curvature(Start(step, root, found.r_factor.counts.weight_sum))
        else:
            step, gain = curvature.step(coef, found)
        if gain > _MOST_GAIN * least > 0:
            # A nearly flat direction would give coefficients so large that logits lose digits.
            step = step * (_MOST_GAIN * least / gain)
        if is_exact and gain < min(problem.mean_weight, (least - goal) / _GAINS_LEFT):
            return Maximum(coef, step, least, least / scale, found.r_factor, has_converged=False)
        gain /= problem.mean_weight
        is_slow = gain > _SLOW * earlier_gain
        has_ended = gain < enough or (is_slow and is_exact and was_exact and gain < SMALL_GAIN)
        if has_ended and (is_exact or not needs_hessian):
            r_factor = found.r_factor if is_exact else None
            return Maximum(coef, step, least, least / scale, r_factor, has_stalled=gain >= enough)
        # If the next step should be the last, its pass may as well give the Hessian.
        is_near = has_ended or (needs_hessian and gain**2 < _SLOW * enough * min(earlier_gain, 1))
        was_exact = is_exact
        is_exact = problem.is_lazy or is_near or (is_slow and (was_exact or curvature.is_tried))
    found = yield partial(information, last, None)
    return Maximum(last, step, least, least / scale, found.r_factor, has_converged=False)


def is_worse(objective: float, least: float, gain: float) -> bool:
    # A small gain may be lost in rounding. Its step can still be wild, if rows are separated.
    slack = 1e-12 * abs(least) if gain > 1e-5 else 1e-5 + 1e-9 * abs(least)
    return not objective <= least + slack


def newton_step(r_factor: RFactor, intercept: bool) -> tuple[Array, Array]:
    """Return a root of the inverse Hessian, and the effects that it turns into the step."""
    solution = Solution.of_all_columns(vectors := RFactorVectors(r_factor, intercept))
    root = Start.of(solution, intercept, np.arange(r_factor.n_columns)).root
    return root, np.append(vectors.means[-1] * vectors.weight_sum**0.5, solution.effects[0])


class _Curvature:
    """The BFGS estimate of the inverse Hessian, from a known one and the gradients seen since.

    The known one is scaled as the working weights have changed, which is most of the difference.
    The estimate is held as a root: the known one's rows, as updated, and a row for each secant.
    """

    def __init__(self, start: Start) -> None:
        self._root, self._weight_sum = start.root.T, start.weight_sum
        self._n_known = len(self._root)
        self._last: tuple[Array, Array] | None = None

    @property
    def is_tried(self) -> bool:
        return len(self._root) >= self._n_known + 3

    def step(self, coef: Array, found: Gradient) -> tuple[Array, float]:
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
