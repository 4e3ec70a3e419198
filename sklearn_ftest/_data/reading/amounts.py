"""What a log link needs of rows: a target that is never negative, and a positive exposure."""

from typing import Any

import numpy as np

from ..._linalg.arrays import Array
from ..table.table import Table
from .features import as_frame
from .row_values import read_numbers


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


def check_amounts(target: Array, name: str, kind: str) -> None:
    """Refuse what a target that is "nonnegative" or "positive" cannot hold."""
    if (is_negative := target < 0).any():
        raise ValueError(
            f"The target {name!r} is negative in {is_negative.sum():,} row(s), such as "
            f"{target[is_negative][0]:g}, and a log link needs counts or amounts. Correct or "
            "leave out those rows, or use FTestLinearRegression."
        )
    if kind == "positive" and (n_zeros := np.count_nonzero(target == 0)):
        raise ValueError(
            f"The target {name!r} is 0 in {n_zeros:,} row(s), which the gamma family cannot fit. "
            'Use family="tweedie" with a power below 2, or leave those rows out.'
        )
