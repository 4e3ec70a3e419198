"""Each row's deviance residual, and its influence on a likelihood fit, as R defines them."""

import numpy as np

from ..._linalg.arrays import Array, row_squares
from ..._linalg.design_matrix import Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..covariance.scores import FULL_LEVERAGE, observation_blocks
from ..least_squares.fit import LinearFit, least_squares
from ..least_squares.fit_measures import divide
from .family import Family


def row_influence(family: Family, fit: LinearFit, rows: Rows) -> dict[str, Array]:
    """Return each figure of the rows. Under frequency weights, they are those of one copy."""
    design, null_model = rows.design, fit.null_model
    eta = design.dot(fit.coef) + fit.intercept + rows.offset_or_zero
    deviances, slopes, working = family.deviance_residuals_weights(eta, rows.target)
    given = np.ones(design.n_rows) if rows.weights is None else rows.weights
    precision = 1.0 if null_model.frequency else given
    # The fit's own axes lag a step behind its estimates, and have any penalty in their weights.
    r_factor = accumulate(Rows(design, eta, working * given))
    axes = least_squares(r_factor, null_model.intercept, False).axes
    leverage = working * precision
    for block in observation_blocks(rows, slice(0, design.n_rows)):
        leverage[block] *= row_squares(axes.coordinates_of(design, block))
    room = np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)
    squares, pearson = np.maximum(deviances, 0) * precision, slopes**2 / working * precision
    if not fit.variance:  # The residuals of a perfect fit are only rounding.
        room[:] = np.nan
    studentized = np.sign(slopes) * np.sqrt(squares + leverage * pearson / room)
    if family.has_dispersion:
        rest = np.maximum(deviances @ given - squares / room, 0)
        df = fit.df_resid - 1 if fit.df_resid > 1 else np.nan
        studentized = divide(studentized, np.sqrt(rest / df))
    scale = null_model.n_coefficients(fit.rank) * fit.variance
    return {
        "fitted": family.link.inverse(eta),
        "residual": np.sign(slopes) * np.sqrt(squares),
        "studentized": studentized,
        "leverage": np.minimum(leverage, 1.0),
        "cooks_d": divide(pearson * leverage / room**2, scale),
    }
