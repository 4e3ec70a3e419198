"""Fits a logistic model by maximum likelihood or, where there is no maximum, by Firth's method."""

import math
import warnings
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ..._data.design.coding import Coding
from ..._data.design.terms import Terms
from ..._data.messages import quoted, warn
from ..._data.reading.sample import Sample
from ..._data.sources import Source
from ..._linalg.arrays import Array
from ..._linalg.design_matrix import Rows
from ..._stats.least_squares.fit import LinearFit, least_squares
from ..._stats.logistic.firth import maximise_penalised, null_objective
from ..._stats.logistic.likelihood import gradient, working_rows
from ..._stats.logistic.newton import Maximum, Problem, Start, maximise
from ..._stats.logistic.separation import diverging_directions, products, with_least_errors
from ..._stats.logistic.working_fit import WorkingFit, with_logits
from ..moments import Moments, recoded
from ..parameters.fit_options import FitOptions
from ..regression.covariance import check_second_pass, with_errors
from ..regression.fit_warnings import warn_of_aliasing
from ..regression.model import record
from ..regression.passes import RowPasses
from ..regression.weights import resolve_weight_type
from ..summarising import moments_for
from .model import Likelihood, LogisticModel, reporting
from .outcomes import about_event, classes_of, pure_levels
from .ratio_tests import RatioTests
from .refits import Refits

# A next step that moves the logits by this sum of squares, for no gain, is on its way to infinity.
_RUNAWAY_STEP = 1e-3
# Working weights multiply the variance of a coefficient that diverges by more than this.
_SUSPECT = 1e5
# A large table gets profile intervals if at most this many coefficients separate.
_MOST_PROFILES = 12


class Estimate(NamedTuple):
    """Along the ``directions``, the unpenalised likelihood has no maximum."""

    fit: LinearFit
    maximum: Maximum
    directions: Array

    @property
    def diverging(self) -> Array:
        """The columns with no finite estimate, and -1 for the intercept."""
        return np.flatnonzero(self.directions.any(axis=0)) - 1

    def reweighing(self, passes: RowPasses) -> RowPasses:
        """Return passes over the working rows, from which robust errors follow."""
        maximum, frequency = self.maximum, self.fit.null_model.frequency
        return replace(
            passes, reweigh=partial(working_rows, maximum.coef, maximum.penalty, frequency)
        )


def fit_logistic(source: Source, options: FitOptions) -> LogisticModel:
    """Fit the target on every term."""
    check_source(source, options)
    if source.sample is not None:
        classes_of(source.sample.targets, options.event)
    moments = moments_for(source, options)
    return logistic_model(
        Terms.of(moments.coding.for_model(options.intercept)), moments, source, options
    )


def check_source(source: Source, options: FitOptions) -> None:
    check_second_pass(source, options)
    source.require_rereading("A logistic fit")


def logistic_model(
    terms: Terms,
    moments: Moments,
    source: Source,
    options: FitOptions,
    positions: list[int] | None = None,
) -> LogisticModel:
    """Fit the terms that these are the moments of. ``positions`` has their inputs in the source."""
    coding, moments = terms.coding, about_event(moments, options.event)
    passes = RowPasses(source, coding, positions, moments.targets.classes)
    r_factor = recoded(moments, coding)
    weight_type = resolve_weight_type(options.weight_type, r_factor.counts)
    options = options.for_weights(weight_type)
    linear = least_squares(r_factor, options.intercept, weight_type == "frequency")
    warn_of_aliasing(linear, coding)
    refits = Refits.of(passes, options, r_factor.means[-1], r_factor.counts)
    found = estimate(refits, linear, np.arange(coding.n_columns), options.firth)
    problem, maximum = refits.problem, found.maximum
    fit = with_errors(found.fit, found.reweighing(passes), options)
    null = problem.null_deviance / problem.scale
    if maximum.penalty is not None:
        fit = with_least_errors(fit, found.directions, problem.scale)
        null = null_objective(problem, linear)
    likelihood = Likelihood(
        deviance=maximum.deviance,
        null_deviance=problem.null_deviance,
        chi2=max(null - maximum.objective, 0.0),
        scale=problem.scale,
        is_penalised=maximum.penalty is not None,
        has_converged=maximum.has_converged,
        directions=found.directions,
        diverging=_diverging(found, linear, coding),
        pure_levels=tuple(pure_levels(passes)) if len(found.directions) else (),
    )
    model = LogisticModel.of(record(terms, moments, fit, options), likelihood, RatioTests())
    _warn_of_likelihood(model, options.firth)
    tests = model.tests_by(refits, maximum)
    if refits.passes is not None:
        # No model refers to the caller's rows. Only a few profiles are worth their refits now.
        if not (tests.has_profiles and len(likelihood.diverging) <= _MOST_PROFILES):
            return model
        tests = replace(tests, tested=()).without_rows([0.95])
    elif not (tests.tested or tests.has_profiles):
        return model
    return replace(model, tests=tests)


def with_rows(
    model: LogisticModel, source: Source, options: FitOptions, positions: list[int] | None
) -> LogisticModel:
    """Return the model with all its likelihood-ratio tests, given the rows that were fitted."""
    source.require_rereading("A likelihood-ratio test")
    passes = RowPasses(source, model.coding, positions, model.classes)
    fit, moments, likelihood = model.fit, model.column_moments, model.likelihood
    options = replace(options, cov_type=model.cov_type, weight_type=model.weight_type or "auto")
    coef = np.append(fit.intercept, fit.coef)
    deviance = passes.reduce(partial(_deviance, coef), math.fsum)
    if not np.isclose(deviance, likelihood.deviance, rtol=1e-7, atol=1e-7 * likelihood.scale):
        raise ValueError(
            "These are not the rows and weights that were fitted, so they cannot test the model. "
            "Pass the same X, y and sample_weight as to fit."
        )
    refits = Refits.of(passes, options, moments.means[-1], moments.counts)
    maximum = Maximum(coef, np.zeros_like(coef), deviance, deviance / refits.problem.scale, None)
    if likelihood.is_penalised:
        (maximum,) = refits.run(
            [(np.arange(len(fit.coef)), maximise_penalised(refits.problem, coef))]
        )
    return replace(model, tests=model.tests_by(refits, maximum))


def _deviance(coef: Array, rows: Rows, sample: Sample) -> float:
    return gradient(coef, rows).deviance if rows.design.n_rows else 0.0


def _diverging(found: Estimate, linear: LinearFit, coding: Coding) -> tuple[int, ...]:
    """Return the reported coefficients that diverge: first the one that moves the logits most."""
    if not len(found.directions):
        return ()
    sizes = np.append(0.0, np.abs(found.fit.coef) * np.sqrt(linear.solution.vectors.squares))
    places = np.flatnonzero(products(found.directions, reporting(coding)).any(axis=0))
    return tuple((places[np.argsort(-sizes[places], kind="stable")] - 1).tolist())


def estimate(refits: Refits, linear: LinearFit, columns: Array, firth: bool | str) -> Estimate:
    """Fit these columns, given the least squares fit of the target's indicator on them."""
    problem, directions = refits.problem, np.empty((0, len(columns) + 1))
    job = maximise(problem, _first_guess(linear, problem), needs_hessian=True)
    (maximum,) = refits.run([(columns, job)])
    fit = _working_fit(maximum, linear)
    if maximum.has_stalled or _rests_on_light_rows(fit, linear):
        check = diverging_directions(problem, maximum.coef, linear.solution.kept)
        (directions,) = refits.run([(columns, check)])
        if maximum.has_stalled and not len(directions):
            moved = linear.moments.measured_from(np.zeros(len(columns) + 1))[:, :-1] @ maximum.step
            is_near = moved @ moved < _RUNAWAY_STEP * problem.mean_weight
            maximum = maximum._replace(has_converged=bool(is_near))
    if not firth or (firth == "auto" and not len(directions)):
        return Estimate(fit, maximum, directions)
    null = np.append(problem.null_level, np.zeros(len(columns)))
    start = maximum.coef if maximum.has_converged and not len(directions) else null
    (maximum,) = refits.run([(columns, maximise_penalised(problem, start))])
    return Estimate(_working_fit(maximum, linear), maximum, directions)


def _first_guess(linear: LinearFit, problem: Problem) -> Start:
    """Scale the least squares slopes into the linear discriminant's, which estimate the same."""
    start = Start.of(linear.solution, problem.intercept, np.arange(len(linear.coef)))
    if not problem.intercept:
        return start._replace(coef=np.zeros_like(start.coef))
    # A close fit would make the guess wild.
    variance = max(linear.rss, linear.null_model.total / 4) / start.weight_sum
    slopes = linear.coef / variance
    return start._replace(coef=np.append(problem.null_level - linear.means[:-1] @ slopes, slopes))


def _working_fit(maximum: Maximum, linear: LinearFit) -> LinearFit:
    assert maximum.r_factor is not None
    fit = WorkingFit.of(with_logits(maximum.r_factor, maximum.coef), linear.null_model)
    coef = maximum.coef + maximum.step
    return replace(fit, coef=coef[1:], intercept=float(coef[0]))


def _rests_on_light_rows(fit: LinearFit, linear: LinearFit) -> bool:
    """Say whether a slope may rest on rows that the model predicts with certainty."""
    weighted, plain = fit.solution, linear.solution
    if not np.array_equal(weighted.kept, plain.kept):
        return True
    return bool((weighted.inverse_diagonal > _SUSPECT * plain.inverse_diagonal).any())


def _warn_of_likelihood(model: LogisticModel, firth: bool | str) -> None:
    likelihood = model.likelihood
    # Whoever asks for the penalty expects separation.
    if likelihood.diverging and (firth == "auto" or not firth):
        remedy = "The fit uses Firth's penalty instead."
        if not likelihood.is_penalised:
            remedy = 'What diverges is NaN. Pass firth="auto" for finite, penalised estimates.'
        warn(
            f"The classes are separated: {quoted(model.separating)} can predict some rows without "
            f"error, as a level with no events does, so no finite estimates exist. {remedy}"
        )
    if not likelihood.has_converged:
        warnings.warn(
            "The fit has not converged, so its estimates and tests are unreliable. Look for "
            "columns that nearly separate the classes, or that nearly repeat each other.",
            ConvergenceWarning,
            stacklevel=2,
        )
