"""Intervals for new observations and for the mean."""

from typing import get_args

import numpy as np
import pandas as pd

from ..._data.design.matrix import design_of
from ..._data.design.ranges import overshoots
from ..._data.messages import warn
from ..._data.reading.features import read_table
from ..._data.reading.named_columns import names_among, values_of, without
from ..._data.reading.row_values import index_of, read_weights
from ..._data.sources import Source
from ..._data.table.table import Table
from ..._linalg.design_matrix import Design
from ..._stats.prediction import margins, not_estimable
from ..parameters.checks import check_choice, check_number
from ..parameters.choices import IntervalKind
from ..parameters.fit_options import FitOptions
from .base import Model
from .limits import straightening


def interval_table(
    model: Model, source: Source, options: FitOptions, confidence: float, kind: str
) -> pd.DataFrame:
    source.require_memory("predict_interval")
    model.check_inference("predict_interval")
    model.check_unabsorbed("predict_interval")
    check_number(confidence, "confidence", 0, 1, closed=False)
    check_choice(kind, "kind", get_args(IntervalKind))
    X, given_weights, schema = source.X, source.sample_weight, model.schema
    table = read_table(without(X, schema.set_aside | names_among(given_weights)), schema)
    prediction = model.predictor.predict(table, options, {})
    prediction += model.predictor.offset(X, table, options)
    weights = np.ones(1)
    if given_weights is not None:
        weights = read_weights(values_of(X, given_weights, "sample_weight"), X, table)
    design = _design(model, table)
    margin = margins(model.fit, design, confidence, weights if kind == "prediction" else np.inf)
    unseen = model.predictor.new_rows(options).unseen_rows(table)
    margin[unseen] = np.nan
    is_broken = not_estimable(model.fit, design) & ~unseen & ~np.isnan(prediction)
    if is_broken.any():
        warn(
            f"{is_broken.sum():,} row(s) are not estimable: they break a relation among columns "
            "that held in every training row (see aliased_). Their bounds are NaN, and their "
            "predictions depend on the order of the columns."
        )
    columns = {"prediction": prediction, "lower": prediction - margin, "upper": prediction + margin}
    columns = {name: model.predictor.in_units(values) for name, values in columns.items()}
    return pd.DataFrame(columns, index=index_of(X))


def _design(model: Model, table: Table) -> Design:
    """Return the rows that the coefficients act on, so that a trend's error is counted too.

    Beyond the range, each bent column goes on along its own fit on the straight ones.
    """
    coding, limits = model.coding, model.limits
    design = design_of(table, coding, limits=limits.inputs)
    if limits.bend is None or not (beyond := overshoots(table, coding, limits.inputs)):
        return design
    columns = np.flatnonzero(limits.bend.coef)
    kept, bent, slopes = straightening(coding, model.column_moments, model.has_intercept, columns)
    rows = design.block(slice(None))
    for place, values in beyond.items():
        (column,) = coding.columns[place]
        rows[:, column] += values
        rows[:, bent] += np.outer(values, (kept == column) @ slopes)
    centre = model.column_moments.means * model.has_intercept
    bends = rows[:, bent] - centre[bent] - (rows[:, kept] - centre[kept]) @ slopes
    rows[:, bent] -= np.reshape(1 - limits.bend.shares(beyond), (-1, 1)) * bends
    return Design(table.n_rows, rows, None, np.arange(coding.n_columns), design.eps)
