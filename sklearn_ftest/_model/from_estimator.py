"""Finds a fitted estimator's record by its public attributes, and reads rows for it."""

from dataclasses import replace
from typing import Any, TypeAlias, cast

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._data.reading.row_values import index_of
from .._data.reading.sample import Sample
from .._data.sources.check_columns import open_like
from .glm.fit import with_rows
from .glm.model import LikelihoodModel
from .inference.diagnostics import Diagnostics, Quantiles, diagnostics, quantiles
from .parameters.fit_options import FitOptions, fit_options
from .regression.base import Model
from .selection.selection import Selection

Record: TypeAlias = Model | Selection
WITHOUT_INFERENCE = (
    "This estimator was stored with to_json(inference=False), so it can only predict, score and "
    "transform. For anything else, store the original with to_json(), or fit again."
)


def record_of(estimator: BaseEstimator) -> Record:
    attributes = vars(estimator)
    if (record := attributes.get("selection_") or attributes.get("model_")) is None:
        check_is_fitted(estimator)
        raise ValueError(WITHOUT_INFERENCE)
    return record


def model_of(estimator: BaseEstimator, feature: str = "This display") -> Model:
    return record_of(estimator).require_model(feature)


def options_of(estimator: BaseEstimator) -> FitOptions:
    """Return the options, with the formula that was fitted, whatever has been set since."""
    options = fit_options(estimator)
    formula = vars(estimator).get("_formula", options.formula)
    return options if formula == options.formula else replace(options, formula=formula)


def table_model(estimator: BaseEstimator, feature: str = "This display") -> Model:
    """Return the model, in the form that reads the whole table that was fitted."""
    record = record_of(estimator)
    model = record.require_model(feature)
    coding = record.predictor.on_table(estimator.missing).coding
    return replace(model, terms=replace(model.terms, coding=coding))


def training_rows(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, feature: str
) -> Sample:
    """Read complete rows of all the inputs, as the fit or the search did."""
    record = record_of(estimator)
    record.require_model(feature).check_inference(feature)
    record.require_model(feature).check_unabsorbed(feature)
    y = options_of(estimator).target_of(y)
    sample = open_like(estimator, record.schema, X, y, sample_weight).require_sample(feature)
    sample.check_complete()
    return sample


def tested_model(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, is_scored: bool = False
) -> Model:
    """Return a likelihood model, with all the tests that need its rows if they are given."""
    record, options = record_of(estimator), options_of(estimator)
    model = record.require_model("This method")
    if X is None and y is None:
        return model
    source = open_like(estimator, record.schema, X, options.target_of(y), sample_weight)
    positions = record.predictor.positions
    return with_rows(cast(LikelihoodModel, model), source, options, positions, is_scored)


def scored_model(estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any) -> Model:
    """Return a likelihood model for ``summary``: given its rows, with its goodness of fit too."""
    record_of(estimator).check_inference("summary")
    return tested_model(estimator, X, y, sample_weight, is_scored=True)


def diagnose(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any, feature: str
) -> Diagnostics:
    sample = record_of(estimator).inputs_of(training_rows(estimator, X, y, sample_weight, feature))
    return diagnostics(model_of(estimator), sample, options_of(estimator), index_of(X))


def summary_rows(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any
) -> tuple[Sample, Quantiles] | tuple[None, None]:
    """Return the rows given to ``summary``, if any, and the quantiles of their residuals."""
    record = record_of(estimator)
    record.check_inference("summary")
    if X is None and y is None:
        return None, None
    sample = training_rows(estimator, X, y, sample_weight, "summary(X, y)")
    return sample, quantiles(model_of(estimator), record.inputs_of(sample), options_of(estimator))
