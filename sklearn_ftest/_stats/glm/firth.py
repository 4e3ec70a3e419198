"""Firth's penalised likelihood: its maximum, and the profile of a combination of coefficients."""

from functools import partial

import numpy as np
from scipy import special

from ..._linalg.arrays import Array, row_squares
from ..._linalg.design_matrix import Design
from ..._linalg.r_factor import RFactor
from ..._linalg.threads import blocks
from ..least_squares.axes import Axes
from ..least_squares.fit import LinearFit, least_squares
from .curvature import newton_step
from .likelihood import Information, information
from .newton import BACKTRACK, MOST_PASSES, NO_GAIN, SMALL_GAIN, Job, Maximum, NewtonSetup, is_worse

# A bound is found once its chi-squared is this near. One more Newton step squares the error.
_NEAR = 1e-4
# Below this gain, each step draws on so many earlier ones.
_SETTLED, _MEMORY = 0.01, 8
# A bound is sought by rough fits so many times. A move this much longer than expected is a jump.
_ROUGH_TRIES, _JUMP = 6, 3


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
    enough: float = NO_GAIN / 100,
) -> Job[Maximum]:
    """Maximise over the ``free`` columns, keeping any combination ``held`` at its first value.

    The penalty is always that of all columns, so that nested fits can be compared.
    """
    last, least, step, gain = np.zeros_like(coef), np.inf, coef, np.inf
    places = slice(None) if free is None else np.append(0, free + 1)
    history, gains = list[tuple[Array, Array]](), list[float]()
    for _ in range(MOST_PASSES):
        plain: Information = yield partial(information, setup.family, last + step, None)
        fit = least_squares(plain.r_factor, setup.intercept, False)
        objective = plain.deviance / setup.scale - _log_determinant(fit)
        if is_worse(objective, least, gain):
            step, history = history[-1][1] if len(history) > 1 else step * BACKTRACK, history[:0]
            continue
        last, least, penalty = last + step, objective, partial(_penalty, fit.axes, setup.scale)
        found: Information = yield partial(information, setup.family, last, penalty)
        r_factor = found.r_factor if free is None else found.r_factor.select(free)
        root, effects = newton_step(r_factor, setup.intercept)
        if held is not None:
            normal = held @ root
            effects -= normal * (normal @ effects) / (normal @ normal)
        gain, step = effects @ effects / setup.scale, np.zeros_like(coef)
        gains.append(gain)
        step[places] = root @ effects
        is_rounding = gain < SMALL_GAIN and np.argmin(gains) < len(gains) - _MEMORY
        if gain < enough or is_rounding:
            return Maximum(last, step, plain.deviance, least, found.r_factor, True, penalty)
        history = [*history[-_MEMORY:], (last, step)] if gain < _SETTLED else []
        step = _accelerated(history, found.r_factor) if history[1:] else step
    return Maximum(last, step, plain.deviance, least, found.r_factor, False, penalty)


def _accelerated(history: list[tuple[Array, Array]], r_factor: RFactor) -> Array:
    """Return the step to the mix of the last few whose own step is shortest, as Anderson did.

    The steps leave out how leverages change, and so by themselves shrink only geometrically.
    """
    points, steps = np.array(history).transpose(1, 2, 0)
    metric = r_factor.measured_from(np.zeros(len(points)))[:, :-1]
    in_rows = metric @ steps
    changes = np.diff(in_rows)
    lengths = np.linalg.norm(changes, axis=0) + np.finfo(float).tiny
    mix = np.linalg.lstsq(changes / lengths, in_rows[:, -1], rcond=1e-8)[0] / lengths
    step = steps[:, -1] - np.diff(points + steps) @ mix
    # A step against the gradient heads for a saddle, which the penalty can have.
    return step if metric @ step @ in_rows[:, -1] > 0 else steps[:, -1]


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


def profile_bounds(setup: NewtonSetup, best: Maximum, row: Array, roots: Array) -> Job[list[float]]:
    """Return the values of a combination at which the signed root of its statistic is each root.

    The roots have one sign, and each bound is sought from the one before.
    """
    tangent, _, stderr = _tangent(setup, best, row)
    unit, estimate = np.sign(roots[0]) * stderr, best.coef + best.step
    assert best.r_factor is not None
    metric, bounds = best.r_factor.measured_from(np.zeros(len(row)))[:, :-1], []
    # Distances from the estimate are in Wald's errors. Near one, chi2 goes as some power of it.
    coef, last, chi2, power = estimate, 0.0, 0.0, 2.0
    for goal in roots**2:
        inside, outside = 0.0, np.inf
        for n_tried in range(MOST_PASSES):
            distance = last * (goal / chi2) ** (1 / power) if chi2 > 0 else 2 * last + goal**0.5
            if (gap := abs(chi2 - goal)) < _NEAR:
                break
            if not inside < distance < min(outside, 4 * last or np.inf):
                distance = 2 * last if outside == np.inf else (inside + outside) / 2
            start = coef + (distance - last) * unit * tangent
            # Only close fits narrow the bracket, without which the search can go in circles.
            is_rough = n_tried < _ROUGH_TRIES and gap**4 * _NEAR > SMALL_GAIN
            enough = min(gap**4, 1) * _NEAR if is_rough else SMALL_GAIN
            found = yield from maximise_penalised(setup, start, held=row, enough=enough)
            moved, (local, slope, _) = found.coef + found.step - coef, _tangent(setup, found, row)
            coef, last, chi2 = coef + moved, distance, found.objective - best.objective
            if is_rough:
                # The penalty can have several peaks, and a jump to another one shows no trend.
                secant = moved / (row @ moved)
                stretch = np.linalg.norm(metric @ secant) / np.linalg.norm(metric @ local)
                tangent = secant if stretch < _JUMP else local
            elif chi2 < goal:
                inside = distance
            else:
                outside = distance
            power = max(slope * unit * last / chi2, 0.25) if chi2 > 0 else 2.0
            if outside - inside < _NEAR**2:
                break
        bounds.append(float(row @ estimate + distance * unit))
    return bounds


def _tangent(setup: NewtonSetup, found: Maximum, row: Array) -> tuple[Array, float, float]:
    """Return how the coefficients and the objective follow a combination, and its error."""
    assert found.r_factor is not None
    root, effects = newton_step(found.r_factor, setup.intercept)
    normal = row @ root
    variance = normal @ normal
    slope = -2 * (normal @ effects) / variance / setup.scale
    return root @ normal / variance, slope, (variance * setup.scale) ** 0.5
