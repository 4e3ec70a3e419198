"""The target, the weights and the exposure: one number for each row of X, in the same order."""

from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from narwhals.dependencies import get_pyarrow
from sklearn.utils import column_or_1d

from ..._linalg.arrays import Array
from ..table.column_types import plain, unwrapped
from ..table.read_column import holds_dates, read_column
from ..table.table import Table
from ..table.text_checks import layout_hint
from .features import as_frame


def read_weights(sample_weight: Any, X: Any, table: Table) -> Array:
    if isinstance(sample_weight, Real):
        sample_weight = np.full(table.n_rows, sample_weight)
    series = nw.from_native(sample_weight, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series) and np.asarray(sample_weight).ndim != 1:
        raise ValueError("sample_weight must be one-dimensional, with a number for each row.")
    weights = read_numbers(sample_weight, "sample_weight", X, table).astype(np.float64, copy=False)
    if (is_bad := (weights < 0) | (weights == np.inf)).any():
        row = int(is_bad.argmax())
        raise ValueError(
            f"sample_weight has negative or infinite values, such as {weights[row]} at row "
            f"position {row}. Use a positive weight, or zero to leave a row out."
        )
    return weights


def read_offset(X: Any, name: str, table: Table, missing: str, is_idle: Any = False) -> Array:
    """Return the log of that column. Rows that do not count, being idle, may hold anything."""
    frame = as_frame(X)
    if frame is None or name not in frame.columns:
        raise ValueError(
            f"The exposure {name!r} is not a column of X. Pass a DataFrame that has it. For "
            "predictions per unit of exposure, fill it with 1."
        )
    subject = f"The exposure {name!r}"
    values = read_numbers(frame.get_column(name).to_native(), subject, X, table).astype(np.float64)
    values[is_idle] = 1.0
    if missing not in ("drop", "keep") and (n_missing := np.isnan(values).sum()):
        raise ValueError(
            f"{subject} is missing in {n_missing:,} row(s), and is never imputed. Fill it in, or "
            'pass missing="drop" to leave those rows out.'
        )
    if (is_bad := (values <= 0) | (values == np.inf)).any():
        raise ValueError(
            f"{subject} must be positive and finite, but {is_bad.sum():,} row(s) have values such "
            f"as {values[is_bad][0]:g}. Leave those rows out. If the column is already a log, give "
            "its exp instead."
        )
    return np.log(values)


def read_numbers(values: Any, subject: str, X: Any, table: Table) -> Array:
    values = as_column(values, subject, X)
    try:
        numbers = np.asarray(read_column(values, subject, as_factor=False))
    except ValueError as error:
        raise ValueError(f"{error}{layout_hint(table.schema.names())}") from None
    if holds_dates(values, numbers):
        raise ValueError(
            f"{subject} holds dates, which are no amounts. Subtract a start from them: a duration "
            "is read as days."
        )
    check_length(len(numbers), subject, table)
    return numbers


def check_length(length: int, subject: str, table: Table) -> None:
    if length != table.n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples. {subject} has {length:,} values, but "
            f"X has {table.n_rows:,} rows."
        )


def as_column(values: Any, subject: str, X: Any) -> Any:
    """Return a narwhals Series or a 1-D array, unless its rows are in another order than X's."""
    if (type(values) is np.ndarray and values.ndim == 1) or isinstance(values, nw.Series):
        return values
    check_same_order(index_of(X), index_of(values), subject)
    if (numbers := unwrapped(values)) is not values:
        return numbers
    if isinstance(values, pd.Categorical | pd.CategoricalIndex):
        values = pd.Series(values)
    frame = as_frame(values)
    if frame is not None and len(frame.columns) == 1:
        (only,) = frame.iter_columns()
        # An array would forget that it is a category.
        if (column := plain(only)) is not only or not only.dtype.is_numeric():
            return column
    if (pa := get_pyarrow()) and isinstance(values, pa.Array):
        values = pa.chunked_array([values])
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return plain(series)
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    if isinstance(values, list | tuple) and np.asarray(values).dtype.kind in "US":
        values = np.array(values, dtype=object)  # Otherwise NaN beside text becomes text.
    values = np.asarray(values)
    if values.ndim == 2 and values.shape[1] == 1:
        return column_or_1d(values, warn=True)
    if values.ndim != 1:
        raise ValueError(
            f"{subject} should be a 1d array, got shape {values.shape}. Fit one target at a time."
        )
    return values


def index_of(data: Any) -> Any:
    """Return the index of a pandas object, or None."""
    return data.index if isinstance(data, pd.DataFrame | pd.Series) else None


def check_same_order(left: Any, right: Any, subject: str) -> None:
    if left is None or right is None or len(left) != len(right) or left.equals(right):
        return
    if left.nlevels == right.nlevels and left.isin(right).all() and right.isin(left).all():
        raise misaligned(subject)


def misaligned(subject: str) -> ValueError:
    return ValueError(
        f"{subject} has the same index labels as X in another order, so its rows would be paired "
        "with the wrong ones. Align it with .loc[X.index], or pass .to_numpy() to pair by position."
    )
