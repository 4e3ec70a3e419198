"""The mean squared error, on a fold's held-out rows, of a model of its training rows."""

import numpy as np
from scipy.linalg import solve_triangular

from ..._data.design.matrix import design_of
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array, row_squares
from ..._linalg.design_matrix import BLOCK_CELLS
from ..._linalg.r_factor import RFactor
from ..._linalg.threads import blocks
from ..._stats.least_squares.fit import least_squares
from ..._stats.least_squares.solution import Solution
from ..._stats.prediction import mean_squared_error
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..regression.limits import NO_LIMITS, limits_for
from ..regression.model import solve
from ..regression.passes import RowPasses
from ..regression.predictor import Line, Predictor
from ..selection.candidates import SelectionProblem


def error_weights(sample: Sample) -> Array | None:
    """Return what turns a row's residuals into errors whose squares add up, or None for one.

    Every class counts alike, the first too: its residual is minus the sum of the others'.
    Several targets count alike whatever their units.
    """
    classes = sample.targets.classes
    if classes is not None and (n_classes := len(classes.levels)) > 2:
        first = np.full(n_classes - 1, -1.0)
        return np.column_stack([first, np.eye(n_classes - 1)]) / np.sqrt(n_classes)
    if sample.target.ndim == 1:
        return None
    # Measured from one of its values, a constant target has no spread from rounding.
    shifted = sample.target - sample.target[0]
    shifted -= np.average(shifted, axis=0, weights=sample.weights)
    variances = np.average(shifted**2, axis=0, weights=sample.weights)
    scales = np.sqrt(variances * np.count_nonzero(variances))
    return np.diag(np.divide(1.0, scales, out=np.zeros_like(scales), where=scales > 0))


def _joint_slopes(r_factor: RFactor, intercept: bool) -> Array:
    """Return a column of coefficients for each target, with zeros for aliased columns."""
    n_targets = r_factor.n_targets
    first = r_factor.with_targets(np.eye(1 + n_targets, 1, k=-1))
    kept = least_squares(first, intercept, False).solution.kept
    slopes, rank = np.zeros((len(r_factor.origin) - n_targets, n_targets)), len(kept)
    if rank:
        matrix = r_factor.select(kept).model_matrix(intercept)
        slopes[kept] = solve_triangular(matrix[:rank, :rank], matrix[:rank, rank:])
    return slopes


class HeldOutRows:
    """Scores any model on any rows, as a regression on the chosen inputs would.

    ``rows`` are the training rows, which clipping reads.
    """

    def __init__(
        self,
        training: SelectionProblem,
        held_out: Sample,
        weights: Array | None = None,
        options: FitOptions | None = None,
        rows: Source | None = None,
    ) -> None:
        self._training, self._held_out, self._weights = training, held_out, weights
        self._options, self._rows = options or FitOptions(), rows

    def error(self, members: frozenset[int], solution: Solution) -> float:
        if not self._held_out.table.n_rows:
            return np.nan
        positions = sorted(self._training.terms.positions(members))
        # With nothing chosen, the next step gets a column of ones, and so fits the mean.
        options = FitOptions(self._training.space.null_model.intercept or not positions)
        moments, sample = self._training.moments_of(members), self._held_out.select(positions)
        if self._weights is None:
            coding, fit = solve(moments, options)
            passes = RowPasses(self._rows, coding, positions) if self._rows else None
            limits = limits_for(moments, self._options, fit, passes)
            if limits == NO_LIMITS:
                return mean_squared_error(fit, sample.rows(coding, fit.design_means))
            line = Line(fit.coef, fit.intercept)
            predictor = Predictor(coding, fit.design_means, line, limits=limits)
            errors = sample.targets.responses(sample.target) - predictor.evaluate(sample.table)
            return float(np.average(errors**2, weights=sample.weights))
        coding = moments.coding.for_model(options.intercept)
        r_factor = recoded(moments, coding)
        slopes = _joint_slopes(r_factor, options.intercept)
        design_means, target_means = np.split(r_factor.means, [coding.n_columns])
        intercepts = options.intercept * (target_means - design_means @ slopes)
        held = limits_for(moments, self._options).inputs
        design, squares = design_of(sample.table, coding, design_means, held), []
        size = max(BLOCK_CELLS // sum(slopes.shape), 1)
        for rows in blocks(slice(0, design.n_rows), size):
            responses = sample.targets.responses(sample.target[rows])
            residuals = responses - design.block(rows) @ slopes - intercepts
            squares.append(row_squares(residuals @ self._weights))
        return float(np.average(np.concatenate(squares), weights=sample.weights))


class HeldOutMoments:
    """Gives the same errors without reading a row, if training has seen every held-out level."""

    def __init__(
        self,
        training: SelectionProblem,
        moments: Moments,
        held_out: Moments,
        weights: Array | None = None,
    ) -> None:
        self._training, self._weights = training, weights
        self._r_factor = recoded(moments, training.terms.coding)
        r_factor = recoded(held_out, training.terms.coding)
        self._weight_sum = r_factor.counts.weight_sum
        # Both have the products of the held-out [X y], so their residuals are as long as the
        # rows'. Centring before the slopes apply keeps the digits that an offset would cancel.
        centred = r_factor.measured_from(self._r_factor.means)
        centred[0, 1:] -= centred[0, 0] * self._r_factor.mean_remainders
        self._centred = centred[:, 1:]
        self._uncentred = r_factor.measured_from(np.zeros_like(r_factor.origin))[:, 1:]

    def error(self, members: frozenset[int], solution: Solution) -> float:
        # With nothing chosen, the mean is fitted, as in `HeldOutRows`.
        is_centred = self._training.space.null_model.intercept or not members
        matrix = self._centred if is_centred else self._uncentred
        columns, slopes = self._slopes(members, solution)
        if self._weights is None:
            residuals = matrix[:, -1] - matrix[:, columns] @ slopes
        else:
            by_target = matrix[:, -len(self._weights) :] - matrix[:, columns] @ slopes
            residuals = np.ravel(by_target @ self._weights)
        return float(residuals @ residuals / self._weight_sum)

    def _slopes(self, members: frozenset[int], solution: Solution) -> tuple[Array, Array]:
        """Return the model's design columns and their coefficients."""
        terms, space = self._training.terms, self._training.space
        # A condensed search has other columns than the design.
        if solution.vectors is space.vectors and not len(solution.aliased):
            if self._weights is None:
                return solution.kept, solution.coef[0]
            return solution.kept, (space.vectors.loadings @ solution.coef).T
        # Held-out rows may break the relation, so it matters which of its columns is left out.
        # A regression leaves out the last in the table, and the search the last to enter.
        columns = np.sort(terms.columns.columns_of(members))
        r_factor, intercept = self._r_factor.select(columns), space.null_model.intercept
        if self._weights is None:
            return columns, least_squares(r_factor, intercept, False).coef
        return columns, _joint_slopes(r_factor, intercept)


HeldOut = HeldOutRows | HeldOutMoments


def has_unseen_levels(training: Moments, held_out: Moments) -> bool:
    """Say whether some held-out row needs a training mean in place of its level."""
    known = training.schema.factors
    return any(-1 in known[j].places(factor) for j, factor in held_out.schema.factors.items())
