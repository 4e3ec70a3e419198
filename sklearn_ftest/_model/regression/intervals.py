"""Intervals for new observations and for the mean."""

from typing import get_args

import numpy as np
import pandas as pd

from ..._data.design.matrix import design_of
from ..._data.messages import warn
from ..._data.reading.features import read_table
from ..._data.reading.named_columns import names_among, values_of, without
from ..._data.reading.row_values import index_of, read_weights
from ..._data.sources import Source
from ..._stats.prediction import margins, not_estimable
from ..parameters.checks import check_choice, check_number
from ..parameters.choices import IntervalKind
from ..parameters.fit_options import FitOptions
from .base import Model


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
    weights = np.ones(1)
    if given_weights is not None:
        weights = read_weights(values_of(X, given_weights, "sample_weight"), X, table)
    design = design_of(table, model.coding, limits=model.limits.inputs)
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
