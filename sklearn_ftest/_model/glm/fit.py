"""Fits a model by maximum likelihood or, where there is no maximum, by the family's penalty."""

import math
import warnings
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import warn
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._stats.glm.curvature import Start
from ..._stats.glm.family import Family
from ..._stats.glm.firth import maximise_penalised, null_objective
from ..._stats.glm.likelihood import gradient, working_rows
from ..._stats.glm.newton import Maximum, NewtonSetup, maximise
from ..._stats.glm.separation import (
    diverging_directions,
    may_be_separated,
    products,
    with_least_errors,
)
from ..._stats.glm.working_fit import WorkingFit, with_eta
from ..._stats.least_squares.fit import LinearFit, least_squares
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..regression.covariance import check_second_pass, with_errors
from ..regression.fit_warnings import warn_of_aliasing, warn_of_degeneracy
from ..regression.model import record
from ..regression.passes import RowPasses
from ..regression.weights import resolve_weight_type
from ..summarising import moments_for
from .log_linear import LogLinearModel
from .logistic import LogisticModel
from .model import Likelihood, LikelihoodModel, reporting
from .outcomes import about_event, classes_of, pure_levels
from .refits import Refits, sum_over

# A next step that moves eta by this sum of squares, for no gain, is on its way to infinity.
_RUNAWAY_STEP = 1e-3
# A large table gets profile intervals if at most this many coefficients separate.
_MOST_PROFILES = 12
# The record of each kind of family.
RECORDS: dict[str, type[LikelihoodModel]] = {
    "logistic": LogisticModel,
    "log_linear": LogLinearModel,
}


class LikelihoodFit(NamedTuple):
    """Along the ``directions``, the unpenalised likelihood has no maximum."""

    fit: LinearFit
    maximum: Maximum
    directions: Array

    @property
    def diverging(self) -> Array:
        """The columns with no finite estimate, and -1 for the intercept."""
        return np.flatnonzero(self.directions.any(axis=0)) - 1

    def working_rows(self, family: Family, rows: Rows) -> Rows:
        """Return the rows from which robust errors follow."""
        maximum, frequency = self.maximum, self.fit.null_model.frequency
        return working_rows(family, maximum.coef, maximum.penalty, frequency, rows)


def fit_likelihood(source: Source, options: FitOptions) -> LikelihoodModel:
    """Fit the target on every term."""
    check_second_pass(source, options)
    if source.sample is not None:
        classes_of(source.sample.targets, cast(Family, options.family))
    moments = moments_for(source, options)
    return likelihood_model(
        Terms.of(moments.coding.for_model(options.intercept)), moments, source, options
    )


def likelihood_model(
    terms: Terms,
    moments: Moments,
    source: Source,
    options: FitOptions,
    positions: list[int] | None = None,
) -> LikelihoodModel:
    """Fit some terms, given their moments. ``positions`` has their inputs in the source."""
    family = cast(Family, options.family)
    coding, moments = terms.coding, about_event(moments, family)
    passes = RowPasses(source, coding, positions, moments.targets.classes)
    r_factor = recoded(moments, coding)
    weight_type = resolve_weight_type(options.weight_type, r_factor.counts)
    options = options.for_weights(weight_type)
    linear = least_squares(r_factor, options.intercept, weight_type == "frequency")
    warn_of_aliasing(linear, coding)
    refits = Refits.of(passes, options, moments.target_name, r_factor.means[-1], r_factor.counts)
    found = estimate(refits, linear, np.arange(coding.n_columns))
    setup, maximum = refits.setup, found.maximum
    working = passes.reweighed(partial(found.working_rows, family))
    fit = with_errors(found.fit, working, options, found.diverging)
    null = setup.null.deviance / setup.scale
    if maximum.penalty is not None:
        fit = with_least_errors(fit, found.directions, setup.scale)
        null = null_objective(setup, linear)
    likelihood = Likelihood(
        deviance=maximum.deviance,
        null=setup.null,
        chi2=max(null - maximum.objective, 0.0),
        scale=setup.scale,
        is_penalised=maximum.penalty is not None,
        has_converged=maximum.has_converged,
        directions=found.directions,
        diverging=_diverging(found, linear, coding),
        pure_levels=tuple(pure_levels(passes, family)) if len(found.directions) else (),
    )
    own = {"family": family, "likelihood": likelihood, "exposure": options.exposure}
    model = record(RECORDS[family.kind], terms, moments, fit, passes, options, **own)
    _warn_of_likelihood(model)
    tests = model.tests_by(refits, maximum)
    if refits.passes is not None:
        # No model refers to the caller's rows. Only a few profiles are worth their refits now.
        if not (tests.has_profiles and len(likelihood.diverging) <= _MOST_PROFILES):
            return model
        tests = replace(tests, tested=()).without_rows()
    elif not (tests.tested or tests.has_profiles):
        return model
    return replace(model, tests=tests)


def with_rows(
    model: LikelihoodModel,
    source: Source,
    options: FitOptions,
    positions: list[int] | None,
    is_scored: bool = False,
) -> LikelihoodModel:
    """Return the model with all its likelihood-ratio tests, given the rows that were fitted.

    If it ``is_scored``, its measures also have its `goodness`, at one more pass.
    """
    source.require_rereading("A likelihood-ratio test")
    passes = RowPasses(source, model.coding, positions, model.moments.targets.classes)
    fit, moments, likelihood = model.fit, model.column_moments, model.likelihood
    options = replace(options, cov_type=model.cov_type, weight_type=model.weight_type or "auto")
    coef, columns = model.coef, np.arange(len(fit.coef))
    deviance = passes.reduce(partial(_deviance, model.family, coef), math.fsum)
    if not model.is_own_deviance(deviance):
        raise ValueError(
            "These are not the rows and weights that were fitted, so they cannot test the model. "
            "Pass the same X, y and sample_weight as to fit."
        )
    refits = Refits.of(passes, options, model.outcome, moments.means[-1], moments.counts)
    maximum = Maximum(coef, np.zeros_like(coef), deviance, deviance / refits.setup.scale, None)
    if likelihood.is_penalised:
        (maximum,) = refits.run([(columns, maximise_penalised(refits.setup, coef))])
    if is_scored:
        summed = partial(sum_over, refits.rows, passes, columns=columns)
        model = replace(model, row_measures=model.goodness(summed, source.is_lazy))
    return replace(model, tests=model.tests_by(refits, maximum))


def _deviance(family: Family, coef: Array, rows: Rows, sample: Sample) -> float:
    return gradient(family, coef, rows).deviance if rows.design.n_rows else 0.0


def _diverging(found: LikelihoodFit, linear: LinearFit, coding: Coding) -> tuple[int, ...]:
    """Return the reported coefficients that diverge: first the one that moves eta most."""
    if not len(found.directions):
        return ()
    sizes = np.append(0.0, np.abs(found.fit.coef) * np.sqrt(linear.solution.vectors.squares))
    places = np.flatnonzero(products(found.directions, reporting(coding)).any(axis=0))
    return tuple((places[np.argsort(-sizes[places], kind="stable")] - 1).tolist())


def estimate(refits: Refits, linear: LinearFit, columns: Array) -> LikelihoodFit:
    """Fit these columns, given the least squares fit of the target on them."""
    setup, directions = refits.setup, np.empty((0, len(columns) + 1))
    job = maximise(setup, _first_guess(linear, setup), needs_hessian=True)
    (maximum,) = refits.run([(columns, job)])
    fit = _working_fit(maximum, linear, setup)
    if maximum.has_stalled or len(may_be_separated(setup, fit.solution, linear.solution)):
        check = diverging_directions(setup, maximum, linear.solution.kept)
        (directions,) = refits.run([(columns, check)])
        if maximum.has_stalled and not len(directions):
            moved = linear.moments.measured_from(np.zeros(len(columns) + 1))[:, :-1] @ maximum.step
            is_near = moved @ moved < _RUNAWAY_STEP * setup.mean_weight
            maximum = maximum._replace(has_converged=bool(is_near))
    if not setup.family.penalises(len(directions) > 0):
        return LikelihoodFit(fit, maximum, directions)
    start = np.append(setup.null.level, np.zeros(len(columns)))
    if maximum.has_converged and not len(directions):
        start = maximum.coef
    (maximum,) = refits.run([(columns, maximise_penalised(setup, start))])
    return LikelihoodFit(_working_fit(maximum, linear, setup), maximum, directions)


def _first_guess(linear: LinearFit, setup: NewtonSetup) -> Start:
    start = Start.of(linear.solution, setup.intercept, np.arange(len(linear.coef)))
    if not setup.intercept:
        return start._replace(coef=np.zeros_like(start.coef))
    slopes = setup.family.first_slopes(linear)
    return start._replace(coef=np.append(setup.null.level - linear.means[:-1] @ slopes, slopes))


def _working_fit(maximum: Maximum, linear: LinearFit, setup: NewtonSetup) -> LinearFit:
    assert maximum.r_factor is not None
    r_factor = with_eta(maximum.r_factor, maximum.coef)
    fit = WorkingFit.of(r_factor, linear.null_model, setup.family.has_dispersion)
    coef = maximum.coef + maximum.step
    return replace(fit, coef=coef[1:], intercept=float(coef[0]))


def _warn_of_likelihood(model: LikelihoodModel) -> None:
    for message in model.warnings:
        warn(message)
    if model.family.has_dispersion:
        warn_of_degeneracy(model.fit)
    if not model.likelihood.has_converged:
        warnings.warn(
            "The fit has not converged, so its estimates and tests are unreliable. Look for "
            "columns that nearly fit some rows exactly, or that nearly repeat each other.",
            ConvergenceWarning,
            stacklevel=2,
        )
