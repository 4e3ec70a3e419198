"""Checks that a table passed to a fitted estimator has the columns that it reads."""

from typing import Any

import pandas as pd
from sklearn.utils.validation import validate_data

from ..messages import quoted
from ..reading.features import as_array, as_frame, is_read_by_name
from ..reading.indicator_columns import with_gaps
from ..reading.named_columns import check_names, names_among, without
from ..table.schema import Schema
from . import Source, open_source


def open_like(
    estimator: Any, schema: Schema, X: Any, y: Any = None, sample_weight: Any = None, **reading: Any
) -> Source:
    """Open rows for a fitted estimator, which lends its ``missing`` and its name to errors."""
    # The formula that was fitted says whether y is read through a function.
    formula = vars(estimator).get("_formula")
    reading = {"missing": estimator.missing, "like": schema, "formula": formula} | reading
    if getattr(estimator, "target", None) == "numeric":
        reading.setdefault("target", "amounts")
    if family := getattr(estimator, "_family", None):
        reading.setdefault("target", family.target_kind)
        reading.setdefault("exposure", vars(estimator)["_predictor"].exposure)
    source = open_source(with_gaps(X, schema), y, sample_weight, **reading)
    check_names(source.header, y=y, sample_weight=sample_weight)
    frame, named = as_frame(source.header), names_among(y, sample_weight)
    # In a chunk to be fitted, a new column may be meant as a predictor, unless there is a formula.
    if is_read_by_name(frame, schema) and not (source.is_chunk and schema.read is None):
        _check_present(schema, set(frame.columns) - named)
        return source
    predictors = without(source.header, schema.set_aside | named)
    _check_predictors(estimator, schema, predictors)
    return source


def _check_predictors(estimator: Any, schema: Schema, X: Any) -> None:
    frame = as_frame(X)
    if frame is not None:
        names = tuple(frame.columns)
        if names in (schema.labels, schema.keys):
            return
        if schema.keys and set(names) == set(schema.keys):
            raise ValueError("The columns must be in the same order as they were in fit.")
        if schema.keys and not any(isinstance(name, str) for name in names):
            raise ValueError(
                f"X has the columns {quoted(names)}, but fit had {quoted(schema.keys)}. Use "
                "the same labels, or pass X.to_numpy() to match columns by position."
            )
        X = pd.DataFrame(columns=list(names))
    elif len(getattr(X, "shape", ())) != 2:
        X = as_array(X)
    if frame is not None or schema.labels is not None or X.shape[1] != schema.n_inputs:
        validate_data(estimator, X, reset=False, skip_check_array=True)


def _check_present(schema: Schema, names: set[str]) -> None:
    if absent := [name for name in schema.names(schema.read) if name not in names]:
        raise ValueError(
            f"X lacks {quoted(absent)}, which the model reads. Add that to X, under the same "
            "name as in fit."
        )
