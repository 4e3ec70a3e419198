"""How well a linear predictor, *eta*, predicts a target. Least squares has no family."""

import numpy as np

from .._linalg.arrays import Array
from .glm.family import Family

_MOST_STEPS = 40


def performance(
    family: Family | None, y: Array, eta: Array, weights: Array | None
) -> dict[str, float]:
    """Return R² and RMSE, or AUC and Brier's score, or D²."""
    shares = _shares(weights, len(y))
    if family is not None:
        return family.performance(y, eta, shares)
    error, total = shares @ (y - eta) ** 2, shares @ (y - shares @ y) ** 2
    return {"r2": 1 - error / total if total > 0 else np.nan, "rmse": np.sqrt(error)}


def _shares(weights: Array | None, n: int) -> Array:
    return np.full(n, 1 / n) if weights is None else weights / weights.sum()


def calibration_slope(
    family: Family | None, y: Array, line: Array, offset: Array | float, weights: Array | None
) -> float:
    """Return the slope of the target on a line. It is NaN if the line is flat, or separates."""
    if not np.ptp(line):
        return np.nan
    shares = _shares(weights, len(y))
    centred = line - shares @ line
    if family is None:
        return (shares * centred) @ (y - shares @ y) / (shares @ centred**2)
    # Newton's method, from a flat line: a resample that separates has a wild one.
    scale = np.sqrt(shares @ centred**2)
    columns = np.array([np.ones(len(y)), centred / scale])
    level = family.link.function(shares @ y / np.sum(shares * np.exp(offset)))
    coef, step, least = np.array([level, 0.0]), np.zeros(2), np.inf
    for _ in range(_MOST_STEPS):
        eta = (coef + step) @ columns + offset
        deviances, residuals, working = family.for_steps.deviance_residuals_weights(eta, y)
        if not (deviance := float(shares @ deviances)) <= least:
            step /= 2
        else:
            coef, least = coef + step, deviance
            information = (columns * (shares * working)) @ columns.T
            try:
                step = np.linalg.solve(information, columns @ (shares * residuals))
            except np.linalg.LinAlgError:
                break
            if np.abs(step).max() < 1e-5:
                return (coef + step)[1] / scale
    return np.nan
