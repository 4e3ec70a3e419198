"""Fitted models as JSON. Facts are stored, and the figures are computed again from them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._data.reading.target import label_array
from ..._linalg.arrays import Array
from ..._stats.glm.binomial import Binomial
from ..._stats.glm.family import NullFit
from ..._stats.glm.tweedie import Tweedie
from ..._stats.glm.working_fit import WorkingFit
from ..._stats.least_squares.fit import LinearFit, least_squares
from ..._stats.least_squares.sandwich import Sandwich
from ..absorbing.fixed_effects import FixedEffects
from ..glm.fit import RECORDS
from ..glm.model import Likelihood, LikelihoodModel
from ..glm.ratio_tests import RatioTests
from ..moments import Moments, recoded
from ..regression.base import Model
from ..regression.limits import Bend, Limits
from ..regression.model import LinearModel
from ..regression.predictor import Line, Predictor
from .envelope import require
from .fields import (
    ARRAY,
    BOOL,
    INT,
    NUMBER,
    PLAIN,
    VALUE,
    VALUES,
    Codec,
    Field,
    Stored,
    each,
    optional,
    pairs,
    read_fields,
    record,
    write_fields,
)
from .moments import CODING, FUNCTION, MOMENTS, R_FACTOR, SCHEMA, TERMS
from .values import read_array, read_value, write_array, write_value

_LINE = record(Line, Field("coef", ARRAY), Field("intercept", NUMBER))
_BEND = record(
    Bend,
    Field("coef", ARRAY),
    Field("intercept", NUMBER),
    Field("effects", pairs(PLAIN, ARRAY)),
    Field("ties", pairs(INT, ARRAY)),
    Field("range", optional(VALUES)),
)
_LIMITS = record(
    Limits,
    Field("inputs", pairs(PLAIN, VALUES)),
    Field("target", optional(VALUES)),
    Field("bend", optional(_BEND)),
)
_CLASSES = optional(Codec(VALUES.write, lambda stored: label_array(VALUES.read(stored))))
_LIKELIHOOD = record(
    Likelihood,
    Field("deviance", NUMBER),
    Field("null", record(NullFit, *(Field(name, NUMBER) for name in NullFit._fields))),
    Field("chi2", NUMBER),
    Field("scale", NUMBER),
    Field("is_penalised", BOOL),
    Field("has_converged", BOOL),
    Field("directions", ARRAY),
    Field("diverging", each(INT)),
    Field("pure_levels", each(PLAIN)),
)
_RATIO_TESTS = record(
    RatioTests,
    Field("tested", each(INT)),
    Field("of_terms", optional(ARRAY)),
    Field("of_coefficients", optional(ARRAY)),
    Field("bounds", pairs(NUMBER, ARRAY)),
)
_TWEEDIE = record(Tweedie, Field("name", PLAIN), Field("power", NUMBER))
_FAMILY = Codec(
    lambda family: _TWEEDIE.write(family) if isinstance(family, Tweedie) else {"name": "binomial"},
    lambda stored: Binomial() if stored["name"] == "binomial" else _TWEEDIE.read(stored),
)
_GLM = record(
    dict,
    Field("family", _FAMILY),
    Field("exposure", PLAIN),
    Field("working", R_FACTOR, attribute="fit.moments"),
    Field("likelihood", _LIKELIHOOD),
    Field(
        "tests", Codec(lambda tests: _RATIO_TESTS.write(tests.without_rows()), _RATIO_TESTS.read)
    ),
)
_SERIES = record(
    lambda index, values: pd.Series(values, pd.Index(index)),
    Field("levels", each(VALUE, list), attribute="index"),
    Field("values", ARRAY),
)
_EFFECTS = optional(
    record(
        FixedEffects,
        Field("categories", pairs(PLAIN, _SERIES), attribute="by_name"),
        Field("n_singletons", INT),
    )
)
_SHARED = [
    Field("weight_type", PLAIN),
    Field("has_ambiguous_weights", BOOL),
    Field("cov_type", PLAIN),
    Field("limits", _LIMITS),
    Field("effects", _EFFECTS),
    Field("cluster_names", each(PLAIN)),
]
_OF_PREDICTOR = [
    Field("limits", _LIMITS),
    Field("classes", _CLASSES),
    Field("effects", _EFFECTS),
    Field("function", FUNCTION),
    Field("exposure", PLAIN),
]


def write_model(model: Model) -> Stored:
    fit = model.fit
    return {
        "terms": TERMS.write(model.terms),
        "moments": MOMENTS.write(model.moments),
        "has_intercept": bool(fit.null_model.intercept),
        "aliased": np.flatnonzero(fit.is_aliased).tolist(),
        "coef": write_array(fit.coef),
        "intercept": write_value(float(fit.intercept)),
        "rss": write_value(float(fit.rss)),
        "robust": optional(_sandwich(fit)).write(fit.sandwich),
        "glm": _GLM.write(model) if isinstance(model, LikelihoodModel) else None,
        **write_fields(_SHARED, model),
    }


def read_model(body: Stored) -> Model:
    terms, moments = TERMS.read(body["terms"]), MOMENTS.read(body["moments"])
    own = optional(_GLM).read(body["glm"])
    fit = _read_fit(body, moments, own)
    shared = read_fields(_SHARED, body)
    shared.update(terms=terms, moments=moments, fit=fit)
    if own is None:
        return LinearModel(**shared)
    return RECORDS[own["family"].kind](**shared, **own)


def _read_fit(body: Stored, moments: Moments, glm: Stored | None) -> LinearFit:
    intercept = body["has_intercept"]
    r_factor = recoded(moments, moments.coding.for_model(intercept))
    fit = least_squares(r_factor, intercept, body["weight_type"] == "frequency")
    if glm is not None:
        working = glm.pop("fit.moments")
        require(working.n_columns == r_factor.n_columns, "the working triangle and the moments")
        fit = WorkingFit.of(working, fit.null_model, glm["family"].has_dispersion)
    aliased = np.flatnonzero(fit.is_aliased).tolist()
    require(aliased == body["aliased"], "the aliased columns and the moments")
    fit = replace(
        fit,
        coef=read_shaped(body["coef"], "coef", fit.coef.shape),
        intercept=float(read_value(body["intercept"])),
        rss=float(read_value(body["rss"])),
    )
    sandwich = optional(_sandwich(fit)).read(body["robust"])
    return fit if sandwich is None else fit.with_sandwich(sandwich)


def read_shaped(stored: Stored, name: str, shape: tuple[int, ...]) -> Array:
    array = read_array(stored)
    require(array.shape == shape, f"the size of {name!r} and the other fields")
    return array


def _axis_signs(fit: LinearFit) -> Array:
    """Return what turns the fit's axes into those of Gram-Schmidt, whatever solver made them."""
    return np.append(1.0, np.sign(fit.solution.inverse.diagonal()))


def _sandwich(fit: LinearFit) -> Codec:
    signs = _axis_signs(fit)
    both = np.outer(signs, signs)
    covariance = Codec(
        lambda matrix: write_array(matrix * both),
        lambda stored: read_shaped(stored, "covariance", both.shape) * both,
    )
    leverage_one_rows = Codec(
        lambda rows: write_array(rows * signs),
        lambda stored: read_array(stored).reshape(-1, len(signs)) * signs,
    )
    return record(
        Sandwich,
        Field("covariance", covariance),
        Field("blind", leverage_one_rows, attribute="leverage_one_rows"),
        Field("n_clusters", PLAIN),
        Field("max_lag", PLAIN),
        Field("two_way_counts", Codec(list, tuple)),
    )


def write_predictor(predictor: Predictor) -> Stored:
    table, positions, coding = predictor.table, predictor.positions, CODING.write(predictor.coding)
    if table is not None and coding["schema"] == SCHEMA.write(table.select(positions or [])):
        coding["schema"] = None
    equation = None
    if predictor.line is not None:
        line, reported = _LINE.write(predictor.line), _LINE.write(predictor.reported)
        equation = line | {
            "target_mean": predictor.target_mean,
            "uncentred": None if reported == line else reported,
        }
    return {
        "table": optional(SCHEMA).write(table),
        "positions": positions,
        "coding": coding,
        "means": write_array(predictor.means),
        "equation": equation,
        **write_fields(_OF_PREDICTOR, predictor),
    }


def read_predictor(body: Stored) -> Predictor:
    table, positions = optional(SCHEMA).read(body["table"]), body["positions"]
    coded = body["coding"]["schema"] or SCHEMA.write(table.select(positions))
    coding = CODING.read(body["coding"] | {"schema": coded})
    means = read_shaped(body["means"], "means", (coding.n_columns,))
    shared = read_fields(_OF_PREDICTOR, body) | {"table": table, "positions": positions}
    if (stored := body["equation"]) is None:
        return Predictor(coding, means, **shared)
    line, reported = _LINE.read(stored), _LINE.read(stored["uncentred"] or stored)
    require(
        line.coef.shape == reported.coef.shape == means.shape,
        "the size of 'coef' and the other fields",
    )
    return Predictor(coding, means, line, reported, read_value(stored["target_mean"]), **shared)
