"""Firth's penalised likelihood: its maximum, and the profile of a combination of coefficients."""

from functools import partial

import numpy as np
from scipy import special

from ..._linalg.arrays import Array, row_squares
from ..._linalg.design_matrix import Design
from ..._linalg.threads import blocks
from ..least_squares.axes import Axes
from ..least_squares.fit import LinearFit, least_squares
from .curvature import newton_step
from .likelihood import Information, information
from .newton import BACKTRACK, MOST_PASSES, NO_GAIN, SMALL_GAIN, Job, Maximum, NewtonSetup, is_worse

# A bound is found once its chi-squared is this near. One more Newton step squares the error.
_NEAR = 1e-4


def _penalty(
    axes: Axes,
    scale: float,
    design: Design,
    logits: Array,
    given: Array | None,
    residuals: Array,
    weights: Array,
) -> None:
    """Add half of each row's leverage to its events, and half to its other outcomes."""
    leverages = scale * weights
    for block in blocks(slice(0, design.n_rows), 4 * design.block_rows):
        leverages[block] *= row_squares(axes.coordinates_of(design, block))
    residuals += leverages * (0.5 - special.expit(logits))
    weights *= 1 + (leverages if given is None else leverages / given)


def maximise_penalised(
    setup: NewtonSetup,
    coef: Array,
    free: Array | None = None,
    held: Array | None = None,
    enough: float = NO_GAIN / 1000,
) -> Job[Maximum]:
    """Maximise over the ``free`` columns, keeping any combination ``held`` at its first value.

    The penalty is always that of all columns, so that nested fits can be compared.
    """
    last, least, step, gain = np.zeros_like(coef), np.inf, coef, np.inf
    places = slice(None) if free is None else np.append(0, free + 1)
    for _ in range(MOST_PASSES):
        plain: Information = yield partial(information, setup.family, last + step, None)
        fit = least_squares(plain.r_factor, setup.intercept, False)
        objective = plain.deviance / setup.scale - _log_determinant(fit)
        if is_worse(objective, least, gain):
            step = step * BACKTRACK
            continue
        last, least, penalty = last + step, objective, partial(_penalty, fit.axes, setup.scale)
        found: Information = yield partial(information, setup.family, last, penalty)
        r_factor = found.r_factor if free is None else found.r_factor.select(free)
        root, effects = newton_step(r_factor, setup.intercept)
        if held is not None:
            normal = held @ root
            effects -= normal * (normal @ effects) / (normal @ normal)
        earlier_gain, gain, step = gain, effects @ effects / setup.scale, np.zeros_like(coef)
        step[places] = root @ effects
        if gain < enough or SMALL_GAIN > gain > earlier_gain:
            return Maximum(last, step, plain.deviance, least, found.r_factor, True, penalty)
    return Maximum(last, step, plain.deviance, least, found.r_factor, False, penalty)


def null_objective(setup: NewtonSetup, linear: LinearFit) -> float:
    """Return the least objective with no slopes, where all rows have one working weight."""
    size = linear.rank + setup.intercept
    trials = linear.moments.counts.weight_sum / setup.scale + size
    events = linear.moments.means[-1] * (trials - size) + size / 2
    share = events / trials if setup.intercept else 0.5
    log_likelihood = special.xlogy(events, share) + special.xlog1py(trials - events, -share)
    return float(-2 * log_likelihood - _log_determinant(linear))


def _log_determinant(fit: LinearFit) -> float:
    """Return that of the weighted Gram matrix of the fit's columns and intercept."""
    of_intercept = fit.null_model.intercept * np.log(fit.moments.counts.weight_sum)
    return float(of_intercept - 2 * np.linalg.slogdet(fit.solution.inverse)[1])


def chi2_at_zero(setup: NewtonSetup, best: Maximum, row: Array) -> Job[float]:
    """Return the penalised likelihood-ratio statistic for a combination of coefficients."""
    start = best.coef - (row @ best.coef) * _tangent(setup, best, row)[0]
    found = yield from maximise_penalised(setup, start, held=row, enough=SMALL_GAIN / 100)
    return max(found.objective - best.objective, 0.0)


def profile_bound(setup: NewtonSetup, best: Maximum, row: Array, z: float) -> Job[float]:
    """Return the value of a combination at which the signed root of its statistic is ``z``."""
    found, (tangent, _, stderr) = best, _tangent(setup, best, row)
    # Distances from the estimate, in Wald's errors. The bound lies between the first two.
    inside, outside, distance, last, gap = 0.0, np.inf, abs(z), 0.0, z * z
    unit = np.sign(z) * stderr
    for _ in range(MOST_PASSES):
        start = found.coef + found.step + (distance - last) * unit * tangent
        enough = max(min(gap**2, 1) * _NEAR, SMALL_GAIN)
        found = yield from maximise_penalised(setup, start, held=row, enough=enough)
        tangent, slope, _ = _tangent(setup, found, row)
        last, gap = distance, found.objective - best.objective - z * z
        inside, outside = (distance, outside) if gap < 0 else (inside, distance)
        if slope * unit > 0:
            distance -= gap / (slope * unit)
        if abs(gap) < _NEAR:
            if enough <= SMALL_GAIN:
                break
        elif not inside < distance < min(outside, 4 * last):
            distance = 2 * last if outside == np.inf else (inside + outside) / 2
        if outside - inside < _NEAR**2:
            inside, outside = 0.0, np.inf  # A rough fit had put an end on the wrong side.
    return float(row @ (best.coef + best.step) + distance * unit)


def _tangent(setup: NewtonSetup, found: Maximum, row: Array) -> tuple[Array, float, float]:
    """Return how the coefficients and the objective follow a combination, and its error."""
    assert found.r_factor is not None
    root, effects = newton_step(found.r_factor, setup.intercept)
    normal = row @ root
    variance = normal @ normal
    slope = -2 * (normal @ effects) / variance / setup.scale
    return root @ normal / variance, slope, (variance * setup.scale) ** 0.5
