"""Finds the directions in which the likelihood rises for ever, where rows are separated.

A fit then comes to predict some rows with certainty, and what diverges is among the directions that
the other rows leave undetermined. A linear program tells if the certain rows bound any of those.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import optimize, sparse

from ..._linalg.arrays import EPS, Array
from ..._linalg.design_matrix import Design, Rows
from ..._linalg.from_rows.accumulate import accumulate
from ..._linalg.r_factor import RFactor, merge
from ..._linalg.threads import blocks
from ..._linalg.vectors import RFactorVectors
from ..least_squares.fit import LinearFit
from ..least_squares.solution import Solution
from .family import Family
from .newton import Job, Maximum, NewtonSetup

# A row is in doubt if it has this much loss of log likelihood, for a row of average weight.
_DOUBT = 1e-8
# However light a row is, it is in doubt at this multiple of that loss.
_LIGHTEST = 1e-4
# A sum that is this share of its summands is zero.
_CANCELLED = 1e-8
# Working weights multiply the variance of a coefficient that diverges by more than this.
_SUSPECT = 1e5


def diverging_directions(setup: NewtonSetup, maximum: Maximum, kept: Array) -> Job[Array]:
    """Return a basis of them, as rows that are led by the intercept and use ``kept`` columns."""
    places = np.append(0, kept + 1)[int(not setup.intercept) :]
    coef, parts = maximum.coef, (yield partial(_rows_in_doubt, setup, maximum, kept))
    free, leading = np.eye(len(places)), np.arange(len(places))
    if parts:
        r_factor, size = merge(parts), len(kept)
        if setup.intercept:
            r_factor = r_factor.combined(sparse.eye_array(size + 1, format="csc"))
        free, leading = _null_space(r_factor)
    directions = np.zeros((len(free), len(coef)))
    directions[:, places] = free
    if not (parts and len(free)):
        return directions
    margins = np.vstack((yield partial(_margins, setup.family, directions)))
    if (margins @ coef[places][leading] > 0).all():
        return directions  # The fit itself has found a way to raise them all.
    bounding = _inseparable(np.unique(margins, axis=0))
    if not len(bounding):
        return directions
    return products(_null_space(_r_factor(bounding, np.full(len(free), EPS)))[0], directions.T)


def products(rows: Array, directions: Array) -> Array:
    """Return ``rows @ directions.T``, with exact zeros where the products cancel."""
    found = rows @ directions.T
    found[np.abs(found) <= _CANCELLED * (np.abs(rows) @ np.abs(directions.T))] = 0.0
    return found


def with_least_errors(fit: LinearFit, directions: Array, scale: float) -> LinearFit:
    """Raise robust variances along these directions to the model's own.

    Separated rows show no scatter, so their robust variance is close to zero.
    """
    if fit.sandwich is None or not len(directions):
        return fit
    slopes, axes = directions[:, 1:], fit.axes
    levels = (directions[:, 0] + slopes @ fit.means[:-1]) * fit.moments.counts.weight_sum**0.5
    moves = np.linalg.solve(axes.inverse, slopes[:, fit.solution.kept].T)
    basis = np.linalg.qr(np.vstack([levels, moves]))[0]
    variances, rotation = np.linalg.eigh(basis.T @ fit.sandwich.covariance @ basis)
    raised = basis @ rotation * np.sqrt(np.maximum(scale - variances, 0.0))
    covariance = fit.sandwich.covariance + raised @ raised.T
    return fit.with_sandwich(replace(fit.sandwich, covariance=covariance))


def _null_space(r_factor: RFactor) -> tuple[Array, Array]:
    """Return a row for each aliased column, and those columns, where the rows are the identity."""
    solution = Solution.of_all_columns(RFactorVectors(r_factor, False))
    kept, aliased = solution.kept, solution.aliased
    null = np.eye(r_factor.n_columns)[aliased]
    if len(kept) and len(aliased):
        slopes = solution.coordinates_of(solution.vectors.of(aliased)) @ solution.inverse.T
        null[:, kept] = -slopes * solution.relations
    return null, aliased


def _r_factor(values: Array, eps: Array) -> RFactor:
    design = Design(len(values), values, None, np.arange(len(eps)), eps)
    return accumulate(Rows(design, np.zeros(len(values)), None))


def _rows_in_doubt(setup: NewtonSetup, maximum: Maximum, kept: Array, rows: Rows) -> list[RFactor]:
    """Return their R factor, in a list that is empty if there are none."""
    coef, unit = maximum.coef, setup.family.unit(maximum.deviance, setup.null)
    eta = rows.design.dot(coef[1:]) + coef[0] + rows.offset_or_zero
    doubt = setup.family.deviance_residuals_weights(eta, rows.target)[0] / (2 * unit)
    if rows.weights is not None:
        doubt *= np.maximum(rows.weights / setup.mean_weight, _LIGHTEST)
    in_doubt = (doubt > _DOUBT) | (setup.family.outward(rows.target) == 0)
    design, found = rows.design.select(kept), list[RFactor]()
    for block in blocks(slice(0, design.n_rows), 64 * design.block_rows):
        if len(places := np.flatnonzero(in_doubt[block])):
            part = design.take(block)
            levels = None if part.sparse is None else part.sparse_rows[places]
            part = replace(
                part, n_rows=len(places), dense=np.asarray(part.dense)[places], sparse=levels
            )
            found = [merge([*found, accumulate(Rows(part, np.zeros(len(places)), None))])]
    return found


def _margins(family: Family, directions: Array, rows: Rows) -> list[Array]:
    """Return how each direction moves each row toward its outcome, for the rows that move."""
    used = np.flatnonzero(directions[:, 1:].any(axis=0))
    design, own = rows.design.select(used), directions[:, np.append(0, used + 1)]

    def of_block(block: slice) -> Array:
        signs = family.outward(rows.target[block, None])
        margins = products(np.column_stack([signs, signs * design.block(block)]), own)
        return margins[margins.any(axis=1)]

    return design.map_blocks(of_block, len(directions))


def _inseparable(margins: Array) -> Array:
    """Return the rows that no direction raises without lowering another."""
    n_rows, size = margins.shape
    scaled = margins / np.maximum(np.abs(margins).max(axis=0), np.finfo(float).tiny)
    scaled /= np.abs(scaled).max(axis=1, keepdims=True)
    best = optimize.linprog(
        np.repeat([0.0, -1.0], [size, n_rows]),
        sparse.hstack([sparse.csr_array(-scaled), sparse.eye_array(n_rows)]),
        np.zeros(n_rows),
        bounds=[(None, None)] * size + [(0, 1)] * n_rows,
    )
    return margins[best.x[size:] < 0.5] if best.success else margins[:0]


def may_be_separated(setup: NewtonSetup, weighted: Solution, plain: Solution) -> Array:
    """Return the columns that may rest on rows of certain outcome, given a least squares fit."""
    variances = np.full(len(plain.position), np.inf)
    size = setup.family.unit(setup.null.deviance, setup.null)
    variances[weighted.kept] = weighted.inverse_diagonal * size
    return plain.kept[variances[plain.kept] > _SUSPECT * plain.inverse_diagonal]


def pure_columns(family: Family) -> Job[Array]:
    """Mark the columns that are zero but in rows of one extreme outcome."""
    sums = yield partial(_sums_off_each_side, family)
    return (sums == 0).any(axis=1)


def _sums_off_each_side(family: Family, rows: Rows) -> Array:
    is_off = (family.outward(rows.target) != np.array([[-1], [1]])) * 1.0
    design = rows.design

    def of_block(block: slice) -> Array:
        return np.column_stack([*map(design.take(block).left_dot, is_off[:, block])])

    return np.sum(design.map_blocks(of_block), axis=0)
